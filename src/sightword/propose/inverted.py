"""Approximate nearest neighbours: look only under the few words nearest to the query."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from sightword.compute.jit import borrowing, inlined, kernel
from sightword.compute.ordering import counted_order
from sightword.compute.products import LOWEST
from sightword.compute.scratch import scratch
from sightword.compute.selection import meet, no_leaders, ordered, rank_lanes, rank_leaders
from sightword.compute.short_products import aligned
from sightword.compute.short_simd import (
    add_quad_products,
    as_floats,
    load_one_quad,
    load_quads,
    no_sums,
)
from sightword.compute.simd import load, multiply_add, repeat, store, subtract
from sightword.compute.vectors import WIDTH
from sightword.propose.vocabulary import Vocabulary

_ZERO = 64  # a query is rounded to seven bits, with this for zero
_QUAD = 4
_FEW_PROBES = 2


class _Lists(NamedTuple):
    """Vectors in panels of 16, list by list. List i has the panels ``bounds[i] : bounds[i + 1]``,
    an even number.

    Per slot: its product with a query of zeros, its -|v|^2 / 2, and its row or -1.
    """

    bounds: np.ndarray
    panels: np.ndarray
    offsets: np.ndarray
    bias: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, codes: np.ndarray, lists: np.ndarray, count: int) -> _Lists:
        sizes = np.bincount(lists, minlength=count)
        bounds = np.append(0, (-(-sizes // (2 * WIDTH)) * 2).cumsum())
        panels, *rest = _filed(codes, lists.astype(np.int32), bounds)
        return cls(bounds, aligned(panels), *rest)


class InvertedIndex:
    """Vectors ``codes * step``, each filed under its nearest word of a vocabulary.

    ``codes`` is int8, shape (n, dimensions). Bytes make a search's memory traffic four times
    smaller, and processors multiply four of them in the time of one float.
    """

    def __init__(
        self,
        codes: np.ndarray,
        step: float,
        vocabulary: Vocabulary,
        words: np.ndarray | None = None,
    ) -> None:
        self._step, count = np.float32(step), len(vocabulary)
        if words is None:
            words = vocabulary.nearest(codes * self._step)[:, 0]
        centres = np.rint(vocabulary.words / step).clip(-127, 127).astype(np.int8)
        self._words = _Lists.of(centres, np.zeros(count, int), 1)
        self._lists = _Lists.of(codes, words, count)

    def search(self, queries: np.ndarray, k: int, probes: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of each query's k nearest vectors (-1 for none) and their squared distances."""
        small, units, lengths = _rounded(np.ascontiguousarray(queries), 1 / self._step)
        if probes <= _FEW_PROBES:
            words = _nearest_words(self._words, small, units, probes)
        else:
            words = _search(self._words, small, units, np.zeros((len(small), 1), "i4"), probes)[0]
        rows, nearness = _search(self._lists, small, units, words, k)
        distances = lengths[:, None] - 2 * np.maximum(nearness, -1e30)
        return rows, np.maximum(distances, 0) * self._step**2


@kernel
def _rounded(queries: np.ndarray, gain: np.float32) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Queries as bytes; and in the stored vectors' steps, each one's unit and squared length."""
    count, depth = queries.shape
    small = np.zeros((count, -(-depth // _QUAD) * _QUAD), np.int8)
    units, lengths = np.empty(count, np.float32), np.empty(count, np.float32)
    for row in range(count):
        largest, length = np.float32(1e-12), np.float32(0)
        for j in range(depth):
            size = abs(queries[row, j])
            largest = size if size > largest else largest
        scale = np.float32(_ZERO - 1) / largest
        for j in range(depth):
            value = np.rint(queries[row, j] * scale)
            small[row, j], length = np.int32(value) + _ZERO, length + value * value
        units[row], lengths[row] = gain / scale, length * (gain / scale) ** 2
    return small, units, lengths


@kernel
def _filed(codes: np.ndarray, lists: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, ...]:
    panels = np.zeros((bounds[-1], -(-codes.shape[1] // _QUAD), WIDTH, _QUAD), np.int8)
    offsets, bias = np.zeros((2, bounds[-1] * WIDTH), np.float32)
    rows = np.empty(len(bias) + 1, np.int32)  # the last is what "no slot" maps to
    bias.fill(LOWEST)
    rows.fill(-1)
    free = bounds.copy()
    free.fill(0)
    for row in range(len(codes)):
        slot, total, length = bounds[lists[row]] * WIDTH + free[lists[row]], 0, 0
        free[lists[row]] += 1
        for k in range(codes.shape[1]):
            panels[slot // WIDTH, k // _QUAD, slot % WIDTH, k % _QUAD] = value = codes[row, k]
            total, length = total + value, length + value * value
        offsets[slot], bias[slot], rows[slot] = _ZERO * total, -0.5 * length, row
    return panels, offsets, bias, rows


@inlined
def _nearness(
    lists: _Lists, slot: int, queries: np.ndarray, units: np.ndarray, pair: tuple[int, int]
) -> tuple:
    """q . v - |v|^2 / 2 in two panels from this slot on: for one query, and then for the other."""
    a = b = c = d = no_sums()
    panels, depth = lists.panels, queries.shape[1]
    for j in range(0, depth, _QUAD):
        left = load_quads(panels, slot * depth + j * WIDTH)
        right = load_quads(panels, (slot + WIDTH) * depth + j * WIDTH)
        one = load_one_quad(queries, pair[0] * depth + j)
        other = load_one_quad(queries, pair[1] * depth + j)
        a, b = add_quad_products(one, left, a), add_quad_products(one, right, b)
        c, d = add_quad_products(other, left, c), add_quad_products(other, right, d)
    first, second = repeat(units[pair[0]]), repeat(units[pair[1]])
    return (
        _scaled(lists, slot, a, first),
        _scaled(lists, slot + WIDTH, b, first),
        _scaled(lists, slot, c, second),
        _scaled(lists, slot + WIDTH, d, second),
    )


@inlined
def _scaled(lists: _Lists, slot: int, sums: Any, unit: Any) -> Any:
    products = subtract(as_floats(sums), load(lists.offsets, slot))
    return multiply_add(products, unit, load(lists.bias, slot))


@kernel
def _nearest_words(words: _Lists, queries: np.ndarray, units: np.ndarray, k: int) -> np.ndarray:
    found = np.empty((len(queries), k), np.int32)
    _find_words(words, queries, units, found)
    return found


@borrowing
def _find_words(words: _Lists, queries: np.ndarray, units: np.ndarray, found: np.ndarray) -> None:
    """Each lane keeps only its best of the even panels, and of the odd. Among `_FEW_PROBES`, that
    seldom loses a word."""
    best, none = scratch(found.shape[1], np.float32), (repeat(LOWEST), repeat(np.float32(0)))
    for row in range(0, len(queries), 2):
        pair, a, b, c, d = (row, min(row + 1, len(queries) - 1)), none, none, none, none
        for panel in range(0, len(words.panels), 2):
            near = _nearness(words, panel * WIDTH, queries, units, pair)
            even, odd = repeat(np.float32(panel)), repeat(np.float32(panel + 1))
            a, b = ordered(a, (near[0], even))[0], ordered(b, (near[1], odd))[0]
            c, d = ordered(c, (near[2], even))[0], ordered(d, (near[3], odd))[0]
        (a, b), (c, d) = ordered(a, b), ordered(c, d)
        rank_lanes(a, b, none, none, best, found[pair[0]])
        rank_lanes(c, d, none, none, best, found[pair[1]])


@kernel
def _search(
    lists: _Lists, queries: np.ndarray, units: np.ndarray, probed: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's k best rows in its ``probed`` lists, and their q . v - |v|^2 / 2."""
    bounds, rows = lists.bounds, lists.rows
    best, found = np.empty((len(queries), k), np.float32), np.empty((len(queries), k), np.int32)
    leaders, visits = no_leaders(len(queries)), np.empty(probed.size, np.int32)
    for i, number in enumerate(probed.reshape(-1)):
        visits[i] = number + 1
    longest = 0
    for number in range(len(bounds) - 1):
        longest = max(longest, bounds[number + 1] - bounds[number])
    sums, order, done = np.empty((2, WIDTH * longest), np.float32), counted_order(visits), 0
    # List by list, so that the index is read once and in order, and for two queries at a time.
    while done < len(order):
        number = visits[order[done]] - 1
        count = 1 + (done + 1 < len(order) and visits[order[done + 1]] == number + 1)
        pair = order[done] // probed.shape[1], order[done + count - 1] // probed.shape[1]
        done += count
        if number >= 0:
            _visit(lists, number, queries, units, pair, sums, leaders)
    for row in range(len(queries)):
        rank_leaders(leaders[row], best[row], found[row])
    slots = found.reshape(-1)
    for i in range(len(slots)):
        slots[i] = rows[slots[i]]
    return found, best


@borrowing
def _visit(
    lists: _Lists,
    number: int,
    queries: np.ndarray,
    units: np.ndarray,
    pair: tuple[int, int],
    sums: np.ndarray,
    leaders: np.ndarray,
) -> None:
    """Show one list to the leaders of two queries, which may be the same."""
    first, stop = lists.bounds[number] * WIDTH, lists.bounds[number + 1] * WIDTH
    for slot in range(first, stop, 2 * WIDTH):
        for i, nearness in enumerate(_nearness(lists, slot, queries, units, pair)):
            store(sums, i // 2 * sums.shape[1] + slot - first + i % 2 * WIDTH, nearness)
    for i in range(1 + (pair[0] != pair[1])):
        meet(leaders[pair[i]], sums[i, : stop - first], first)
