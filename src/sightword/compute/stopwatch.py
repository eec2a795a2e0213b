"""Time per stage of a detection, for benchmarks."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

_listeners: list[dict[str, float]] = []


@contextmanager
def listening() -> Iterator[dict[str, float]]:
    """Collect the seconds spent in each stage, summed over threads."""
    seconds: dict[str, float] = defaultdict(float)
    _listeners.append(seconds)
    try:
        yield seconds
    finally:
        _listeners.pop()


@contextmanager
def stage(name: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    for seconds in _listeners:
        seconds[name] += time.perf_counter() - started
