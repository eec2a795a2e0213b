"""A bounded memory for what clients begin and may never finish."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """Values by id. When it is full, the one that has been idle longest makes room."""

    def __init__(self, most: int) -> None:
        self._most, self._lock = most, threading.Lock()
        self._entries: OrderedDict[str, tuple[T, threading.Lock]] = OrderedDict()

    @contextmanager
    def using(self, key: str, missing: Callable[[], T]) -> Iterator[T]:
        """The value, for one thread at a time. ``missing`` makes a new one, or raises."""
        with self._lock:
            if key not in self._entries:
                self._entries[key] = missing(), threading.Lock()
            self._entries.move_to_end(key)
            value, turn = self._entries[key]
            if len(self._entries) > self._most:
                self._entries.popitem(last=False)
        with turn:
            yield value

    def discard(self, key: str) -> None:
        with self._lock:
            self._entries.pop(key, None)
