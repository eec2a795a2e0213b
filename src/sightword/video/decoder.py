"""Decode one file, or one connection to a stream, with FFmpeg."""

import heapq
import zlib
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import av
import av.logging
from av.video.reformatter import VideoReformatter

from sightword.io.addresses import STREAM_SCHEMES
from sightword.video.display import as_displayed
from sightword.video.frames import USUAL_RATE, Pixels, VideoError
from sightword.video.promise import Promise
from sightword.video.pyav import ANY_METADATA

_SILENCE = 10.0  # seconds without data, after which a connection counts as dropped
_REORDERED = 4  # frames by which a file's times may be out of order
# Their size says nothing: it is a playlist's, or one that a camera made up.
_ENDLESS_FORMATS = ("hls", "dash", "sdp", "mpjpeg")


class Decoder:
    """The frames of a file or an address. Messages say ``name``, and never the address."""

    def __init__(self, source: Path | str, name: str, threads: int) -> None:
        self._name = name
        self.damaged = 0
        self.checksum = 0
        """Of the frames so far and their times, which tells when an address repeats itself."""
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
        self.live = isinstance(source, str) and not _is_recording(self._container)
        self.rate = float(self._stream.average_rate or self._stream.guessed_rate or USUAL_RATE)
        self.length = self._stream.frames or None
        self._stream.codec_context.thread_count = threads
        # Decoding several frames at once holds each of them back.
        self._stream.codec_context.thread_type = "SLICE" if self.live else "AUTO"

    def __iter__(self) -> Iterator[tuple[float, Pixels]]:
        """Each frame's time, which starts at 0 and always grows, and its pixels."""
        converter = VideoReformatter()
        aspect = float(self._stream.sample_aspect_ratio or 1)
        origin, last = None, -1 / self.rate
        for frame, stamp in _with_sorted_times(self._decoded(), 0 if self.live else _REORDERED):
            if origin is None:
                origin = stamp
            time = last if stamp is None or origin is None else stamp - origin
            last = time if time > last else last + 1 / self.rate
            curve = self._stream.codec_context.color_trc
            yield last, partial(as_displayed, frame, converter, aspect, curve)

    def close(self) -> None:
        self._container.close()

    def _decoded(self) -> Iterator[av.VideoFrame]:
        promise = Promise(self._container, self._stream, self.rate)
        try:
            for packet in self._container.demux(*promise.streams):
                promise.see(packet)
                if packet.stream is not self._stream:
                    continue
                if self.live and packet.size:
                    self.checksum = zlib.crc32(
                        f"{packet.pts}".encode() + bytes(packet), self.checksum
                    )
                try:
                    yield from self._stream.decode(packet)
                except av.InvalidDataError:  # players carry on too
                    self.damaged += 1
        except av.FFmpegError as error:
            raise self._failure(error) from None
        if promise.broken:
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
        return av.open(f"file:{source}", **ANY_METADATA)
    scheme, rest = source.strip().split("://", 1)
    if scheme.lower() not in STREAM_SCHEMES:
        raise VideoError(f"{name}: an address must start with one of {', '.join(STREAM_SCHEMES)}")
    options = {"analyzeduration": "500000"}
    if scheme.lower().startswith("rtsp"):  # PyAV warns of an option that goes unused
        options["rtsp_flags"] = "prefer_tcp"
    return av.open(
        f"{scheme.lower()}://{rest}",
        container_options=options,
        timeout=_SILENCE,
        **ANY_METADATA,
    )


def _is_recording(container: "av.container.InputContainer") -> bool:
    """Whether an address has a known length, in seconds or in bytes, and so is to be read whole."""
    has_size = (container.size or 0) > 0 and container.format.name not in _ENDLESS_FORMATS
    return has_size or bool(container.duration)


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
