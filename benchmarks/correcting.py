"""What a correction does to true detections: each false alarm rejected, a wrong view forgotten."""

import copy
import tempfile
from pathlib import Path

import common
import numpy as np
from scorer_jobs import development

import sightword
from sightword import boxes
from sightword.compute.parallel import stream

_WRONG_VIEWS = 3  # of each set


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--sets", nargs="+", default=["cards", "desk", "pills"])
    parser.add_argument("--models", type=Path, metavar="DIR", help="kept by scenes.py")
    parser.add_argument("--development", action="store_true", help="in place of the test photos")
    parser.add_argument("--every", type=int, default=1, help="mark every so many false alarms")
    args = parser.parse_args()
    common.print_heading(
        *("set", "marks", "refused", "marked box stays", "marks that lose any", "most lost"),
        *("true detections", "most that differ after forgetting"),
    )
    for name in args.sets:
        folder = args.data / "scenes" / name
        if args.models:
            path = args.models / f"default-{name}-few5-seed{args.seed}.sightword"
            detector = sightword.Detector.load(path)
        else:
            few = sightword.load_dataset(folder / "few5.json")
            detector = sightword.Detector(seed=args.seed).fit(few)
        test = sightword.load_dataset(folder / "test.json")
        photos = development(args.data, name)[:80] if args.development else test
        photos = [sightword.Sample(photo.read(), photo.names, photo.xyxy) for photo in photos]
        true, false = judged(detector, photos)
        marks = [rejected(detector, photos, true, *alarm) for alarm in false[:: args.every]]
        stays, lost = np.array([mark for mark in marks if mark], int).reshape(-1, 2).T
        wrong = sorted(true)[:: len(true) // _WRONG_VIEWS][:_WRONG_VIEWS]
        differing = max(len(true ^ forgotten(detector, photos, *place)) for place in wrong)
        common.print_row(
            *(name, len(marks), marks.count(None), stays.sum(), (lost > 0).sum()),
            *(lost.max(initial=0), len(true), differing),
        )


def judged(detector: sightword.Detector, photos: list[sightword.Sample]) -> tuple[set, list]:
    """The (photo, row) of each copy found, and the (photo, name, box) of each false alarm."""
    true, false = set(), []
    results = stream(lambda photo: detector.detect(photo.read()), photos)
    for index, (photo, found) in enumerate(zip(photos, results, strict=True)):
        overlap = boxes.iou(found.xyxy, photo.xyxy) * (found.names[:, None] == photo.names)
        true |= {(index, row) for row in np.flatnonzero((overlap >= 0.5).any(0)).tolist()}
        wrong = found[(overlap < 0.5).all(1)]
        false += [(index, name, box) for name, box in zip(wrong.names, wrong.xyxy, strict=True)]
    return true, false


def rejected(
    detector: sightword.Detector, photos: list, true: set, index: int, name: str, box: np.ndarray
) -> tuple[bool, int] | None:
    """Whether the marked box is still reported, and the true detections lost. None if refused."""
    try:
        corrected = copy.copy(detector).reject(photos[index].read(), name, box)
    except sightword.SightwordError:
        return None
    found = corrected.detect(photos[index].read())
    stays = (boxes.iou(found.xyxy[found.names == name], box[None]) > 0.7).any()
    return stays, len(true - judged(corrected, photos)[0])


def forgotten(detector: sightword.Detector, photos: list, index: int, row: int) -> set:
    """The copies found after one was taught under another's name, saved, and forgotten."""
    photo = photos[index]
    other = detector.names[detector.names.index(photo.names[row]) - 1]
    wrong = sightword.Dataset([sightword.Sample(photo.read(), [other], photo.xyxy[[row]])])
    with tempfile.TemporaryDirectory() as folder:
        copy.copy(detector).add(wrong).save(Path(folder) / "model")
        again = sightword.Detector.load(Path(folder) / "model")
    return judged(again.forget(again.lessons[-1].id), photos)[0]


if __name__ == "__main__":
    main()
