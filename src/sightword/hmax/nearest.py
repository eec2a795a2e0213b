"""Where each patch is nearest to a window of C1: the search behind the classic C2.

Rows are cut into tiles of 2n cells, and correlated with an n x n patch in the Fourier domain, at
three real products per frequency. For n = 16 that is under a quarter of the direct arithmetic.
The search only picks the window; its distance is then computed directly, free of cancellation.
"""

from collections.abc import Sequence

import numpy as np

from sightword.compute.jit import borrowing, kernel
from sightword.compute.parallel import each, thread_count
from sightword.compute.products import LOWEST
from sightword.compute.simd import (
    greater_bits,
    load,
    load_one,
    maximum,
    multiply_add,
    repeat,
    store,
    trailing_zeros,
)
from sightword.compute.vectors import WIDTH

_ROWS = 6  # whose sums fit in the registers of AVX2


class NearestWindows:
    """A search for patches of one size, float32 of shape (count, n, n, channels)."""

    def __init__(self, patches: np.ndarray) -> None:
        self._patches = np.ascontiguousarray(patches, np.float32)
        count, n = patches.shape[:2]
        # Odd multiples of the half frequency: none is real, so all are treated alike.
        turns = np.outer(2 * np.arange(n) + 1, np.arange(2 * n)) * np.pi / (2 * n)
        cos, sin = np.cos(turns), np.sin(turns)
        self._forward = np.vstack([cos + sin, cos, sin]).astype(np.float32)
        # With x = a + ib and p = c + id, x conj(p) = (k1 - k3) + i(k1 - k2), where
        # k1 = (a + b)c, k2 = a(c + d) and k3 = b(c - d).
        to_terms = np.vstack([cos, cos + sin, cos - sin])[:, :n]
        inverse = np.vstack([cos + sin, -sin, -cos])[:, : n + 1] / n
        self._inverse = np.ascontiguousarray(inverse.T, np.float32)
        padded = np.pad(self._patches, ((0, -count % WIDTH), (0, 0), (0, 0), (0, 0)), "edge")
        terms = np.tensordot(to_terms, padded.reshape(-1, WIDTH, *patches.shape[1:]), (1, 3))
        self._panels = np.ascontiguousarray(terms.transpose(1, 0, 3, 4, 2), np.float32)

    def __call__(self, bands: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Each patch's least squared distance, and its (band, row, column). A band must fit it."""
        count, n = self._patches.shape[:2]
        fitting = [i for i, band in enumerate(bands) if min(band.shape[:2]) >= n]
        parts = [_tiles(bands[i], i, self._forward) for i in fitting]
        # Each row of `places` is a band, row, first column, and the start of its terms.
        offset = 0
        for terms, _, places in parts:
            places[:, 3] += offset
            offset += terms.shape[1]
        terms = np.concatenate([part[0] for part in parts], axis=1)
        floors, places = (np.concatenate([part[i] for part in parts]) for i in (1, 2))
        rows = np.minimum(np.arange(len(places) + -len(places) % _ROWS), len(places) - 1)
        starts, floors = places[rows, 3], floors[rows]
        found = each(
            lambda panels: _search(terms, starts, floors, panels, self._inverse),
            np.array_split(self._panels, min(thread_count(), len(self._panels))),
        )
        row, shift = np.divmod(np.concatenate(found)[:count], n + 1)
        where = places[rows[row], :3]
        where[:, 2] += shift
        distances = np.empty(count, np.float32)
        for i in fitting:
            _measure(bands[i], i, self._patches, where, distances)
        return distances, where


@kernel
def _tiles(
    band: np.ndarray, index: int, forward: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A band's tiles as Fourier terms, minus half of each window's squared norm, and places."""
    height, width, depth = band.shape
    n = forward.shape[1] // 2
    rows, columns = height - n + 1, width - n + 1
    n_tiles, length = (columns + n) // (n + 1), height * depth
    terms = np.zeros((len(forward), n_tiles * length), np.float32)
    floors = np.full((n_tiles * rows, n + 1), LOWEST, np.float32)
    places = np.empty((n_tiles * rows, 4), np.int64)
    by_column, sums = np.empty((width, length), np.float32), np.zeros((height + 1, width + 1))
    for y in range(height):
        along = 0.0
        for x in range(width):
            for channel in range(depth):
                by_column[x, y * depth + channel] = band[y, x, channel]
                along += np.float64(band[y, x, channel]) ** 2
            sums[y + 1, x + 1] = sums[y, x + 1] + along
    for tile in range(n_tiles):
        left = tile * (n + 1)
        for term in range(len(forward)):
            out = terms[term, tile * length : (tile + 1) * length]
            for x in range(min(2 * n, width - left)):
                weight, column = forward[term, x], by_column[left + x]
                for i in range(length):
                    out[i] += weight * column[i]
        for y in range(rows):
            row = tile * rows + y
            places[row, 0], places[row, 1], places[row, 2] = index, y, left
            places[row, 3] = tile * length + y * depth
            for x in range(left, min(left + n + 1, columns)):
                norm = sums[y + n, x + n] - sums[y + n, x] - sums[y, x + n] + sums[y, x]
                floors[row, x - left] = -norm / 2
    return terms, floors, places


@kernel
def _search(
    terms: np.ndarray,
    starts: np.ndarray,
    floors: np.ndarray,
    panels: np.ndarray,
    inverse: np.ndarray,
) -> np.ndarray:
    """Per patch p, the flat index in ``floors`` of the window x with the most x.p - x.x / 2."""
    shifts, n_terms = inverse.shape
    length = panels.shape[2] * panels.shape[3]
    where = np.zeros(len(panels) * WIDTH, np.int64)
    products = np.empty((n_terms, _ROWS, WIDTH), np.float32)
    for panel in range(len(panels)):
        best = repeat(LOWEST)
        for row in range(0, len(starts), _ROWS):
            for term in range(n_terms):
                at, base = (panel * n_terms + term) * length * WIDTH, term * terms.shape[1]
                r0, r1, r2 = base + starts[row], base + starts[row + 1], base + starts[row + 2]
                r3, r4, r5 = base + starts[row + 3], base + starts[row + 4], base + starts[row + 5]
                s0 = s1 = s2 = s3 = s4 = s5 = repeat(np.float32(0))
                for k in range(length):
                    weights = load(panels, at + k * WIDTH)
                    s0 = multiply_add(load_one(terms, r0 + k), weights, s0)
                    s1 = multiply_add(load_one(terms, r1 + k), weights, s1)
                    s2 = multiply_add(load_one(terms, r2 + k), weights, s2)
                    s3 = multiply_add(load_one(terms, r3 + k), weights, s3)
                    s4 = multiply_add(load_one(terms, r4 + k), weights, s4)
                    s5 = multiply_add(load_one(terms, r5 + k), weights, s5)
                at = term * _ROWS * WIDTH
                store(products, at, s0)
                store(products, at + WIDTH, s1)
                store(products, at + 2 * WIDTH, s2)
                store(products, at + 3 * WIDTH, s3)
                store(products, at + 4 * WIDTH, s4)
                store(products, at + 5 * WIDTH, s5)
            for shift in range(shifts):
                first = row * shifts + shift
                s0, s1 = load_one(floors, first), load_one(floors, first + shifts)
                s2, s3 = load_one(floors, first + 2 * shifts), load_one(floors, first + 3 * shifts)
                s4, s5 = load_one(floors, first + 4 * shifts), load_one(floors, first + 5 * shifts)
                for term in range(n_terms):
                    weights, at = load_one(inverse, shift * n_terms + term), term * _ROWS * WIDTH
                    s0 = multiply_add(load(products, at), weights, s0)
                    s1 = multiply_add(load(products, at + WIDTH), weights, s1)
                    s2 = multiply_add(load(products, at + 2 * WIDTH), weights, s2)
                    s3 = multiply_add(load(products, at + 3 * WIDTH), weights, s3)
                    s4 = multiply_add(load(products, at + 4 * WIDTH), weights, s4)
                    s5 = multiply_add(load(products, at + 5 * WIDTH), weights, s5)
                top = maximum(maximum(maximum(s0, s1), maximum(s2, s3)), maximum(s4, s5))
                if not greater_bits(top, best):
                    continue
                for i, score in enumerate((s0, s1, s2, s3, s4, s5)):
                    better = greater_bits(score, best)
                    best = maximum(score, best)
                    while better:
                        where[panel * WIDTH + trailing_zeros(better)] = first + i * shifts
                        better &= better - 1
    return where


@borrowing
def _measure(
    band: np.ndarray, index: int, patches: np.ndarray, where: np.ndarray, out: np.ndarray
) -> None:
    """The squared distances of the patches whose window is in this band."""
    count, n, _, depth = patches.shape
    cells, rows = band.reshape(len(band), -1), patches.reshape(count, n, -1)
    for patch in range(count):
        if where[patch, 0] == index:
            total = np.float32(0)
            for y in range(n):
                window = cells[where[patch, 1] + y, where[patch, 2] * depth :]
                for i in range(n * depth):
                    total += (window[i] - rows[patch, y, i]) ** 2
            out[patch] = total
