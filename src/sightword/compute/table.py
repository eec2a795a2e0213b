"""Rows kept as parallel arrays."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np


class Table:
    """The base of a dataclass whose fields are arrays of one length. Index it like an array."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __len__(self) -> int:
        return len(getattr(self, next(iter(self.__dataclass_fields__))))

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(column[rows] for column in self.columns().values()))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*(part.columns().values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))


def new_numbers(kept: np.ndarray) -> np.ndarray:
    """Each row's number once only the ``kept`` are left, or -1. One more entry maps -1 to -1."""
    return np.append(np.where(kept, kept.cumsum() - 1, -1), -1)


def spread_rows(groups: np.ndarray, most: int) -> np.ndarray:
    """Sorted rows: of each group at most ``most``, evenly spaced among its own."""
    order = np.argsort(groups, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    picks = [p[np.linspace(0, len(p) - 1, min(len(p), most)).round().astype(int)] for p in parts]
    return np.sort(np.concatenate(picks))


def widened(array: np.ndarray, width: int) -> np.ndarray:
    """With its last axis cut to this length, or filled up with zeros."""
    out = np.zeros((*array.shape[:-1], width), array.dtype)
    out[..., : array.shape[-1]] = array[..., :width]
    return out
