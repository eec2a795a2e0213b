"""Score: one function from a hypothesis's evidence to its log-odds."""

from typing import Protocol

import numpy as np

from sightword.hypotheses import Hypotheses
from sightword.score.fitted import GREY_WEIGHTS, WEIGHTS, FittedScorer
from sightword.score.threshold import ThresholdScorer


class Scorer(Protocol):
    def log_odds(self, found: Hypotheses) -> np.ndarray: ...

    def in_context(self, found: Hypotheses, n_objects: int) -> Hypotheses:
        """The distinct rows of one image, best first, with what they say about each other."""
        ...

    def contributions(self, found: Hypotheses) -> dict[str, np.ndarray]:
        """What each column of evidence added to each row's log-odds, or took from them."""
        ...


SCORERS: dict[str, Scorer] = {
    "fitted": FittedScorer(WEIGHTS),
    "grey": FittedScorer(GREY_WEIGHTS),
    "threshold": ThresholdScorer(),
}
