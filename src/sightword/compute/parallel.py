"""One pool of threads for the whole package. Results never depend on its size."""

import os
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from numbers import Integral
from typing import Any, TypeVar

import cv2
from threadpoolctl import threadpool_limits

from sightword.errors import SettingError

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 1024
_AHEAD = 8  # tasks for each thread, so that few wait for the last of them
_threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_local = threading.local()
_counting, _unthreading, _opencv_threads = threading.Lock(), 0, 0
_pool: ThreadPoolExecutor


def _start_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(_threads, "sightword", lambda: setattr(_local, "in_pool", True))


_start_pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_pool)


def set_threads(count: int) -> None:
    """Bound the threads of Sightword, OpenCV and BLAS, for the whole process."""
    global _threads
    if not isinstance(count, Integral) or not 1 <= count <= _MOST_THREADS:
        raise SettingError(
            f"threads must be a whole number from 1 to {_MOST_THREADS}, not {count!r}"
        )
    _threads = int(count)
    cv2.setNumThreads(_threads)
    threadpool_limits(_threads)
    _start_pool()


@contextmanager
def opencv_unthreaded() -> Iterator[None]:
    """For work that keeps our own threads busy, from which OpenCV's would take the cores."""
    global _unthreading, _opencv_threads
    with _counting:
        _opencv_threads = _opencv_threads if _unthreading else cv2.getNumThreads()
        _unthreading += 1
        cv2.setNumThreads(0)
    try:
        yield
    finally:
        with _counting:
            _unthreading -= 1
            cv2.setNumThreads(0 if _unthreading else _opencv_threads)


def thread_count() -> int:
    """How many threads the caller may spread its work over: one, inside a `stream`."""
    streaming = getattr(_local, "in_pool", False) and getattr(_local, "team", None) is None
    return 1 if streaming else _threads


def shares(length: int, shortest: int = 64) -> list[slice]:
    """Split a range evenly between the caller and the threads that have nothing to do. A share of
    under half a millisecond gains nothing, since its core's cache is cold."""
    team = getattr(_local, "team", None)
    threads = _threads + 1 - team.working - len(team.tasks) if team else thread_count()
    count = max(1, min(threads, length // shortest))
    return [slice(length * i // count, length * (i + 1) // count) for i in range(count)]


class _Team:
    """The threads of one outermost `each`.

    A thread runs the tasks that it made itself, and then the oldest of the others, which are the
    largest. So threads seldom wait for each other, and data stays in one core's cache.
    """

    def __init__(self) -> None:
        self.tasks: list[Callable[[], None]] = []
        self.changed = threading.Condition()
        self.working = 0
        self.failed = False

    def work(self, finished: Callable[[], bool], own: Collection[Callable[[], None]] = ()) -> None:
        outer, _local.team = getattr(_local, "team", None), self
        with self.changed:
            self.working += outer is None
        try:
            while task := self._next(finished, own):
                task()
        finally:
            _local.team = outer
            with self.changed:
                self.working -= outer is None

    def _next(
        self, finished: Callable[[], bool], own: Collection[Callable[[], None]]
    ) -> Callable[[], None] | None:
        with self.changed:
            self.working -= 1
            self.changed.wait_for(lambda: finished() or self.tasks)
            self.working += 1
            if finished():
                return None
            return self.tasks.pop(next((i for i, t in enumerate(self.tasks) if t in own), 0))


def each(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Map over a few short tasks. The caller works too, so a busy pool never delays it."""
    if min(thread_count(), len(items)) < 2:
        return [function(item) for item in items]
    outer = getattr(_local, "team", None)
    team = outer or _Team()
    if team.failed:  # nobody waits for this any more
        raise CancelledError
    results: dict[int, R] = {}
    errors: list[BaseException] = []

    def run(i: int) -> None:
        try:
            results[i] = function(items[i])
        except BaseException as error:  # raised again by the caller, Ctrl-C included
            errors.append(error)
            team.failed |= not outer
        if finished():
            with team.changed:
                team.changed.notify_all()

    def finished() -> bool:
        return len(results) == len(items) or bool(errors)

    own = [partial(run, i) for i in range(len(items))]
    with team.changed:
        team.tasks += own
        team.changed.notify_all()
    helpers = [] if outer else [_pool.submit(team.work, finished) for _ in range(_threads - 1)]
    team.work(finished, set(own))
    for helper in helpers:
        helper.cancel()
    if errors:
        raise errors[0]
    return [results[i] for i in range(len(items))]


def side_by_side(*tasks: Callable[[], Any]) -> list[Any]:
    """Run a few different tasks, and return their results in order."""
    return each(lambda task: task(), tasks)


def stream(function: Callable[[T], R], items: Iterable[T], most: int | None = None) -> Iterator[R]:
    """Map over many tasks, in order, holding only a few results at a time, or at ``most``."""
    if thread_count() == 1:
        yield from map(function, items)
        return
    if getattr(_local, "team", None):
        rest = iter(items)
        while some := list(islice(rest, most or _AHEAD * _threads)):
            yield from each(function, some)
        return
    running: deque[Future[R]] = deque()
    try:
        for item in items:
            running.append(_pool.submit(function, item))
            if len(running) > 2 * _threads or len(running) == most:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()
