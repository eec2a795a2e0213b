"""The work of ``detect``: go through the sources, and write each result as it comes."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from sightword.batches.detecting import Detecting
from sightword.batches.task import Outcome
from sightword.cli.console import complain, note
from sightword.cli.interrupts import Interrupts
from sightword.errors import OutputError, SightwordError
from sightword.hypotheses import THRESHOLD
from sightword.io.prelabels import Prelabels
from sightword.io.results import ResultWriter
from sightword.io.sources import Live, Sources, is_video
from sightword.progress import Progress
from sightword.video.counting.counter import WEAK
from sightword.video.watching import Ending, Sighting, Watch, every_frame, newest_frames

Event = tuple[Path, Outcome] | Sighting | Ending


@dataclass
class Search:
    task: Detecting
    sources: Sources
    pictures: Mapping[Path | Live, Path]
    track: bool
    sparing: bool
    reconnect: float
    labels: Prelabels | None = None
    failed: bool = False
    _watches: list[Watch] = field(default_factory=list)

    def run(
        self,
        outcomes: Iterator[Outcome],
        writer: Callable[[], ResultWriter],
        interrupts: Interrupts,
        progress: Progress,
    ) -> None:
        """Write the ``outcomes`` of the images, and the frames of the videos among them."""
        with ExitStack() as ending:
            ending.callback(self._close_videos)
            events = ending.enter_context(closing(self._events(outcomes, progress)))
            for event in interrupts.until_stopped(events):
                if isinstance(event, Sighting):
                    self._write_frame(event, writer(), progress)
                elif isinstance(event, Ending):
                    if event.error:
                        self._report(event.error)
                    self._close(event.watch)
                elif isinstance(event[1], SightwordError):
                    self._report(event[1])
                else:
                    found = self.task.decode(event[1])
                    writer().write(str(event[0]), found)
                    if self.labels:
                        self.labels.add(event[0], found)

    def _events(
        self, outcomes: Iterator[Outcome], progress: Progress
    ) -> Generator[Event, None, None]:
        for done, path in enumerate(self.sources.files):
            progress("Detecting", done, len(self.sources.files))
            if is_video(path):
                yield from self._file(self._watch(path))
            else:
                yield path, next(outcomes)
        # Last and together, since they may never end.
        yield from newest_frames(list(map(self._watch, self.sources.live)), self.task.detect)

    def _file(self, watch: Watch) -> Generator[Event, None, None]:
        if not self.sparing:
            yield from every_frame(watch, self.task.detect)
            return
        threshold = THRESHOLD if self.task.min_score is None else self.task.min_score
        detect = replace(self.task, min_score=WEAK * threshold).detect
        for event in every_frame(watch, detect, threshold):
            if isinstance(event, Sighting):
                event = event._replace(found=event.found[event.found.scores >= threshold])
            yield event

    def _watch(self, source: Path | Live) -> Watch:
        watch = Watch(source, self.pictures.get(source), self.reconnect, note, self.track)
        self._watches.append(watch)
        return watch

    def _write_frame(self, sighting: Sighting, writer: ResultWriter, progress: Progress) -> None:
        watch, frame, found = sighting
        found = watch.follow(frame, found)
        writer.write(watch.video.name, found, frame.number, frame.time)
        if watch.video.length:
            progress("Detecting in frames", frame.number + 1, watch.video.length)
        try:
            watch.draw(frame, found)
        except OutputError as error:
            self._report(error)

    def _close(self, watch: Watch) -> None:
        self._watches.remove(watch)
        try:
            watch.close()
        except OutputError as error:
            self._report(error)

    def _close_videos(self) -> None:
        while self._watches:
            self._close(self._watches[0])

    def _report(self, error: SightwordError) -> None:
        complain(error)
        self.failed = True
