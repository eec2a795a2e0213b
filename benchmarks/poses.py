"""The error of angles, centres and outlines, beside a template matcher and SIFT."""

import json
import time
from collections.abc import Callable
from pathlib import Path

import common
import numpy as np
from pose_peers import match_template, sift_homography

import sightword
from sightword import boxes
from sightword.teaching.warping import mapped

Poser = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
_SYMMETRY = {"leds": 180, "clips": 360, "bits": 360}


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("drawn", nargs="*", type=Path, help="folders of field cases, one per seed")
    parser.add_argument("--models", type=Path, metavar="DIR", help="keep models here; reuse them")
    args = parser.parse_args()
    common.print_heading("case", "method", "posed", "median degrees", "worst", "median px", "ms")
    for folder in args.drawn:
        for name in ("pick", "handed"):
            detector = common.taught(folder / name, args.seed, args.models)
            _row(f"{name}, {folder.name}", "ours", _ours(detector), _drawn(folder / name))
        plate = sightword.read_image(folder / "pick/teach/plate.png")
        _row(
            f"pick, {folder.name}",
            "template",
            lambda rgb, t=plate: match_template(rgb, t),
            _drawn(folder / "pick"),
        )
    for name, period in _SYMMETRY.items():
        folder = args.data / "cases" / name
        scenes = json.loads((folder / "expected.json").read_text())
        truths = {
            folder / file: [(*o["centre"], o["angle"]) for o in s["objects"]]
            for file, s in scenes.items()
        }
        _row(name, "ours", _ours(common.taught(folder, args.seed, args.models)), truths, period)
    common.print_heading("pick", "mean IoU of the boxes")
    for folder in args.drawn:
        detector, overlaps = common.taught(folder / "pick", args.seed, args.models), []
        for photo in sightword.load_dataset(folder / "pick/test.json"):
            overlaps += list(boxes.iou(photo.xyxy, detector.detect(photo.path).xyxy).max(1))
        common.print_row(folder.name, float(np.mean(overlaps)))
    _planar(args.data / "planar", args.seed)


def _ours(detector: sightword.Detector) -> Poser:
    return lambda rgb: ((found := detector.detect(rgb)).centres, found.angles)


def _drawn(folder: Path) -> dict[Path, list]:
    """Each scene's (x, y, angle). Taught from scenes, angles count from each name's first copy."""
    coco, firsts = json.loads((folder / "test.json").read_text()), {}
    if (labels := folder / "teach/labels.json").exists():
        firsts = {
            a["category_id"]: a["angle"]
            for a in json.loads(labels.read_text())["annotations"][::-1]
        }
    return {
        folder / image["file_name"]: [
            (*a["centre"], a["angle"] - firsts.get(a["category_id"], 0))
            for a in coco["annotations"]
            if a["image_id"] == image["id"]
        ]
        for image in coco["images"]
    }


def _row(case: str, method: str, poser: Poser, truths: dict[Path, list], period: int = 360) -> None:
    errors, times = [], []
    for path, rows in truths.items():
        poser(rgb := sightword.read_image(path))
        began = time.perf_counter()
        centres, angles = poser(rgb)
        times.append(1000 * (time.perf_counter() - began))
        for x, y, angle in rows:
            gaps = np.append(np.hypot(*(centres - (x, y)).T), 40)  # further off is another copy
            turn = np.append(angles, np.nan)[gaps.argmin()] - angle
            errors.append((abs((turn + period / 2) % period - period / 2), gaps.min()))
    degrees, pixels = np.array(errors)[np.isfinite(errors).all(1)].T
    figures = np.median(degrees), degrees.max(), np.median(pixels), f"{np.median(times):.0f}"
    common.print_row(case, method, f"{len(degrees)} of {len(errors)}", *figures)


def _planar(folder: Path, seed: int) -> None:
    common.print_heading("pair", "ours: mean corner error, px", "ms", "SIFT: px", "ms")
    for pair in json.loads((folder / "pairs.json").read_text()):
        taught, rgb = (sightword.read_image(folder / pair[key]) for key in "ab")
        corners = boxes.corners(box := boxes.bounds(np.array(pair["points_a"])))
        detector = sightword.Detector(seed=seed).fit(
            sightword.Dataset([sightword.Sample(taught, "face", box)])
        )
        detector.detect(rgb)
        times = [time.perf_counter()]
        ours = np.vstack([*detector.detect(rgb).outlines, np.full((4, 2), np.nan)])[:4]
        times.append(time.perf_counter())
        matrix = sift_homography(rgb, taught, box)
        times.append(time.perf_counter())
        theirs = np.nan * corners if matrix is None else mapped(corners, matrix)
        truth, cells = mapped(corners, np.array(pair["a_to_b"])), []
        for outline, seconds in zip((ours, theirs), np.diff(times), strict=True):
            cells += f"{np.hypot(*(outline - truth).T).mean():.1f}", f"{1000 * seconds:.0f}"
        common.print_row(pair["a"].removesuffix("-a.jpg"), *cells)


if __name__ == "__main__":
    main()
