"""Descriptors in the form that gradient descent learns from fastest, and as bytes."""

import numpy as np

from sightword.compute.axes import main_axes
from sightword.compute.products import multiply

_DIRECTIONS = 128
_FLOOR = 0.05
STEP = 1 / 20  # of a deviation, per byte value


class Whitening:
    """Neighbouring taps say much the same, which slows descent. This damps the directions in which
    descriptors vary most, by their variance to the given power."""

    def __init__(self, sample: np.ndarray, power: float) -> None:
        self._mean, spread = sample.mean(0), sample.std(0)
        gains = 1 / (spread + 0.3 * spread.mean() + 1e-6)
        scaled = (sample - self._mean) * gains
        variances, self._axes = main_axes(scaled, min(_DIRECTIONS, scaled.shape[1]))
        self._damping = ((variances + _FLOOR) / (variances.min() + _FLOOR)) ** -power
        total = scaled.var(0).sum() - (variances * (1 - self._damping**2)).sum()
        self._gains = gains / np.sqrt(max(total, 0) / len(gains) + 1e-3)

    def to_bytes(self, descriptors: np.ndarray) -> np.ndarray:
        """In `STEP`s, after a column that stands for one, for the bias."""
        white = self._damped((descriptors - self._mean) * (self._gains / STEP), self._damping)
        small = np.full((len(white), 1 + white.shape[1]), round(1 / STEP), np.int8)
        small[:, 1:] = np.rint(white, out=white).clip(-127, 127, out=white)
        return small

    def for_raw(self, hidden: np.ndarray) -> np.ndarray:
        """Units that read whitened descriptors, rewritten to read raw ones."""
        weights = self._damped(hidden[1:].T, self._damping) * self._gains
        return np.vstack([hidden[0] - (weights * self._mean).sum(1), weights.T])

    def for_white(self, hidden: np.ndarray) -> np.ndarray:
        """The inverse of `for_raw`."""
        weights = hidden[1:].T
        white = self._damped(weights / self._gains, 1 / self._damping)
        return np.vstack([hidden[0] + (weights * self._mean).sum(1), white.T])

    def _damped(self, rows: np.ndarray, factors: np.ndarray) -> np.ndarray:
        return rows + multiply(multiply(rows, self._axes) * (factors - 1), self._axes.T)
