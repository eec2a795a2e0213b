"""What a feature type provides."""

from collections.abc import Hashable, Sequence
from typing import Protocol

import numpy as np

from sightword.features.frame import Frame
from sightword.features.pyramid import Pyramid


class FeatureType(Protocol):
    """A way to describe the neighbourhood of a point. It keeps no state between frames.

    Attributes
    ----------
    dimensions : the length of a descriptor.
    spherical : descriptors have unit length and are compared by inner product, not by distance.
    """

    dimensions: int
    spherical: bool

    def describe(self, frame: Frame, points: np.ndarray) -> np.ndarray:
        """Describe int32 (x, y) pixels inside the frame: float32, shape (n, dimensions)."""
        ...


class MapType(Hashable, Protocol):
    """A feature type that is computed everywhere, on each level of a pyramid.

    Attributes
    ----------
    channels : the length of the vector at each place.
    stride : pixels between places; place (i, j) is centred on ((j + 0.5), (i + 0.5)) * stride.
    step, ceiling : values are whole numbers of ``step``, at most ``ceiling`` in magnitude.
    taps : what describes a cell: per level from its own upwards, the (dx, dy) offsets to read,
        in pixels of that level.
    grid : a candidate box is described by grid x grid places.
    box_side : a box is read on the level where its side is this many pixels, up to twice that.
    """

    channels: int
    stride: int
    step: float
    ceiling: int
    grid: int
    box_side: int

    @property
    def taps(self) -> Sequence[np.ndarray]: ...

    def compute(self, pyramid: Pyramid, level: int) -> np.ndarray:
        """The map of one level: int16, shape (rows, columns, channels)."""
        ...
