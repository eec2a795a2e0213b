"""Read a local camera, with OpenCV, which numbers them alike on every system."""

from collections.abc import Iterator
from functools import partial
from itertools import count

import cv2

from sightword.video.frames import USUAL_RATE, Pixels, VideoError


class Camera:
    """One connection to a camera. It has the attributes of a `Decoder`."""

    live = True
    length = None
    damaged = 0

    def __init__(self, number: int, name: str) -> None:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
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
