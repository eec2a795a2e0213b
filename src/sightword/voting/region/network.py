"""The paper's network reading: shared words, then weights from the words to each object."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sightword.compute.jit import kernel
from sightword.compute.products import LOWEST
from sightword.compute.short_products import MOST, ShortLinear
from sightword.features.maps import Units
from sightword.io.model_file import checked

RARE = -4.0
"""The log-odds of an object that nothing has been learned about."""

_WORD_STEP = np.float32(1 / 256)  # a word's activity stays far below 128


@dataclass(frozen=True, eq=False)
class Network:
    """Objects are independent given the words, so one can come or go and leave the rest exact.

    Attributes
    ----------
    vocabulary : shape (1 + inputs, words); a word is a rectified projection of a descriptor.
    presence : shape (1 + words, n_objects); gives each object's log-odds.
    placement : shape (n_objects, 4, 1 + words); gives four numbers that describe its box.

    The first of each "1 +" is a bias.
    """

    vocabulary: np.ndarray
    presence: np.ndarray
    placement: np.ndarray

    @classmethod
    def empty(cls, inputs: int) -> Network:
        shapes = (1 + inputs, 0), (1, 0), (0, 4, 1)
        return cls(*(np.zeros(shape, np.float32) for shape in shapes))

    @property
    def n_words(self) -> int:
        return self.vocabulary.shape[1]

    def grown(self, n_words: int, n_objects: int) -> Network:
        """Room for more words and objects, with the same answers for the known ones."""
        words, objects = n_words - self.n_words, n_objects - len(self.placement)
        presence = np.pad(self.presence, ((0, words), (0, objects)))
        presence[0, len(self.placement) :] = RARE
        placement = np.pad(self.placement, ((0, objects), (0, 0), (0, words)))
        return Network(np.pad(self.vocabulary, ((0, 0), (0, words))), presence, placement)

    def keeping(self, objects: np.ndarray) -> Network:
        """Only these objects, and only the words that they read."""
        presence, placement = self.presence[:, objects], self.placement[objects]
        used = 1 + np.flatnonzero(presence[1:].any(1)).max(initial=-1)
        parts = self.vocabulary[:, :used], presence[: 1 + used], placement[..., : 1 + used]
        return Network(*map(np.ascontiguousarray, parts))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {name: getattr(self, name) for name in ("vocabulary", "presence", "placement")}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], inputs: int, n_objects: int) -> Network:
        vocabulary = checked(arrays, "vocabulary", np.float32, (1 + inputs, None), -1e6, 1e6)
        width = 1 + vocabulary.shape[1]
        presence = checked(arrays, "presence", np.float32, (width, n_objects), -1e6, 1e6)
        placement = checked(arrays, "placement", np.float32, (n_objects, 4, width), -1e6, 1e6)
        return cls(vocabulary, presence, placement)


class Reader:
    """A network in fixed point, for descriptors in these units."""

    def __init__(self, network: Network, units: Units) -> None:
        vocabulary, presence = network.vocabulary / _WORD_STEP, network.presence
        weights = vocabulary[1:] * units.steps[:, None]
        self._words = ShortLinear.of(weights, vocabulary[0], units.ceilings, rectify=True)
        self._presence = ShortLinear.of(presence[1:] * _WORD_STEP, presence[0], MOST)
        self._placement = network.placement
        self._presence.bias[len(network.placement) :] = LOWEST

    def words(self, descriptors: np.ndarray) -> np.ndarray:
        return self._words(descriptors, np.int16)

    def log_odds(self, words: np.ndarray) -> np.ndarray:
        """Per row and object, in `whole_lanes` of columns; the spare ones are lower than any."""
        return self._presence(words)

    def place(self, words: np.ndarray, rows: np.ndarray, objects: np.ndarray) -> np.ndarray:
        """The box numbers that each of these rows of words gives for its object."""
        return place(words, _WORD_STEP, rows, objects, self._placement)


@kernel
def place(
    words: np.ndarray,
    step: np.float32,
    rows: np.ndarray,
    objects: np.ndarray,
    placement: np.ndarray,
) -> np.ndarray:
    out = np.empty((len(rows), 4), np.float32)
    for i in range(len(rows)):
        active, weights = words[rows[i]], placement[objects[i]]
        x = y = width = height = np.float32(0)
        for k in range(weights.shape[1] - 1):
            word = np.float32(active[k])
            x, y = x + word * weights[0, k + 1], y + word * weights[1, k + 1]
            width, height = width + word * weights[2, k + 1], height + word * weights[3, k + 1]
        for side, total in enumerate((x, y, width, height)):
            out[i, side] = weights[side, 0] + step * total
    return out
