"""What a batch does to each image, wherever it runs."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from sightword.errors import ImageError, OutputError, SightwordError, is_out_of_memory

T = TypeVar("T")
Outcome = bytes | SightwordError


class BatchError(SightwordError):
    """The workers of a batch cannot be reached, or were lost."""


class Item(NamedTuple):
    """An image, and where to write its picture."""

    path: Path
    picture: Path | None = None


class Task(Protocol):
    """Holds a model and options. It is pickled once per worker, and called from any thread."""

    def __call__(self, item: Item) -> bytes:
        """The result, exactly, in a form that is safe to read back from a file."""

    def fingerprint(self) -> str:
        """Differs between any two tasks whose results may differ."""


def attempt(task: Callable[[Item], T], item: Item) -> T | SightwordError:
    """The result, or the error that concerns only this image."""
    try:
        return task(item)
    except (ImageError, OutputError) as error:
        return error
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        return ImageError(f"{item.path}: out of memory")


def in_order(
    submit: Callable[[Item], Any], items: Iterable[Item], window: int
) -> Iterator[Outcome]:
    """The results of futures, of which only ``window`` exist at a time."""
    running: deque[Any] = deque()
    for item in items:
        running.append(submit(item))
        if len(running) >= window:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()
