"""S2 and C2 of the classic model: distances to patches cut from the training images."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from sightword.errors import ModelError
from sightword.hmax.nearest import NearestWindows
from sightword.hmax.windows import random_windows, windows, with_room
from sightword.io.model_file import checked

TUNINGS = ("distance", "squared", "gaussian")
LARGEST_PATCH = 32


class RadialUnits:
    """``groups`` hold patches of one size each, float32 of shape (count, n, n, 4).

    ``widths`` is equation 4's delta per patch, and ``tuning`` is one of `TUNINGS`.
    """

    def __init__(self, groups: Sequence[np.ndarray], widths: np.ndarray, tuning: str) -> None:
        self.groups, self.widths, self.tuning = list(groups), widths, tuning
        self.n_features = len(widths)

    @classmethod
    def learn(
        cls,
        layers: Sequence[Sequence[np.ndarray]],
        sizes: Sequence[int],
        count: int,
        tuning: str,
        rng: np.random.Generator,
    ) -> Self:
        counts = [len(part) for part in np.array_split(np.arange(count), len(sizes))]
        groups = [
            random_windows(layers, n, k, rng) for n, k in zip(sizes, counts, strict=True) if k
        ]
        return cls.around(groups, layers, tuning, rng)

    @classmethod
    def around(
        cls,
        groups: Sequence[np.ndarray],
        layers: Sequence[Sequence[np.ndarray]],
        tuning: str,
        rng: np.random.Generator,
    ) -> Self:
        """Give each patch the paper's width: its mean distance to windows of the images."""
        widths = [
            np.sqrt(_squared(random_windows(layers, group.shape[1], 1000, rng), group)).mean(0)
            for group in groups
        ]
        return cls(groups, np.maximum(np.concatenate(widths), 1e-6).astype(np.float32), tuning)

    def s2(self, bands: Sequence[np.ndarray]) -> list[list[np.ndarray]]:
        """Per group and band, shape (rows, columns, patches)."""
        maps, first = [], 0
        for group in self.groups:
            n, widths = group.shape[1], self.widths[first : first + len(group)]
            first += len(group)
            per_band = []
            for view in (windows(band, n) for band in with_room(bands, n)):
                out = np.empty((*view.shape[:2], len(group)), np.float32)
                for y, row in enumerate(view if view.size else ()):
                    out[y] = self._tuned(_squared(row, group), widths)
                per_band.append(out)
            maps.append(per_band)
        return maps

    def c2(self, bands: Sequence[np.ndarray]) -> np.ndarray:
        return self._tuned(self._nearest(bands)[0], self.widths)

    def matches(self, bands: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Per patch, how well it matched (higher is better), and its (band, row, column, n)."""
        squared, where = self._nearest(bands)
        sides = np.concatenate([np.full(len(group), group.shape[1]) for group in self.groups])
        return _gaussian(squared, self.widths), np.column_stack([where, sides])

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {"widths": self.widths} | {f"patches.{i}": g for i, g in enumerate(self.groups)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], tuning: str) -> Self:
        names = [f"patches.{i}" for i in range(max(1, len(arrays) - 1))]
        groups = [checked(arrays, name, "f4", (None, None, None, 4), -1e6, 1e6) for name in names]
        if not all(map(is_group, groups)):
            raise ModelError(f"its patches are not squares of 1 to {LARGEST_PATCH} cells")
        return cls(groups, checked(arrays, "widths", "f4", [sum(map(len, groups))], 9e-7), tuning)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_searches"}

    @cached_property
    def _searches(self) -> list[NearestWindows]:
        return [NearestWindows(group) for group in self.groups]

    def _nearest(self, bands: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        found = [
            search(with_room(bands, group.shape[1]))
            for search, group in zip(self._searches, self.groups, strict=True)
        ]
        return np.concatenate([part[0] for part in found]), np.vstack([part[1] for part in found])

    def _tuned(self, squared: np.ndarray, widths: np.ndarray) -> np.ndarray:
        if self.tuning == "gaussian":
            return _gaussian(squared, widths)
        return np.sqrt(squared) if self.tuning == "distance" else squared


def is_group(patches: np.ndarray) -> bool:
    """Whether the search can trust an array as patches of one size."""
    return (
        patches.ndim == 4
        and patches.size > 0
        and patches.shape[1] == patches.shape[2] <= LARGEST_PATCH
        and patches.shape[3] == 4
        and bool((abs(patches) <= 1e6).all())
    )


def _gaussian(squared: np.ndarray, widths: np.ndarray) -> np.ndarray:
    return np.exp(-squared / (2 * widths**2))


def _squared(samples: np.ndarray, patches: np.ndarray) -> np.ndarray:
    x, p = (array.reshape(len(array), -1).astype(np.float64) for array in (samples, patches))
    return np.maximum((x * x).sum(1)[:, None] - 2 * x @ p.T + (p * p).sum(1), 0)
