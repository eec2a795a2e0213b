"""How large the objects are beside each other, from photos that show more than one.

A hand-held camera changes every size in a photo by one factor, so the ratios say what no size in
pixels can.
"""

from typing import NamedTuple

import numpy as np

_USUAL_SPREAD, _USUAL_COUNTS = 0.15, 3  # in octaves, and for how many lessons that guess counts
_OWN_FROM = 4  # lessons, from which an object's own spread counts more than that of all
_MEASURING = 0.03  # in octaves: what the slack of a box gives anyway
_TELLING = 0.27  # a larger spread, as of things at many depths, says too little for its time
_ROUNDS = 60


class Proportions(NamedTuple):
    """Per object: its length in octaves, how far a copy may differ from that, and its group.

    Lengths compare only within a group: the objects that a chain of photos links. It is -1 for one
    that was always alone, or whose sizes say little.
    """

    lengths: np.ndarray
    spreads: np.ndarray
    groups: np.ndarray

    @classmethod
    def of(
        cls, objects: np.ndarray, photos: np.ndarray, lengths: np.ndarray, n_objects: int
    ) -> "Proportions":
        """From each view's object, photo and length. A length is its object's plus its photo's."""
        _, numbers, shown = np.unique(photos, return_inverse=True, return_counts=True)
        rows = shown[numbers] > 1
        objects, lengths = objects[rows], np.log2(lengths[rows])
        photos = np.unique(photos[rows], return_inverse=True)[1]
        counts, own = np.bincount(objects, minlength=n_objects), np.zeros(n_objects)
        if not rows.any():
            return cls(own, np.ones(n_objects), np.full(n_objects, -1))
        for _ in range(_ROUNDS):
            zooms = np.bincount(photos, lengths - own[objects]) / np.bincount(photos)
            own = np.bincount(objects, lengths - zooms[photos], n_objects) / counts.clip(1)
        groups = np.where(counts, _linked(objects, photos, n_objects), -1)
        misses = lengths - zooms[photos] - own[objects]
        free = len(lengths) - len(zooms) - (counts > 0).sum() + len(np.unique(groups[objects]))
        # From the mean miss, since a few half-hidden views would rule the mean square.
        squares = np.pi / 2 * np.abs(misses).mean() ** 2 * len(misses)
        pooled = (squares + _USUAL_COUNTS * _USUAL_SPREAD**2) / (free + _USUAL_COUNTS)
        variances = np.bincount(objects, misses**2, n_objects) + _OWN_FROM * pooled
        variances /= counts * free / len(lengths) + _OWN_FROM
        spreads = np.sqrt(variances * (1 + 1 / counts.clip(1)) + _MEASURING**2)
        return cls(own, spreads, np.where(pooled < _TELLING**2, groups, -1))


def length_of(hulls: np.ndarray) -> np.ndarray:
    """The longest way across each of these hulls, which no turn changes."""
    one, other = np.split(hulls, 2, 1)
    return np.sqrt(((one - other) ** 2).sum(2).max(1))


def _linked(objects: np.ndarray, photos: np.ndarray, n_objects: int) -> np.ndarray:
    """For each object, the first of those that it is linked to."""
    groups = np.arange(n_objects)
    while True:
        firsts = np.full(photos.max() + 1, n_objects)
        np.minimum.at(firsts, photos, groups[objects])
        if (groups[objects] == firsts[photos]).all():
            return groups
        np.minimum.at(groups, objects, firsts[photos])
