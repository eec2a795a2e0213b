"""What is remembered of one copy: where it is, how it moves, and when it was seen."""

from dataclasses import dataclass, field

import numpy as np

from sightword import boxes

_LEAST_GAIN = 0.3  # how far a box moves towards a detection that differs only by jitter
_JUMP = 0.25  # a difference of this share of the object's size is followed in full


@dataclass(eq=False)
class Track:
    """
    Attributes
    ----------
    box : the steadied box; while the copy is unseen, where it is expected.
    velocity : of the centre, in pixels per second.
    last_seen : the centre at the latest sighting.
    names : all that the copy was taken for.
    seen, missed : frames with a sighting, and frames since the latest.
    sure : whether any sighting reached the threshold.
    cut : whether the frame's edge cut it at the latest.
    swerve : the part of the latest change of velocity that no other copy shared.
    """

    id: int
    box: np.ndarray
    velocity: np.ndarray
    last_seen: np.ndarray
    names: set[str] = field(default_factory=set)
    seen: int = 1
    missed: int = 0
    sure: bool = False
    cut: bool = False
    swerve: np.ndarray = field(default_factory=lambda: np.zeros(2))
    _unseen_seconds: float = 0

    def advance(self, seconds: float) -> None:
        self.move(self.velocity * seconds, np.zeros(2))
        self.missed += 1
        self._unseen_seconds += seconds

    def lose(self) -> None:
        """The last box before a copy is hidden often shows only a part, and so a false swerve."""
        self.move(-self.swerve * self._unseen_seconds, -self.swerve)
        self.swerve = np.zeros(2)

    def move(self, step: np.ndarray, speeding: np.ndarray) -> None:
        self.box = self.box + np.concatenate([step, step])
        self.velocity = self.velocity + speeding

    def correct(self, box: np.ndarray) -> np.ndarray:
        """An alpha-beta filter whose gain grows with the surprise, so that it lags little.

        Gives the changes to the centre and to the velocity, shape (2, 2).
        """
        error = box - self.box
        surprise = np.abs(error).max() / (_JUMP * max(float(boxes.sides(box)), 1))
        self.seen += 1
        gain = min(1.0, max(_LEAST_GAIN + surprise**2, 2 / self.seen))
        offset = boxes.centres(error)
        speeding = gain**2 / (2 - gain) * offset / self._unseen_seconds
        self.box, self.velocity = self.box + gain * error, self.velocity + speeding
        self.last_seen, self.missed, self._unseen_seconds = boxes.centres(self.box), 0, 0
        return np.array([gain * offset, speeding])
