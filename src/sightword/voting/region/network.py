"""The paper's network reading: shared words, then weights from the words to each object."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sightword.compute.jit import kernel
from sightword.compute.products import Linear
from sightword.io.model_file import checked

RARE = -4.0
"""The log-odds of an object that nothing has been learned about."""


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

    @cached_property
    def _products(self) -> list[Linear]:
        return [Linear(matrix[1:], matrix[0]) for matrix in (self.vocabulary, self.presence)]

    def words(self, descriptors: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(self._products[0](descriptors, rectify=True))

    def log_odds(self, words: np.ndarray) -> np.ndarray:
        return self._products[1](words)

    def place(self, words: np.ndarray, rows: np.ndarray, objects: np.ndarray) -> np.ndarray:
        """The box numbers that each of these rows of words gives for its object."""
        return place(words, rows, objects, self.placement)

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


@kernel
def place(
    words: np.ndarray, rows: np.ndarray, objects: np.ndarray, placement: np.ndarray
) -> np.ndarray:
    out = np.empty((len(rows), 4), np.float32)
    for i in range(len(rows)):
        for side in range(4):
            weights = placement[objects[i], side]
            total = weights[0]
            for k in range(len(weights) - 1):
                total += words[rows[i], k] * weights[k + 1]
            out[i, side] = total
    return out
