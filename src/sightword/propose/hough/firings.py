"""Encoding an image as the words that fire in it, and where."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sightword.compute.jit import kernel
from sightword.compute.parallel import each, shares
from sightword.compute.stopwatch import stage
from sightword.features import FEATURES
from sightword.features.corners import spread_corners
from sightword.features.frame import Frame
from sightword.propose.inverted import InvertedIndex
from sightword.propose.vocabulary import Vocabulary

_WORTH_GROUPING = 1500  # words; smaller vocabularies are searched exactly
_WORDS_PER_GROUP = 42
_PROBES = 8


@dataclass(frozen=True)
class Firings:
    """Interest points, (x, y) of shape (n, 2), and the words that fire at each, shape (n, k)."""

    points: np.ndarray
    words: np.ndarray
    size: tuple[int, int]

    def binned(self, bin_size: int, n_words: int) -> Inputs:
        """The binary input layer: each word fires at most once in a bin."""
        columns, rows = (-(-side // bin_size) for side in self.size)
        x, y = (self.points // bin_size).T
        starts, words = _distinct_by_bin(y * columns + x, self.words, rows * columns, n_words)
        return Inputs(starts, words, (rows, columns))


@dataclass(frozen=True)
class Inputs:
    """``words[starts[b]:starts[b + 1]]`` fire in bin b; bins run along the rows of ``shape``."""

    starts: np.ndarray
    words: np.ndarray
    shape: tuple[int, int]


class Encoder:
    """One vocabulary per feature type. Words are numbered through all of them, in order."""

    def __init__(
        self, vocabularies: Mapping[str, Vocabulary], neighbours: Mapping[str, int], spacing: int
    ) -> None:
        self.vocabularies, self.neighbours, self.spacing = vocabularies, neighbours, spacing
        self.sizes = [len(vocabulary) for vocabulary in vocabularies.values()]
        self.n_words = sum(self.sizes)
        self._indexes = {
            name: _grouped(vocabulary.words)
            for name, vocabulary in vocabularies.items()
            if len(vocabulary) >= _WORTH_GROUPING
        }

    def __call__(self, frame: Frame) -> Firings:
        with stage("corners"):
            points = spread_corners(frame.grey, self.spacing)
        words = each(lambda part: self._words(frame, points[part]), shares(len(points)))
        return Firings(points, np.concatenate(words), frame.size)

    def nearest(self, name: str, descriptors: np.ndarray) -> np.ndarray:
        """The words of one feature type that fire for each descriptor."""
        k = self.neighbours.get(name, 1)
        if name not in self._indexes:
            return self.vocabularies[name].nearest(descriptors, k)
        words = self._indexes[name].search(descriptors, k, _PROBES)[0]
        return np.where(words < 0, words[:, :1].clip(0), words)

    def _words(self, frame: Frame, points: np.ndarray) -> np.ndarray:
        words, first = [], 0
        for name, vocabulary in self.vocabularies.items():
            with stage(f"describe {name}"):
                descriptors = FEATURES[name].describe(frame, points)
            with stage(f"nearest {name}"):
                words.append(first + self.nearest(name, descriptors))
            first += len(vocabulary)
        return np.concatenate(words, 1)


def _grouped(words: np.ndarray) -> InvertedIndex:
    size = len(words) // _WORDS_PER_GROUP
    groups, step = (
        Vocabulary.refined(words[:size], words, spherical=False),
        abs(words).max() / 127 + 1e-9,
    )
    return InvertedIndex(np.rint(words / step).astype(np.int8), step, groups)


@kernel
def _distinct_by_bin(
    bins: np.ndarray, words: np.ndarray, n_bins: int, n_words: int
) -> tuple[np.ndarray, np.ndarray]:
    latest, earlier = np.full(n_bins, -1), np.empty(len(bins), np.int64)
    for point in range(len(bins)):
        earlier[point], latest[bins[point]] = latest[bins[point]], point
    starts, distinct = np.zeros(n_bins + 1, np.int64), np.empty(words.size, np.int32)
    seen_in, count = np.full(n_words, -1), 0
    for b in range(n_bins):
        point = latest[b]
        while point >= 0:
            for word in words[point]:
                if seen_in[word] != b:
                    seen_in[word], distinct[count] = b, word
                    count += 1
            point = earlier[point]
        starts[b + 1] = count
    return starts, distinct[:count]
