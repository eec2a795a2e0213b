"""Approximate nearest neighbours: look only under the few words nearest to the query."""

from __future__ import annotations

import numpy as np

from sightword.compute.jit import kernel
from sightword.compute.ordering import counted_order
from sightword.compute.parallel import each, pieces
from sightword.compute.products import LOWEST
from sightword.compute.selection import meet, no_leaders, rank_leaders
from sightword.compute.short_products import MOST, ShortLinear, map_rows
from sightword.compute.short_simd import (
    add_pair_products,
    as_floats,
    load_one_pair,
    load_pairs,
    no_sums,
)
from sightword.compute.simd import add, load, store
from sightword.compute.vectors import WIDTH
from sightword.propose.vocabulary import Vocabulary

_FINER = 64  # a query's steps in each step of a stored vector
_BLOCK = 24  # queries whose sums with every word fit in the cache
_FEWEST_QUERIES = 400  # that are worth a task of their own
_AT_ONCE = 4  # dimensions, in two sums, so that no addition waits for the last


class InvertedIndex:
    """Vectors ``codes * step``, each filed under its nearest word of a vocabulary.

    ``codes`` is int8, shape (n, dimensions). Few queries share a word, so a search is bound by
    memory traffic, and bytes make it four times smaller.
    """

    def __init__(
        self,
        codes: np.ndarray,
        step: float,
        vocabulary: Vocabulary,
        words: np.ndarray | None = None,
    ) -> None:
        self._step, centres = np.float32(step), vocabulary.words
        self._words = ShortLinear.of(centres.T * (step / _FINER), -0.5 * (centres**2).sum(1), MOST)
        self._words.bias[len(centres) :] = LOWEST  # padding is never the nearest
        if words is None:
            words = vocabulary.nearest(codes * self._step)[:, 0]
        counts = np.bincount(words, minlength=len(vocabulary))
        self._bounds = np.append(0, (-(-counts // WIDTH)).cumsum())
        self._panels, self._bias, self._rows = _filed(codes, words, self._bounds)
        self._longest = int(np.diff(self._bounds).max())

    def search(self, queries: np.ndarray, k: int, probes: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of each query's k nearest vectors (-1 for none) and their squared distances."""
        whole, lengths = _rounded(queries, _FINER / self._step, 2 * self._panels.shape[1])
        lists = self._bounds, self._panels, self._bias, self._rows, self._longest
        probes, parts = min(probes, len(self._bounds) - 1), pieces(len(whole), _FEWEST_QUERIES)
        words = np.concatenate(each(lambda p: _nearest_words(self._words, whole[p], probes), parts))
        rows, similarity = _search(whole, words, *lists, k)
        distances = lengths[:, None] - np.float32(2 / _FINER) * np.maximum(similarity, -1e30)
        return rows, np.maximum(distances, 0) * self._step**2


@kernel
def _rounded(queries: np.ndarray, gain: np.float32, depth: int) -> tuple[np.ndarray, np.ndarray]:
    """Queries as int16, and their squared lengths in the stored vectors' steps."""
    whole, lengths = np.zeros((len(queries), depth), np.int16), np.empty(len(queries), np.float32)
    for row in range(len(queries)):
        length = np.float32(0)
        for j in range(queries.shape[1]):
            value = np.rint(min(max(queries[row, j] * gain, np.float32(-MOST)), np.float32(MOST)))
            whole[row, j], length = np.int32(value), length + value * value
        lengths[row] = length / _FINER**2
    return whole, lengths


@kernel
def _nearest_words(words: ShortLinear, queries: np.ndarray, k: int) -> np.ndarray:
    where, width = np.empty((len(queries), k), np.int32), len(words.bias)
    sums, best = np.empty(_BLOCK * width, np.float32), np.empty(k, np.float32)
    leaders = no_leaders(1)[0]
    for first in range(0, len(queries), _BLOCK):
        block = queries[first : first + _BLOCK]
        map_rows(words, block.reshape(-1), (block.shape[1], 2), len(block), sums)
        for row in range(len(block)):
            leaders.fill(LOWEST)
            meet(leaders, sums[row * width : (row + 1) * width], 0)
            rank_leaders(leaders, best, where[first + row])
    return where


@kernel
def _filed(
    codes: np.ndarray, words: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Panels of 16 vectors, word by word; each slot's -|v|^2 / 2; and the row in each slot."""
    depth = (codes.shape[1] + _AT_ONCE - 1) // _AT_ONCE * _AT_ONCE
    panels = np.zeros((bounds[-1], depth // 2, WIDTH, 2), np.int8)
    bias = np.full(bounds[-1] * WIDTH, LOWEST, np.float32)
    rows = np.full(len(bias) + 1, -1, np.int32)  # the last is what "no slot" maps to
    free = bounds * WIDTH
    for row in range(len(codes)):
        slot, length = free[words[row]], 0
        free[words[row]] += 1
        panel, lane = slot // WIDTH, slot % WIDTH
        for k in range(codes.shape[1]):
            panels[panel, k // 2, lane, k % 2] = codes[row, k]
            length += int(codes[row, k]) * int(codes[row, k])
        bias[slot], rows[slot] = -0.5 * _FINER * length, row
    return panels, bias, rows


@kernel
def _search(
    queries: np.ndarray,
    words: np.ndarray,
    bounds: np.ndarray,
    panels: np.ndarray,
    bias: np.ndarray,
    rows: np.ndarray,
    longest: int,
    k: int,
) -> tuple[np.ndarray, np.ndarray]:
    best, slots = np.empty((len(queries), k), np.float32), np.empty((len(queries), k), np.int32)
    leaders, visits = no_leaders(len(queries)), words.reshape(-1) + np.int32(1)
    depth, sums = 2 * panels.shape[1], np.empty(WIDTH * longest, np.float32)
    for visit in counted_order(visits):  # word by word, so that the index is read once, in order
        row, word = visit // words.shape[1], visits[visit] - 1
        if word < 0:
            continue
        first, stop = bounds[word], bounds[word + 1]
        for panel in range(first, stop):
            a = b = no_sums()
            for j in range(0, depth, _AT_ONCE):
                q, at = row * depth + j, (panel * depth + j) * WIDTH
                a = add_pair_products(load_one_pair(queries, q), load_pairs(panels, at), a)
                later = load_pairs(panels, at + 2 * WIDTH)
                b = add_pair_products(load_one_pair(queries, q + 2), later, b)
            total = add(add(as_floats(a), as_floats(b)), load(bias, panel * WIDTH))
            store(sums, (panel - first) * WIDTH, total)
        meet(leaders[row], sums[: (stop - first) * WIDTH], first * WIDTH)
    for row in range(len(queries)):
        rank_leaders(leaders[row], best[row], slots[row])
    found = slots.reshape(-1)
    for i in range(len(found)):
        found[i] = rows[found[i]]
    return slots, best
