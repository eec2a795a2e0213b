"""Learning a network's weights by gradient descent (AdamW), leaving what it knew untouched."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sightword.compute.jit import kernel
from sightword.compute.products import multiply
from sightword.progress import Progress, tracked
from sightword.voting.region.network import Network, place
from sightword.voting.region.whitening import Whitening, from_bytes

_BATCH = 256
_RATE = 4e-3
_DECAY = np.float32(0.4)
_OWN_BOX_RATE = 0.2  # objects share most of what places a box, and learn their own part slowly
_BOX_WEIGHT = np.float32(0.7)


@dataclass(frozen=True)
class Lessons:
    """Descriptors and what to answer: the object (-1 for none), how surely, and its box numbers."""

    descriptors: np.ndarray
    objects: np.ndarray
    sureness: np.ndarray
    boxes: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence[Lessons]) -> Lessons:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


class Descent:
    """Trains new words, and the weights of the objects ``taught``, on top of a known network."""

    def __init__(
        self,
        known: Network,
        new_words: int,
        taught: np.ndarray,
        n_objects: int,
        whitening: Whitening,
        steps: int,
        rng: np.random.Generator,
    ) -> None:
        self._base = known.grown(known.n_words + new_words, n_objects)
        self._taught, self._whitening, self._rng = taught, whitening, rng
        self._columns = np.full(n_objects + 1, -1)  # the last is for "none"
        self._columns[taught] = np.arange(len(taught))
        self._old_words = whitening.for_white(known.vocabulary)
        inputs = len(known.vocabulary)
        self._new_words = rng.normal(0, inputs**-0.5, (inputs, new_words)).astype(np.float32)
        self._presence = np.ascontiguousarray(self._base.presence[:, taught])
        self._own_box = self._base.placement[taught]
        self._shared_box = np.zeros_like(self._own_box[:1])
        self._weights = self._new_words, self._presence, self._own_box, self._shared_box
        self._moments = [np.zeros((2, weights.size), np.float32) for weights in self._weights]
        self._step, self._steps = 0, steps

    def whitened(self, lessons: Lessons) -> Lessons:
        """Lessons in the form that `run` takes."""
        small = self._whitening.to_bytes(lessons.descriptors)
        return Lessons(small, self._columns[lessons.objects], lessons.sureness, lessons.boxes)

    def run(self, lessons: Lessons, until: float, progress: Progress) -> Network:
        """Go on to this share of all the steps."""
        count = round(until * self._steps) - self._step
        for _ in tracked(range(count), "Learning weights", count, progress):
            self._step += 1
            rate = _RATE * min(self._step / 30, 1, 1.5 * (1.01 - self._step / self._steps))
            rows = self._rng.integers(len(lessons.objects), size=_BATCH)
            parts = self._weights, self._gradients(lessons, rows), self._moments
            for weights, gradient, moments in zip(*parts, strict=True):
                own = np.float32(rate * (_OWN_BOX_RATE if weights is self._own_box else 1))
                _adamw(weights.reshape(-1), gradient.reshape(-1), *moments, own, _DECAY, self._step)
        vocabulary, presence, placement = (a.copy() for a in self._base.to_arrays().values())
        vocabulary[:, self._old_words.shape[1] :] = self._whitening.for_raw(self._new_words)
        presence[:, self._taught] = self._presence
        placement[self._taught] = self._own_box + self._shared_box
        return Network(vocabulary, presence, placement)

    def _gradients(self, lessons: Lessons, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        inputs = from_bytes(lessons.descriptors, rows)
        words = _rectified(
            *(
                np.ascontiguousarray(multiply(inputs, part))
                for part in (self._old_words, self._new_words)
            )
        )
        shown = np.flatnonzero(lessons.objects[rows] >= 0)
        objects = lessons.objects[rows[shown]]
        errors = 1 / (1 + np.exp(-multiply(words, self._presence).clip(-20, 20)))
        errors[shown, objects] -= lessons.sureness[rows[shown]]
        back = np.ascontiguousarray(multiply(errors, self._presence.T))

        placement = self._own_box + self._shared_box
        misses = _box_misses(words, shown, objects, placement, lessons.boxes[rows[shown]])
        box = _spread_misses(words, shown, objects, misses, placement, back)
        back = _through_rectifier(back, words, 1 + self._old_words.shape[1])
        vocabulary = multiply(inputs, back, transposed=True)
        return vocabulary, multiply(words, errors, transposed=True), box, box.sum(0)


@kernel
def _through_rectifier(back: np.ndarray, words: np.ndarray, first: int) -> np.ndarray:
    out = np.empty((len(back), back.shape[1] - first), np.float32)
    for i in range(len(out)):
        slopes, activity = back[i, first:], words[i, first:]
        for k in range(len(slopes)):
            out[i, k] = slopes[k] if activity[k] > 0 else np.float32(0)
    return out


@kernel
def _rectified(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """A column of ones for the bias, then the words."""
    out = np.empty((len(old), 1 + old.shape[1] + new.shape[1]), np.float32)
    for i in range(len(out)):
        out[i, 0] = 1
        for sums, part in ((old[i], out[i, 1:]), (new[i], out[i, 1 + old.shape[1] :])):
            for k in range(len(sums)):
                part[k] = max(sums[k], np.float32(0))
    return out


def _box_misses(
    words: np.ndarray,
    rows: np.ndarray,
    objects: np.ndarray,
    placement: np.ndarray,
    truth: np.ndarray,
) -> np.ndarray:
    """The slope of a Huber loss."""
    placed = place(words[rows, 1:], np.float32(1), np.arange(len(rows)), objects, placement)
    return (4 * (placed - truth)).clip(-1, 1) * _BOX_WEIGHT


@kernel
def _spread_misses(
    words: np.ndarray,
    rows: np.ndarray,
    objects: np.ndarray,
    misses: np.ndarray,
    placement: np.ndarray,
    back: np.ndarray,
) -> np.ndarray:
    """The gradient of the placement weights; that of the words is added to ``back``."""
    gradient = np.zeros_like(placement)
    for i, row in enumerate(rows):
        for side in range(4):
            weights, out = placement[objects[i], side], gradient[objects[i], side]
            miss = misses[i, side]
            for k in range(len(weights)):
                out[k] += miss * words[row, k]
                back[row, k] += miss * weights[k]
    return gradient


@kernel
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
        slope = gradient[i] + tiny  # keeps the moments of a dead word from going subnormal
        mean[i] += np.float32(0.1) * (slope - mean[i])
        square[i] += np.float32(0.01) * (slope * slope - square[i])
        weights[i] = kept * weights[i] - size * mean[i] / (np.sqrt(square[i]) + np.float32(1e-4))
