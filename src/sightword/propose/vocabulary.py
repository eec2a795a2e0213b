"""A vocabulary: words that quantise a feature space, shared by every object."""

from __future__ import annotations

import numpy as np

from sightword.compute.parallel import each, shares
from sightword.compute.products import Linear
from sightword.progress import Progress, silent, tracked


class Vocabulary:
    """Words, shape (n_words, dimensions), searched exactly by a matrix product."""

    def __init__(self, words: np.ndarray) -> None:
        self.words = words
        # The nearest word has the largest x.w - |w|^2 / 2; for unit words, the largest x.w.
        self._similarity = Linear(words.T, -0.5 * (words * words).sum(1))

    def __len__(self) -> int:
        return len(self.words)

    def nearest(self, descriptors: np.ndarray, k: int = 1) -> np.ndarray:
        """The k nearest words to each descriptor, nearest first: int32, shape (n, k)."""
        parts = shares(len(descriptors))
        return np.concatenate(each(lambda s: self._similarity.largest(descriptors[s], k)[0], parts))

    @classmethod
    def refined(
        cls,
        words: np.ndarray,
        descriptors: np.ndarray,
        *,
        spherical: bool,
        iterations: int = 10,
        progress: Progress = silent,
    ) -> Vocabulary:
        """K-means from these first words. Spherical k-means restores unit length each round."""
        from scipy import sparse  # slow to import, and detection never needs it

        count = len(descriptors)
        for _ in tracked(range(iterations), "Learning words", iterations, progress):
            nearest = cls(words).nearest(descriptors)[:, 0]
            members = sparse.csc_array(
                (np.ones(count, np.float32), nearest, np.arange(count + 1)), (len(words), count)
            )
            sums, counts = members @ descriptors, np.bincount(nearest, minlength=len(words))
            lengths = np.linalg.norm(sums, axis=1) if spherical else counts
            means = (sums / np.maximum(lengths, 1e-9)[:, None]).astype(np.float32)
            words = np.where(counts[:, None] > 0, means, words)
        return cls(words)
