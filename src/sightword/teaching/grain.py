"""How much fine print an object's inside has. A coin and a tablet differ in little else."""

import cv2
import numpy as np

from sightword.compute.jit import borrowing
from sightword.compute.logarithm import quick_log2
from sightword.features.light import LUMA
from sightword.teaching.exemplars import SIDE

_RIM = 3  # of a template's pixels, in which the outline would pass for print
_DARK, _FLAT = np.float32(20), np.float32(0.01)  # grey levels, and a contrast, that are noise
_CUBES = (np.arange(256, dtype=np.float32) / 255) ** 3


def most_grain(objects: np.ndarray, templates: np.ndarray, n_objects: int) -> np.ndarray:
    """Per object, the `grain` of its busiest view."""
    pixels = templates.reshape(-1, SIDE**2, 4)
    greys = cv2.transform(pixels[..., :3].astype(np.float32), LUMA[None])
    opacities = _CUBES[pixels[..., 3]]
    most = np.full(n_objects, -np.inf, np.float32)
    np.maximum.at(most, objects, [grain(g, SIDE, o) for g, o in zip(greys, opacities, strict=True)])
    return most


@borrowing
def grain(grey: np.ndarray, stride: int, opacity: np.ndarray) -> float:
    """The mean contrast of a template's pixels with their neighbours, in octaves above flat.

    Both are flat arrays, and the rows of ``grey`` are ``stride`` apart.
    """
    total, area = np.float32(0), np.float32(1e-3)
    for y in range(_RIM, SIDE - _RIM):
        at, own = y * stride + _RIM, y * SIDE + _RIM
        here, left, right = grey[at:], grey[at - 1 :], grey[at + 1 :]
        above, below = grey[at - stride :], grey[at + stride :]
        a, b = opacity[own - _RIM * SIDE - _RIM :], opacity[own - _RIM * SIDE + _RIM :]
        c, d = opacity[own + _RIM * SIDE - _RIM :], opacity[own + _RIM * SIDE + _RIM :]
        for x in range(SIDE - 2 * _RIM):
            contrast = abs(np.float32(4) * here[x] - left[x] - right[x] - above[x] - below[x])
            inside = a[x] * b[x] * c[x] * d[x]
            total += inside * quick_log2(contrast / (_FLAT * (here[x] + _DARK)) + np.float32(1))
            area += inside
    return float(total / area)
