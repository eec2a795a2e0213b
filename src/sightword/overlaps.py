"""Which boxes overlap, and how far: all that a hypothesis knows of those around it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sightword.compute.jit import kernel

SAME_PLACE = 0.55
"""The overlap from which two boxes are guesses at one thing."""


class Overlaps(NamedTuple):
    """One entry for each box and each other box that it intersects.

    Attributes
    ----------
    starts : box i has the entries ``starts[i] : starts[i + 1]``.
    rows, others : the two boxes.
    iou : their intersection over their union.
    inside, held : the share of the first that lies in the other, and the reverse.
    same : whether they claim one object.
    """

    starts: np.ndarray
    rows: np.ndarray
    others: np.ndarray
    iou: np.ndarray
    inside: np.ndarray
    held: np.ndarray
    same: np.ndarray

    @classmethod
    def of(cls, xyxy: np.ndarray, objects: np.ndarray) -> Overlaps:
        """By a sweep, so that a large image costs little more than its parts."""
        return cls(*_swept(xyxy, objects, xyxy[:, 0].argsort()))

    def most(self, values: np.ndarray, where: np.ndarray) -> np.ndarray:
        """Each box's value, or the greatest of the others' in the entries that ``where`` marks."""
        best = values.copy()
        np.maximum.at(best, self.rows[where], values[self.others[where]])
        return best

    def total(self, values: np.ndarray, where: np.ndarray) -> np.ndarray:
        """For each box, the sum of the others' values in those entries."""
        return np.bincount(self.rows, values[self.others] * where, len(values))

    def any(self, where: np.ndarray) -> np.ndarray:
        """Whether each box has an entry that ``where`` marks."""
        return np.bincount(self.rows, where, len(self.starts) - 1) > 0


@kernel
def _swept(xyxy: np.ndarray, objects: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, ...]:
    starts = np.zeros(len(xyxy) + 1, np.int64)
    pairs, free = np.empty((2, 0), np.int64), starts[1:]
    for fill in (False, True):
        for first, i in enumerate(order):
            for j in order[first + 1 :]:
                if xyxy[j, 0] >= xyxy[i, 2]:
                    break
                if xyxy[j, 1] < xyxy[i, 3] and xyxy[i, 1] < xyxy[j, 3]:
                    if fill:
                        pairs[0, free[i]] = pairs[1, free[j]] = i
                        pairs[1, free[i]] = pairs[0, free[j]] = j
                    free[i] += 1
                    free[j] += 1
        if not fill:
            for i in range(len(xyxy)):
                starts[i + 1] += starts[i]
            pairs, free = np.empty((2, starts[-1]), np.int64), starts.copy()
    shares, same = np.empty((3, starts[-1]), np.float32), np.empty(starts[-1], np.bool_)
    for k in range(len(same)):
        a, b = xyxy[pairs[0, k]], xyxy[pairs[1, k]]
        shared = (min(a[2], b[2]) - max(a[0], b[0])) * (min(a[3], b[3]) - max(a[1], b[1]))
        own, other = (a[2] - a[0]) * (a[3] - a[1]) + 1e-9, (b[2] - b[0]) * (b[3] - b[1]) + 1e-9
        shares[0, k] = shared / (own + other - shared)
        shares[1, k], shares[2, k] = shared / own, shared / other
        same[k] = objects[pairs[0, k]] == objects[pairs[1, k]]
    return starts, pairs[0], pairs[1], shares[0], shares[1], shares[2], same
