"""Follow each copy of an object from frame to frame."""

from dataclasses import dataclass, replace

import numpy as np

from sightword import boxes
from sightword.detections import Detections
from sightword.errors import SettingError

PATIENCE = 30
"""The frames for which an unseen copy keeps its id: a second of most videos."""

_LEAST_GAIN = 0.3  # how far a box moves towards a detection that differs only by jitter
_JUMP = 0.25  # a difference of this share of the object's size is followed in full
_REACH = 1.25  # how far from its expected place, in its own sizes, an object is recognised
_MOST_GROWTH = 2.0
_COASTING = 0.9  # the share of its speed that an unseen object is thought to keep


@dataclass
class _Track:
    id: int
    name: str
    box: np.ndarray
    velocity: np.ndarray  # of the centre, in pixels per frame
    seen: int = 1
    missed: int = 0

    def advance(self) -> None:
        self.box = self.box + np.tile(self.velocity, 2)
        if self.missed:
            self.velocity = self.velocity * _COASTING
        self.missed += 1

    def correct(self, box: np.ndarray) -> None:
        """An alpha-beta filter whose gain grows with the surprise, so that it lags little."""
        error = box - self.box
        surprise = np.abs(error).max() / (_JUMP * _side(box))
        self.seen += 1
        gain = min(1.0, max(_LEAST_GAIN + surprise**2, 2 / self.seen))
        self.box = self.box + gain * error
        self.velocity = self.velocity + gain**2 / (2 - gain) * boxes.centres(error) / self.missed
        self.missed = 0


class Tracker:
    """Gives each copy of an object a stable id, from 1, and steadies its box. Use one per video.

    ``patience`` is the number of frames for which an unseen copy keeps its id. It reports only
    what was detected: it neither adds boxes nor drops any. Poses and masks stay as measured.
    """

    def __init__(self, patience: int = PATIENCE) -> None:
        if not isinstance(patience, int | np.integer) or patience < 0:
            raise SettingError(f"patience must be a whole number, 0 or more, not {patience!r}")
        self._patience = patience
        self._tracks: list[_Track] = []
        self._last_id = 0

    def update(self, found: Detections) -> Detections:
        """The next frame's detections, in the same order, with ``tracks`` and steadied boxes."""
        for track in self._tracks:
            track.advance()
        measured = found.xyxy.astype(float)
        owners = self._match(measured, found.names)
        for i, box in enumerate(measured):
            if i in owners:
                owners[i].correct(box)
            else:
                self._last_id += 1
                owners[i] = _Track(self._last_id, str(found.names[i]), box, np.zeros(2))
                self._tracks.append(owners[i])
        self._tracks = [track for track in self._tracks if track.missed <= self._patience]

        tracks = [owners[i] for i in range(len(found))]
        steady = np.array([track.box for track in tracks]).reshape(-1, 4)
        steady = boxes.clipped(steady, found.image_size).astype(np.float32)
        # A pose is measured on this frame's own pixels, so smoothing could only add lag to it.
        posed = np.isfinite(found.outlines).all((1, 2))
        return replace(
            found,
            xyxy=steady,
            centres=np.where(posed[:, None], found.centres, boxes.centres(steady)),
            tracks=np.array([track.id for track in tracks], int),
        )

    def _match(self, measured: np.ndarray, names: np.ndarray) -> dict[int, _Track]:
        """Pair detections with tracks of the same object, the likeliest pairs first."""
        if not (self._tracks and len(measured)):
            return {}
        expected = np.array([track.box for track in self._tracks])
        offsets = boxes.centres(measured)[:, None] - boxes.centres(expected)
        distance = np.linalg.norm(offsets, axis=-1) / _side(expected)
        growth = np.abs(np.log(_side(measured)[:, None] / _side(expected)))
        alike = names[:, None] == np.array([track.name for track in self._tracks])
        pairs = np.argwhere(alike & (distance < _REACH) & (growth < np.log(_MOST_GROWTH)))
        # A track that was seen just now comes before one whose place is a guess.
        doubt = np.array([0.2 * (track.missed > 1) for track in self._tracks])
        costs = (distance + growth + doubt)[tuple(pairs.T)]
        owners: dict[int, _Track] = {}
        taken = set()
        for i, j in pairs[np.argsort(costs, kind="stable")].tolist():
            if i not in owners and j not in taken:
                owners[i] = self._tracks[j]
                taken.add(j)
        return owners


def _side(xyxy: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(boxes.areas(xyxy), 1))
