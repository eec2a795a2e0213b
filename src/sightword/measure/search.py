"""What a measure may look at."""

from dataclasses import dataclass

import numpy as np

from sightword.features.packed import Packed
from sightword.hypotheses import Hypotheses
from sightword.model import Model
from sightword.plan.windows import Window
from sightword.propose.region.voter import Verdict


@dataclass(frozen=True)
class Search:
    """
    Attributes
    ----------
    pixels : the whole input at its own size, however far the ``window`` is reduced.
    """

    model: Model
    window: Window
    pixels: Packed

    def box_head(self, found: Hypotheses, rows: np.ndarray) -> Verdict:
        voter, xyxy = self.model.regions, self.window.boxes_from_input(found.boxes[rows])
        return voter.box_head(self.window.maps(voter.types), xyxy, found.objects[rows])

    @property
    def size(self) -> tuple[int, int]:
        """The input's (width, height)."""
        return tuple(self.pixels.levels[0, 1:].tolist())
