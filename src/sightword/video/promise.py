"""Tell a whole video from one that is cut short, by the length that its header promises."""

import av

_SLACK = 2.5  # frames by which the header of a whole file may be out


class Promise:
    """Show it every packet of its ``streams``, and then ask whether it was `broken`."""

    def __init__(
        self, container: "av.container.InputContainer", video: av.VideoStream, rate: float
    ) -> None:
        self.streams: list[av.stream.Stream] = [video]
        self._video, self._step = video, 1 / rate
        self._due = self._reached = 0.0  # seconds
        self._frames, self._last_is_cut = 0, False
        # Other formats state no length: FFmpeg measures or guesses one from what is there.
        kind, tick = container.format.name.split(",")[0], float(video.time_base or 0)
        self._start = (video.start_time or 0) * tick
        if kind == "mov":
            self._due = self._start + (video.duration or 0) * tick
        elif kind == "avi" and video.frames < 2**30:  # that many stands for "unknown"
            self._due = video.frames * tick
        elif kind in ("matroska", "flv") and video.duration is None:
            # These state only the length of the whole, and the sound may outlast the picture.
            self._due = (container.duration or 0) / av.time_base
            self.streams = list(container.streams)

    def see(self, packet: av.Packet) -> None:
        if not packet.size:
            return
        if packet.stream is self._video:
            self._frames += 1
            self._last_is_cut = packet.is_corrupt
        stamp = packet.dts if packet.pts is None else packet.pts
        if stamp is not None and packet.time_base:
            end = float((stamp + (packet.duration or 0)) * packet.time_base)
            self._reached = max(self._reached, end)

    @property
    def broken(self) -> bool:
        if self._last_is_cut:
            return True
        if 0 < self._video.frames <= self._frames:
            return False
        # Where the rate varies, frames may last much longer than the declared one says.
        step = max(self._step, (self._reached - self._start) / max(self._frames, 1))
        return self._due > self._reached + _SLACK * step
