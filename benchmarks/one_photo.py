"""Count from one example: teach one copy of each object in a photo, and find the others there."""

from collections.abc import Iterable
from itertools import product

import common
import numpy as np
from drawn_jobs import crop

import sightword
from sightword import boxes

SETS = "cards", "snacks", "pills", "coins", "village"  # whose photos repeat an object
_PHOTOS = 8


def main() -> None:
    parser = common.parser(__doc__)
    args = parser.parse_args()
    common.print_heading("set", "taught from", "other copies", "found", "false", "F1")
    for name, cropped in product(SETS, (False, True)):
        photos = _most_repeating(sightword.load_dataset(args.data / "scenes" / name / "test.json"))
        counts = [_counted(photo, args.seed, cropped=cropped) for photo in photos[:_PHOTOS]]
        copies, found, false = np.sum(counts, 0)
        f1 = 2 * found / (copies + found + false)
        common.print_row(name, "a crop" if cropped else "a box", copies, found, false, f1)


def _most_repeating(photos: Iterable[sightword.Sample]) -> list[sightword.Sample]:
    """Those with several copies of an object, the most first."""
    repeating = [photo for photo in photos if len(set(photo.names)) < len(photo.names)]
    return sorted(repeating, key=lambda photo: len(set(photo.names)) - len(photo.names))


def _clearest(photo: sightword.Sample) -> list[int]:
    """Each object's copy that overlaps the others least."""
    order = np.argsort(boxes.iou(photo.xyxy, photo.xyxy).sum(1), kind="stable")
    return sorted({photo.names[row]: row for row in order[::-1].tolist()}.values())


def _counted(photo: sightword.Sample, seed: int, *, cropped: bool) -> tuple[int, int, int]:
    """The other copies stay in the photo, without boxes."""
    rgb, taught = photo.read(), _clearest(photo)
    boxed = sightword.Sample(rgb, [photo.names[row] for row in taught], photo.xyxy[taught])
    lessons = [crop(photo, row) for row in taught] if cropped else [boxed]
    found = sightword.Detector(seed=seed).fit(sightword.Dataset(lessons)).detect(rgb)
    same = np.array(photo.names)[:, None] == found.names
    hit = ((boxes.iou(photo.xyxy, found.xyxy) >= 0.5) & same).any(1)
    return len(hit) - len(taught), np.delete(hit, taught).sum(), len(found) - hit.sum()


if __name__ == "__main__":
    main()
