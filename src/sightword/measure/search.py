"""What a measure may look at."""

from dataclasses import dataclass

from sightword.features.packed import Packed
from sightword.model import Model
from sightword.plan.windows import Window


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

    @property
    def longest_side(self) -> int:
        return int(self.pixels.levels[0, 1:].max())
