"""What the pipeline and the model ask of a proposer."""

from typing import Protocol, Self

import numpy as np

from sightword.hypotheses import Ballots, Hypotheses
from sightword.plan.windows import Window
from sightword.teaching.exemplars import Exemplars


class Proposer(Protocol):
    """Never changed once made. It works in the window's pixels."""

    def propose(self, window: Window, exemplars: Exemplars, min_score: float) -> Hypotheses:
        """Rows with its own evidence. It may leave out those that cannot reach ``min_score``."""
        ...

    def ballots(self, window: Window, exemplars: Exemplars) -> Ballots:
        """The votes behind `propose`, to explain it."""
        ...

    def keeping(self, objects: np.ndarray, lessons: np.ndarray) -> Self:
        """Only the objects and lessons that these boolean arrays mark, numbered again."""
        ...

    def to_arrays(self) -> dict[str, np.ndarray]: ...
