"""The input's own pixels at every halving, in a form that kernels can read at any point."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from sightword.compute.jit import borrowing
from sightword.compute.scratch import scratch
from sightword.compute.short_simd import copy_two_words
from sightword.features.light import LUMA

BLOCK = 256
"""The most points that are read at once."""


class Packed(NamedTuple):
    """``values`` is uint32, a pixel each. ``levels`` has each one's (start, width, height)."""

    values: np.ndarray
    levels: np.ndarray

    @classmethod
    def of(cls, rgb: np.ndarray) -> Packed:
        levels, length = layout_of(rgb.shape)
        image = cls(np.empty(length, np.uint32), levels)
        image.fill(rgb)
        return image

    def fill(self, pixels: np.ndarray) -> None:
        """With RGB or RGBA."""
        layers = [
            self.values[start : start + width * height].view(np.uint8).reshape(height, width, 4)
            for start, width, height in self.levels.tolist()
        ]
        cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA, layers[0])
        for last, layer in pairwise(layers):
            even = last[: 2 * len(layer), : 2 * layer.shape[1]]
            cv2.resize(even, layer.shape[1::-1], layer, interpolation=cv2.INTER_AREA)


def layout_of(shape: tuple[int, ...]) -> tuple[np.ndarray, int]:
    """The `Packed.levels` of an image, and how many values it takes."""
    (height, width), levels, start = shape[:2], [], 0
    for level in range(max(1, min(height, width).bit_length() - 3)):
        levels.append((start, width >> level, height >> level))
        start += (width >> level) * (height >> level)
    return np.array(levels), start + width + 2  # a spare row, read with no weight


def top_level(image: Packed) -> np.ndarray:
    """The input itself, as uint8 RGBA."""
    _, width, height = image.levels[0]
    return image.values[: width * height].view(np.uint8).reshape(height, width, 4)


@borrowing
def grey_of(red: np.float32, green: np.float32, blue: np.float32) -> np.float32:
    return LUMA[0] * red + LUMA[1] * green + LUMA[2] * blue


@borrowing
def level_for(levels: np.ndarray, step: float) -> tuple[int, int, int, np.float32]:
    """The (start, width, height, zoom) of the level for samples that are ``step`` pixels apart."""
    level = 0
    while level + 1 < len(levels) and 1.3 * step >= 2 << level:
        level += 1
    return levels[level, 0], levels[level, 1], levels[level, 2], np.float32(1 / (1 << level))


@borrowing
def read_colours(
    values: np.ndarray,
    level: tuple[int, int, int, np.float32],
    xs: np.ndarray,
    ys: np.ndarray,
    out: np.ndarray,
) -> None:
    """Interpolate RGB at points of the input, into the first three rows of ``out``. Past its edge
    is the nearest pixel."""
    for first in range(0, len(xs), BLOCK):
        red, green, blue = out[0, first:], out[1, first:], out[2, first:]
        read_block(values, level, xs[first : first + BLOCK], ys[first:], red, green, blue, blue[:0])


@borrowing
def read_block(
    values: np.ndarray,
    level: tuple[int, int, int, np.float32],
    xs: np.ndarray,
    ys: np.ndarray,
    red: np.ndarray,
    green: np.ndarray,
    blue: np.ndarray,
    alpha: np.ndarray,
) -> None:
    """Separate loops, so that all but the second work on many points at once. ``alpha`` may be
    empty."""
    start, width, height, zoom = level
    zero, half, count = np.float32(0), np.float32(0.5), len(xs)
    last_x, last_y = np.float32(width - 1), np.float32(height - 1)
    upper, lower = scratch(2 * BLOCK, np.uint32), scratch(2 * BLOCK, np.uint32)
    us, vs = scratch(BLOCK, np.float32), scratch(BLOCK, np.float32)
    places = scratch(BLOCK, np.uint32)
    for i in range(count):
        x, y = xs[i] * zoom - half, ys[i] * zoom - half
        x, y = x if x > zero else zero, y if y > zero else zero  # NaN too becomes 0
        x, y = x if x < last_x else last_x, y if y < last_y else last_y
        left, top = np.int32(x), np.int32(y)
        us[i], vs[i] = x - np.float32(left), y - np.float32(top)
        places[i] = np.int32(start) + top * np.int32(width) + left
    for i in range(count):
        copy_two_words(upper, 2 * i, values, places[i])
        copy_two_words(lower, 2 * i, values, places[i] + width)
    for i in range(count):
        near = upper[2 * i], upper[2 * i + 1], lower[2 * i], lower[2 * i + 1]
        red[i] = _between(near, 0, us[i], vs[i])
        green[i] = _between(near, 8, us[i], vs[i])
        blue[i] = _between(near, 16, us[i], vs[i])
    for i in range(min(count, len(alpha))):
        near = upper[2 * i], upper[2 * i + 1], lower[2 * i], lower[2 * i + 1]
        alpha[i] = _between(near, 24, us[i], vs[i])


@borrowing
def _between(near: tuple, shift: int, u: np.float32, v: np.float32) -> np.float32:
    a, b = np.float32(np.uint8(near[0] >> shift)), np.float32(np.uint8(near[1] >> shift))
    c, d = np.float32(np.uint8(near[2] >> shift)), np.float32(np.uint8(near[3] >> shift))
    above, below = a + u * (b - a), c + u * (d - c)
    return above + v * (below - above)
