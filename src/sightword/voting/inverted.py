"""Approximate nearest neighbours: look only under the few words nearest to the query."""

from __future__ import annotations

import numpy as np

from sightword.compute.jit import kernel
from sightword.compute.lanes import (
    WIDTH,
    add,
    load,
    load_bytes,
    load_one,
    multiply_add,
    repeat,
    store,
)
from sightword.compute.products import LOWEST, keep_largest
from sightword.voting.vocabulary import Vocabulary

_CHAINS = 4  # sums in flight at once, so that no addition waits for the last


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
        self._vocabulary, self._step = vocabulary, np.float32(step)
        if words is None:
            words = vocabulary.nearest(codes * self._step)[:, 0]
        counts = np.bincount(words, minlength=len(vocabulary))
        self._bounds = np.append(0, (-(-counts // WIDTH)).cumsum())
        self._panels, self._bias, self._rows = _filed(codes, words, self._bounds)

    def search(self, queries: np.ndarray, k: int, probes: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of each query's k nearest vectors (-1 for none) and their squared distances."""
        words = self._vocabulary.nearest(queries, probes)
        scaled = np.zeros((len(queries), self._panels.shape[1]), np.float32)
        scaled[:, : queries.shape[1]] = queries / self._step
        slots, similarity = _search(scaled, words, self._bounds, self._panels, self._bias, k)
        lengths = np.einsum("ij,ij->i", scaled, scaled)[:, None]
        return self._rows[slots], (lengths - 2 * similarity.clip(-1e30)).clip(0) * self._step**2


@kernel
def _filed(
    codes: np.ndarray, words: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Panels of 16 vectors, word by word; each slot's -|v|^2 / 2; and the row in each slot."""
    depth = (codes.shape[1] + _CHAINS - 1) // _CHAINS * _CHAINS
    panels = np.zeros((bounds[-1], depth, WIDTH), np.int8)
    bias = np.full(bounds[-1] * WIDTH, LOWEST, np.float32)
    rows = np.full(len(bias) + 1, -1, np.int32)  # the last is what "no slot" maps to
    free = bounds * WIDTH
    for row in range(len(codes)):
        slot, length = free[words[row]], 0
        free[words[row]] += 1
        panel, lane = slot // WIDTH, slot % WIDTH
        for k in range(codes.shape[1]):
            panels[panel, k, lane] = codes[row, k]
            length += int(codes[row, k]) * int(codes[row, k])
        bias[slot], rows[slot] = -0.5 * length, row
    return panels, bias, rows


@kernel
def _search(
    queries: np.ndarray,
    words: np.ndarray,
    bounds: np.ndarray,
    panels: np.ndarray,
    bias: np.ndarray,
    k: int,
) -> tuple[np.ndarray, np.ndarray]:
    best = np.full((len(queries), k), LOWEST, np.float32)
    slots = np.full((len(queries), k), -1, np.int32)
    sums = np.empty(WIDTH * (np.diff(bounds).max() + 1), np.float32)
    depth, zero = queries.shape[1], repeat(np.float32(0))
    for row in np.argsort(words[:, 0]):  # queries with the same word find its panels in the cache
        for word in words[row]:
            first, stop = bounds[word], bounds[word + 1]
            for panel in range(first, stop):
                a, b, c, d = load(bias, panel * WIDTH), zero, zero, zero
                for j in range(0, depth, _CHAINS):
                    q, at = row * depth + j, (panel * depth + j) * WIDTH
                    a = multiply_add(load_one(queries, q), load_bytes(panels, at), a)
                    b = multiply_add(load_one(queries, q + 1), load_bytes(panels, at + WIDTH), b)
                    c = multiply_add(
                        load_one(queries, q + 2), load_bytes(panels, at + 2 * WIDTH), c
                    )
                    d = multiply_add(
                        load_one(queries, q + 3), load_bytes(panels, at + 3 * WIDTH), d
                    )
                store(sums, (panel - first) * WIDTH, add(add(a, b), add(c, d)))
            keep_largest(sums, 0, (stop - first) * WIDTH, first * WIDTH, best, slots, row)
    return slots, best
