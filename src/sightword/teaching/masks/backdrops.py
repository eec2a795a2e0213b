"""What a plain backdrop leaves in a mask: a halo round the object, and the holes in it."""

from typing import NamedTuple

import cv2
import numpy as np

from sightword.teaching.masks.crops import WHOLE
from sightword.teaching.masks.grabcut import convex

_PLAIN = 14  # grey levels within which most of a plain backdrop lies
_FEWEST = 20  # pixels of it
_HALO = 1.7  # of the pixels that a mask was cut on
_FAINT = 0.4  # of the contrast beside it and of the usual one, for a pixel of backdrop
_LEAST_HOLE, _ROUNDISH = 0.005, 0.85  # shares of the mask, and of the hole's convex hull
_SAME = 0.25  # of a hole; the rest may lie in shadow
_WIDE = 0.08  # of the root of the mask's area; a letter's stroke is thinner


class _Backdrop(NamedTuple):
    """How far each pixel is from its colour, and how far its own pixels stray."""

    gaps: np.ndarray
    grain: float

    @classmethod
    def around(cls, rgb: np.ndarray, solid: np.ndarray) -> "_Backdrop | None":
        """None unless it is plain."""
        step = 1 + min(solid.shape) // 48
        outside = ~solid[::step, ::step]
        if len(ground := rgb[::step, ::step][outside]) < max(_FEWEST, (1 - WHOLE) * outside.size):
            return None
        colour = np.median(ground, 0)
        if (grain := np.sort(np.abs(ground - colour).max(1))[len(ground) * 7 // 10]) >= _PLAIN:
            return None
        red, green, blue = cv2.split(cv2.absdiff(rgb, np.append(colour, 0)))
        return cls(np.maximum(red, np.maximum(green, blue)), grain)


def without_halo(rgb: np.ndarray, solid: np.ndarray, zoom: float) -> np.ndarray:
    """A mask that was cut at this ``zoom`` keeps a rim of backdrop, which would pass for print."""
    if not (solid.any() and (backdrop := _Backdrop.around(rgb, solid))):
        return solid
    reach, kept = max(2, round(_HALO / zoom)), solid
    beside = cv2.dilate(backdrop.gaps, np.ones((2 * reach + 1,) * 2))
    faint = backdrop.gaps < _FAINT * np.minimum(beside, np.quantile(backdrop.gaps[solid], 0.7))
    for _ in range(reach):
        kept = kept & ~(faint & (cv2.dilate((~kept).view(np.uint8), np.ones((3, 3))) > 0))
    return kept if 2 * kept.sum() > solid.sum() else solid


def holes(rgb: np.ndarray, solid: np.ndarray) -> np.ndarray:
    """The simple patches in a mask that have the backdrop's colour."""
    found = np.zeros_like(solid)
    if not (backdrop := _Backdrop.around(rgb, solid)):
        return found
    same, area = backdrop.gaps < 6 + 2 * backdrop.grain, solid.sum()
    if not (walls := backdrop.gaps[solid & ~same]).size:
        return found
    alike = np.pad(
        ~solid | same | (backdrop.gaps < _FAINT * np.median(walls)), 1, constant_values=1
    )
    _, pieces, facts, _ = cv2.connectedComponentsWithStats(alike.view(np.uint8), connectivity=4)
    for number in np.flatnonzero(facts[:, cv2.CC_STAT_AREA] > _LEAST_HOLE * area):
        if number in (0, pieces[0, 0]):
            continue
        piece = pieces[1:-1, 1:-1] == number
        width = 2 * cv2.distanceTransform(piece.view(np.uint8), cv2.DIST_L2, 3).max()
        simple = width > _WIDE * np.sqrt(area) and piece.sum() > _ROUNDISH * convex(piece).sum()
        found |= piece & (simple and same[piece].mean() > _SAME)
    return found
