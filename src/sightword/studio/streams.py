"""Tracking and counting in the frames that a client sends one by one."""

from typing import Any

from sightword.detections import Detections
from sightword.studio.recent import Recent
from sightword.video.counting.counter import Counter
from sightword.video.tracking import Tracker

MOST_STREAMS = 64


class _Stream:
    def __init__(self) -> None:
        self.tracker = Tracker()
        self.counter: Counter | None = None
        self.settings: tuple[list[str], float] | None = None


class Streams:
    def __init__(self) -> None:
        self._streams: Recent[_Stream] = Recent(MOST_STREAMS)

    def update(
        self, key: str, found: Detections, time: float | None, lines: list[str], min_score: float
    ) -> tuple[Detections, dict[str, Any] | None]:
        """The detections with their tracks, and the totals since the lines or the score changed."""
        with self._streams.using(key, _Stream) as stream:
            if stream.settings != (lines, min_score):
                counter = Counter(lines, min_score=min_score) if lines else None
                stream.counter, stream.settings = counter, (lines, min_score)
            found = stream.tracker.update(found, time)
            if stream.counter is None:
                return found, None
            stream.counter.update(found, time or 0)  # only zones would need the time
            return found[found.scores >= min_score], stream.counter.totals()
