"""A shard of the descriptor index: patches of taught views, filed under a shared vocabulary."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sightword.compute.axes import main_axes
from sightword.compute.products import Linear, multiply
from sightword.compute.table import Table, new_numbers
from sightword.errors import ModelError
from sightword.features.steered import DIMENSIONS, N_COLOURS, Patches
from sightword.io.model_file import checked
from sightword.propose.inverted import InvertedIndex
from sightword.propose.vocabulary import Vocabulary

BACKGROUND = -1
"""The view of a patch that belongs to no object."""

_MOST_WORDS = 4096
_MANY = 200_000  # entries
_KEPT = 40  # of a descriptor's dimensions; the rest cost time and add little
_BYTE = np.float32(1 / 160)  # projected descriptors lie within about -0.8..0.8


@dataclass(frozen=True, eq=False)
class Entries(Table):
    """One row per patch: its descriptor as bytes, its frame in its view's units, that view's row
    in the lessons, and its word."""

    descriptors: np.ndarray
    frames: np.ndarray
    views: np.ndarray
    words: np.ndarray

    def by_word(self) -> Entries:
        """In the order that keeps a query's neighbours together in memory."""
        return self[np.argsort(self.words, kind="stable")]


@dataclass(frozen=True, eq=False)
class Shard:
    """``projection``, shape (1 + dimensions, 40), is a bias and the axes that descriptors keep."""

    entries: Entries
    vocabulary: np.ndarray
    projection: np.ndarray

    @classmethod
    def empty(cls) -> Shard:
        numbers = np.zeros(0, np.int32)
        entries = Entries(
            np.zeros((0, _KEPT), np.int8), np.zeros((0, 4), np.float32), numbers, numbers
        )
        shapes = (1, _KEPT), (1 + DIMENSIONS, _KEPT)
        return cls(entries, *(np.zeros(shape, np.float32) for shape in shapes))

    @cached_property
    def views(self) -> np.ndarray:
        """The lessons that have patches here."""
        return np.unique(self.entries.views[self.entries.views != BACKGROUND])

    @cached_property
    def placed(self) -> np.ndarray:
        """Each entry's frame and view, side by side, so that one read from memory brings both."""
        return np.column_stack([self.entries.frames, self.entries.views]).astype(np.float32)

    @property
    def probes(self) -> int:
        """How many words a query looks under. Long lists hold enough candidates in one."""
        return 1 if len(self.entries) > _MANY else 2

    def nearest(self, descriptors: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Each descriptor's k nearest entries (-1 for none), and their squared distances."""
        return self._index.search(self._project(descriptors), k, self.probes)

    @cached_property
    def _project(self) -> Linear:
        return Linear(self.projection[1:], self.projection[0])

    @cached_property
    def _index(self) -> InvertedIndex:
        entries = self.entries
        return InvertedIndex(
            entries.descriptors, float(_BYTE), Vocabulary(self.vocabulary), entries.words
        )

    def with_more(self, patches: Patches, views: np.ndarray, rng: np.random.Generator) -> Shard:
        """The first patches set the projection, and the vocabulary is learned again only when the
        new entries are many for it."""
        projection, views = self.projection, views.astype(np.int32)
        if not len(self.entries) and len(views):
            sample = patches.descriptors[rng.permutation(len(views))[:20_000]]
            variances, axes = main_axes(sample - sample.mean(0), _KEPT)
            axes = axes * (variances / (variances.mean() + 1e-12) + 0.01) ** -0.25  # half whitened
            projection = np.vstack([-multiply(sample.mean(0)[None], axes), axes])
        projected = replace(self, projection=projection)._project(patches.descriptors)
        added = Entries(_coded(projected), patches.frames, views, np.full_like(views, -1))
        every, vocabulary = Entries.joined([self.entries, added]), self.vocabulary
        size = min(len(every), int(2 * np.sqrt(len(every))), _MOST_WORDS)
        if size > 1.3 * len(vocabulary) or len(views) > 0.4 * len(every):
            sample = every.descriptors[rng.permutation(len(every))[: 30 * size]] * _BYTE
            vocabulary = Vocabulary.refined(
                sample[:size], sample, spherical=False, iterations=6
            ).words
            every.words[:] = -1
        unfiled = every.words < 0
        nearest = Vocabulary(vocabulary).nearest(every.descriptors[unfiled] * _BYTE)
        every.words[unfiled] = nearest[:, 0]
        return Shard(every.by_word(), vocabulary, projection)

    def in_grey(self) -> Shard:
        """Without the part of every descriptor that colours explain."""
        axes = self.projection[1:]
        colours = multiply(np.linalg.pinv(axes)[:, -N_COLOURS:], axes[-N_COLOURS:])
        greyed = Linear(np.eye(_KEPT) - colours)
        codes = _coded(greyed(self.entries.descriptors * _BYTE))
        vocabulary = greyed(self.vocabulary)
        words = Vocabulary(vocabulary).nearest(codes * _BYTE)[:, 0]
        entries = replace(self.entries, descriptors=codes, words=words)
        return Shard(entries, vocabulary, greyed(self.projection))

    def keeping(self, lessons: np.ndarray) -> Shard:
        entries = self.entries[np.append(lessons, True)[self.entries.views]]
        views = new_numbers(lessons)[entries.views].astype(np.int32)
        return replace(self, entries=replace(entries, views=views))

    def to_arrays(self) -> dict[str, np.ndarray]:
        learned = {"vocabulary": self.vocabulary, "projection": self.projection}
        return self.entries.columns() | learned

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], n_lessons: int) -> Shard:
        vocabulary = checked(arrays, "vocabulary", np.float32, (None, _KEPT), -10, 10)
        views = checked(arrays, "views", np.int32, (None,), BACKGROUND, n_lessons - 1)
        entries = Entries(
            checked(arrays, "descriptors", np.int8, (len(views), _KEPT)),
            checked(arrays, "frames", np.float32, (len(views), 4), -1e4, 1e4),
            views,
            checked(arrays, "words", np.int32, (len(views),), 0, len(vocabulary) - 1),
        )
        if not len(vocabulary) or (entries.frames[:, 2] < 1e-4).any():
            raise ModelError("its patches have no vocabulary or no size")
        projection = checked(arrays, "projection", np.float32, (1 + DIMENSIONS, _KEPT), -10, 10)
        return cls(entries, vocabulary, projection)


def _coded(projected: np.ndarray) -> np.ndarray:
    return np.rint(projected / _BYTE).clip(-127, 127).astype(np.int8)
