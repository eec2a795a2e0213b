"""Small clips in any container, written with PyAV itself."""

import io
from fractions import Fraction

import av
import numpy as np


class _Pipe(io.RawIOBase):
    """A writer that cannot go back, so that the header is left without a length."""

    def __init__(self, file):
        self.write = file.write

    def writable(self):
        return True


def noise_clip(path, format, *, frames=30, sound=0, piped=False, options=None):
    """30 frames a second, and ``sound`` seconds of silence."""
    rng = np.random.default_rng(0)
    with (
        path.open("w+b") as file,
        av.open(_Pipe(file) if piped else file, "w", format, options) as container,
    ):
        video = container.add_stream("libx264", 30, {"threads": "1"}, width=64, height=48)
        audio = sound and container.add_stream("mp3", 44100, layout="mono", bit_rate=32000)
        for _ in range(frames):
            image = rng.integers(0, 255, (48, 64, 3), np.uint8)
            container.mux(video.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        container.mux(video.encode())
        if audio:
            samples = np.zeros((1, round(44100 * sound)), np.int16)
            silence = av.AudioFrame.from_ndarray(samples, "s16p", "mono")
            silence.sample_rate, silence.pts, silence.time_base = 44100, 0, Fraction(1, 44100)
            container.mux([*audio.encode(silence), *audio.encode()])
    return path


def tagged_clip(path, signal, matrix="bt709", full_range=False, bits=8, **tags):
    """One lossless frame of RGB ``signal`` in 0..1, with x264's options as its tags."""
    red, blue = {"smpte170m": (0.299, 0.114), "bt709": (0.2126, 0.0722)}.get(
        matrix, (0.2627, 0.0593)
    )
    luma = signal @ (red, 1 - red - blue, blue)
    cb, cr = (signal[..., 2] - luma) / (2 - 2 * blue), (signal[..., 0] - luma) / (2 - 2 * red)
    black, span, swing = (0, 255, 255) if full_range else (16, 219, 224)
    planes = black + span * luma, 128 + swing * cb[::2, ::2], 128 + swing * cr[::2, ::2]
    format, kind = ("yuv420p", np.uint8) if bits == 8 else ("yuv420p10le", np.uint16)
    frame = av.VideoFrame(signal.shape[1], len(signal), format)
    for plane, values in zip(frame.planes, planes, strict=True):
        rows = np.frombuffer(plane, kind).reshape(len(values), -1)
        rows[:, : values.shape[1]] = np.rint(values * 2 ** (bits - 8)).clip(0, 2**bits - 1)
    tags |= {"colormatrix": matrix, "fullrange": "on" if full_range else "off"}
    options = {"qp": "0", "x264-params": ":".join(f"{k}={v}" for k, v in tags.items())}
    with av.open(path, "w") as container:
        size = {"width": frame.width, "height": frame.height}
        stream = container.add_stream("libx264", 30, options, pix_fmt=format, **size)
        container.mux([*stream.encode(frame), *stream.encode()])
    return path
