"""What every kind of video source yields, and how it fails."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sightword.errors import SightwordError

USUAL_RATE = 30.0
"""Frames per second, where a source does not say."""

Pixels = Callable[[], np.ndarray]
"""Gives a frame's upright RGB. It is put off, since a live source drops many frames unseen."""


class VideoError(SightwordError):
    """A video file, camera or stream cannot be read."""


@dataclass(frozen=True, eq=False)
class VideoFrame:
    """One frame of a `Video`.

    Attributes
    ----------
    image : uint8 RGB, shape (height, width, 3), upright.
    number : from 0. The frames that a live source dropped leave gaps.
    time : seconds since the first frame.
    """

    image: np.ndarray
    number: int
    time: float
