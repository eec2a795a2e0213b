"""Descriptors in the form that gradient descent learns from fastest, and as bytes."""

import numpy as np

from sightword.compute.axes import main_axes
from sightword.compute.jit import kernel
from sightword.compute.products import multiply
from sightword.compute.short_products import MOST, ShortLinear, map_rows
from sightword.features.maps import Scales

_DIRECTIONS = 128
_FLOOR = 0.05
_FINER = 8  # than a byte's step, for what is taken out along each direction
STEP = 1 / 20  # of a deviation, per byte value


class Whitening:
    """Neighbouring taps say much the same, which slows descent. This damps the directions in which
    descriptors vary most, by their variance to the given power."""

    def __init__(self, descriptors: np.ndarray, scales: Scales, power: float) -> None:
        sample = scales.floats(descriptors)
        self._mean, spread = sample.mean(0), sample.std(0)
        gains = 1 / (spread + 0.3 * spread.mean() + 1e-6)
        scaled = (sample - self._mean) * gains
        variances, self._axes = main_axes(scaled, min(_DIRECTIONS, scaled.shape[1]))
        self._damping = ((variances + _FLOOR) / (variances.min() + _FLOOR)) ** -power
        total = ((spread * gains) ** 2).sum() - (variances * (1 - self._damping**2)).sum()
        self._gains = gains / np.sqrt(max(total, 0) / len(gains) + 1e-3)
        self._scaling = np.array([scales.steps, -self._mean]) * self._gains / np.float32(STEP)
        excess = self._scaling[..., None] * self._axes * (self._damping - 1) * _FINER
        self._down = ShortLinear.of(excess[0], excess[1].sum(0), scales.ceilings)
        self._up = ShortLinear.of(self._axes.T / _FINER, 0, MOST)

    def to_bytes(self, descriptors: np.ndarray) -> np.ndarray:
        """In `STEP`s, after a column that stands for one, for the bias."""
        return _whitened(descriptors, np.float32(self._scaling), self._down, self._up)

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


@kernel
def _whitened(
    descriptors: np.ndarray, scaling: np.ndarray, down: ShortLinear, up: ShortLinear
) -> np.ndarray:
    (count, stride), width = descriptors.shape, scaling.shape[1]
    excess = np.empty((count, len(down.bias)), np.int16)
    changes, out = (
        np.empty((count, len(up.bias)), np.float32),
        np.empty((count, 1 + width), np.int8),
    )
    map_rows(down, descriptors.reshape(-1), (stride, 2), count, excess.reshape(-1))
    map_rows(up, excess.reshape(-1), (excess.shape[1], 2), count, changes.reshape(-1))
    for row in range(count):
        out[row, 0], small = round(1 / STEP), out[row, 1:]
        for k in range(width):
            white = descriptors[row, k] * scaling[0, k] + scaling[1, k] + changes[row, k]
            small[k] = np.int32(min(max(np.rint(white), np.float32(-127)), np.float32(127)))
    return out
