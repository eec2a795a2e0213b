"""Matrix products: fused with what follows them, and free of BLAS's threads.

BLAS keeps its own spinning pool, which fights ours for the cores and can be limited only for the
whole process. These kernels run on the calling thread, and give the same bits on any number.
"""

import numpy as np

from sightword.compute.copying import copy_into
from sightword.compute.jit import borrowing, kernel
from sightword.compute.simd import (
    greater_bits,
    lane,
    load,
    load_one,
    maximum,
    multiply_add,
    repeat,
    store,
    trailing_zeros,
)
from sightword.compute.vectors import WIDTH

_TILE = 6  # rows whose sums fit in the registers of AVX2
_BLOCK = 8 * _TILE  # rows that share each panel while it is in the first cache
LOWEST = np.float32(-3e38)


class Linear:
    """The map ``x @ weights + bias``, with the weights packed in panels of 16 columns."""

    def __init__(self, weights: np.ndarray, bias: np.ndarray | None = None) -> None:
        self.n_inputs, self.n_outputs = weights.shape
        self._panels = _panels(np.ascontiguousarray(weights, np.float32))
        self._bias = np.full(len(self._panels) * WIDTH, LOWEST)  # padding is never the largest
        self._bias[: self.n_outputs] = 0 if bias is None else bias
        self._columns = np.arange(self.n_inputs)

    def __call__(self, x: np.ndarray, *, rectify: bool = False) -> np.ndarray:
        """Map rows, shape (n, n_inputs), to shape (n, n_outputs); optionally cut at zero."""
        return self.gathered(*self._rows(x), rectify=rectify)

    def gathered(
        self, values: np.ndarray, starts: np.ndarray, columns: np.ndarray, *, rectify: bool = False
    ) -> np.ndarray:
        """The same for ``x[i, k] = values[starts[i] + columns[k]]``, which is never built.

        The caller keeps those indices inside ``values``, a flat float32 array.
        """
        floor = np.float32(0) if rectify else LOWEST
        out = _product(values, starts, columns, self._panels, self._bias, floor)
        return out[: len(starts), : self.n_outputs]

    def largest(self, x: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The columns and values of each row's k largest outputs, largest first."""
        if min(k, self.n_outputs) < 1:
            raise ValueError("there must be at least one output to look for")
        return _largest(*self._rows(x), self._panels, self._bias, min(k, self.n_outputs))

    def _rows(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if x.shape[1] != self.n_inputs:
            raise ValueError(f"expected {self.n_inputs} columns, not {x.shape[1]}")
        values = np.ascontiguousarray(x, np.float32).reshape(-1)
        return values, np.arange(len(x)) * self.n_inputs, self._columns


def multiply(a: np.ndarray, b: np.ndarray, *, transposed: bool = False) -> np.ndarray:
    """``a @ b``, or ``a.T @ b``, for float32 matrices that change between calls."""
    if a.shape[not transposed] != len(b):
        raise ValueError(f"cannot multiply shapes {a.shape} and {b.shape}")
    a, b = (np.ascontiguousarray(matrix, np.float32) for matrix in (a, b))
    return product_of(a, b, transposed)


@kernel
def product_of(a: np.ndarray, b: np.ndarray, transposed: bool) -> np.ndarray:
    """`multiply`, unchecked, for use inside kernels."""
    across, down = np.arange(a.shape[1]), np.arange(len(a))
    for row in range(len(down)):
        down[row] *= a.shape[1]
    starts, columns = (across, down) if transposed else (down, across)
    panels = _panels(b)
    bias = np.zeros(len(panels) * WIDTH, np.float32)
    padded = _product(a.reshape(-1), starts, columns, panels, bias, LOWEST)
    return trimmed(padded, len(starts), b.shape[1])


@kernel
def trimmed(matrix: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """A contiguous copy of its first rows and columns."""
    out = np.empty((rows, columns), np.float32)
    for row in range(rows):
        copy_into(out[row], matrix[row, :columns])
    return out


@kernel
def _panels(weights: np.ndarray) -> np.ndarray:
    rows, columns = weights.shape
    panels = np.zeros(((columns + WIDTH - 1) // WIDTH, rows, WIDTH), np.float32)
    for row in range(rows):
        for panel in range(columns // WIDTH):
            store(
                panels, (panel * rows + row) * WIDTH, load(weights, row * columns + panel * WIDTH)
            )
        for column in range(columns // WIDTH * WIDTH, columns):
            panels[-1, row, column % WIDTH] = weights[row, column]
    return panels


@kernel
def _whole_tiles(starts: np.ndarray) -> np.ndarray:
    padded = np.empty((len(starts) + _TILE - 1) // _TILE * _TILE, np.int64)
    for i in range(len(padded)):
        padded[i] = starts[min(i, len(starts) - 1)]
    return padded


@kernel
def _product(
    values: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    panels: np.ndarray,
    bias: np.ndarray,
    floor: np.float32,
) -> np.ndarray:
    starts = _whole_tiles(starts)
    out = np.empty((len(starts), len(bias)), np.float32)
    for block in range(0, len(starts), _BLOCK):
        stop = min(block + _BLOCK, len(starts))
        for panel in range(len(panels)):
            at = block * len(bias) + panel * WIDTH
            _strip(
                values, starts, block, stop, columns, panels, panel, bias, floor, out, at, len(bias)
            )
    return out


@borrowing
def _strip(
    values: np.ndarray,
    starts: np.ndarray,
    first: int,
    stop: int,
    columns: np.ndarray,
    panels: np.ndarray,
    panel: int,
    bias: np.ndarray,
    floor: np.float32,
    out: np.ndarray,
    at: int,
    stride: int,
) -> None:
    """Rows first..stop times one panel, written from ``at`` on."""
    lowest = repeat(floor)
    for row in range(first, stop, _TILE):
        r0, r1, r2 = starts[row], starts[row + 1], starts[row + 2]
        r3, r4, r5 = starts[row + 3], starts[row + 4], starts[row + 5]
        s0 = s1 = s2 = s3 = s4 = s5 = load(bias, panel * WIDTH)
        for k in range(len(columns)):
            weights = load(panels, (panel * len(columns) + k) * WIDTH)
            column = columns[k]
            s0 = multiply_add(load_one(values, r0 + column), weights, s0)
            s1 = multiply_add(load_one(values, r1 + column), weights, s1)
            s2 = multiply_add(load_one(values, r2 + column), weights, s2)
            s3 = multiply_add(load_one(values, r3 + column), weights, s3)
            s4 = multiply_add(load_one(values, r4 + column), weights, s4)
            s5 = multiply_add(load_one(values, r5 + column), weights, s5)
        store(out, at, maximum(s0, lowest))
        store(out, at + stride, maximum(s1, lowest))
        store(out, at + 2 * stride, maximum(s2, lowest))
        store(out, at + 3 * stride, maximum(s3, lowest))
        store(out, at + 4 * stride, maximum(s4, lowest))
        store(out, at + 5 * stride, maximum(s5, lowest))
        at += _TILE * stride


@kernel
def _largest(
    values: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    panels: np.ndarray,
    bias: np.ndarray,
    k: int,
) -> tuple[np.ndarray, np.ndarray]:
    best = np.full((len(starts), k), LOWEST, np.float32)
    where = np.full((len(starts), k), -1, np.int32)
    starts, width = _whole_tiles(starts), len(bias)
    sums = np.empty(_BLOCK * width, np.float32)
    for block in range(0, len(starts), _BLOCK):
        stop = min(block + _BLOCK, len(starts))
        for panel in range(len(panels)):
            at = panel * WIDTH
            _strip(
                values, starts, block, stop, columns, panels, panel, bias, LOWEST, sums, at, width
            )
        for row in range(block, min(stop, len(best))):
            _keep_largest(sums, (row - block) * width, width, best, where, row)
    return where, best


@borrowing
def _keep_largest(
    sums: np.ndarray, at: int, width: int, best: np.ndarray, where: np.ndarray, row: int
) -> None:
    """Merge ``sums[at : at + width]`` into a row's sorted largest."""
    k = best.shape[1]
    floor = best[row, k - 1]
    if floor == LOWEST and width > WIDTH:
        # Below the k-th largest of the lanes' maxima lie most values, and none of the k largest.
        top = load(sums, at)
        for column in range(WIDTH, width, WIDTH):
            top = maximum(top, load(sums, at + column))
        for index in range(WIDTH):
            value = lane(top, index)
            above = _count_bits(greater_bits(top, repeat(value)))
            floor = max(floor, value if above >= k else LOWEST)
    for column in range(0, width, WIDTH):
        passing = greater_bits(load(sums, at + column), repeat(floor))
        while passing:
            found = column + trailing_zeros(passing)
            passing &= passing - 1
            value, slot = sums[at + found], k - 1
            if value <= best[row, slot]:
                continue
            while slot and best[row, slot - 1] < value:
                best[row, slot], where[row, slot] = best[row, slot - 1], where[row, slot - 1]
                slot -= 1
            best[row, slot], where[row, slot] = value, found


@borrowing
def _count_bits(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count
