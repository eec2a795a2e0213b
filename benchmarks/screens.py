"""Toolbars that are composed of a real theme's icons: teach four from crops, and show it many."""

import argparse
from pathlib import Path

import common
import numpy as np
from drawn_jobs import crop
from PIL import Image

import sightword
from sightword import boxes

_JOBS, _TAUGHT, _KNOWN, _SHOWN, _SCREENS = 4, 4, 48, 32, 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("themes", nargs="+", type=Path, help="folders of PNG icons of one size")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    common.print_heading("theme", "copies", "found", "other icons", "reported", "of those, turned")
    for theme in args.themes:
        rng = np.random.default_rng(args.seed)
        common.print_row(theme, *np.sum([_counted(theme, rng) for _ in range(_JOBS)], 0))


def _counted(theme: Path, rng: np.random.Generator) -> np.ndarray:
    paths = rng.permutation(sorted(theme.glob("*.png")))
    distinct = {(icon := Image.open(path).convert("RGBA")).tobytes(): icon for path in paths}
    icons, shade = list(distinct.values())[:_KNOWN], int(rng.integers(225, 256))
    rgb, xyxy = _toolbar(icons[:_TAUGHT], shade)
    lesson = sightword.Sample(rgb, list(map(str, range(_TAUGHT))), xyxy)
    crops = [crop(lesson, row) for row in range(_TAUGHT)]
    detector, counts = sightword.Detector().fit(sightword.Dataset(crops)), np.zeros(5, int)
    for _ in range(_SCREENS):
        shown = rng.permutation(len(icons))[:_SHOWN]
        rgb, xyxy = _toolbar([icons[i] for i in shown], shade)
        found, copies = detector.detect(rgb), (shown < _TAUGHT).sum()
        right = (boxes.iou(found.xyxy, xyxy) > 0.4) & (found.names[:, None] == shown.astype(str))
        false = found[~right.any(1)]
        turned = (np.abs(false.angles) > 30).sum()
        counts += copies, right.any(0).sum(), len(shown) - copies, len(false), turned
    return counts


def _toolbar(icons: list[Image.Image], shade: int) -> tuple[np.ndarray, np.ndarray]:
    screen, side = Image.new("RGB", (640, 400), (shade,) * 3), icons[0].width
    corners = [(12 + i % 10 * (side + 14), 14 + i // 10 * (side + 24)) for i in range(len(icons))]
    for icon, corner in zip(icons, corners, strict=True):
        screen.paste(icon, corner, icon)
    return np.array(screen), np.hstack([corners, np.add(corners, side)])


if __name__ == "__main__":
    main()
