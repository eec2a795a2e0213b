"""What a feature type provides."""

from typing import Protocol

import numpy as np

from sightword.features.frame import Frame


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
