"""S1 and C1 of the classic model, for the `paper` and `serre` presets.

The four filters of a size are mirror images of each other, so the eight pixels that mirroring
exchanges are summed first, once for all sizes. That is an eighth of the multiplications, and
unlike an FFT it is as exact in a dark corner as in a bright one.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from sightword.compute.jit import kernel
from sightword.compute.parallel import each, shares
from sightword.compute.simd import load, load_one, multiply_add, repeat, store
from sightword.compute.vectors import WIDTH
from sightword.hmax.filters import SIZES, classic_filters

_MARGIN = SIZES[-1] // 2


@dataclass(frozen=True)
class GaborCells:
    """``pools`` is the side in pixels of a C1 cell, per band. Cells overlap by half."""

    pools: tuple[int, ...]
    height: int | None = None
    channels = ("0°", "45°", "90°", "135°")

    def filters(self) -> list[np.ndarray]:
        return classic_filters()

    def s1(self, rgb: np.ndarray) -> list[np.ndarray]:
        """Per filter size, shape (height, width, 4)."""
        grey = self._grey(rgb)
        padded, squares = _padded(grey)
        out = np.empty((len(grey), len(SIZES), 4, padded.shape[1] - 2 * _MARGIN), np.float32)
        for y, row in enumerate(out):
            _simple_row(padded, squares, y, *_folded_filters(), row)
        return list(out[..., : grey.shape[1]].transpose(1, 0, 3, 2))

    def c1(self, rgb: np.ndarray) -> list[np.ndarray]:
        """Per band, shape (rows, columns, 4). S1 is pooled row by row, and never held whole."""
        grey = self._grey(rgb)
        (height, width), (padded, squares) = grey.shape, _padded(grey)
        steps = np.array(self.pools) // 2
        shapes = [(max(2, -(-height // step)), max(2, -(-width // step)), 4) for step in steps]

        def pool(rows: slice) -> list[np.ndarray]:
            quarters = tuple(np.zeros(shape, np.float32) for shape in shapes)
            taps, weights, counts = _folded_filters()
            _pool_rows(
                padded,
                squares,
                rows.start,
                rows.stop,
                width,
                taps,
                weights,
                counts,
                steps,
                quarters,
            )
            return list(quarters)

        bands = []
        for parts in zip(*each(pool, shares(height)), strict=True):
            quarters = np.maximum.reduce(parts)
            halves = np.maximum(quarters[1:], quarters[:-1])
            bands.append(np.maximum(halves[:, 1:], halves[:, :-1]))
        return bands

    def cell_size(self, band: int, size: tuple[int, int]) -> tuple[float, float]:
        """The step between cells in input pixels, across and down."""
        step, (width, height) = self.pools[band] // 2, self.working_size(*size)
        return step * size[0] / width, step * size[1] / height

    def working_size(self, width: int, height: int) -> tuple[int, int]:
        if self.height is None:
            return width, height
        return max(1, round(width * self.height / height)), self.height

    def _grey(self, rgb: np.ndarray) -> np.ndarray:
        width, height = self.working_size(rgb.shape[1], len(rgb))
        method = cv2.INTER_AREA if height < len(rgb) else cv2.INTER_LINEAR
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        return cv2.resize(grey, (width, height), interpolation=method)


def _padded(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The image mirrored at its edges to a whole number of lanes, and its integral of squares."""
    right = _MARGIN + -grey.shape[1] % WIDTH
    padded = cv2.copyMakeBorder(grey, _MARGIN, _MARGIN, _MARGIN, right, cv2.BORDER_REFLECT_101)
    return padded.astype(np.float32), cv2.integral2(padded, sqdepth=cv2.CV_64F)[1]


@cache
def _folded_filters() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An octant's offsets, nearest first; their weights per size; and how many each size uses."""
    octant = [(x, y) for x in range(_MARGIN + 1) for y in range(x + 1)]
    taps = np.array(sorted(octant, key=lambda tap: np.hypot(*tap)))
    counts = np.array([(np.hypot(*taps.T) <= size / 2).sum() for size in SIZES])
    weights = np.zeros((len(SIZES), counts[-1], 4), np.float32)
    for i, bank in enumerate(classic_filters()):
        x, y = taps[: counts[i]].T
        upright, rising, level, falling = bank[:, y + SIZES[i] // 2, x + SIZES[i] // 2]
        parts = [upright + level, upright - level, rising + falling, rising - falling]
        # On an axis or a diagonal, the eight mirror images are not eight different pixels.
        repeats = 2.0 ** np.sum([x == 0, y == 0, x == y], axis=0)
        weights[i, : counts[i]] = (np.array(parts) / (2 * repeats)).T
    return taps[: counts[-1]], weights, counts


@kernel
def _simple_row(
    padded: np.ndarray,
    squares: np.ndarray,
    y: int,
    taps: np.ndarray,
    weights: np.ndarray,
    counts: np.ndarray,
    out: np.ndarray,
) -> None:
    """One row of S1, into ``out``, shape (sizes, 4, width)."""
    pitch, width = padded.shape[1], out.shape[2]
    folds = np.empty((len(taps), 3, WIDTH), np.float32)
    plus, minus = repeat(np.float32(1)), repeat(np.float32(-1))
    for x in range(0, width, WIDTH):
        centre = (y + _MARGIN) * pitch + x + _MARGIN
        for tap in range(len(taps)):
            u, v = taps[tap, 0], taps[tap, 1]
            i, j, k, m = v * pitch + u, v * pitch - u, u * pitch + v, u * pitch - v
            a = multiply_add(load(padded, centre + i), plus, load(padded, centre - i))
            b = multiply_add(load(padded, centre + j), plus, load(padded, centre - j))
            c = multiply_add(load(padded, centre + k), plus, load(padded, centre - k))
            d = multiply_add(load(padded, centre + m), plus, load(padded, centre - m))
            wide, tall = multiply_add(a, plus, b), multiply_add(c, plus, d)
            slant = multiply_add(multiply_add(b, plus, d), minus, multiply_add(a, plus, c))
            store(folds, 3 * tap * WIDTH, multiply_add(tall, plus, wide))
            store(folds, (3 * tap + 1) * WIDTH, multiply_add(tall, minus, wide))
            store(folds, (3 * tap + 2) * WIDTH, slant)
        for size in range(len(counts)):
            a = b = c = d = repeat(np.float32(0))
            for tap in range(counts[size]):
                at, total = 4 * (size * len(taps) + tap), load(folds, 3 * tap * WIDTH)
                a = multiply_add(load_one(weights, at), total, a)
                b = multiply_add(load_one(weights, at + 1), load(folds, (3 * tap + 1) * WIDTH), b)
                c = multiply_add(load_one(weights, at + 2), total, c)
                d = multiply_add(load_one(weights, at + 3), load(folds, (3 * tap + 2) * WIDTH), d)
            at = 4 * size * width + x
            store(out, at, multiply_add(b, plus, a))
            store(out, at + width, multiply_add(d, plus, c))
            store(out, at + 2 * width, multiply_add(b, minus, a))
            store(out, at + 3 * width, multiply_add(d, minus, c))
    gain = np.empty(width, np.float32)
    for size in range(len(counts)):
        near, far = _MARGIN - SIZES[size] // 2, _MARGIN + SIZES[size] // 2 + 1
        top, bottom = squares[y + near], squares[y + far]
        p, q, r, s = bottom[far:], bottom[near:], top[far:], top[near:]
        for x in range(width):
            # The sum is a whole number, and where it is 0 so is the response.
            gain[x] = np.float32(1) / np.sqrt(np.float32(max(p[x] - q[x] - r[x] + s[x], 1.0)))
        for angle in range(4):
            row = out[size, angle]
            for x in range(width):
                row[x] = abs(row[x]) * gain[x]


@kernel
def _pool_rows(
    padded: np.ndarray,
    squares: np.ndarray,
    first: int,
    stop: int,
    width: int,
    taps: np.ndarray,
    weights: np.ndarray,
    counts: np.ndarray,
    steps: np.ndarray,
    quarters: tuple[np.ndarray, ...],
) -> None:
    """The maxima over each band's two sizes and each step x step square, for some rows."""
    simple = np.empty((len(counts), 4, padded.shape[1] - 2 * _MARGIN), np.float32)
    running = np.zeros((len(steps), 4, width), np.float32)
    for y in range(first, stop):
        _simple_row(padded, squares, y, taps, weights, counts, simple)
        for band in range(len(steps)):
            step, cells = steps[band], quarters[band][y // steps[band]]
            for angle in range(4):
                best = running[band, angle]
                fine, coarse = simple[2 * band, angle], simple[2 * band + 1, angle]
                for x in range(width):
                    best[x] = max(best[x], max(fine[x], coarse[x]))
                if (y + 1) % step and y + 1 < stop:
                    continue
                for cell in range((width + step - 1) // step):
                    top = np.float32(0)
                    for x in range(cell * step, min(width, (cell + 1) * step)):
                        top = max(top, best[x])
                    cells[cell, angle] = top
                best[:] = 0
