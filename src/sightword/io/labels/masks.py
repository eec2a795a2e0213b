"""Masks in label files, as the polygons that outline them."""

from __future__ import annotations

from typing import Any

import numpy as np

from sightword.io.images import MAX_PIXELS
from sightword.io.labels import parsing

_PINHOLE = 0.01  # of a piece's area; a smaller hole is a spot that the brush missed


def from_runs(counts: Any, rows: Any, columns: Any) -> np.ndarray:
    """Alternate runs of background and object, row after row."""
    runs, shape = parsing.numbers(counts, "a mask's runs").astype(int), _shape(rows, columns)
    if (runs < 0).any() or runs.sum() != shape[0] * shape[1]:
        raise ValueError("a mask's runs do not add up to its size")
    return (np.arange(len(runs)) % 2).astype(np.uint8).repeat(runs).reshape(shape)


def from_coco(segmentation: dict[str, Any]) -> np.ndarray:
    height, width = _shape(*segmentation["size"])
    counts = segmentation["counts"]
    return from_runs(_unpacked(counts) if isinstance(counts, str) else counts, width, height).T


def outlines(mask: np.ndarray, corner: np.ndarray | float = 0) -> list[np.ndarray]:
    """A polygon through the outer pixels' centres for each piece, with a slit to each hole."""
    import cv2

    from sightword.io.mask_crop import joined, pieces

    polygons = []
    for rim, *holes in pieces(mask):
        if len(rim) >= 3:
            least = _PINHOLE * cv2.contourArea(rim)
            rings = [rim, *(hole for hole in holes if cv2.contourArea(hole) > least)]
            polygons.append(joined(rings) + 0.5 + corner)
    return polygons


def _shape(rows: Any, columns: Any) -> tuple[int, int]:
    rows, columns = map(int, parsing.numbers([rows, columns], "a mask's size"))
    if min(rows, columns) < 1 or rows * columns > MAX_PIXELS:
        raise ValueError(f"a mask must have from 1 to {MAX_PIXELS:,} pixels")
    return rows, columns


def _unpacked(text: str) -> list[int]:
    """COCO's text: signed numbers in 5-bit groups, from the fourth on relative to two before.

    pycocotools reads it too, but leaves the rest of a mask that is too short undefined.
    """
    runs: list[int] = []
    value = shift = 0
    for group in (ord(character) - 48 for character in text):
        value, shift = value | (group & 31) << shift, shift + 5
        if not group & 32 or shift > 60:
            value -= (1 << shift) if group & 16 else 0
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs
