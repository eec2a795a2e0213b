"""Follow each copy of an object from frame to frame."""

import math
from dataclasses import replace
from itertools import compress
from numbers import Real

import numpy as np

from sightword import boxes
from sightword.detections import Detections
from sightword.errors import SettingError
from sightword.hypotheses import THRESHOLD
from sightword.video.association import common_shift, paired
from sightword.video.defaults import PATIENCE
from sightword.video.frames import USUAL_RATE
from sightword.video.track import Track

_RUNNING = 0.1  # of a copy's side per frame; a slower common motion may be jitter
_SHORTEST = 0.5  # of the frame interval before; a stream's frames can arrive in a burst


class Tracker:
    """Gives each copy of an object a stable id, from 1, and steadies its box. Use one per video.

    ``patience`` is the number of frames for which an unseen copy keeps its id. Meanwhile it is
    expected to stop and start with the copies in view. Detections under ``min_score`` get only the
    ids that the others leave. The tracker reports only what was detected: it neither adds boxes nor
    drops any. Poses and masks stay as measured.
    """

    def __init__(self, patience: int = PATIENCE, *, min_score: float = THRESHOLD) -> None:
        if not isinstance(patience, int | np.integer) or patience < 0:
            raise SettingError(f"patience must be a whole number, 0 or more, not {patience!r}")
        if not (isinstance(min_score, int | float | np.number) and 0 <= min_score <= 1):
            raise SettingError(f"min_score must be from 0 to 1, not {min_score!r}")
        self._patience, self._min_score = patience, min_score
        self._tracks: list[Track] = []
        self._last_id = 0
        self._time: float | None = None
        self._intervals: list[float] = []  # the latest two
        self._running_velocity = np.zeros(2)  # that the copies shared when they last moved

    def update(self, found: Detections, time: float | None = None) -> Detections:
        """The next frame's detections, in the same order, with ``tracks`` and steadied boxes.

        Give the frame's ``time``, in seconds, where frames come unevenly or are dropped.
        """
        seconds = self._seconds_until(time)
        for track in self._tracks:
            track.advance(seconds)
        measured = _whole_boxes(found)
        owners = self._paired(replace(found, xyxy=measured), seconds)
        self._correct(owners, measured, seconds)
        velocity = _common_velocity([track for track in self._tracks if track.seen > 1])
        for row, box in enumerate(measured):
            if row not in owners:
                self._last_id += 1
                owners[row] = Track(self._last_id, box, velocity, boxes.centres(box))
                self._tracks.append(owners[row])
            owners[row].names.add(str(found.names[row]))
            owners[row].sure |= bool(found.scores[row] >= self._min_score)
            owners[row].cut = bool(found.cut[row])
        self._tracks = [track for track in self._tracks if track.missed <= self._patience]
        return _steadied(found, [owners[row] for row in range(len(found))])

    def _seconds_until(self, time: float | None) -> float:
        if time is not None:
            check_time(time)
        before, self._time = self._time, time
        usual = min(self._intervals, default=None)
        if time is None or before is None or time <= before:
            return usual or 1 / USUAL_RATE
        seconds = max(time - before, _SHORTEST * (usual or 0))
        self._intervals = [*self._intervals[-1:], seconds]
        return seconds

    def _paired(self, found: Detections, seconds: float) -> dict[int, Track]:
        if not (self._tracks and len(found)):
            return {}
        shift = np.zeros(2)
        if voters := [track for track in self._tracks if track.missed == 1 and track.sure]:
            voters = _in_view(voters, found.image_size) or voters
            steps = _common_velocity(voters) * seconds, self._running_velocity * seconds
            shift = common_shift(voters, boxes.centres(found.xyxy), *steps)
        return paired(self._tracks, found, shift, found.scores >= self._min_score)

    def _correct(self, owners: dict[int, Track], measured: np.ndarray, seconds: float) -> None:
        """Move tracks to their detections, and hidden ones as most of the others moved."""
        changes = {}
        for row, track in owners.items():
            # The change of a new or returning track is our error, and not the belt's doing.
            telling = track.missed == 1 and track.seen > 1 and track.sure
            change, track.swerve = track.correct(measured[row]), np.zeros(2)
            if telling:
                changes[track] = change
        hidden = [track for track in self._tracks if track.missed]
        for track in hidden:
            track.lose()
        if not changes:
            return
        # The lower median, so that of two copies the one that swerves is not believed.
        ranked = sorted(changes.values(), key=lambda change: change[1] @ change[1])
        step, speeding = ranked[(len(ranked) - 1) // 2]
        for track in hidden:
            track.move(step, speeding)
        for track, change in changes.items():
            lone_braking = len(changes) == 1 and speeding @ (track.velocity - speeding) < 0
            track.swerve = speeding if lone_braking else change[1] - speeding
        velocity = _common_velocity(list(changes))
        if np.hypot(*velocity) * seconds > _RUNNING * boxes.sides(track.box):
            self._running_velocity = velocity


def check_time(time: object) -> None:
    if not (isinstance(time, Real) and math.isfinite(time)):
        raise SettingError(f"time must be a number of seconds, not {time!r}")


def _whole_boxes(found: Detections) -> np.ndarray:
    """A box that the edge cuts moves at half the copy's speed. A pose tells how far it goes on."""
    xyxy = found.xyxy.astype(float)
    mirrored = np.tile(2 * found.centres, 2) - np.roll(xyxy, 2, 1)
    at_edge = np.hstack([xyxy[:, :2] <= 0, xyxy[:, 2:] >= found.image_size])
    beyond = np.hstack([mirrored[:, :2] < 0, mirrored[:, 2:] > found.image_size])
    return np.where(at_edge & beyond, mirrored, xyxy)


def _in_view(tracks: list[Track], size: tuple[int, int]) -> list[Track]:
    """Those that are still expected in the frame. The others' absence says nothing of the belt."""
    centres = boxes.centres(np.array([track.box for track in tracks]))
    return list(compress(tracks, boxes.contain(np.array([(0, 0, *size)]), centres)[0]))


def _common_velocity(tracks: list[Track]) -> np.ndarray:
    """That of most of the tracks that were seen last."""
    latest = min((track.missed for track in tracks), default=0)
    velocities = [track.velocity for track in tracks if track.missed == latest]
    return np.median(velocities, 0) if velocities else np.zeros(2)


def _steadied(found: Detections, tracks: list[Track]) -> Detections:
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
