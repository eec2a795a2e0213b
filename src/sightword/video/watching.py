"""Detect in the frames of videos, and keep each video's tracks and drawn copy."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from time import sleep
from typing import NamedTuple

import numpy as np

from sightword.compute.parallel import stream
from sightword.detections import Detections
from sightword.drawing import draw_detections
from sightword.errors import SightwordError
from sightword.io.output_kinds import DRAWING
from sightword.io.outputs import Output
from sightword.io.sources import Live
from sightword.video.counting.counter import Counter
from sightword.video.counting.overlay import draw_counts
from sightword.video.frames import VideoError, VideoFrame
from sightword.video.keyframes import Detect, search_sparingly
from sightword.video.reader import Video
from sightword.video.tracking import Tracker

_POLL = 0.003  # seconds


class Watch:
    """One video, with its tracker if ``track``, and its drawn copy if there is a ``picture``."""

    def __init__(
        self,
        source: Path | Live,
        picture: Path | None,
        reconnect: float,
        notify: Callable[[str], None],
        track: bool = False,
    ) -> None:
        if isinstance(source, Live):
            self.video = Video(source.source, reconnect=reconnect, name=source.name, notify=notify)
        else:
            self.video = Video(source, notify=notify)
        self._tracker = Tracker() if track else None
        self._picture = picture
        self._opened = ExitStack()
        self._write: Callable[[np.ndarray, float], None] | None = None

    def follow(self, frame: VideoFrame, found: Detections) -> Detections:
        return self._tracker.update(found, frame.time) if self._tracker else found

    def draw(self, frame: VideoFrame, found: Detections, counter: Counter | None = None) -> None:
        picture, self._picture = self._picture, None  # so that a failure is not repeated
        if picture is None:
            return
        if self._write is None:
            from sightword.video.writer import VideoWriter

            writer = VideoWriter(Output(picture, DRAWING), self.video.rate)
            self._write = self._opened.enter_context(writer).write
        if found.tracks is not None:  # the label also sets the colour, so each copy has its own
            labels = [f"{n} #{i}" for n, i in zip(found.names, found.tracks, strict=True)]
            found = replace(found, names=np.array(labels, str))
        drawn = draw_detections(frame.image, found)
        self._write(draw_counts(drawn, counter) if counter else drawn, frame.time)
        self._picture = picture

    def close(self) -> None:
        with self._opened:
            self.video.close()


class Sighting(NamedTuple):
    watch: Watch
    frame: VideoFrame
    found: Detections


@dataclass(frozen=True)
class Ending:
    watch: Watch
    error: SightwordError | None = None


Events = Generator[Sighting | Ending, None, None]


def every_frame(watch: Watch, detect: Detect, sparing_from: float | None = None) -> Events:
    """The frames of a file in order, with several being searched at a time.

    Copies that score ``sparing_from`` or more are followed over some frames, in place of a search.
    """
    errors = []

    def frames() -> Generator[VideoFrame, None, None]:
        try:
            yield from watch.video
        except VideoError as error:  # the frames before the damage still count
            errors.append(error)

    if sparing_from is None:
        yield from stream(lambda frame: Sighting(watch, frame, detect(frame.image)), frames())
    else:
        for frame, found in search_sparingly(frames(), detect, sparing_from):
            yield Sighting(watch, frame, found)
    yield Ending(watch, *errors)


def newest_frames(watches: Sequence[Watch], detect: Detect) -> Events:
    """The frames of live sources, which take turns. None is fetched before it can be searched."""
    active = list(watches)
    while active:
        ready = [watch for watch in active if watch.video.ready()]
        if not ready:
            sleep(_POLL)
        for watch in ready:
            try:
                frame = next(watch.video)
            except (StopIteration, VideoError) as end:
                active.remove(watch)
                yield Ending(watch, end if isinstance(end, VideoError) else None)
            else:
                yield Sighting(watch, frame, detect(frame.image))
