"""One copy's mask, kept no larger than the copy, and the polygons that outline it."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

_TOLERANCE = 0.75  # pixels; just enough to straighten the steps of a slanting edge


@dataclass(frozen=True, eq=False)
class MaskCrop:
    """``pixels`` is a bool array whose first pixel lies at (``left``, ``top``) in the image."""

    left: int
    top: int
    pixels: np.ndarray

    @property
    def window(self) -> tuple[slice, slice]:
        """Its place: ``image[crop.window][crop.pixels]`` are the copy's pixels."""
        height, width = self.pixels.shape
        return slice(self.top, self.top + height), slice(self.left, self.left + width)

    @cached_property
    def polygons(self) -> list[np.ndarray]:
        """The (x, y) corners of each piece. A hole is joined to its rim by a slit of no width."""
        # At twice the size, a contour's pixels tell which corner of the true pixel they are at.
        doubled = self.pixels.repeat(2, 0).repeat(2, 1).view(np.uint8)
        corner = self.left, self.top
        return [
            joined([_straightened(ring) + corner for ring in rings]) for rings in pieces(doubled)
        ]

    def to_json(self) -> list:
        """A compact form for JSON, which `from_json` reads."""
        packed = base64.b64encode(zlib.compress(self.pixels.tobytes())).decode()
        return [self.left, self.top, self.pixels.shape, packed]

    @classmethod
    def from_json(cls, fields: list) -> MaskCrop:
        """The reverse of `to_json`."""
        left, top, shape, packed = fields
        pixels = np.frombuffer(zlib.decompress(base64.b64decode(packed)), bool)
        return cls(left, top, pixels.reshape(shape))


def pieces(mask: np.ndarray) -> list[list[np.ndarray]]:
    """For each piece of a uint8 mask, the (x, y) pixels along its rim, then around each hole."""
    contours, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    rings: dict[int, list[np.ndarray]] = {}
    for number, contour in enumerate(contours):
        parent = family[0, number, 3]
        rings.setdefault(number if parent < 0 else parent, []).append(contour[:, 0])
    return list(rings.values())


def _straightened(doubled: np.ndarray) -> np.ndarray:
    exact = (doubled + 1) // 2
    simple = cv2.approxPolyDP(exact, _TOLERANCE, closed=True)[:, 0]
    return simple if len(simple) > 2 else exact


def joined(rings: Sequence[np.ndarray]) -> np.ndarray:
    """Several polygons as one, which goes out to each and back between their nearest corners."""
    from scipy.spatial import KDTree  # slow to load, and needed only for masks

    whole = rings[0]
    for ring in rings[1:]:
        gaps, nearest = KDTree(whole).query(ring)
        start = gaps.argmin()
        at = nearest[start]
        whole = np.vstack([whole[: at + 1], ring[start:], ring[: start + 1], whole[at:]])
    return whole
