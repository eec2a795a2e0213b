"""Colour everywhere: how much of each hue, whatever the brightness."""

import numpy as np

from sightword.compute.copying import padded
from sightword.compute.jit import borrowing, kernel
from sightword.compute.scratch import flat, scratch
from sightword.features import pooling
from sightword.features.pooling import pool_row, store_roots
from sightword.features.pyramid import Pyramid, ring

_HUES = 6
_CHANNELS = _HUES + 2
_AXES = ring(2, _HUES)


class ColourMap:
    """Opponent colour, cut at zero along six hues so that mixed colours don't average to grey."""

    channels = _CHANNELS
    stride = 4
    step, ceiling = pooling.STEP, pooling.CEILING
    taps = pooling.SURROUNDINGS
    grid = 6
    box_side = 40

    def compute(self, pyramid: Pyramid, level: int) -> np.ndarray:
        return _colours(pyramid.rgb[level + 1], _AXES)


@kernel
def _colours(half: np.ndarray, axes: np.ndarray) -> np.ndarray:
    height, width = len(half) + 3 + len(half) % 2, half.shape[1] + 3 + half.shape[1] % 2
    rgb = np.empty((height, width, 3), np.uint8)
    padded(half, 1, rgb)
    out = np.empty((height // 2 - 1, width // 2 - 1, _CHANNELS), np.int16)
    opponent, recent = (
        np.empty((2, 2, width), np.float32),
        np.empty((4, _CHANNELS, width - 1), "f4"),
    )
    planes = np.empty((_CHANNELS, out.shape[1]), np.float32)
    _fill(rgb, axes, opponent, recent, planes, out)
    return out


@borrowing
def _fill(
    rgb: np.ndarray,
    axes: np.ndarray,
    opponent: np.ndarray,
    recent: np.ndarray,
    planes: np.ndarray,
    out: np.ndarray,
) -> None:
    _opponent(flat(rgb[0]), opponent[0, 0], opponent[0, 1])
    for y in range(len(out)):
        for fine in range(2 * y + 2 if y else 0, 2 * y + 4):
            here, below = opponent[fine % 2], opponent[1 - fine % 2]
            _opponent(flat(rgb[fine + 1]), below[0], below[1])
            _hues(here, below, axes, recent[fine % 4])
        pool_row(recent, y, planes)
        for k in range(_CHANNELS):
            for x in range(planes.shape[1]):
                planes[k, x] += np.float32(0.01)
        store_roots(planes, out[y])


@borrowing
def _opponent(rgb: np.ndarray, reddish: np.ndarray, greenish: np.ndarray) -> None:
    for x in range(len(reddish)):
        red, green = np.float32(rgb[3 * x]), np.float32(rgb[3 * x + 1])
        blue = np.float32(rgb[3 * x + 2])
        gain = np.float32(1) / (max(red, green, blue) + np.float32(20))
        reddish[x] = (red - np.float32(0.5) * (green + blue)) * gain
        greenish[x] = np.float32(0.866) * (green - blue) * gain


@borrowing
def _hues(here: np.ndarray, below: np.ndarray, axes: np.ndarray, out: np.ndarray) -> None:
    """A row's six hues, then how much its colour changes across and down."""
    a, b, across, down = here[0], here[1], out[_HUES], out[_HUES + 1]
    strength = scratch(len(across), np.float32)
    for x in range(len(strength)):
        strength[x] = np.sqrt(a[x] * a[x] + b[x] * b[x])
    for k in range(_HUES):
        cos, sin = axes[k, 0], axes[k, 1]
        for x in range(len(strength)):
            out[k, x] = max(a[x] * cos + b[x] * sin - strength[x], np.float32(0))
    for x in range(len(strength)):
        across[x] = abs(a[x + 1] - a[x]) + abs(b[x + 1] - b[x])
    for x in range(len(strength)):
        down[x] = abs(below[0, x] - a[x]) + abs(below[1, x] - b[x])
