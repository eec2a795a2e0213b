"""Read the frames of a file, camera or stream, while the caller works on earlier ones."""

from __future__ import annotations

import os
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sightword.compute.parallel import thread_count
from sightword.errors import SettingError
from sightword.io.addresses import camera_number, is_address, public_name
from sightword.video.camera import Camera, ask_permission
from sightword.video.defaults import RECONNECT
from sightword.video.frames import USUAL_RATE, Pixels, VideoError, VideoFrame
from sightword.video.mailbox import Mailbox

if TYPE_CHECKING:
    from sightword.video.decoder import Decoder

VideoLike = str | int | os.PathLike[str]

_AHEAD = 4  # frames of a file that are decoded before they are asked for
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2.0
_REMEMBERED = 200_000  # frames of a connection, to be compared with those of the next


class Video:
    """The frames of a video file, a camera number or a stream address, to iterate over once.

    A file gives every frame. A live source gives the newest, and drops those that came while the
    caller was busy. A source that cannot be read raises `VideoError` from the loop.

    Parameters
    ----------
    reconnect : for how many seconds to try to get a live source back after it drops.
    name : what messages call it. By default, an address is cut to its scheme, host and port.
    notify : called with a line of text, from another thread, about drops and damaged frames.
    """

    def __init__(
        self,
        source: VideoLike,
        *,
        reconnect: float = RECONNECT,
        name: str | None = None,
        notify: Callable[[str], None] = lambda message: None,
    ) -> None:
        if not isinstance(source, str | int | os.PathLike):
            kind = type(source).__name__
            raise VideoError(f"a video is a path, a camera number or an address, not {kind}")
        if not (isinstance(reconnect, int | float) and reconnect >= 0):
            raise SettingError(f"reconnect must be 0 seconds or more, not {reconnect!r}")
        if isinstance(source, str) and (number := camera_number(source)) is not None:
            source = number
        place = source if isinstance(source, int) or is_address(str(source)) else Path(source)
        usual = f"camera {place}" if isinstance(place, int) else public_name(os.fspath(place))
        self.name: str = name or usual
        if isinstance(place, int):
            ask_permission(place, self.name, notify)
        connect = partial(_connect, place, self.name, thread_count())
        self._feed = _Feed(connect, self.name, reconnect, notify)
        # The thread does not hold this object, so it also stops when the caller just drops it.
        self._stop = weakref.finalize(self, self._feed.stop)
        self._feed.start()

    @property
    def rate(self) -> float:
        """The frames per second that the source declares; known from the first frame on."""
        return self._feed.rate

    @property
    def length(self) -> int | None:
        """The number of frames, if the source declares it; known from the first frame on."""
        return self._feed.length

    @property
    def live(self) -> bool:
        """Whether the source has no end, and drops frames; known from the first frame on."""
        return self._feed.live

    def ready(self) -> bool:
        """Whether the next frame, or the end, is there without waiting."""
        return self._feed.frames.ready()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> VideoFrame:
        if self._stop.alive and (waiting := self._feed.frames.take()):
            pixels, number, seconds = waiting
            return VideoFrame(pixels(), number, seconds)
        error = self._feed.error if self._stop.alive else None
        self.close()
        raise error or StopIteration

    def close(self) -> None:
        """Stop reading, and let go of the source."""
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Video: {self.name}>"


def _connect(source: VideoLike, name: str, threads: int) -> Camera | Decoder:
    if isinstance(source, int):
        return Camera(source, name)
    from sightword.video.decoder import Decoder

    return Decoder(source if isinstance(source, str) else Path(source), name, threads)


class _Feed(threading.Thread):
    """Fills a mailbox with the pixels, number and time of each frame."""

    def __init__(
        self,
        connect: Callable[[], Camera | Decoder],
        name: str,
        patience: float,
        notify: Callable[[str], None],
    ) -> None:
        super().__init__(name="sightword-video", daemon=True)
        self._connect, self._source, self._patience, self._notify = connect, name, patience, notify
        self.frames: Mailbox[tuple[Pixels, int, float]] = Mailbox(_AHEAD)
        self.error: Exception | None = None
        self.rate = USUAL_RATE
        self.length: int | None = None
        self.live = False
        self._count = 0
        self._began = 0.0
        self._lost = False
        self._checksums: list[int | None] = []

    def run(self) -> None:
        try:
            with closing(self._connect()) as connection:
                self.rate, self.length = connection.rate, connection.length
                self.live = connection.live
                if connection.live:
                    self._relay(connection)
                else:
                    self._read(connection)
            if not self._count:
                raise VideoError(f"{self._source}: holds no frame that can be decoded")
            while connection.live and not self.frames.closed:
                self._reconnect()
        except Exception as error:  # raised again in the caller's thread
            self.error = error
        finally:
            self.frames.close()

    def stop(self) -> None:
        self.frames.close()
        if threading.current_thread() is not self:
            self.join(2)  # on a silent connection, it ends by itself at the timeout

    def _read(self, connection: Camera | Decoder) -> None:
        for seconds, pixels in connection:
            if self.frames.closed:
                return
            self.frames.put((_computed(pixels), self._count, seconds))
            self._count += 1
        if connection.damaged and self._count:
            self._notify(f"{self._source}: passed over {connection.damaged} damaged frame(s)")

    def _relay(self, connection: Camera | Decoder) -> None:
        """Pass on frames until the connection ends, in whatever way."""
        earlier, checksums, repeated = self._checksums, [], 0
        with suppress(VideoError):
            for number, (_, pixels) in enumerate(connection):
                if self.frames.closed:
                    return
                if number < _REMEMBERED:
                    checksums.append(connection.checksum)
                if connection.checksum and earlier[number : number + 1] == [connection.checksum]:
                    repeated += 1
                    continue
                # Our own clock: a stream's restarts with each connection, and MJPEG has none.
                now = time.monotonic()
                self._began = self._began if self._count else now
                self.frames.replace((pixels, self._count, now - self._began))
                self._count += 1
                if self._lost:
                    self._lost = False
                    self._notify(f"{self._source}: connected again")
        if earlier and repeated == len(earlier) and self._lost:
            raise VideoError(
                f"{self._source}: is a recording that came without a length, so frames may have "
                "been dropped as from a live stream; download it to search them all"
            )
        if len(checksums) > repeated:
            self._checksums = checksums

    def _reconnect(self) -> None:
        """Return once another connection has given frames, and has ended in its turn."""
        deadline, pause = time.monotonic() + self._patience, _FIRST_PAUSE
        self._lost = True
        if self._patience:
            self._notify(f"{self._source}: the connection dropped; trying again")
        while self._lost:
            if time.monotonic() >= deadline:
                raise VideoError(f"{self._source}: lost, and not back in {self._patience:g} s")
            self.frames.pause(pause)
            if self.frames.closed:
                return
            pause = min(2 * pause, _LONGEST_PAUSE)
            try:
                connection = self._connect()
            except VideoError:
                continue
            with closing(connection):
                self._relay(connection)


def _computed(pixels: Pixels) -> Pixels:
    image = pixels()
    return lambda: image
