"""What the pose voter remembers: patches under a shared vocabulary, and a template per view."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from sightword import boxes
from sightword.compute.axes import main_axes
from sightword.compute.parallel import each, shares
from sightword.compute.products import multiply
from sightword.errors import ModelError
from sightword.features.pyramid import ring
from sightword.features.steered import DIMENSIONS, Patches
from sightword.io.model_file import checked
from sightword.teaching.views import View
from sightword.voting.inverted import InvertedIndex
from sightword.voting.pose.likeness import SIDE, template_of
from sightword.voting.vocabulary import Vocabulary

BACKGROUND = -1
"""The view of a patch that belongs to no object."""

_HULL_POINTS = 24
_MOST_WORDS = 4096
_KEPT = 40  # of a descriptor's dimensions; the rest cost time and add little
_BYTE = np.float32(1 / 160)  # projected descriptors lie within about -0.8..0.8


@dataclass(frozen=True, eq=False)
class Shapes:
    """One row per view: its object, its RGBA template, and in its own units its (width, height)
    and convex outline."""

    objects: np.ndarray
    templates: np.ndarray
    extents: np.ndarray
    hulls: np.ndarray

    @classmethod
    def of(cls, views: Sequence[View]) -> Shapes:
        xyxy = np.array([view.box for view in views], np.float32).reshape(-1, 4)
        sides = np.sqrt(boxes.areas(xyxy))[:, None]
        hulls = [view.hull[(view.hull @ ring(1, _HULL_POINTS).T).argmax(0)] for view in views]
        centred = np.reshape(hulls, (-1, _HULL_POINTS, 2)) - boxes.centres(xyxy)[:, None]
        return cls(
            np.array([view.number for view in views], np.int64),
            np.array([template_of(view) for view in views], np.uint8).reshape(-1, SIDE, SIDE, 4),
            boxes.sizes(xyxy) / sides,
            (centred / sides[:, None]).astype(np.float32),
        )


@dataclass(frozen=True, eq=False)
class Entries:
    """One row per patch: its descriptor as bytes, its frame in its view's units, its view, and
    its word."""

    descriptors: np.ndarray
    frames: np.ndarray
    views: np.ndarray
    words: np.ndarray


def rows_of(table: Shapes | Entries, rows: np.ndarray) -> list[np.ndarray]:
    return [getattr(table, column.name)[rows] for column in fields(table)]


def stacked(*tables: Shapes | Entries) -> list[np.ndarray]:
    return [
        np.concatenate([getattr(t, column.name) for t in tables]) for column in fields(tables[0])
    ]


@dataclass(frozen=True, eq=False)
class Memory:
    """``projection``, shape (1 + dimensions, 40), is a bias and the axes that descriptors keep."""

    shapes: Shapes
    entries: Entries
    vocabulary: np.ndarray
    projection: np.ndarray

    @classmethod
    def empty(cls) -> Memory:
        numbers = np.zeros(0, np.int32)
        entries = Entries(
            np.zeros((0, _KEPT), np.int8), np.zeros((0, 4), np.float32), numbers, numbers
        )
        vocabulary, projection = (
            np.zeros((1, _KEPT), np.float32),
            np.zeros((1 + DIMENSIONS, _KEPT), np.float32),
        )
        return cls(Shapes.of([]), entries, vocabulary, projection)

    def nearest(
        self, descriptors: np.ndarray, k: int, probes: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each descriptor's k nearest entries (-1 for none), and their squared distances."""
        index, queries = self._index, _projected(descriptors, self.projection)
        found = each(lambda part: index.search(queries[part], k, probes), shares(len(queries)))
        entries, distances = map(np.concatenate, zip(*found, strict=True))
        return entries, distances

    @cached_property
    def _index(self) -> InvertedIndex:
        entries = self.entries
        return InvertedIndex(
            entries.descriptors, float(_BYTE), Vocabulary(self.vocabulary), entries.words
        )

    def with_more(
        self, shapes: Shapes, patches: Patches, views: np.ndarray, rng: np.random.Generator
    ) -> Memory:
        """Add views, and patches that number them from 0. The first patches set the projection,
        and the vocabulary is learned again only when the new entries are many for it."""
        projection = self.projection
        if not len(self.entries.views) and len(views):
            sample = patches.descriptors[rng.permutation(len(views))[:20_000]]
            variances, axes = main_axes(sample - sample.mean(0), _KEPT)
            axes = axes * (variances / (variances.mean() + 1e-12) + 0.01) ** -0.25  # half whitened
            projection = np.vstack([-multiply(sample.mean(0)[None], axes), axes])
        codes = np.rint(_projected(patches.descriptors, projection) / _BYTE).clip(-127, 127)
        views = np.where(views < 0, BACKGROUND, views + len(self.shapes.objects)).astype(np.int32)
        moved = Entries(codes.astype(np.int8), patches.frames, views, np.full_like(views, -1))
        every, vocabulary = Entries(*stacked(self.entries, moved)), self.vocabulary
        count = len(every.views)
        size = min(count, int(2 * np.sqrt(count)), _MOST_WORDS)
        if size > 1.3 * len(vocabulary) or len(views) > 0.1 * count:
            sample = every.descriptors[rng.permutation(count)[: 30 * size]] * _BYTE
            vocabulary = Vocabulary.refined(
                sample[:size], sample, spherical=False, iterations=6
            ).words
            every.words[:] = -1
        unfiled = every.words < 0
        nearest = Vocabulary(vocabulary).nearest(every.descriptors[unfiled] * _BYTE)
        every.words[unfiled] = nearest[:, 0]
        return Memory(Shapes(*stacked(self.shapes, shapes)), every, vocabulary, projection)

    def renumbered(self, numbers: np.ndarray) -> Memory:
        """Give object i the number ``numbers[i]``; -1 drops it."""
        kept = numbers[self.shapes.objects] >= 0
        objects, *rest = rows_of(self.shapes, kept)
        new_views = np.append(kept.cumsum() - 1, BACKGROUND).astype(np.int32)
        descriptors, frames, views, words = rows_of(
            self.entries, np.append(kept, True)[self.entries.views]
        )
        entries = Entries(descriptors, frames, new_views[views], words)
        return Memory(Shapes(numbers[objects], *rest), entries, self.vocabulary, self.projection)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            **vars(self.shapes),
            **vars(self.entries),
            "vocabulary": self.vocabulary,
            "projection": self.projection,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], n_objects: int) -> Memory:
        vocabulary = checked(arrays, "vocabulary", np.float32, (None, _KEPT), -10, 10)
        objects = checked(arrays, "objects", np.int64, (None,), 0, n_objects - 1)
        views = checked(arrays, "views", np.int32, (None,), BACKGROUND, len(objects) - 1)
        shapes = Shapes(
            objects,
            checked(arrays, "templates", np.uint8, (len(objects), SIDE, SIDE, 4)),
            checked(arrays, "extents", np.float32, (len(objects), 2), 1e-4, 1e4),
            checked(arrays, "hulls", np.float32, (len(objects), _HULL_POINTS, 2), -1e4, 1e4),
        )
        entries = Entries(
            checked(arrays, "descriptors", np.int8, (len(views), _KEPT)),
            checked(arrays, "frames", np.float32, (len(views), 4), -1e4, 1e4),
            views,
            checked(arrays, "words", np.int32, (len(views),), 0, len(vocabulary) - 1),
        )
        if not len(vocabulary) or (entries.frames[:, 2] < 1e-4).any():
            raise ModelError("its patches have no vocabulary or no size")
        projection = checked(arrays, "projection", np.float32, (1 + DIMENSIONS, _KEPT), -10, 10)
        return cls(shapes, entries, vocabulary, projection)


def _projected(descriptors: np.ndarray, projection: np.ndarray) -> np.ndarray:
    return multiply(descriptors, projection[1:]) + projection[0]
