"""An image's feature maps, and the int16 descriptors of cells and boxes that are read from them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sightword.compute.jit import borrowing, kernel
from sightword.compute.parallel import each
from sightword.compute.scratch import scratch
from sightword.compute.short_products import MOST
from sightword.compute.short_simd import (
    add_fraction,
    load_shorts,
    repeat_short,
    store_shorts,
    widened,
)
from sightword.compute.simd import (
    add,
    load,
    maximum,
    multiply_add,
    repeat,
    root,
    store,
    subtract,
    times,
)
from sightword.compute.vectors import WIDTH
from sightword.features.protocol import MapType
from sightword.features.pyramid import Pyramid

_CONTEXT = 1.25  # a box is described with some of its surroundings
_LATTICE = (np.indices((8, 8)).reshape(2, -1).T + 0.5) / 8 - 0.5
_RADII = (_LATTICE**2).sum(1)
_INNER = _LATTICE[np.argsort(_RADII)[: (_RADII < 0.2).sum()]]  # a box's core, then its rim
_N_CORE = int((_RADII < 0.075).sum())
_ASPECT_STEP, _ASPECT_CEILING = 1 / 1024, 10_000


class Scales(NamedTuple):
    """Per column of a descriptor: what one unit stands for, and a bound on its whole number."""

    steps: np.ndarray
    ceilings: np.ndarray

    @classmethod
    def repeated(cls, *runs: tuple[float, int, int]) -> Scales:
        """From runs of (step, ceiling, length)."""
        steps, ceilings, lengths = zip(*runs, strict=True)
        return cls(np.repeat(np.array(steps, np.float32), lengths), np.repeat(ceilings, lengths))

    def floats(self, descriptors: np.ndarray) -> np.ndarray:
        """What descriptors stand for, without their spare columns."""
        return descriptors[:, : len(self.steps)] * self.steps


def cell_scales(types: Sequence[MapType]) -> Scales:
    return Scales.repeated(
        *((t.step, t.ceiling, t.channels * sum(map(len, t.taps))) for t in types)
    )


def box_scales(types: Sequence[MapType]) -> Scales:
    runs = ((t.step, t.ceiling, t.channels * (t.grid**2 + 4)) for t in types)
    return Scales.repeated((_ASPECT_STEP, _ASPECT_CEILING, 1), *runs)


class Maps:
    """Every type's map on the first ``levels`` levels, and on those above that their taps read.

    Kernels copy sixteen channels at a time, so descriptors end in sixteen spare columns.
    """

    def __init__(self, pyramid: Pyramid, types: Sequence[MapType], levels: int) -> None:
        self.types, self.levels = tuple(types), levels
        self.sizes = [grey.shape[::-1] for grey in pyramid.grey]
        wanted = [
            (i, t) for t, kind in enumerate(types) for i in range(levels + len(kind.taps) - 1)
        ]
        wanted.sort(key=lambda key: -types[key[1]].channels / 4 ** key[0])  # the slowest first
        maps = each(lambda key: types[key[1]].compute(pyramid, key[0]), wanted)
        self._values = np.concatenate([*maps, np.zeros(WIDTH, np.int16)], None)
        # By level and type: where its map starts, and its rows, columns and channels.
        self._layout, start = np.zeros((len(self.sizes), len(types), 4), np.int64), 0
        for key, values in zip(wanted, maps, strict=True):
            self._layout[key] = start, *values.shape
            start += values.size

    def cells(self, level: int, points: np.ndarray) -> np.ndarray:
        """Describe float32 (x, y) points, given in that level's pixels; see `cell_scales`."""
        return read_taps(points, *self.source(level))

    def source(self, level: int) -> tuple[np.ndarray, ...]:
        """What `read_taps` needs for the cells of a level."""
        return self._values, self._layout[level:], *_taps(self.types)

    def boxes(self, xyxy: np.ndarray) -> np.ndarray:
        """Describe boxes, given in pixels of level 0, whatever their size; see `box_scales`."""
        xyxy = np.ascontiguousarray(xyxy, np.float32)
        return _read_boxes(self._values, self._layout[: self.levels], xyxy, _ways(self.types))


@lru_cache(8)
def _ways(types: tuple[MapType, ...]) -> np.ndarray:
    return np.array([(kind.stride, kind.grid, kind.box_side) for kind in types])


@lru_cache(8)
def _taps(types: tuple[MapType, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Per tap: its (levels up, type); its places per pixel, and its (dx, dy) in places."""
    rows = np.array(
        [
            (up, t, 1 / (kind.stride << up), *(offset / kind.stride))
            for t, kind in enumerate(types)
            for up, offsets in enumerate(kind.taps)
            for offset in offsets
        ]
    )
    return rows[:, :2].astype(np.int64), rows[:, 2:].astype(np.float32)


@kernel
def read_taps(
    points: np.ndarray, values: np.ndarray, layout: np.ndarray, maps: np.ndarray, taps: np.ndarray
) -> np.ndarray:
    width = WIDTH
    for tap in range(len(taps)):
        width += layout[0, maps[tap, 1], 3]
    out, sources = np.empty((len(points), width), np.int16), np.empty(32, np.int64)
    xs, ys = points[:, 0].copy(), points[:, 1].copy()
    for first in range(0, len(points), len(sources)):
        count, column = min(len(sources), len(points) - first), 0
        for tap in range(len(taps)):
            start, rows, columns, channels = layout[maps[tap, 0], maps[tap, 1]]
            zoom, dx, dy = taps[tap, 0], taps[tap, 1], taps[tap, 2]
            for i in range(np.uint64(count)):
                x = min(max(np.int32(xs[np.uint64(first) + i] * zoom + dx), 0), columns - 1)
                y = min(max(np.int32(ys[np.uint64(first) + i] * zoom + dy), 0), rows - 1)
                sources[i] = start + (y * columns + x) * channels
            for k in range(0, channels, WIDTH):
                for i in range(count):
                    read = load_shorts(values, sources[i] + k)
                    store_shorts(out, (first + i) * width + column + k, read)
            column += channels
    return out


@kernel
def _read_boxes(
    values: np.ndarray, layout: np.ndarray, xyxy: np.ndarray, ways: np.ndarray
) -> np.ndarray:
    """The log of each box's aspect, then its part from each type: (stride, grid, box side)."""
    length = 1 + WIDTH
    for t in range(len(ways)):
        length += layout[0, t, 3] * (ways[t, 1] ** 2 + 4)
    out = np.empty((len(xyxy), length), np.int16)
    for row in range(len(xyxy)):
        x0, y0, x1, y1 = xyxy[row]
        width, height, column = max(x1 - x0, 1), max(y1 - y0, 1), 1
        aspect = np.rint(np.log(width / height) / _ASPECT_STEP)
        out[row, 0] = min(max(aspect, -_ASPECT_CEILING), _ASPECT_CEILING)
        for t in range(len(ways)):
            (stride, grid, side), level = ways[t], 0
            while level + 1 < len(layout) and width * height >= (side << (level + 1)) ** 2:
                level += 1
            zoom = np.float32(1 / (stride << level))
            box = (x0 + x1) / 2 * zoom, (y0 + y1) / 2 * zoom, (x1 - x0) * zoom, (y1 - y0) * zoom
            _read_box(values, layout[level, t], box, grid, out[row, column:])
            column += layout[0, t, 3] * (grid * grid + 4)
    return out


@borrowing
def _read_box(
    values: np.ndarray, place: np.ndarray, box: tuple[float, ...], grid: int, out: np.ndarray
) -> None:
    """A grid over a box, then what no turn changes: the mean and spread of its core and rim."""
    (x, y, width, height), shape = box, (place[0], place[1], place[2], place[3])
    channels, zero = place[3], repeat(np.float32(0))
    for down in range(grid):
        for across in range(grid):
            u, v = (across + 0.5) / grid - 0.5, (down + 0.5) / grid - 0.5
            near = _around(shape, x + u * width * _CONTEXT, y + v * height * _CONTEXT)
            for k in range(0, channels, WIDTH):
                store_shorts(out, (down * grid + across) * channels + k, _between(values, near, k))
    sums, squares = scratch(channels + WIDTH, np.float32), scratch(channels + WIDTH, np.float32)
    for part, (first, stop) in enumerate(((0, _N_CORE), (_N_CORE, len(_INNER)))):
        sums[:], squares[:] = 0, 0
        for i in range(first, stop):
            near = _around(shape, x + _INNER[i, 0] * width, y + _INNER[i, 1] * height)
            for k in range(0, channels, WIDTH):
                here = widened(_between(values, near, k))
                store(sums, k, add(here, load(sums, k)))
                store(squares, k, multiply_add(here, here, load(squares, k)))
        share, at = repeat(np.float32(1 / (stop - first))), (grid * grid + 2 * part) * channels
        for k in range(0, channels, WIDTH):
            store(out, at + k, times(load(sums, k), share))
        for k in range(0, channels, WIDTH):
            mean = times(load(sums, k), share)
            variance = subtract(times(load(squares, k), share), times(mean, mean))
            store(out, at + channels + k, root(maximum(variance, zero)))


@borrowing
def _around(shape: tuple[int, ...], x: float, y: float) -> tuple[int, int, int, Any]:
    """The place above and left of a point, the steps to the next two, and the four's weights."""
    start, rows, columns, channels = shape
    x, y = min(max(0.0, x - 0.5), columns - 1), min(max(0.0, y - 0.5), rows - 1)
    left, top = int(x), int(y)
    right, down = channels * (left + 1 < columns), channels * columns * (top + 1 < rows)
    u, upper, lower = x - left, MOST * (1 + top - y), MOST * (y - top)
    weights = (
        repeat_short(np.int16((1 - u) * upper)),
        repeat_short(np.int16(u * upper)),
        repeat_short(np.int16((1 - u) * lower)),
        repeat_short(np.int16(u * lower)),
    )
    return start + (top * columns + left) * channels, right, down, weights


@borrowing
def _between(values: np.ndarray, near: tuple[int, int, int, Any], channel: int) -> Any:
    """Sixteen channels, interpolated."""
    at, right, down, (a, b, c, d) = near
    total = add_fraction(load_shorts(values, at + channel), a, repeat_short(np.int16(0)))
    total = add_fraction(load_shorts(values, at + channel + right), b, total)
    total = add_fraction(load_shorts(values, at + channel + down), c, total)
    return add_fraction(load_shorts(values, at + channel + down + right), d, total)
