"""One pool of threads for the whole package. Results never depend on its size."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from numbers import Integral
from typing import TypeVar

import cv2
from threadpoolctl import threadpool_limits

from sightword.errors import SettingError

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 1024
_threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_local = threading.local()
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


def thread_count() -> int:
    """How many threads the caller may spread its work over: one, inside the pool."""
    return 1 if getattr(_local, "in_pool", False) else _threads


def shares(length: int) -> list[slice]:
    """Split a range evenly, one part per thread."""
    count = max(1, min(thread_count(), length // 64))
    return [slice(length * i // count, length * (i + 1) // count) for i in range(count)]


def each(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Map over a few short tasks. The caller works too, so a busy pool never delays it."""
    helpers = min(thread_count(), len(items)) - 1
    if helpers < 1:
        return [function(item) for item in items]
    waiting = iter(range(len(items)))
    results: dict[int, R] = {}

    def work() -> None:
        for i in waiting:
            results[i] = function(items[i])

    futures = [_pool.submit(work) for _ in range(helpers)]
    _local.in_pool = True
    try:
        work()
    finally:
        _local.in_pool = False
    for future in futures:
        if not future.cancel():
            future.result()
    return [results[i] for i in range(len(items))]


def stream(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Map over many tasks, in order, holding only a few results at a time."""
    if thread_count() == 1:
        yield from map(function, items)
        return
    running: deque[Future[R]] = deque()
    try:
        for item in items:
            running.append(_pool.submit(function, item))
            if len(running) > 2 * _threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()
