"""S2 and C2 of the `default` preset: whitened k-means patches, pooled over a spatial pyramid."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import numpy as np
from scipy import sparse

from sightword.compute.products import Linear
from sightword.errors import ModelError
from sightword.hmax.energy_cells import EnergyCells
from sightword.hmax.windows import random_windows
from sightword.io.model_file import checked

SIDE = 3
SPACING = 2
"""A patch reads every other cell, since neighbouring cells overlap by half."""
SOFTENING = 0.1
"""Added to a whitened window's squared length, so that faint ones stay faint."""
THRESHOLD = 0.15
LEVELS = {1: 0.5, 2: 0.7, 4: 1.0}
"""The regions per side at each level of C2, and the length that its features are scaled to."""

_SPAN = (SIDE - 1) * SPACING + 1
_GRID = max(LEVELS)
_DEPTH = len(EnergyCells.channels)
_INPUTS = SIDE * SIDE * _DEPTH
_DAMPING = 0.7  # of the whitening, in mean variances
_SAMPLES_PER_PATCH = 60
_ROUNDS = 8


class LearnedUnits:
    """A window x responds to each row of ``centres`` by its cosine with (x - mean) @ whitening."""

    tuning = None

    def __init__(self, mean: np.ndarray, whitening: np.ndarray, centres: np.ndarray) -> None:
        self.mean, self.whitening, self.centres = mean, whitening, centres
        self.n_features = len(centres) * sum(side**2 for side in LEVELS)
        self._whiten = Linear(whitening, -mean.astype(np.float64) @ whitening)
        self._compare = Linear(centres.T, np.full(len(centres), -THRESHOLD))

    @classmethod
    def learn(
        cls, layers: Sequence[Sequence[np.ndarray]], count: int, rng: np.random.Generator
    ) -> Self:
        wanted = min(max(_SAMPLES_PER_PATCH * count, 2000), 100_000)
        samples = random_windows(layers, _SPAN, wanted, rng)[:, ::SPACING, ::SPACING]
        samples = samples.reshape(wanted, _INPUTS)
        mean = samples.mean(0, np.float64).astype(np.float32)
        samples = samples - mean
        variances, axes = np.linalg.eigh((samples.T @ samples).astype(np.float64) / wanted)
        damped = variances + max(_DAMPING * variances.mean(), 1e-6)
        power = max((variances / damped).sum(), 1)
        whitening = (axes / np.sqrt(damped * power) @ axes.T).astype(np.float32)
        return cls(mean, whitening, _spherical_means(_softened(samples @ whitening), count))

    @property
    def groups(self) -> list[np.ndarray]:
        """The patches, in the whitened space, which keeps C1's layout."""
        return [self.centres.reshape(-1, SIDE, SIDE, _DEPTH)]

    def s2(self, bands: Sequence[np.ndarray]) -> list[list[np.ndarray]]:
        """One group: per band, shape (rows, columns, patches)."""
        return [[self._respond(band, _starts(band)) for band in bands]]

    def c2(self, bands: Sequence[np.ndarray]) -> np.ndarray:
        """Level by level and region by region, each patch's strongest response in any band."""
        finest = np.zeros((_GRID, _GRID, len(self.centres)), np.float32)
        for band in bands:
            for row, column, starts in _regions(_starts(band)):
                best = finest[row, column]
                np.maximum(best, self._respond(band, starts).max((0, 1)), out=best)
        levels = []
        for side, length in LEVELS.items():
            level = finest.reshape(side, _GRID // side, side, _GRID // side, -1).max((1, 3)).ravel()
            levels.append(level * (length / max(float(np.sqrt((level**2).sum())), 1e-6)))
        return np.concatenate(levels)

    def matches(self, bands: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Per patch, its strongest response, and that window's (band, row, column, side)."""
        maps = self.s2(bands)[0]
        responses = np.concatenate([m.reshape(-1, m.shape[2]) for m in maps])
        places = [(i, y, x, _SPAN) for i, m in enumerate(maps) for y, x in np.ndindex(m.shape[:2])]
        return responses.max(0), np.array(places)[responses.argmax(0)]

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {"mean": self.mean, "whitening": self.whitening, "centres": self.centres}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        centres = checked(arrays, "centres", "f4", (None, _INPUTS), -2, 2)
        if not len(centres):
            raise ModelError("it has no patches")
        mean = checked(arrays, "mean", "f4", [_INPUTS], -1e3, 1e3)
        return cls(mean, checked(arrays, "whitening", "f4", (_INPUTS, _INPUTS), -1e6, 1e6), centres)

    def _respond(self, band: np.ndarray, starts: np.ndarray) -> np.ndarray:
        offsets = SPACING * _DEPTH * np.arange(SIDE)
        columns = (offsets[:, None] * band.shape[1] + offsets)[..., None] + np.arange(_DEPTH)
        cells = np.ascontiguousarray(band, np.float32).ravel()
        white = _softened(self._whiten.gathered(cells, starts.ravel(), columns.ravel()))
        return self._compare(white, rectify=True).reshape(*starts.shape, len(self.centres))


def _starts(band: np.ndarray) -> np.ndarray:
    """Where each window begins in the flattened band. Shape (rows, columns)."""
    rows, columns = (np.arange(side - _SPAN + 1) for side in band.shape[:2])
    return (rows[:, None] * band.shape[1] + columns) * _DEPTH


def _regions(starts: np.ndarray) -> Iterator[tuple[int, int, np.ndarray]]:
    rows, columns = (np.arange(side) * _GRID // side for side in starts.shape)
    for row, column in np.ndindex(_GRID, _GRID):
        if (region := starts[rows == row][:, columns == column]).size:
            yield row, column, region


def _softened(white: np.ndarray) -> np.ndarray:
    return white / np.sqrt(np.einsum("ij,ij->i", white, white) + SOFTENING)[:, None]


def _spherical_means(points: np.ndarray, count: int) -> np.ndarray:
    """k-means by angle, from the first points, which are in random order."""
    centres = points[:count]
    for _ in range(_ROUNDS):
        centres = _unit(centres)
        nearest = Linear(centres.T).largest(points, 1)[0][:, 0]
        entries = (np.ones(len(points), np.float32), (nearest, np.arange(len(points))))
        # A centre that lost all its points stays where it was.
        centres = sparse.csr_array(entries, (count, len(points))) @ points + 1e-3 * centres
    return _unit(centres)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
