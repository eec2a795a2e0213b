"""What a voter proposes, in working pixels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

THRESHOLD = 0.5
"""Scores are scaled so that every object's learned threshold lies here."""


@dataclass(frozen=True)
class Candidates:
    """Parallel arrays as in `Detections`, with object numbers in place of names."""

    objects: np.ndarray
    scores: np.ndarray
    boxes: np.ndarray
    angles: np.ndarray
    outlines: np.ndarray

    @classmethod
    def upright(cls, objects: np.ndarray, scores: np.ndarray, boxes: np.ndarray) -> Candidates:
        """Candidates whose pose is unknown."""
        angles = np.full(len(objects), np.nan, np.float32)
        outlines = np.full((len(objects), 4, 2), np.nan, np.float32)
        return cls(objects, scores.astype(np.float32), boxes.astype(np.float32), angles, outlines)

    @classmethod
    def joined(cls, parts: Sequence[Candidates]) -> Candidates:
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.objects)

    def __getitem__(self, rows: Any) -> Candidates:
        return Candidates(*(column[rows] for column in vars(self).values()))
