"""An image's feature maps, and the descriptors of cells and boxes that are read from them."""

from collections.abc import Sequence

import numpy as np

from sightword import boxes
from sightword.compute.jit import kernel
from sightword.compute.parallel import each
from sightword.features.protocol import MapType
from sightword.features.pyramid import Pyramid

_CONTEXT = 1.25  # a box is described with some of its surroundings
_INNER = 8  # the inside of a box is averaged over this many places each way


def cell_dimensions(types: Sequence[MapType]) -> int:
    return sum(kind.channels * sum(map(len, kind.taps)) for kind in types)


def box_dimensions(types: Sequence[MapType]) -> int:
    return 1 + sum(kind.channels * (kind.grid**2 + 4) for kind in types)


class Maps:
    """Every type's map on the first ``levels`` levels, and on those above that their taps read."""

    def __init__(self, pyramid: Pyramid, types: Sequence[MapType], levels: int) -> None:
        self.types, self.levels = types, levels
        self.sizes = [grey.shape[::-1] for grey in pyramid.grey]
        wanted = [
            (i, t) for t, kind in enumerate(types) for i in range(levels + len(kind.taps) - 1)
        ]
        wanted.sort(key=lambda key: -types[key[1]].channels / 4 ** key[0])  # the slowest first
        maps = each(lambda key: types[key[1]].compute(pyramid, key[0]), wanted)
        self._maps = dict(zip(wanted, maps, strict=True))

    def cells(self, level: int, points: np.ndarray) -> np.ndarray:
        """Describe float32 (x, y) points, given in that level's pixels."""
        out, column = np.empty((len(points), cell_dimensions(self.types)), np.float32), 0
        for t, kind in enumerate(self.types):
            for up, taps in enumerate(kind.taps):
                places = points * np.float32(1 / (kind.stride << up))
                _read_taps(self._maps[level + up, t], places, taps / kind.stride, out, column)
                column += len(taps) * kind.channels
        return out

    def boxes(self, xyxy: np.ndarray) -> np.ndarray:
        """Describe boxes, given in pixels of level 0, whatever their size."""
        sizes = boxes.sizes(xyxy).clip(1)
        sides = np.sqrt(sizes.prod(1))
        out, column = np.empty((len(xyxy), box_dimensions(self.types)), np.float32), 1
        out[:, 0] = np.log(sizes[:, 0] / sizes[:, 1])
        for t, kind in enumerate(self.types):
            levels = np.log2(sides / kind.box_side).clip(0, self.levels - 1).astype(int)
            for level in set(levels.tolist()):
                rows = np.flatnonzero(levels == level)
                places = (xyxy / (kind.stride << level)).astype(np.float32)
                _read_boxes(self._maps[level, t], places, rows, kind.grid, out, column)
            column += kind.channels * (kind.grid**2 + 4)
        return out


@kernel
def _read_taps(
    values: np.ndarray, places: np.ndarray, taps: np.ndarray, out: np.ndarray, column: int
) -> None:
    rows, columns, channels = values.shape
    for i in range(len(places)):
        for tap in range(len(taps)):
            x = min(max(int(places[i, 0] + taps[tap, 0]), 0), columns - 1)
            y = min(max(int(places[i, 1] + taps[tap, 1]), 0), rows - 1)
            at = np.uint64(column + tap * channels)
            for k in range(np.uint64(channels)):
                out[i, at + k] = values[y, x, k]


@kernel
def _interpolate(values: np.ndarray, x: float, y: float, out: np.ndarray) -> None:
    rows, columns, channels = values.shape
    x, y = min(max(0.0, x - 0.5), columns - 1), min(max(0.0, y - 0.5), rows - 1)
    left, top = int(x), int(y)
    right, bottom = min(left + 1, columns - 1), min(top + 1, rows - 1)
    u, v = np.float32(x - left), np.float32(y - top)
    for k in range(channels):
        upper = values[top, left, k] + u * (values[top, right, k] - values[top, left, k])
        lower = values[bottom, left, k] + u * (values[bottom, right, k] - values[bottom, left, k])
        out[k] = upper + v * (lower - upper)


@kernel
def _read_boxes(
    values: np.ndarray, xyxy: np.ndarray, rows: np.ndarray, grid: int, out: np.ndarray, column: int
) -> None:
    """A grid over each box, then what no turn changes: the mean and spread of its core and rim."""
    channels = values.shape[2]
    here = np.empty(channels, np.float32)
    sums = np.empty((2, 2, channels), np.float32)
    for row in rows:
        x0, y0, x1, y1 = xyxy[row]
        x, y, width, height = (x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0
        for i in range(grid * grid):
            u, v = (i % grid + 0.5) / grid - 0.5, (i // grid + 0.5) / grid - 0.5
            _interpolate(values, x + u * width * _CONTEXT, y + v * height * _CONTEXT, here)
            for k in range(channels):
                out[row, column + i * channels + k] = here[k]
        sums[:] = 0
        core = rim = 0
        for i in range(_INNER * _INNER):
            u, v = (i % _INNER + 0.5) / _INNER - 0.5, (i // _INNER + 0.5) / _INNER - 0.5
            if u * u + v * v < 0.2:
                part = int(u * u + v * v > 0.075)
                core, rim = core + 1 - part, rim + part
                _interpolate(values, x + u * width, y + v * height, here)
                for k in range(channels):
                    sums[part, 0, k] += here[k]
                    sums[part, 1, k] += here[k] * here[k]
        for part, count in enumerate((core, rim)):
            at = column + (grid * grid + 2 * part) * channels
            for k in range(channels):
                mean = sums[part, 0, k] / count
                out[row, at + k] = mean
                out[row, at + channels + k] = np.sqrt(max(sums[part, 1, k] / count - mean**2, 0))
