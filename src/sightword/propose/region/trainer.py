"""Learning a network's weights by gradient descent (AdamW), leaving what it knew untouched."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sightword.compute.byte_products import columns_times, rounded, rows_times
from sightword.compute.jit import borrowing, inlined, kernel
from sightword.compute.products import product_of, trimmed
from sightword.compute.short_products import ShortLinear
from sightword.compute.table import Table
from sightword.progress import Progress, tracked
from sightword.propose.region.network import Network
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
        self._own_box = np.ascontiguousarray(self._base.placement[taught])
        self._shared_box = np.zeros_like(self._own_box[:1])
        self._weights = self._new_units, self._presence, self._own_box, self._shared_box
        self._moments = tuple(np.zeros((2, part.size), np.float32) for part in self._weights)
        self._step, self._steps = 0, steps

    def whitened(self, targets: Targets) -> Targets:
        """Targets in the form that `run` takes."""
        small = self._whitening.to_bytes(targets.descriptors)
        return Targets(small, self._columns[targets.objects], targets.sureness, targets.boxes)

    def run(self, targets: Targets, until: float, progress: Progress) -> Network:
        """Go on to this share of all the steps."""
        count = round(until * self._steps) - self._step
        batches = self._rng.integers(len(targets.objects), size=(count, _BATCH))
        given = tuple(targets.columns().values()), self._old_units
        for rows in tracked(batches, "Learning weights", count, progress):
            self._step += 1
            rate = _RATE * min(self._step / 30, 1, 1.5 * (1.01 - self._step / self._steps))
            _descend(*given, rows, self._weights, self._moments, rate, self._step)
        hidden, presence, placement = (a.copy() for a in self._base.to_arrays().values())
        hidden[:, self._n_old :] = self._whitening.for_raw(self._new_units)
        presence[:, self._taught] = self._presence
        placement[self._taught] = self._own_box + self._shared_box
        return Network(hidden, presence, placement)


@kernel
def _descend(
    targets: tuple,
    old_units: ShortLinear,
    rows: np.ndarray,
    weights: tuple,
    moments: tuple,
    rate: float,
    step: int,
) -> None:
    """One step, in one kernel, so that it never waits for the other threads' Python."""
    slopes = _gradients(targets, old_units, rows, weights)
    flat = weights[0].ravel(), weights[1].ravel(), weights[2].ravel(), weights[3].ravel()
    for i, share in enumerate((1.0, 1.0, _OWN_BOX_RATE, 1.0)):
        own = np.float32(rate * share)
        _adamw(flat[i], slopes[i], moments[i][0], moments[i][1], own, _DECAY, step)


@inlined
def _gradients(targets: tuple, old_units: ShortLinear, rows: np.ndarray, weights: tuple) -> tuple:
    """Of a logistic loss and a Huber loss on the boxes: flat, for each of the four weights."""
    descriptors, objects, sureness, truths = targets
    new_units, presence, own_box, shared_box = weights
    n_new, first = new_units.shape[1], len(presence) - new_units.shape[1]
    old = rows_times(descriptors, rows, old_units)
    new = rows_times(descriptors, rows, rounded(new_units, STEP))
    units = _rectified(old, new, first - 1, n_new)
    errors = product_of(units, presence, False)
    for i, row in enumerate(rows):
        for k in range(errors.shape[1]):
            chance = 1 / (1 + np.exp(-min(max(errors[i, k], np.float32(-20)), np.float32(20))))
            errors[i, k] = chance - sureness[row] * (objects[row] == k)
    back = product_of(errors, presence[first:].T.copy(), False)
    own, shared = np.zeros(own_box.shape, np.float32), np.zeros(shared_box.shape, np.float32)
    for i, row in enumerate(rows):
        for side in range(4 * (objects[row] >= 0)):
            box = own_box[objects[row], side], shared_box[0, side]
            slopes = own[objects[row], side], shared[0, side]
            _box_slopes(units[i], truths[row, side], *box, *slopes, back[i])
        slope, activity = back[i], units[i, first:]
        for k in range(n_new):
            slope[k] = slope[k] if activity[k] > 0 else np.float32(0)
    hidden = trimmed(columns_times(descriptors, rows, rounded(back, STEP)), len(new_units), n_new)
    return hidden.ravel(), product_of(units, errors, True).ravel(), own.ravel(), shared.ravel()


@kernel
def _rectified(old: np.ndarray, new: np.ndarray, n_old: int, n_new: int) -> np.ndarray:
    """A column of ones for the bias, then the units."""
    out = np.empty((len(new), 1 + n_old + n_new), np.float32)
    for i in range(len(out)):
        out[i, 0] = 1
        for sums, part in ((old[i, :n_old], out[i, 1:]), (new[i, :n_new], out[i, 1 + n_old :])):
            for k in range(len(sums)):
                part[k] = max(sums[k], np.float32(0))
    return out


@borrowing
def _box_slopes(
    units: np.ndarray,
    truth: np.float32,
    own: np.ndarray,
    shared: np.ndarray,
    own_slopes: np.ndarray,
    shared_slopes: np.ndarray,
    back: np.ndarray,
) -> None:
    """Add what one number of one box asks of its weights, and in ``back`` of the last units."""
    placed, first = np.float32(0), len(units) - len(back)
    for k in range(len(units)):
        placed += units[k] * (own[k] + shared[k])
    miss = np.float32(min(max(4 * float(placed - truth), -1), 1)) * _BOX_WEIGHT
    for k in range(len(units)):
        own_slopes[k] += miss * units[k]
        shared_slopes[k] += miss * units[k]
    own, shared = own[first:], shared[first:]
    for k in range(len(back)):
        back[k] += miss * (own[k] + shared[k])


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
