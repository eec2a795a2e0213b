"""Matrix products in 16-bit fixed point, for weights that are used many times.

Each column's weights are scaled as far as no input within the stated ceilings can overflow its
32-bit sum. Whole numbers add exactly, so a row's result never depends on its neighbours.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from sightword.compute.instructions import has
from sightword.compute.jit import borrowing
from sightword.compute.products import LOWEST
from sightword.compute.short_simd import (
    add_pair_products,
    as_floats,
    load_one_pair,
    load_pairs,
    no_sums,
)
from sightword.compute.simd import load, maximum, multiply_add, repeat, store
from sightword.compute.vectors import WIDTH

MOST = 32767
"""The largest int16."""

_CACHE_LINE = 64
_TILE = 6  # rows whose sums fit in the registers of AVX2
_TWO_PANELS = has("avx512bw")  # which has the registers for two such tiles
_BLOCK = 8 * _TILE  # rows that share each panel while it is in the first cache


def whole_lanes(count: int) -> int:
    """The count, rounded up to a multiple of sixteen."""
    return -(-count // WIDTH) * WIDTH


class ShortLinear(NamedTuple):
    """The map ``max(x @ weights + bias, floor)`` of int16 rows. Kernels can take it whole.

    It reads an even number of inputs and writes `whole_lanes` of outputs; the extra weights are 0.
    """

    panels: np.ndarray
    gains: np.ndarray
    bias: np.ndarray
    floor: np.float32

    @classmethod
    def of(
        cls,
        weights: np.ndarray,
        bias: np.ndarray | float,
        ceilings: np.ndarray | float,
        *,
        rectify: bool = False,
    ) -> ShortLinear:
        """``ceilings`` is the largest magnitude that each input can have."""
        inputs, outputs = weights.shape
        sizes = np.abs(weights, dtype=np.float64)
        worst = (sizes * np.reshape(ceilings, (-1, 1))).sum(0)
        gains = np.maximum(sizes.max(0, initial=1e-20) / MOST, worst / 1.5e9)
        whole = np.zeros((inputs + inputs % 2, whole_lanes(outputs)), np.int16)
        whole[:inputs, :outputs] = np.rint(weights / gains)
        panels = whole.reshape(len(whole) // 2, 2, whole.shape[1] // WIDTH, WIDTH)
        spare = 0, whole.shape[1] - outputs
        return cls(
            aligned(panels.transpose(2, 0, 3, 1)),
            np.pad(gains.astype(np.float32), spare),
            np.pad(np.full(outputs, bias, np.float32), spare),
            np.float32(0) if rectify else LOWEST,
        )

    def __call__(self, x: np.ndarray, dtype: type = np.float32) -> np.ndarray:
        """Map C-contiguous rows, which may have spare columns, to float32 or int16."""
        if x.shape[1] < 2 * self.panels.shape[1]:
            raise ValueError(f"expected {2 * self.panels.shape[1]} columns, not {x.shape[1]}")
        out: np.ndarray = np.empty((len(x), len(self.bias)), dtype)
        map_rows(self, x.reshape(-1), (x.shape[1], 2), len(x), out.reshape(-1))
        return out


def aligned(array: np.ndarray) -> np.ndarray:
    """A C-contiguous copy that starts on a cache line, so that no vector lies across two."""
    room = np.empty(array.nbytes + _CACHE_LINE, np.uint8)
    copy = room[-room.ctypes.data % _CACHE_LINE :][: array.nbytes].view(array.dtype)
    copy[:] = array.reshape(-1)
    return copy.reshape(array.shape)


@borrowing
def map_rows(
    linear: ShortLinear, x: np.ndarray, strides: tuple[int, int], count: int, out: np.ndarray
) -> None:
    """Map ``count`` rows of flat ``x``, which may overlap. The ``strides`` lead from one row to the
    next, and from one pair of its values to the next."""
    panels, width, last = linear.panels, len(linear.bias), count - 1
    pairs, (stride, step) = panels.shape[1], strides
    for block in range(0, count, _BLOCK):
        for panel in range(0, len(panels), 1 + _TWO_PANELS):
            other = min(panel + 1, len(panels) - 1)
            for r0 in range(block, min(block + _BLOCK, count), _TILE):
                r1, r2, r3 = min(r0 + 1, last), min(r0 + 2, last), min(r0 + 3, last)
                r4, r5 = min(r0 + 4, last), min(r0 + 5, last)
                s = t = (no_sums(), no_sums(), no_sums(), no_sums(), no_sums(), no_sums())
                for k in range(pairs):
                    column = (
                        load_one_pair(x, r0 * stride + step * k),
                        load_one_pair(x, r1 * stride + step * k),
                        load_one_pair(x, r2 * stride + step * k),
                        load_one_pair(x, r3 * stride + step * k),
                        load_one_pair(x, r4 * stride + step * k),
                        load_one_pair(x, r5 * stride + step * k),
                    )
                    s = _added(column, load_pairs(panels, (panel * pairs + k) * 2 * WIDTH), s)
                    if _TWO_PANELS:
                        t = _added(column, load_pairs(panels, (other * pairs + k) * 2 * WIDTH), t)
                starts = r0 * width, r1 * width, r2 * width, r3 * width, r4 * width, r5 * width
                _write(s, linear.gains, linear.bias, linear.floor, panel * WIDTH, starts, out)
                if _TWO_PANELS:
                    _write(t, linear.gains, linear.bias, linear.floor, other * WIDTH, starts, out)


@borrowing
def _added(column: tuple, weights: Any, sums: tuple) -> tuple:
    return (
        add_pair_products(column[0], weights, sums[0]),
        add_pair_products(column[1], weights, sums[1]),
        add_pair_products(column[2], weights, sums[2]),
        add_pair_products(column[3], weights, sums[3]),
        add_pair_products(column[4], weights, sums[4]),
        add_pair_products(column[5], weights, sums[5]),
    )


@borrowing
def _write(
    sums: tuple,
    gains: np.ndarray,
    biases: np.ndarray,
    floor: float,
    at: int,
    starts: tuple,
    out: np.ndarray,
) -> None:
    gain, bias, lowest = load(gains, at), load(biases, at), repeat(floor)
    for row in range(_TILE):
        store(
            out, starts[row] + at, maximum(multiply_add(as_floats(sums[row]), gain, bias), lowest)
        )
