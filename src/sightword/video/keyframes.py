"""Search only some frames of a file, and follow the copies over the others.

Between two searched frames, nothing is searched if both show the same sure copies, flow leads from
the one to the other, and nothing else came and went. Otherwise the middle frame is searched, and
each half is treated alike. So a copy is reported from the very frame in which it appears.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import cache
from itertools import islice
from weakref import WeakSet

import cv2
import numpy as np

from sightword.compute.parallel import stream
from sightword.detections import Detections
from sightword.video.following import followed
from sightword.video.frames import VideoFrame

Detect = Callable[[np.ndarray], Detections]
_Span = tuple[list[VideoFrame], Future[Detections], Future[Detections]]

SPAN = 16
"""The most frames from one search to the next."""

_MEMORY = 2**30  # bytes of frames that may wait to be searched
_CELLS = 160  # along a thumbnail's longer side
_CHANGE = 24  # levels by which a cell must differ from all near it in both searched frames
_NEAR, _BLOB = np.ones((3, 3), np.uint8), np.ones((2, 2), np.uint8)


def search_sparingly(
    frames: Iterable[VideoFrame], detect: Detect, threshold: float
) -> Iterator[tuple[VideoFrame, Detections]]:
    """Every frame with its detections, in order.

    ``detect`` should also give candidates somewhat under the ``threshold``. Such a one may pass it
    in any frame, so while it shows, all are searched.
    """
    frames = iter(frames)
    if (first := next(frames, None)) is None:
        return
    found = detect(first.image)
    yield first, found

    def work(span: _Span) -> Iterable[tuple[VideoFrame, Detections]]:
        frames, start, end = span
        try:
            end.set_result(detect(frames[-1].image))
        except Exception as error:  # the next span waits for it
            end.set_exception(error)
        between = _Between([frame.image for frame in frames], detect, threshold)
        results = between.filled(0, len(frames) - 1, start.result(), end.result())
        return zip(frames[1:], [*results, end.result()], strict=True)

    most = max(1, _MEMORY // (SPAN * first.image.nbytes))
    promised: WeakSet[Future[Detections]] = WeakSet()
    try:
        for results in stream(work, _spans(first, found, frames, promised), most):
            yield from results
    finally:
        for future in list(promised):  # or a span could wait for one that was called off
            future.cancel()


def _spans(
    first: VideoFrame,
    found: Detections,
    frames: Iterator[VideoFrame],
    promised: WeakSet[Future[Detections]],
) -> Iterator[_Span]:
    """Each starts with the last frame of the one before, and shares that frame's detections."""
    start: Future[Detections] = Future()
    start.set_result(found)
    while more := list(islice(frames, SPAN)):
        end: Future[Detections] = Future()
        promised.add(end)
        yield [first, *more], start, end
        first, start = more[-1], end


class _Between:
    """The frames of one span."""

    def __init__(self, images: Sequence[np.ndarray], detect: Detect, threshold: float) -> None:
        self._images, self._detect, self._threshold = images, detect, threshold
        self._thumbnail = cache(lambda i: _thumbnail(images[i]))

    def filled(self, a: int, b: int, first: Detections, last: Detections) -> list[Detections]:
        """The detections of the frames after ``a`` and before ``b``, given those of these two."""
        if b - a < 2:
            return []
        images = self._images[a : b + 1]
        if (
            len({image.shape for image in images}) == 1
            and (np.append(first.scores, last.scores) >= self._threshold).all()
            and (results := followed(images, first, last)) is not None
        ):
            thumbnails = list(map(self._thumbnail, range(a, b + 1)))
            if not _came_and_went(thumbnails, [first, *results, last]):
                return results
        middle = (a + b) // 2
        found = self._detect(self._images[middle])
        return [*self.filled(a, middle, first, found), found, *self.filled(middle, b, found, last)]


def _thumbnail(image: np.ndarray) -> np.ndarray:
    while max(image.shape) >= 1.5 * _CELLS and min(image.shape[:2]) > 1:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_LINEAR)
    return image


def _came_and_went(thumbnails: list[np.ndarray], known: list[Detections]) -> bool:
    """Whether a frame shows something, away from the known copies, that neither end does."""
    ends = thumbnails[0], thumbnails[-1]
    low = cv2.subtract(cv2.erode(cv2.min(*ends), _NEAR), np.full(4, float(_CHANGE)))
    high = cv2.add(cv2.dilate(cv2.max(*ends), _NEAR), np.full(4, float(_CHANGE)))
    cells = np.vstack([found.xyxy for found in known]) * low.shape[1] / known[0].image_size[0]
    for x0, y0, x1, y1 in cells.round().astype(int).tolist():
        low[y0:y1, x0:x1], high[y0:y1, x0:x1] = 0, 255
    strange = (cv2.bitwise_not(cv2.inRange(one, low, high)) for one in thumbnails[1:-1])
    return any(cv2.erode(cells, _BLOB).any() for cells in strange)
