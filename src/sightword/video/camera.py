"""Read a local camera, with OpenCV, which numbers them alike on every system."""

import platform
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any

import cv2

from sightword.video.frames import USUAL_RATE, Pixels, VideoError

_PERMISSION_TRIES, _PERMISSION_PAUSE = 15, 2.0


class Camera:
    """One connection to a camera. It has the attributes of a `Decoder`."""

    live = True
    length = None
    damaged = 0
    checksum = None

    def __init__(self, number: int, name: str) -> None:
        log: Any = getattr(cv2.utils, "logging", cv2)  # OpenCV 4.10 has it at the top
        log.setLogLevel(0)  # silent
        self._capture = cv2.VideoCapture(number)
        if not self._capture.isOpened():
            raise VideoError(f"{name}: cannot be opened; it is missing, busy or not permitted")
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.rate = rate if rate > 0 else USUAL_RATE

    def __iter__(self) -> Iterator[tuple[float, Pixels]]:
        for number in count():
            delivered, bgr = self._capture.read()
            if not delivered:
                return
            yield number / self.rate, partial(cv2.cvtColor, bgr, cv2.COLOR_BGR2RGB)

    def close(self) -> None:
        self._capture.release()


def ask_permission(number: int, name: str, notify: Callable[[str], None]) -> None:
    """On macOS, open a camera from the main thread, which alone can ask the user for it.

    Opening fails for as long as the question is on the screen.
    """
    if platform.system() != "Darwin" or threading.current_thread() is not threading.main_thread():
        return
    for attempt in range(_PERMISSION_TRIES):
        with suppress(VideoError):
            Camera(number, name).close()
            return
        if not attempt:
            notify(f"{name}: waiting for permission; see Privacy & Security in System Settings")
        time.sleep(_PERMISSION_PAUSE)
