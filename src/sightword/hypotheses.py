"""The one table that passes through every stage, and the votes behind it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from sightword.compute.table import Table
from sightword.overlaps import Overlaps

THRESHOLD = 0.5
"""Scores are scaled so that every object's learned threshold lies here."""

SUREST = 15
"""The log-odds past which a score is too near one to tell."""

BLOCKS = 5
"""A view is compared with the image in this many blocks each way."""


@dataclass(frozen=True, eq=False)
class Hypotheses(Table):
    """One row per claim that an object is at a place, in pixels of the input.

    Attributes
    ----------
    objects : the object's number.
    boxes : float32, shape (n, 4).
    views : the exemplar that it looks like, or -1 while it has no pose.
    poses : float32, shape (n, 2, 3); from that view's units (box sides, from its centre).
    explained : float32, shape (n, BLOCKS, BLOCKS); how far each block of the view is seen there.
    log_odds : set by the score stage.
    evidence : named float32 columns. A proposer or a measure adds its own.
    """

    objects: np.ndarray
    boxes: np.ndarray
    views: np.ndarray
    poses: np.ndarray
    explained: np.ndarray
    log_odds: np.ndarray
    evidence: Mapping[str, np.ndarray]

    @classmethod
    def of(cls, objects: np.ndarray, boxes: np.ndarray, **evidence: np.ndarray) -> Self:
        """Hypotheses with no pose yet."""
        count = len(objects)
        return cls(
            objects.astype(np.int64),
            boxes.astype(np.float32),
            np.full(count, -1),
            np.zeros((count, 2, 3), np.float32),
            np.ones((count, BLOCKS, BLOCKS), np.float32),
            np.zeros(count, np.float32),
            {},
        ).with_evidence(**evidence)

    @classmethod
    def none(cls) -> Self:
        return cls.of(np.zeros(0), np.zeros((0, 4)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Evidence that a part lacks is zero."""
        parts = [part for part in parts if len(part)] or [cls.none()]
        if len(parts) == 1:
            return parts[0]
        names = dict.fromkeys(name for part in parts for name in part.evidence)
        evidence = {name: np.concatenate([part.column(name) for part in parts]) for name in names}
        columns = zip(*(part._arrays() for part in parts), strict=True)
        fields: list[Any] = [*map(np.concatenate, columns), evidence]
        return cls(*fields)

    def __getitem__(self, rows: Any) -> Self:
        every = np.arange(len(self.objects))
        chosen = every[rows]  # a mask is slow to apply so many times
        if len(chosen) == len(every) and (chosen == every).all():
            return self
        evidence = {name: column[chosen] for name, column in self.evidence.items()}
        fields: list[Any] = [*(column.take(chosen, 0) for column in self._arrays()), evidence]
        return type(self)(*fields)

    def __len__(self) -> int:
        return len(self.objects)

    def _arrays(self) -> list[Any]:
        return [self.objects, self.boxes, self.views, self.poses, self.explained, self.log_odds]

    def column(self, name: str) -> np.ndarray:
        """A column of evidence, which is zero where nothing has measured it."""
        found = self.evidence.get(name)
        return np.zeros(len(self), np.float32) if found is None else found

    def with_evidence(self, **columns: np.ndarray) -> Self:
        more = {name: np.ascontiguousarray(values, np.float32) for name, values in columns.items()}
        new = object.__new__(type(self))
        vars(new).update(vars(self), evidence={**self.evidence, **more})  # and its `overlaps`
        return new

    @cached_property
    def overlaps(self) -> Overlaps:
        return Overlaps.of(self.boxes, self.objects)

    @property
    def scores(self) -> np.ndarray:
        return 1 / (1 + np.exp(-self.log_odds.clip(-30, SUREST)))


@dataclass(frozen=True)
class Ballots(Table):
    """One row per vote: the (x, y) of the feature that cast it and of the centre that it names,
    its object and weight, and the kind of voter or feature."""

    points: np.ndarray
    centres: np.ndarray
    objects: np.ndarray
    weights: np.ndarray
    kinds: np.ndarray

    @classmethod
    def none(cls) -> Self:
        points = np.zeros((0, 2))
        return cls(points, points, np.zeros(0, int), np.zeros(0), np.zeros(0, str))
