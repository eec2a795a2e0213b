"""How C2 responses hold when a picture is shifted, scaled or turned."""

from pathlib import Path

import cv2
import numpy as np

import sightword
from papers.caltech import Caltech
from papers.output import Output

_PICTURES = 30
_CANVAS, _SIDE, _GROUND = 256, 128, 128
_CHANGES = {
    "shift": ("shift in pixels", (0, 4, 13, 30, 60)),  # not multiples of a C1 cell
    "scale": ("scale", (0.5, 0.7, 0.85, 1, 1.2, 1.4, 2)),
    "turn": ("turn in degrees", (0, 10, 20, 45, 90, 180)),
}


def invariance(data: Caltech, output: Output) -> None:
    _, others = data.split(dict.fromkeys(data.names, 0))
    chosen = np.random.default_rng(data.seed).permutation(others)[:_PICTURES]
    discs = [_disc(data.paths[i]) for i in chosen]
    rows = []
    with output.plot("invariance", 3, 2, sharey=True, sharex="col") as axes:
        for preset in data.presets:
            hmax = data.hmax(preset)
            before = hmax.transform([_placed(disc) for disc in discs])
            for column, (change, (label, amounts)) in zip(axes.T, _CHANGES.items(), strict=True):
                held = [
                    _held(before, hmax.transform([_placed(d, **{change: amount}) for d in discs]))
                    for amount in amounts
                ]
                rows += [(preset, change, a, *h) for a, h in zip(amounts, held, strict=True)]
                for panel, values in zip(column, np.transpose(held), strict=True):
                    panel.plot(amounts, values, "o-", label=preset)
                column[1].set(xlabel=label)
        axes[0, 0].set(ylabel="correlation with the original")
        axes[1, 0].set(ylabel=f"identified among {len(discs)}")
        axes[0, 0].legend()
    output.table("invariance", ["preset", "change", "amount", "correlation", "identified"], rows)


def _held(before: np.ndarray, after: np.ndarray) -> tuple[float, float]:
    """The mean correlation with the original, and how often no other picture correlates more."""
    # Raw C2 vectors of any two pictures correlate well, so each feature is standardised first.
    mean, spread = before.mean(0), before.std(0)
    old, new = ((c2 - mean) / np.maximum(spread, 0.1 * spread.mean()) for c2 in (before, after))
    table = np.corrcoef(new, old)[: len(new), len(new) :]
    return table.diagonal().mean(), (table.argmax(1) == np.arange(len(table))).mean()


def _disc(path: Path) -> np.ndarray:
    """The picture's middle, fading into the ground so that it has no frame to be known by."""
    rgb = sightword.read_image(path)
    side = min(rgb.shape[:2])
    top, left = ((length - side) // 2 for length in rgb.shape[:2])
    square = rgb[top : top + side, left : left + side]
    square = cv2.resize(square, (2 * _SIDE, 2 * _SIDE), interpolation=cv2.INTER_AREA)
    radius = np.hypot(*(np.indices(square.shape[:2]) + 0.5 - _SIDE)) / _SIDE
    alpha = np.clip(5 * (1 - radius), 0, 1)[..., None]
    return np.rint(alpha * square + (1 - alpha) * _GROUND).astype(np.uint8)


def _placed(disc: np.ndarray, shift: float = 0, scale: float = 1, turn: float = 0) -> np.ndarray:
    """Drawn at twice the size and then reduced, against aliasing."""
    matrix = cv2.getRotationMatrix2D((_SIDE - 0.5, _SIDE - 0.5), -turn, scale)
    matrix = matrix + np.array([[0, 0, _CANVAS - _SIDE + 2 * shift], [0, 0, _CANVAS - _SIDE]])
    large = cv2.warpAffine(disc, matrix, (2 * _CANVAS, 2 * _CANVAS), borderValue=(_GROUND,) * 3)
    return cv2.resize(large, (_CANVAS, _CANVAS), interpolation=cv2.INTER_AREA)
