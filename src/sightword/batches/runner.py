"""Choose where a batch runs, and leave out what an interrupted run has done already."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sightword.batches.journal import Journal, open_journal
from sightword.batches.task import Item, Outcome, Task, attempt
from sightword.compute.parallel import stream, thread_count
from sightword.errors import SettingError
from sightword.extras import require

Notify = Callable[[str], None]


@dataclass(frozen=True)
class Workers:
    """This process's threads; or ``jobs`` processes, 0 for one per core; or a Dask cluster."""

    jobs: int | None = None
    scheduler: str | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.scheduler is not None:
            if self.jobs is not None:
                raise SettingError("give --jobs or --scheduler, not both")
            require("distributed", "cluster")

    def map(
        self, task: Task, items: Sequence[Item], notify: Notify
    ) -> Generator[Outcome, None, None]:
        jobs = min(thread_count() if self.jobs == 0 else self.jobs or 1, len(items))
        if self.scheduler is not None and items:
            from sightword.batches.cluster import on_cluster

            # A Dask worker already runs one image on each of its own threads.
            yield from on_cluster(task, items, self.scheduler, self.threads or 1, notify)
        elif jobs > 1:
            from sightword.batches.processes import in_processes

            yield from in_processes(task, items, jobs, max(1, thread_count() // jobs))
        elif len(items) == 1:  # a lone image is shared between the threads
            yield attempt(task, items[0])
        else:
            yield from stream(partial(attempt, task), items)


class Batch:
    """The outcome of each item, in order. Call `finish` once the output is complete."""

    def __init__(self, outcomes: Iterator[Outcome], journal: Journal | None = None) -> None:
        self.outcomes, self._journal = outcomes, journal

    @property
    def resumable(self) -> bool:
        return self._journal is not None and len(self._journal) > 0

    def finish(self) -> None:
        if self._journal is not None:
            self._journal.finished = True


@contextmanager
def run_batch(
    task: Task, items: Sequence[Item], workers: Workers, output: Path | None, notify: Notify
) -> Iterator[Batch]:
    """Start a batch. One that writes to a file, ``output``, can be resumed until it finishes."""
    if output is None or len(items) < 2 or (output.exists() and not output.is_file()):
        with closing(workers.map(task, items, notify)) as outcomes:
            yield Batch(outcomes)
        return
    with (
        open_journal(output, task.fingerprint()) as journal,
        closing(_resumed(task, items, workers, journal, notify)) as outcomes,
    ):
        yield Batch(outcomes, journal)


def _resumed(
    task: Task, items: Sequence[Item], workers: Workers, journal: Journal, notify: Notify
) -> Generator[Outcome, None, None]:
    if journal.discarded:
        notify("the interrupted run had another model or other options; starting afresh")
    keys = [journal.key(item) for item in items]
    done = [
        journal.get(key) is not None and (item.picture is None or item.picture.exists())
        for item, key in zip(items, keys, strict=True)
    ]
    if any(done):
        notify(f"resuming: {sum(done)} of {len(items)} images are done")
    remaining = [item for item, skip in zip(items, done, strict=True) if not skip]
    with closing(workers.map(task, remaining, notify)) as fresh:
        for key, skip in zip(keys, done, strict=True):
            if skip and (kept := journal.get(key)) is not None:
                yield kept
                continue
            outcome = next(fresh)
            if key and isinstance(outcome, bytes):  # an image that failed is tried again
                journal.put(key, outcome)
            yield outcome
