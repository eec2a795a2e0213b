"""Hand items from one thread to another."""

import threading
from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")


class Mailbox(Generic[T]):
    """A short queue that either side can close. What is in it then can still be taken."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._items: deque[T] = deque()
        self._changed = threading.Condition()
        self.closed = False

    def put(self, item: T) -> None:
        """Wait for room, so that nothing is lost."""
        with self._changed:
            self._changed.wait_for(lambda: self.closed or len(self._items) < self._size)
            self._items.append(item)
            self._changed.notify_all()

    def replace(self, item: T) -> None:
        """Drop whatever was not taken in time."""
        with self._changed:
            self._items.clear()
            self.put(item)

    def ready(self) -> bool:
        """Whether `take` would return at once."""
        return self.closed or bool(self._items)

    def take(self) -> T | None:
        """The oldest item, or None once the mailbox is closed and empty."""
        with self._changed:
            while not self.ready():
                self._changed.wait(0.2)  # on Windows, Ctrl-C cannot end an endless wait
            self._changed.notify_all()
            return self._items.popleft() if self._items else None

    def pause(self, seconds: float) -> None:
        """Sleep, but no longer than the mailbox is open."""
        with self._changed:
            self._changed.wait_for(lambda: self.closed, seconds)

    def close(self) -> None:
        with self._changed:
            self.closed = True
            self._changed.notify_all()
