"""Decode one file, or one connection to a stream, with FFmpeg."""

import heapq
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import av
import av.logging
import numpy as np
from av.video.reformatter import VideoReformatter

from sightword.io.addresses import STREAM_SCHEMES
from sightword.video.frames import USUAL_RATE, Pixels, VideoError

_SILENCE = 10.0  # seconds without data, after which a connection counts as dropped
_REORDERED = 4  # frames by which a file's times may be out of order
_STREAM_OPTIONS = {"rtsp_flags": "prefer_tcp", "analyzeduration": "500000"}


class Decoder:
    """The frames of a file or an address. Messages say ``name``, and never the address."""

    def __init__(self, source: Path | str, name: str, threads: int) -> None:
        self._name = name
        self.damaged = 0
        try:
            self._container = _open(source, name)
        except (av.FFmpegError, UnicodeError) as error:
            raise self._failure(error) from None  # FFmpeg's own error quotes the address
        # Cover art counts as a video stream too.
        cover = av.stream.Disposition.attached_pic
        streams = [s for s in self._container.streams.video if not s.disposition & cover]
        if not streams or streams[0].codec_context is None:
            self.close()
            raise VideoError(f"{name}: holds no video that can be decoded")
        self._stream = streams[0]
        # An address with a known length is a recording, to be read whole.
        self.live = isinstance(source, str) and not self._container.duration
        self.rate = float(self._stream.average_rate or self._stream.guessed_rate or USUAL_RATE)
        self.length = self._stream.frames or None
        self._stream.codec_context.thread_count = threads
        # Decoding several frames at once holds each of them back.
        self._stream.codec_context.thread_type = "SLICE" if self.live else "AUTO"

    def __iter__(self) -> Iterator[tuple[float, Pixels]]:
        """Each frame's time, which starts at 0 and always grows, and its pixels."""
        converter = VideoReformatter()
        origin, last = None, -1 / self.rate
        for frame, stamp in _with_sorted_times(self._decoded(), 0 if self.live else _REORDERED):
            if origin is None:
                origin = stamp
            time = last if stamp is None or origin is None else stamp - origin
            last = time if time > last else last + 1 / self.rate
            yield last, partial(_upright, frame, converter)

    def close(self) -> None:
        self._container.close()

    def _decoded(self) -> Iterator[av.VideoFrame]:
        cut_short = False
        try:
            for packet in self._container.demux(self._stream):
                if packet.size:
                    cut_short = packet.is_corrupt
                try:
                    yield from self._stream.decode(packet)
                except av.InvalidDataError:  # players carry on too
                    self.damaged += 1
        except av.FFmpegError as error:
            raise self._failure(error) from None
        if cut_short:
            raise VideoError(f"{self._name}: the video is cut short")

    def _failure(self, error: Exception) -> VideoError:
        if isinstance(error, av.InvalidDataError | av.EOFError):
            return VideoError(f"{self._name}: not a video of a known format, or a damaged one")
        if isinstance(error, av.ExitError):
            return VideoError(f"{self._name}: no data for {_SILENCE:g} s")
        cause = getattr(error, "strerror", "the name is not valid text")
        return VideoError(f"{self._name}: cannot read the video: {cause}")


def _open(source: Path | str, name: str) -> "av.container.InputContainer":
    av.logging.set_level(None)  # FFmpeg's log chatters, and quotes addresses in full
    if isinstance(source, Path):
        # The prefix keeps a colon in a file's name from being read as a protocol.
        return av.open(f"file:{source}", metadata_errors="replace")
    scheme, rest = source.strip().split("://", 1)
    if scheme.lower() not in STREAM_SCHEMES:
        raise VideoError(f"{name}: an address must start with one of {', '.join(STREAM_SCHEMES)}")
    return av.open(
        f"{scheme.lower()}://{rest}",
        container_options=_STREAM_OPTIONS,
        timeout=_SILENCE,
        metadata_errors="replace",
    )


def _with_sorted_times(
    frames: Iterator[av.VideoFrame], depth: int
) -> Iterator[tuple[av.VideoFrame, float | None]]:
    """AVI files, and copies of them, stamp frames in the order of decoding, not of showing."""
    held: deque[av.VideoFrame] = deque()
    times: list[float] = []

    def release(keep: int) -> Iterator[tuple[av.VideoFrame, float | None]]:
        while len(held) > keep:
            frame = held.popleft()
            yield frame, None if frame.time is None else heapq.heappop(times)

    try:
        for frame in frames:
            held.append(frame)
            if frame.time is not None:
                heapq.heappush(times, frame.time)
            yield from release(depth)
    except VideoError:
        yield from release(0)
        raise
    yield from release(0)


def _upright(frame: av.VideoFrame, converter: VideoReformatter) -> np.ndarray:
    rgb = converter.reformat(frame, format="rgb24", threads=1).to_ndarray()
    return np.ascontiguousarray(np.rot90(rgb, round(frame.rotation / 90)))
