"""The few largest of many values, without the branches that a processor cannot predict."""

from typing import Any

import numpy as np

from sightword.compute.jit import borrowing, inlined, kernel
from sightword.compute.products import LOWEST
from sightword.compute.scratch import flat
from sightword.compute.simd import (
    greater_bits,
    highest,
    lane,
    load,
    repeat,
    store,
    subtract,
    times,
    trailing_zeros,
    where_greater,
)
from sightword.compute.vectors import WIDTH

_LANES = np.arange(WIDTH, dtype=np.float32)


@kernel
def no_leaders(count: int) -> np.ndarray:
    """For each of so many rows: every lane's four largest values so far, and their columns."""
    leaders = np.empty((count, 2 * 4 * WIDTH), np.float32)
    leaders.fill(LOWEST)
    return leaders


@borrowing
def meet(leaders: np.ndarray, values: np.ndarray, first: int) -> None:
    """Show one row's leaders more values, whose places are numbered from ``first``."""
    a, b, c, d = _read(leaders, 0), _read(leaders, 1), _read(leaders, 2), _read(leaders, 3)
    for at in range(0, len(values), WIDTH):
        a, rest = ordered(a, (load(values, at), repeat(np.float32((first + at) // WIDTH))))
        b, rest = ordered(b, rest)
        c, rest = ordered(c, rest)
        d, rest = ordered(d, rest)
    for rank, (value, column) in enumerate((a, b, c, d)):
        store(leaders, 2 * rank * WIDTH, value)
        store(leaders, (2 * rank + 1) * WIDTH, column)


@borrowing
def rank_leaders(leaders: np.ndarray, best: np.ndarray, where: np.ndarray) -> None:
    """Fill ``best`` with one row's largest values, and ``where`` with their places, or -1.

    A lane has kept only its own four largest, but a fifth is seldom wanted.
    """
    a, b, c, d = _read(leaders, 0), _read(leaders, 1), _read(leaders, 2), _read(leaders, 3)
    rank_lanes(a, b, c, d, best, where)


@borrowing
def rank_lanes(a: tuple, b: tuple, c: tuple, d: tuple, best: np.ndarray, where: np.ndarray) -> None:
    """The same from each lane's (value, column) of the first rank to the fourth."""
    none = repeat(LOWEST), repeat(np.float32(0))
    for rank in range(len(best)):
        best[rank] = top = highest(a[0])
        index = trailing_zeros(~greater_bits(repeat(top), a[0])) % WIDTH
        where[rank] = int(lane(a[1], index)) * WIDTH + index if top > LOWEST else -1
        gaps = subtract(load(_LANES, 0), repeat(np.float32(index)))
        gaps, zero = times(gaps, gaps), none[1]
        a, b = _chosen(gaps, zero, a, b), _chosen(gaps, zero, b, c)
        c, d = _chosen(gaps, zero, c, d), _chosen(gaps, zero, d, none)


@borrowing
def largest_at(values: np.ndarray) -> int:
    """``values.argmax()``. Numba's own reductions import SciPy wherever they are loaded."""
    every, at = flat(values), 0
    if len(every):
        most = every[0]
        for i in range(len(every)):
            at, most = (i, every[i]) if every[i] > most else (at, most)
    return at


@inlined
def _read(leaders: np.ndarray, rank: int) -> tuple:
    return load(leaders, 2 * rank * WIDTH), load(leaders, (2 * rank + 1) * WIDTH)


@inlined
def ordered(old: tuple, new: tuple) -> tuple[tuple, tuple]:
    """In each lane, the greater of two (value, column), then the lesser."""
    return _chosen(new[0], old[0], new, old), _chosen(new[0], old[0], old, new)


@inlined
def _chosen(a: Any, b: Any, one: tuple, other: tuple) -> tuple:
    return where_greater(a, b, one[0], other[0]), where_greater(a, b, one[1], other[1])
