"""Approximate nearest neighbours: look only under the few words nearest to the query."""

from __future__ import annotations

import numpy as np

from sightword.compute.lanes import WIDTH
from sightword.compute.products import LOWEST, Linear
from sightword.voting.vocabulary import Vocabulary


class InvertedIndex:
    """Vectors, shape (n, dimensions), each filed under its nearest word of a vocabulary."""

    def __init__(
        self, vectors: np.ndarray, vocabulary: Vocabulary, words: np.ndarray | None = None
    ) -> None:
        self.vocabulary = vocabulary
        self.words = vocabulary.nearest(vectors)[:, 0] if words is None else words
        counts = np.bincount(self.words, minlength=len(vocabulary))
        self._bounds = np.append(0, (-(-counts // WIDTH)).cumsum())
        order = np.argsort(self.words, kind="stable")
        gaps = self._bounds[:-1] * WIDTH - (counts.cumsum() - counts)
        slots = np.arange(len(order)) + gaps[self.words[order]]
        size = self._bounds[-1] * WIDTH
        self._rows = np.full(size + 1, -1, np.int32)  # the last is what "no column" maps to
        self._rows[slots] = order
        filed, bias = np.zeros((size, vectors.shape[1]), np.float32), np.full(size, LOWEST)
        filed[slots] = vectors[order]
        bias[slots] = -0.5 * np.einsum("ij,ij->i", filed, filed)[slots]
        self._similarity = Linear(filed.T, bias)

    def search(self, queries: np.ndarray, k: int, probes: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of each query's k nearest vectors (-1 for none) and their squared distances."""
        groups = self.vocabulary.nearest(queries, probes)
        slots, similarity = self._similarity.largest_among(queries, k, self._bounds, groups)
        lengths = np.einsum("ij,ij->i", queries, queries)[:, None]
        return self._rows[slots], (lengths - 2 * similarity.clip(-1e30)).clip(0)
