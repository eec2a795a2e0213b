"""What decides whether a frame is worth keeping: is it sharp, and does it show something new?"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from sightword.clips.window import Window
from sightword.features.frame import resized

_SIDE = 20  # of a thumbnail; coarse, so that a slip of the mask is no news
_SMEAR = 5  # window pixels of the blur that sharpness is tested against
_OUTLINE = 60.0  # the Lab distance that counts for a pixel which only one of two masks has
_HUE = 2.0  # how much more hue counts than lightness, which changes with the light


@dataclass(frozen=True, eq=False)
class Look:
    """
    Attributes
    ----------
    thumbnail : the object's colours about their mean lightness, and its mask.
    sharpness : the share of its contrast that a blur removes, in its most blurred direction.
    """

    thumbnail: np.ndarray
    sharpness: float

    @classmethod
    def of(cls, window: Window, mask: np.ndarray) -> Look:
        lab = window.lab - (window.lab[mask, 0].mean(), 128, 128)
        layers = np.dstack([lab * (1, _HUE, _HUE), np.full(mask.shape, _OUTLINE)]) * mask[..., None]
        x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
        part = resized(layers[y : y + height, x : x + width], _SIDE / max(width, height))
        spare = [_SIDE - side for side in part.shape[:2]]
        square = np.pad(part, [*((n // 2, n - n // 2) for n in spare), (0, 0)])
        return cls(cv2.GaussianBlur(square, (3, 3), 0), _sharpness(window.lab[..., 0], mask))

    def gap(self, other: Look) -> float:
        """The root mean square difference over the object, in Lab units."""
        area = np.maximum(self.thumbnail[..., 3], other.thumbnail[..., 3]).sum() / _OUTLINE
        return float(np.sqrt(((self.thumbnail - other.thumbnail) ** 2).sum() / area))


def _sharpness(grey: np.ndarray, mask: np.ndarray) -> float:
    shares = []
    for dx, dy, kernel in ((1, 0, (_SMEAR, 1)), (0, 1, (1, _SMEAR))):
        slopes = cv2.Sobel(grey, cv2.CV_32F, dx, dy, ksize=1)
        whole, left = ((s[mask] ** 2).sum() + 1 for s in (slopes, cv2.blur(slopes, kernel)))
        shares.append(1 - left / whole)
    return float(min(shares))
