"""Turn each frame's detections into events and totals."""

import collections
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sightword.detections import Detections
from sightword.errors import SettingError
from sightword.video.counting.events import CountEvent
from sightword.video.counting.passage import Crossing, Stay
from sightword.video.counting.shapes import Line, Zone
from sightword.video.defaults import MIN_FRAMES, PATIENCE
from sightword.video.tracking import Tracker, check_time

WEAK = 0.5
"""The share of the threshold from which a detection is worth carrying a copy along with."""

_MOST_HELD = 100  # events of a doubtful copy, which may swing over a line for days
_MISS = 0.5  # the sightings that a frame without one takes back, so that rare flickers never add up


@dataclass
class _Copy:
    crossings: list[Crossing]
    stays: list[Stay]
    names: collections.Counter[str] = field(default_factory=collections.Counter)
    held: list[CountEvent] = field(default_factory=list)  # until it is known to be real
    evidence: float = 0
    counted: bool = False
    missed: int = 0
    cut: bool = False

    @property
    def name(self) -> str:
        return self.names.most_common(1)[0][0]


@dataclass(frozen=True)
class _Durations:
    count: int = 0
    total: float = 0
    longest: float = 0

    def plus(self, seconds: float) -> "_Durations":
        return _Durations(self.count + 1, self.total + seconds, max(self.longest, seconds))


class Counter:
    """Counts distinct copies, their crossings of lines and their stays in zones. One per video.

    Parameters
    ----------
    lines : each x0, y0, x1, y1, in pixels. For a line drawn from top to bottom, forward is from
        left to right.
    zones : each a polygon's corners, as x, y, x, y... or as pairs.
    min_frames : the sightings that make a copy count. What it did before is reported then.
    min_score : weaker detections carry a copy along, but are not among those sightings.
    patience : the number of frames for which an unseen copy is remembered.

    Attributes
    ----------
    tracked : the latest frame's detections, with their ``tracks``; None before the first.
    """

    def __init__(
        self,
        lines: Iterable[ArrayLike] = (),
        zones: Iterable[ArrayLike] = (),
        *,
        min_frames: int = MIN_FRAMES,
        min_score: float = 0,
        patience: int = PATIENCE,
    ) -> None:
        if not isinstance(min_frames, int | np.integer) or min_frames < 1:
            raise SettingError(f"min_frames must be a whole number, 1 or more, not {min_frames!r}")
        self.lines, self.zones = list(map(Line, lines)), list(map(Zone, zones))
        self.tracked: Detections | None = None
        self._min_frames, self._min_score, self._patience = min_frames, min_score, patience
        self._tracker = Tracker(patience, min_score=min_score)
        self._copies: dict[int, _Copy] = {}
        # By event, and by the number of its line or zone.
        self._counts: dict[tuple[str, int | None], collections.Counter[str]]
        self._counts = collections.defaultdict(collections.Counter)
        self._ended_stays: list[dict[str, _Durations]] = [{} for _ in self.zones]

    def update(self, found: Detections, time: float) -> list[CountEvent]:
        """Take the next frame's detections and its time in seconds; give what happened.

        Detections that have no ``tracks`` are tracked here.
        """
        if not isinstance(found, Detections):
            raise SettingError(f"expected the result of detect, not {type(found).__name__}")
        check_time(time)
        if self.tracked is None:
            self._check_shapes(found.image_size)
        if found.tracks is None:
            found = self._tracker.update(found, time)
        self.tracked = found
        assert found.tracks is not None
        for copy in self._copies.values():
            copy.missed += 1
        events = []
        for row, track in enumerate(found.tracks.tolist()):
            events += self._sighted(track, found, row, float(time))
        events += self._missed(float(time))
        for event in events:
            self._add(event)
        return events

    def totals(self) -> dict[str, Any]:
        """The counts so far, by name, as ``sightword count --json`` prints them."""
        return {
            "seen": self._count("seen", None),
            "lines": [
                {way: self._count(way, number) for way in ("forward", "back")}
                for number in range(len(self.lines))
            ],
            "zones": [self._zone_totals(number) for number in range(len(self.zones))],
        }

    def _check_shapes(self, size: tuple[int, int]) -> None:
        shapes: list[Line | Zone] = [*self.lines, *self.zones]
        for shape in shapes:
            if not shape.is_in_frame(size):
                raise SettingError(f"{shape} lies outside the frame of {size[0]}x{size[1]} pixels")

    def _sighted(self, track: int, found: Detections, row: int, time: float) -> list[CountEvent]:
        centre, box = found.centres[row].astype(float), found.xyxy[row]
        if track not in self._copies:
            crossings = [Crossing(line, centre) for line in self.lines]
            held = [CountEvent("seen", "", track, time)]
            self._copies[track] = _Copy(crossings, list(map(Stay, self.zones)), held=held)
        copy = self._copies[track]
        copy.names[str(found.names[row])] += 1
        copy.missed, copy.cut = 0, bool(found.cut[row])
        copy.evidence += 1 if found.scores[row] >= self._min_score else -min(copy.evidence, _MISS)
        for number, crossing in enumerate(copy.crossings):
            if way := crossing.step(centre, box):
                copy.held.append(CountEvent(way, "", track, time, line=number))
        for number, stay in enumerate(copy.stays):
            if move := stay.step(centre, box, time):
                seconds = None if stay.inside else stay.seconds
                copy.held.append(CountEvent(move, "", track, time, zone=number, seconds=seconds))
        copy.counted |= copy.evidence >= self._min_frames
        if not copy.counted:
            del copy.held[1:-_MOST_HELD]
            return []
        events, copy.held = copy.held, []
        return [replace(event, name=copy.name) for event in events]

    def _missed(self, time: float) -> list[CountEvent]:
        """Forget the copies that are long gone, which ends their stays."""
        events = []
        for track, copy in list(self._copies.items()):
            if copy.missed:
                copy.evidence = max(0, copy.evidence - _MISS)
            if copy.missed > self._patience:
                del self._copies[track]
                events += [
                    CountEvent("leave", copy.name, track, time, zone=number, seconds=stay.seconds)
                    for number, stay in enumerate(copy.stays)
                    if stay.inside and copy.counted
                ]
        return events

    def _add(self, event: CountEvent) -> None:
        self._counts[event.event, event.line if event.zone is None else event.zone][event.name] += 1
        if event.zone is not None and event.seconds is not None:
            stays = self._ended_stays[event.zone]
            stays[event.name] = stays.get(event.name, _Durations()).plus(event.seconds)

    def _count(self, event: str, place: int | None) -> dict[str, int]:
        return dict(sorted(self._counts[event, place].items()))

    def _zone_totals(self, number: int) -> dict[str, Any]:
        stays, inside = dict(self._ended_stays[number]), collections.Counter[str]()
        for copy in self._copies.values():
            if copy.counted and (stay := copy.stays[number]).inside:
                stays[copy.name] = stays.get(copy.name, _Durations()).plus(stay.seconds)
                if not (copy.missed and copy.cut):  # hidden, rather than gone over the edge
                    inside[copy.name] += 1
        return {
            "inside": dict(sorted(inside.items())),
            "entered": self._count("enter", number),
            "seconds": {
                name: {"mean": round(s.total / s.count, 3), "longest": round(s.longest, 3)}
                for name, s in sorted(stays.items())
            },
        }
