"""Descriptors in the form that gradient descent learns from fastest, and as bytes."""

import numpy as np

from sightword.compute.jit import kernel
from sightword.compute.products import Linear

_STEP = np.float32(1 / 20)  # of a deviation, per byte value


class Whitening:
    """Neighbouring taps say much the same, which slows descent. This evens the directions out."""

    def __init__(self, sample: np.ndarray, power: float) -> None:
        self._mean, spread = sample.mean(0, dtype=float), sample.std(0, dtype=float)
        gains = 1 / (spread + 0.3 * spread.mean() + 1e-6)
        scaled = (sample - self._mean) * gains
        variances, axes = np.linalg.eigh(scaled.T @ scaled / len(scaled))
        # A sample of few rows misses directions; the floor keeps those from being blown up.
        weights = (variances.clip(0) + 0.1) ** -power
        weights /= np.sqrt((variances * weights**2).mean() + 1e-3)
        self._matrix = gains[:, None] * (axes * weights) @ axes.T
        self._inverse = (axes / weights) @ axes.T / gains
        self._product = Linear(self._matrix / _STEP, -self._mean @ self._matrix / _STEP)

    def to_bytes(self, descriptors: np.ndarray) -> np.ndarray:
        return np.rint(self._product(descriptors)).clip(-127, 127).astype(np.int8)

    def for_raw(self, vocabulary: np.ndarray) -> np.ndarray:
        """Words that read whitened descriptors, rewritten to read raw ones."""
        weights = self._matrix @ vocabulary[1:]
        return np.vstack([vocabulary[0] - self._mean @ weights, weights]).astype(np.float32)

    def for_white(self, vocabulary: np.ndarray) -> np.ndarray:
        """The inverse of `for_raw`."""
        bias = vocabulary[0] + self._mean @ vocabulary[1:]
        return np.vstack([bias, self._inverse @ vocabulary[1:]]).astype(np.float32)


@kernel
def from_bytes(small: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """These rows as floats, after a column of ones for the bias."""
    out = np.empty((len(rows), 1 + small.shape[1]), np.float32)
    for i, row in enumerate(rows):
        out[i, 0] = 1
        for k in range(small.shape[1]):
            out[i, k + 1] = np.float32(small[row, k]) * _STEP
    return out
