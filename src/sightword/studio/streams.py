"""What the studio remembers between the frames that a client sends."""

import threading
from collections import OrderedDict

from sightword.detections import Detections
from sightword.video.tracking import Tracker

MOST_STREAMS = 64


class Streams:
    """A tracker for each stream's id. The stream that has been silent longest makes room."""

    def __init__(self) -> None:
        self._trackers: OrderedDict[str, Tracker] = OrderedDict()
        self._lock = threading.Lock()

    def tracked(self, stream: str, found: Detections) -> Detections:
        with self._lock:
            tracker = self._trackers.setdefault(stream, Tracker())
            self._trackers.move_to_end(stream)
            if len(self._trackers) > MOST_STREAMS:
                self._trackers.popitem(last=False)
            return tracker.update(found)
