"""What the detector asks of a learned model, whichever voters it holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np

from sightword.features.frame import Frame
from sightword.io.dataset import Dataset
from sightword.progress import Progress
from sightword.settings import Settings
from sightword.voting.candidates import Candidates


@dataclass(frozen=True)
class Ballots:
    """One row per vote: the (x, y) of the feature that cast it and of the centre that it names,
    its object and weight, and the kind of voter or feature."""

    points: np.ndarray
    centres: np.ndarray
    objects: np.ndarray
    weights: np.ndarray
    kinds: np.ndarray


class Model(Protocol):
    """Never changed once made, so that detection can go on while a successor is learned."""

    @property
    def names(self) -> tuple[str, ...]: ...

    @property
    def settings(self) -> Settings: ...

    @classmethod
    def learn(
        cls,
        data: Dataset,
        vocabulary: Dataset,
        settings: Any,
        seed: int,
        progress: Progress,
        weights: Path | None,
    ) -> Self:
        """``weights`` is the folder of a pretrained network, for a model that has one."""
        ...

    def extended(self, data: Dataset, seed: int, progress: Progress) -> Self:
        """A model that also knows these objects or views."""
        ...

    def without(self, names: set[str]) -> Self: ...

    def renamed(self, names: tuple[str, ...]) -> Self: ...

    def frame(self, image: np.ndarray, resolution: int) -> Frame:
        """Bring an image to working resolution."""
        ...

    def find(self, frame: Frame, min_score: float) -> Candidates:
        """Distinct candidates of at least this score, best first."""
        ...

    def ballots(self, frame: Frame) -> Ballots:
        """The votes behind `find`, to explain it."""
        ...

    def summary(self) -> list[dict[str, Any]]:
        """JSON-ready facts about each object."""
        ...

    def to_arrays(self) -> dict[str, np.ndarray]: ...

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], names: tuple[str, ...], settings: Any
    ) -> Self:
        """Rebuild a model, checking everything that a kernel will trust."""
        ...
