"""Write frames as an H.264 MP4 file that browsers play."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from typing import Any, Self

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from sightword.compute.parallel import thread_count
from sightword.errors import OutputError, SettingError
from sightword.io.atomic import atomic_write
from sightword.io.images import read_image
from sightword.video.frames import USUAL_RATE
from sightword.video.pyav import ONE_THREAD

_TICK = Fraction(1, 90_000)
# The colour tags say what the conversion does; a browser would otherwise guess from the size.
_ENCODING = {"preset": "veryfast", "crf": "21", "bf": "0", "colorspace": "smpte170m"}


class VideoWriter:
    """Writes RGB images, each at its own time. The file appears, whole, when it is closed.

    ``rate`` is the usual number of frames per second. Without a frame, no file is made.
    """

    def __init__(self, path: str | os.PathLike[str], rate: float = USUAL_RATE) -> None:
        if not 0 < rate < float("inf"):
            raise SettingError(f"rate must be above 0, not {rate!r}")
        self._path = path
        self._rate = Fraction(min(max(rate, 0.01), 1000)).limit_denominator(1001)
        self._opened = ExitStack()
        self._converter = VideoReformatter()
        self._stream: Any = None
        self._size = (0, 0)
        self._tick = -1

    def write(self, image: np.ndarray, time: float | None = None) -> None:
        """Add a frame at ``time`` seconds, or else one step of the rate after the last."""
        rgb = read_image(image)
        if time is None:
            time = 0 if self._tick < 0 else float(self._tick * _TICK + 1 / self._rate)
        self._tick = max(round(time / _TICK), self._tick + 1)
        try:
            if self._stream is None:
                self._size = rgb.shape[1], len(rgb)
                self._stream = self._opened.enter_context(self._encoder())
            self._encode(self._stream, self._frame(rgb))
        except av.FFmpegError:
            self._stream = None
            with self._explained(), self._opened:  # discards the unfinished file
                raise

    def close(self) -> None:
        """Finish the file, and put it in place."""
        with self._explained():
            self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()  # after an error too: the frames so far make a valid video

    @contextmanager
    def _encoder(self) -> Iterator[Any]:
        # By name, because FFmpeg opens the file again to move its index to the front.
        with (
            atomic_write(self._path) as file,
            av.open(f"file:{file.name}", "w", "mp4", {"movflags": "+faststart"}) as container,
        ):
            stream: Any = container.add_stream("libx264", self._rate, dict(_ENCODING))
            codec = stream.codec_context
            codec.width, codec.height = (side + side % 2 for side in self._size)
            codec.pix_fmt = "yuv420p"
            stream.time_base = codec.time_base = _TICK
            codec.thread_count = thread_count()
            yield stream
            self._encode(stream, None)

    def _frame(self, rgb: np.ndarray) -> av.VideoFrame:
        width, height = self._size
        if rgb.shape[:2] != (height, width):  # a stream may change its size midway
            rgb = cv2.resize(rgb, self._size, interpolation=cv2.INTER_AREA)
        if width % 2 or height % 2:  # browsers play only 4:2:0, whose sides are even
            rgb = cv2.copyMakeBorder(rgb, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        frame = av.VideoFrame.from_ndarray(rgb, "rgb24")
        frame = self._converter.reformat(frame, format="yuv420p", **ONE_THREAD)
        frame.pts, frame.time_base = self._tick, _TICK
        return frame

    def _encode(self, stream: Any, frame: av.VideoFrame | None) -> None:
        for packet in stream.encode(frame):
            packet.duration = round(1 / self._rate / packet.time_base)  # the last one needs it
            stream.container.mux(packet)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise OutputError(f"{self._path}: cannot write: {error.strerror}") from error
