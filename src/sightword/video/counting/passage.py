"""What one copy does at one line or zone. Both have hysteresis, so that wobbling counts once."""

import numpy as np

from sightword import boxes
from sightword.video.counting.shapes import Line, Zone

_ZONE_MARGIN = 0.25  # of a box's shorter side: how far outside its centre must be to have left


class Crossing:
    """A copy crosses when its centre does, and crosses again only once its box has been clear."""

    def __init__(self, line: Line, centre: np.ndarray) -> None:
        self._line, self._centre = line, centre
        self._in_front = line.offset(centre) > 0  # as last counted
        self._was_clear = False
        self._between_ends = False

    def step(self, centre: np.ndarray, box: np.ndarray) -> str | None:
        """The direction, "forward" or "back", if this sighting makes a crossing."""
        line, offset = self._line, self._line.offset(centre)
        in_front = offset > 0
        if in_front != (line.offset(self._centre) > 0):
            self._between_ends = line.is_passed(self._centre, centre)
        self._centre = centre
        clear = bool(abs(offset) > boxes.sizes(box) @ np.abs(line.forward) / 2)
        if in_front == self._in_front:
            self._was_clear |= clear
        elif clear or (self._was_clear and self._between_ends):
            self._in_front, self._was_clear = in_front, clear
            if self._between_ends:
                return "forward" if in_front else "back"
        return None


class Stay:
    """A copy enters when its centre does, and leaves when that is well outside."""

    def __init__(self, zone: Zone) -> None:
        self._zone = zone
        self.inside = False
        self._first = self._last = 0.0

    @property
    def seconds(self) -> float:
        """From the first to the last sighting inside, in the latest stay."""
        return self._last - self._first

    def step(self, centre: np.ndarray, box: np.ndarray, time: float) -> str | None:
        """What this sighting makes of it: "enter", "leave" or nothing."""
        depth = self._zone.depth(centre)
        if depth >= 0:
            self._last = time
            if not self.inside:
                self.inside, self._first = True, time
                return "enter"
        elif self.inside and -depth > _ZONE_MARGIN * boxes.sizes(box).min():
            self.inside = False
            return "leave"
        return None
