"""Let Ctrl-C stop a command between two results, so that its output can be finished."""

import signal
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any, Self, TypeVar

T = TypeVar("T")

_ECHO = 1.0  # seconds in which another signal is the same request, passed on by a wrapper


class Interrupts:
    """While entered, Ctrl-C and SIGTERM end `until_stopped` and nothing else.

    A second Ctrl-C stops the command wherever it is.
    """

    def __init__(self) -> None:
        self.status = 0
        """The exit status that the signal calls for, or 0 if none came."""
        self._since = 0.0
        self._waiting = False
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._previous = {
                number: signal.signal(number, self._handle)
                for number in (signal.SIGINT, signal.SIGTERM)
            }
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def until_stopped(self, items: Iterable[T]) -> Iterator[T]:
        """The items. A signal cuts short the wait for one, but not what the caller does with it."""
        iterator = iter(items)
        while True:
            try:
                try:
                    self._waiting = True
                    if self.status:
                        return
                    item = next(iterator)
                finally:
                    self._waiting = False
            except StopIteration:
                return
            except BaseException:
                # Compiled code may pass the interrupt on as another error.
                if self.status:
                    return
                raise
            yield item

    def _handle(self, number: int, frame: object) -> None:
        if not self.status:
            self.status, self._since = 128 + number, time.monotonic()
            if self._waiting:
                raise KeyboardInterrupt
        elif time.monotonic() - self._since > _ECHO:
            raise KeyboardInterrupt
