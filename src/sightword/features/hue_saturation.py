"""Hue and saturation over a 5x5 window, as a point in the colour disc."""

import numpy as np

from sightword.compute.jit import kernel
from sightword.features.frame import Frame

_RADIUS = 2


class HueSaturation:
    """(s cos h, s sin h): Euclidean distance between these is distance in polar space."""

    dimensions = 2
    spherical = False

    def describe(self, frame: Frame, points: np.ndarray) -> np.ndarray:
        return _hue_saturation(frame.rgb, points)


@kernel
def _hue_saturation(rgb: np.ndarray, points: np.ndarray) -> np.ndarray:
    out = np.zeros((len(points), 2), np.float32)
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        red = green = blue = 0
        for v in range(max(y - _RADIUS, 0), min(y + _RADIUS + 1, rgb.shape[0])):
            for u in range(max(x - _RADIUS, 0), min(x + _RADIUS + 1, rgb.shape[1])):
                red, green, blue = red + rgb[v, u, 0], green + rgb[v, u, 1], blue + rgb[v, u, 2]
        top = max(red, green, blue)
        span = top - min(red, green, blue)
        if span == 0:
            continue
        if top == red:
            sixths = (green - blue) / span
        elif top == green:
            sixths = 2 + (blue - red) / span
        else:
            sixths = 4 + (red - green) / span
        hue, saturation = np.float32(sixths * np.pi / 3), span / top
        out[i, 0], out[i, 1] = saturation * np.cos(hue), saturation * np.sin(hue)
    return out
