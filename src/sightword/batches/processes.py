"""Run a task in several processes of this machine."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Generator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

import sightword
from sightword.batches.task import BatchError, Item, Outcome, Task, attempt, in_order

_task: Task  # in a worker


def in_processes(
    task: Task, items: Sequence[Item], jobs: int, threads: int
) -> Generator[Outcome, None, None]:
    """The outcomes in order, from ``jobs`` processes of ``threads`` threads each."""
    # Not fork, which copies the locks of running threads.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(jobs, context, _start, (pickle.dumps(task), threads))
    try:
        yield from in_order(lambda item: pool.submit(_run, item), items, 4 * jobs)
    except BrokenProcessPool as error:
        raise BatchError("a worker process died, perhaps for lack of memory") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(task: bytes, threads: int) -> None:
    global _task
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches us too; the parent decides
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _task = pickle.loads(task)
    sightword.set_threads(threads)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(item: Item) -> Outcome:
    return attempt(_task, item)
