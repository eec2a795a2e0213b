"""The few largest of many values, without the branches that a processor cannot predict."""

from typing import Any

import numpy as np

from sightword.compute.jit import inlined, kernel
from sightword.compute.products import LOWEST
from sightword.compute.simd import (
    greater_bits,
    highest,
    lane,
    load,
    repeat,
    subtract,
    times,
    trailing_zeros,
    where_greater,
)
from sightword.compute.vectors import WIDTH

_LANES = np.arange(WIDTH, dtype=np.float32)


@kernel
def nearly_largest(
    values: np.ndarray, at: int, width: int, best: np.ndarray, where: np.ndarray
) -> None:
    """Fill ``best`` with the largest of ``values[at : at + width]``, and ``where`` with their
    places in that, or -1. Each lane keeps only its own four largest; a fifth is seldom wanted."""
    none = repeat(LOWEST), repeat(np.float32(0))
    a = b = c = d = none
    for column in range(0, width, WIDTH):
        a, rest = _ordered(a, (load(values, at + column), repeat(np.float32(column))))
        b, rest = _ordered(b, rest)
        c, rest = _ordered(c, rest)
        d, rest = _ordered(d, rest)
    for rank in range(len(best)):
        best[rank] = top = highest(a[0])
        index = trailing_zeros(~greater_bits(repeat(top), a[0])) % WIDTH
        where[rank] = int(lane(a[1], index)) + index if top > LOWEST else -1
        gaps = subtract(load(_LANES, 0), repeat(np.float32(index)))
        gaps, zero = times(gaps, gaps), none[1]
        a, b = _chosen(gaps, zero, a, b), _chosen(gaps, zero, b, c)
        c, d = _chosen(gaps, zero, c, d), _chosen(gaps, zero, d, none)


@kernel
def largest_at(values: np.ndarray) -> int:
    """``values.argmax()``. Numba's own reductions import SciPy wherever they are loaded."""
    flat, at = values.reshape(-1), 0
    for i in range(len(flat)):
        at = i if flat[i] > flat[at] else at
    return at


@inlined
def _ordered(old: tuple, new: tuple) -> tuple[tuple, tuple]:
    """In each lane, the greater of two (value, column), then the lesser."""
    return _chosen(new[0], old[0], new, old), _chosen(new[0], old[0], old, new)


@inlined
def _chosen(a: Any, b: Any, one: tuple, other: tuple) -> tuple:
    return where_greater(a, b, one[0], other[0]), where_greater(a, b, one[1], other[1])
