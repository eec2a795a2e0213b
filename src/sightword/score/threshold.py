"""The first paper's decision: the votes against each object's own threshold."""

import numpy as np

from sightword.hypotheses import Hypotheses


class ThresholdScorer:
    def log_odds(self, found: Hypotheses) -> np.ndarray:
        """Zero at the threshold. It grows slowly, so that scores never saturate and ranks last."""
        excess = found.evidence["excess"]
        return np.sign(excess) * np.log1p(4 * np.abs(excess))

    def in_context(self, found: Hypotheses, n_objects: int) -> Hypotheses:
        return found

    def contributions(self, found: Hypotheses) -> dict[str, np.ndarray]:
        return {"excess": self.log_odds(found)}
