"""The part of a frame around an object, at the size that it is followed at."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from sightword import boxes
from sightword.features.frame import resized

SIDE = 64  # the root of the box's area, in a window's pixels
_MARGIN = 0.7  # box sides around the box; also the most that the object may move in a frame
_MOST_ZOOM = 2.0  # enlarging a small object further shows nothing more


@dataclass(frozen=True, eq=False)
class Window:
    """``corner`` is its top left in the frame, and ``step`` the size of its pixels there."""

    rgb: np.ndarray
    corner: np.ndarray
    step: np.ndarray

    @classmethod
    def around(cls, frame: np.ndarray, box: np.ndarray) -> Window:
        side = float(boxes.sides(box))
        low, high = np.floor(box[:2] - _MARGIN * side), np.ceil(box[2:] + _MARGIN * side)
        x0, y0, x1, y1 = boxes.clipped(np.array([*low, *high]), frame.shape[1::-1]).astype(int)
        rgb = resized(frame[y0:y1, x0:x1], min(SIDE / side, _MOST_ZOOM)).copy()
        return cls(rgb, np.array([x0, y0]), np.divide((x1 - x0, y1 - y0), rgb.shape[1::-1]))

    @cached_property
    def lab(self) -> np.ndarray:
        """As float32, with every channel in 0..255."""
        return cv2.cvtColor(self.rgb, cv2.COLOR_RGB2Lab).astype(np.float32)

    @property
    def to_frame(self) -> np.ndarray:
        """The 3 x 3 map from the centres of its pixels to those of the frame's."""
        matrix = np.diag([*self.step, 1.0])
        matrix[:2, 2] = self.corner + (self.step - 1) / 2
        return matrix

    def box_from_frame(self, box: np.ndarray) -> np.ndarray:
        return (box - np.tile(self.corner, 2)) / np.tile(self.step, 2)

    def box_in_frame(self, mask: np.ndarray) -> np.ndarray:
        x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
        return (np.array([[x, y], [x + width, y + height]]) * self.step + self.corner).ravel()

    def receive(self, image: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        """A picture or a bool mask, carried into this window by an affine ``matrix``."""
        size = self.rgb.shape[1::-1]
        if image.dtype == bool:
            return cv2.warpAffine(image.astype(np.float32), matrix[:2], size) > 0.5
        # Cubic, since the ground behind the object is carried along for many frames.
        return cv2.warpAffine(image, matrix[:2], size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
