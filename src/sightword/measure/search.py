"""What a measure may look at."""

from dataclasses import dataclass

import numpy as np

from sightword.features.packed import Packed
from sightword.model import Model
from sightword.plan.windows import Window

NEVER = -12.0
"""The least log-odds that the box head is taken to give."""


@dataclass(frozen=True)
class Search:
    """
    Attributes
    ----------
    pixels : the whole input at its own size, however far the ``window`` is reduced.
    colour : whether colours can be compared: the model uses them, and the camera kept them.
    """

    model: Model
    window: Window
    pixels: Packed
    colour: bool

    def box_head(self, xyxy: np.ndarray) -> np.ndarray:
        """The log-odds that each box of the input holds each object."""
        voter, window = self.model.regions, self.window
        log_odds = voter.box_head(window.maps(voter.types), window.boxes_from_input(xyxy))
        return np.maximum(log_odds[:, : len(self.model.names)], NEVER)

    @property
    def longest_side(self) -> int:
        return int(self.pixels.levels[0, 1:].max())
