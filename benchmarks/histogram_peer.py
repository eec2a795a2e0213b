"""Swain and Ballard's colour indexing: name the view whose histogram overlaps a picture's most."""

from typing import Self

import cv2
import numpy as np

import sightword
from sightword.io.images import ImageLike


class HistogramPeer:
    """For pictures that one object fills. It does not locate, so its box is the whole picture."""

    def fit(self, data: sightword.Dataset) -> Self:
        self.names = data.names
        self._labels = np.array([sample.names[0] for sample in data])
        self._views = np.stack([_histogram(sightword.read_image(sample.path)) for sample in data])
        return self

    def detect(self, image: ImageLike, min_score: float | None = None) -> sightword.Detections:
        rgb = sightword.read_image(image)
        size = rgb.shape[1], rgb.shape[0]
        shared = np.minimum(self._views, _histogram(rgb)).sum(1)
        best = shared.argmax(keepdims=True)
        found = sightword.Detections.of([0, 0, *size], shared[best], self._labels[best], size)
        return found[found.scores >= (min_score or 0)]


def _histogram(rgb: np.ndarray) -> np.ndarray:
    counts = cv2.calcHist([rgb], [0, 1, 2], None, [16] * 3, [0, 256] * 3).ravel()
    return counts / counts.sum()
