"""Turn a decoded frame into the picture that a player shows."""

import av
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import Colorspace, VideoReformatter

from sightword.video.pyav import ONE_THREAD
from sightword.video.tone_mapping import HLG, PQ, tone_map

_WIDEST_PIXEL = 8  # beyond this, the tag is damaged


def as_displayed(
    frame: av.VideoFrame, converter: VideoReformatter, pixel_aspect: float, curve: int
) -> np.ndarray:
    """Upright uint8 RGB with square pixels. ``curve`` is FFmpeg's number for the transfer curve."""
    stretch = pixel_aspect if 1 / _WIDEST_PIXEL <= pixel_aspect <= _WIDEST_PIXEL else 1
    is_hdr = curve in (PQ, HLG)
    rgb = converter.reformat(
        frame,
        width=max(1, round(frame.width * stretch)),
        format="rgb48le" if is_hdr else "rgb24",
        # Without these two, PyAV 15 disregards the frame's own matrix and range.
        dst_colorspace=Colorspace.ITU601,
        src_color_range=frame.color_range,
        **ONE_THREAD,
    ).to_ndarray()
    return np.ascontiguousarray(_upright(tone_map(rgb, curve) if is_hdr else rgb, frame))


def _upright(rgb: np.ndarray, frame: av.VideoFrame) -> np.ndarray:
    try:
        # Not frame.side_data, whose circle of references keeps the frame in memory.
        matrix = SideDataContainer(frame)["DISPLAYMATRIX"]  # type: ignore[call-arg]
    except (KeyError, ValueError):  # none, or beside data of a type that PyAV cannot name
        return np.rot90(rgb, round(frame.rotation / 90))
    # The stored (x, y) is shown at (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        rgb, a, d = rgb.swapaxes(0, 1), c, b
    return rgb[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
