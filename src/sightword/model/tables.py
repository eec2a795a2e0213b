"""What a model notes about its objects and lessons, beside its proposers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from sightword.compute.table import Table, new_numbers, widened
from sightword.io.model_file import checked

UNKNOWN = -1.0
ROUND = 0
MOST_LOOK_ALIKES = 3


@dataclass(frozen=True, eq=False)
class Calibration(Table):
    """One row per object.

    Attributes
    ----------
    rigidity : how well its views' edges fit each other; `UNKNOWN` for a single view.
    found, real : the share of copies found, and whether those were in real photos left out.
    rivals : the object that it was often taken for, or -1.
    look_alikes : shape (n, `MOST_LOOK_ALIKES`); objects whose views fit on its own, then -1s.
    """

    rigidity: np.ndarray
    found: np.ndarray
    real: np.ndarray
    rivals: np.ndarray
    look_alikes: np.ndarray

    @classmethod
    def blank(cls, count: int) -> Calibration:
        unknown = np.full(count, UNKNOWN)
        rivals, alike = np.full(count, -1), np.full((count, MOST_LOOK_ALIKES), -1)
        return cls(unknown, np.zeros(count), np.zeros(count, bool), rivals, alike)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], count: int) -> Calibration:
        return cls(
            checked(arrays, "rigidity", float, (count,), UNKNOWN, 1),
            checked(arrays, "found", float, (count,), 0, 1),
            checked(arrays, "real", bool, (count,)),
            checked(arrays, "rivals", np.int64, (count,), -1, count - 1),
            checked(arrays, "look_alikes", np.int64, (count, MOST_LOOK_ALIKES), -1, count - 1),
        )


@dataclass(frozen=True, eq=False)
class Registration(Table):
    """One row per lesson: how it lies in relation to its object's first view of that side.

    Attributes
    ----------
    references, transforms : that view's row, and the homography from its units to this one's.
    symmetries, pivots : of a reference, how many turns look the same (`ROUND` for all), and about
        which point.
    """

    references: np.ndarray
    transforms: np.ndarray
    symmetries: np.ndarray
    pivots: np.ndarray

    @classmethod
    def apart(cls, rows: np.ndarray) -> Registration:
        """Each of these lessons is its own reference."""
        same = np.tile(np.eye(3, dtype=np.float32), (len(rows), 1, 1))
        return cls(rows, same, np.ones(len(rows), np.int64), np.zeros((len(rows), 2), np.float32))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], count: int) -> Registration:
        return cls(
            checked(arrays, "references", np.int64, (count,), 0, count - 1),
            checked(arrays, "transforms", np.float32, (count, 3, 3), -1e4, 1e4),
            checked(arrays, "symmetries", np.int64, (count,), 0, 360),
            checked(arrays, "pivots", np.float32, (count, 2), -1e4, 1e4),
        )


@dataclass(frozen=True, eq=False)
class Checkpoints(Table):
    """One row each time that a known object got more views: what it was like before them.

    Attributes
    ----------
    lessons : the row of the first of those views.
    heads : its `RegionVoter.heads`, filled up with zeros.
    found, real : as in `Calibration`.
    """

    lessons: np.ndarray
    heads: np.ndarray
    found: np.ndarray
    real: np.ndarray

    @classmethod
    def none(cls) -> Checkpoints:
        heads = np.zeros((0, 2, 5, 1), np.float32)
        return cls(np.zeros(0, np.int64), heads, np.zeros(0), np.zeros(0, bool))

    def followed_by(self, later: Checkpoints) -> Checkpoints:
        width = max(self.heads.shape[-1], later.heads.shape[-1])
        parts = [replace(part, heads=widened(part.heads, width)) for part in (self, later)]
        return Checkpoints.joined(parts)

    def keeping(self, lessons: np.ndarray) -> Checkpoints:
        kept = self[lessons[self.lessons]]
        return replace(kept, lessons=new_numbers(lessons)[kept.lessons])

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], n_lessons: int) -> Checkpoints:
        if not arrays:
            return cls.none()
        lessons = checked(arrays, "lessons", np.int64, (None,), 0, n_lessons - 1)
        return cls(
            lessons,
            checked(arrays, "heads", np.float32, (len(lessons), 2, 5, None), -1e6, 1e6),
            checked(arrays, "found", float, (len(lessons),), 0, 1),
            checked(arrays, "real", bool, (len(lessons),)),
        )


@dataclass(frozen=True)
class Traits(Table):
    """Per object: how printed it is, its rigidity, whether only portraits show it, and whether they
    or a single view are all that is known of it."""

    printed: np.ndarray
    rigidity: np.ndarray
    portrait: np.ndarray
    seen_once: np.ndarray
