"""Learning a network's weights by gradient descent (AdamW), leaving what it knew untouched."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sightword.compute.byte_products import columns_times, rounded, rows_times
from sightword.compute.jit import borrowing, kernel
from sightword.compute.products import multiply
from sightword.compute.table import Table
from sightword.progress import Progress, tracked
from sightword.propose.region.network import Network, place
from sightword.propose.region.whitening import STEP, Whitening

_BATCH = 256
_RATE = 4e-3
_DECAY = np.float32(0.4)
_OWN_BOX_RATE = 0.2  # objects share most of what places a box, and learn their own part slowly
_BOX_WEIGHT = np.float32(0.7)


@dataclass(frozen=True)
class Targets(Table):
    """Descriptors and what to answer: the object (-1 for none), how surely, and its box numbers."""

    descriptors: np.ndarray
    objects: np.ndarray
    sureness: np.ndarray
    boxes: np.ndarray


class Trainer:
    """Trains new units, and the weights of the objects ``taught``, on top of a known network."""

    def __init__(
        self,
        known: Network,
        new_units: int,
        taught: np.ndarray,
        n_objects: int,
        whitening: Whitening,
        steps: int,
        rng: np.random.Generator,
    ) -> None:
        self._base = known.grown(known.n_units + new_units, n_objects)
        self._taught, self._whitening, self._rng = taught, whitening, rng
        self._columns = np.full(n_objects + 1, -1)  # the last is for "none"
        self._columns[taught] = np.arange(len(taught))
        self._n_old = known.n_units
        self._old_units = rounded(np.ascontiguousarray(whitening.for_white(known.hidden)), STEP)
        inputs = len(known.hidden)
        self._new_units = rng.normal(0, inputs**-0.5, (inputs, new_units)).astype(np.float32)
        self._presence = np.ascontiguousarray(self._base.presence[:, taught])
        self._own_box = self._base.placement[taught]
        self._shared_box = np.zeros_like(self._own_box[:1])
        self._weights = self._new_units, self._presence, self._own_box, self._shared_box
        self._moments = [np.zeros((2, weights.size), np.float32) for weights in self._weights]
        self._step, self._steps = 0, steps

    def whitened(self, targets: Targets) -> Targets:
        """Targets in the form that `run` takes."""
        small = self._whitening.to_bytes(targets.descriptors)
        return Targets(small, self._columns[targets.objects], targets.sureness, targets.boxes)

    def run(self, targets: Targets, until: float, progress: Progress) -> Network:
        """Go on to this share of all the steps."""
        count = round(until * self._steps) - self._step
        for _ in tracked(range(count), "Learning weights", count, progress):
            self._step += 1
            rate = _RATE * min(self._step / 30, 1, 1.5 * (1.01 - self._step / self._steps))
            rows = self._rng.integers(len(targets.objects), size=_BATCH)
            parts = self._weights, self._gradients(targets, rows), self._moments
            for weights, gradient, moments in zip(*parts, strict=True):
                own = np.float32(rate * (_OWN_BOX_RATE if weights is self._own_box else 1))
                _adamw(weights.reshape(-1), gradient.reshape(-1), *moments, own, _DECAY, self._step)
        hidden, presence, placement = (a.copy() for a in self._base.to_arrays().values())
        hidden[:, self._n_old :] = self._whitening.for_raw(self._new_units)
        presence[:, self._taught] = self._presence
        placement[self._taught] = self._own_box + self._shared_box
        return Network(hidden, presence, placement)

    def _gradients(self, targets: Targets, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        layers = self._old_units, rounded(self._new_units, STEP)
        old, new = (rows_times(targets.descriptors, rows, layer) for layer in layers)
        units = _rectified(old, new, self._n_old, self._new_units.shape[1])
        shown = np.flatnonzero(targets.objects[rows] >= 0)
        objects = targets.objects[rows[shown]]
        errors = 1 / (1 + np.exp(-multiply(units, self._presence).clip(-20, 20)))
        errors[shown, objects] -= targets.sureness[rows[shown]]
        back = np.ascontiguousarray(multiply(errors, self._presence[1 + self._n_old :].T))

        placement = self._own_box + self._shared_box
        misses = _box_misses(units, shown, objects, placement, targets.boxes[rows[shown]])
        box = _spread_misses(units, shown, objects, misses, placement, back)
        _through_rectifier(back, units)
        hidden = columns_times(targets.descriptors, rows, rounded(back, STEP))[:, : back.shape[1]]
        return hidden, multiply(units, errors, transposed=True), box, box.sum(0)


@borrowing
def _through_rectifier(back: np.ndarray, units: np.ndarray) -> None:
    """In place. ``back`` has the slopes of the last units."""
    for i in range(len(back)):
        slopes, activity = back[i], units[i, units.shape[1] - back.shape[1] :]
        for k in range(len(slopes)):
            slopes[k] = slopes[k] if activity[k] > 0 else np.float32(0)


@kernel
def _rectified(old: np.ndarray, new: np.ndarray, n_old: int, n_new: int) -> np.ndarray:
    """A column of ones for the bias, then the units."""
    out = np.empty((len(old), 1 + n_old + n_new), np.float32)
    for i in range(len(out)):
        out[i, 0] = 1
        for sums, part in ((old[i, :n_old], out[i, 1:]), (new[i, :n_new], out[i, 1 + n_old :])):
            for k in range(len(sums)):
                part[k] = max(sums[k], np.float32(0))
    return out


def _box_misses(
    units: np.ndarray,
    rows: np.ndarray,
    objects: np.ndarray,
    placement: np.ndarray,
    truth: np.ndarray,
) -> np.ndarray:
    """The slope of a Huber loss."""
    placed = place(units[rows, 1:], np.float32(1), np.arange(len(rows)), objects, placement)
    return (4 * (placed - truth)).clip(-1, 1) * _BOX_WEIGHT


@kernel
def _spread_misses(
    units: np.ndarray,
    rows: np.ndarray,
    objects: np.ndarray,
    misses: np.ndarray,
    placement: np.ndarray,
    back: np.ndarray,
) -> np.ndarray:
    """The gradient of the placement weights; that of the last units is added to ``back``."""
    gradient, first = np.zeros_like(placement), units.shape[1] - back.shape[1]
    for i, row in enumerate(rows):
        for side in range(4):
            weights, out = placement[objects[i], side], gradient[objects[i], side]
            miss = misses[i, side]
            for k in range(len(weights)):
                out[k] += miss * units[row, k]
            weights = weights[first:]
            for k in range(len(weights)):
                back[row, k] += miss * weights[k]
    return gradient


@borrowing
def _adamw(
    weights: np.ndarray,
    gradient: np.ndarray,
    mean: np.ndarray,
    square: np.ndarray,
    rate: np.float32,
    decay: np.float32,
    step: int,
) -> None:
    size = np.float32(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step))
    kept, tiny = np.float32(1 - rate * decay), np.float32(1e-12)
    for i in range(len(weights)):
        slope = gradient[i] + tiny  # keeps the moments of a dead unit from going subnormal
        mean[i] += np.float32(0.1) * (slope - mean[i])
        square[i] += np.float32(0.01) * (slope * slope - square[i])
        weights[i] = kept * weights[i] - size * mean[i] / (np.sqrt(square[i]) + np.float32(1e-4))
