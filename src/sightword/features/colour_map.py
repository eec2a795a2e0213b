"""Colour everywhere: how much of each hue, whatever the brightness."""

import cv2
import numpy as np

from sightword.compute.jit import kernel
from sightword.features.pyramid import Pyramid, ring
from sightword.features.shape_map import SURROUNDINGS, pooled

_HUES = 6
_AXES = ring(1, _HUES)


class ColourMap:
    """Opponent colour, cut at zero along six hues so that mixed colours don't average to grey."""

    channels = _HUES + 2
    stride = 4
    taps = SURROUNDINGS
    grid = 6
    box_side = 40

    def compute(self, pyramid: Pyramid, level: int) -> np.ndarray:
        half = pyramid.rgb[level + 1]
        height, width = half.shape[:2]
        padded = cv2.copyMakeBorder(half, 1, 2 + height % 2, 1, 2 + width % 2, cv2.BORDER_REPLICATE)
        return np.sqrt(pooled(_hues(padded, _AXES)) + np.float32(0.01))


@kernel
def _hues(rgb: np.ndarray, axes: np.ndarray) -> np.ndarray:
    height, width = rgb.shape[:2]
    opponent = np.empty((2, height, width), np.float32)
    for y in range(height):
        for x in range(width):
            red, green = np.float32(rgb[y, x, 0]), np.float32(rgb[y, x, 1])
            blue = np.float32(rgb[y, x, 2])
            gain = np.float32(1) / (max(red, green, blue) + np.float32(20))
            opponent[0, y, x] = (red - np.float32(0.5) * (green + blue)) * gain
            opponent[1, y, x] = np.float32(0.866) * (green - blue) * gain
    out = np.empty((height - 1, width - 1, _HUES + 2), np.float32)
    for y in range(height - 1):
        for x in range(width - 1):
            a, b = opponent[0, y, x], opponent[1, y, x]
            strength = np.sqrt(a * a + b * b)
            for k in range(_HUES):
                along = a * axes[k, 0] + b * axes[k, 1]
                out[y, x, k] = max(np.float32(2) * along - strength, np.float32(0))
            across = abs(opponent[0, y, x + 1] - a) + abs(opponent[1, y, x + 1] - b)
            down = abs(opponent[0, y + 1, x] - a) + abs(opponent[1, y + 1, x] - b)
            out[y, x, _HUES], out[y, x, _HUES + 1] = across, down
    return out
