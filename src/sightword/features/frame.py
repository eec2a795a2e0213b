"""An image at working resolution, and the way back to the input's pixels."""

from functools import cached_property

import cv2
import numpy as np


def resized(image: np.ndarray, scale: float) -> np.ndarray:
    """Scale an image without aliasing, to at least one pixel a side."""
    if (size := _size_at(image, scale)) == image.shape[1::-1]:
        return image
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def quickly_resized(image: np.ndarray, scale: float) -> np.ndarray:
    """By halving and then interpolating, as synthetic scenes are made. It aliases a little, and is
    several times as fast as `resized`."""
    size = _size_at(image, scale)
    while 2 * max(size) < max(image.shape[:2]):
        image = cv2.resize(image, _size_at(image, 0.5))
    return image if size == image.shape[1::-1] else cv2.resize(image, size)


def _size_at(image: np.ndarray, scale: float) -> tuple[int, int]:
    height, width = image.shape[:2]
    return max(1, round(width * scale)), max(1, round(height * scale))


class Frame:
    """A uint8 RGB image, scaled for work.

    Attributes
    ----------
    rgb, grey : uint8
    size : (width, height) of the scaled image.
    zoom : float32, shape (2,)
        Working pixels per input pixel, in x and y. Pixel i spans i..i+1 in both.
    """

    def __init__(self, image: np.ndarray, scale: float = 1.0) -> None:
        self.scale = scale
        self.rgb = quickly_resized(image, scale)
        self.size = self.rgb.shape[1], self.rgb.shape[0]
        self.input_size = image.shape[1], image.shape[0]
        self.zoom = np.divide(self.size, self.input_size).astype(np.float32)

    @cached_property
    def grey(self) -> np.ndarray:
        return cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY)

    @classmethod
    def within(cls, image: np.ndarray, resolution: int, scale: float = 1.0) -> "Frame":
        """Reduce the longer side to ``resolution`` if it is above that, then apply ``scale``."""
        return cls(image, scale * min(1.0, resolution / max(image.shape[:2])))

    def boxes_from_input(self, boxes: np.ndarray) -> np.ndarray:
        return (boxes * self.zoom[[0, 1, 0, 1]]).astype(np.float32)

    def boxes_to_input(self, boxes: np.ndarray) -> np.ndarray:
        return (boxes / self.zoom[[0, 1, 0, 1]]).astype(np.float32)
