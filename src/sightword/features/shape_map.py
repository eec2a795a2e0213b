"""Shape and texture everywhere: Gabor energy by direction, spots, and brightness."""

from functools import cache

import cv2
import numpy as np

from sightword.compute.jit import kernel
from sightword.compute.products import Linear
from sightword.features.pyramid import Pyramid, square

SURROUNDINGS = square(8), square(8), square(8)[1::2]
"""Taps that reach 8, 16 and 32 pixels from a cell."""

_DIRECTIONS = 6
_SIDE = 6  # even, so that a filter is centred on a 2x2 block


@cache
def _filters() -> tuple[np.ndarray, np.ndarray, Linear]:
    y, x = np.mgrid[:_SIDE, :_SIDE] - (_SIDE - 1) / 2
    envelope, core = (np.exp(-(x * x + y * y) / (2 * s * s)) for s in (1.4, 0.8))
    envelope, core = envelope / envelope.sum(), core / core.sum()
    angles = np.arange(_DIRECTIONS)[:, None, None] * np.pi / _DIRECTIONS
    waves = np.exp(2j * np.pi / 5 * (x * np.cos(angles) + y * np.sin(angles)))
    waves = envelope * (waves - (waves * envelope).sum((1, 2), keepdims=True))
    filters = np.stack([*waves.real, *waves.imag, core - envelope, envelope], -1)
    dy, dx = np.indices((_SIDE, _SIDE)).reshape(2, -1)
    return dy, dx, Linear(np.pad(filters[dy, dx], ((0, 0), (0, 2))))


class ShapeMap:
    """The directions of nearby edges, read in a block around a cell, say what outline it is on."""

    channels = _DIRECTIONS + 4
    stride = 4
    taps = SURROUNDINGS
    grid = 6
    box_side = 40

    def compute(self, pyramid: Pyramid, level: int) -> np.ndarray:
        grey = pyramid.grey[level]
        rows, columns = (-(-side // 4) for side in grey.shape)
        below, right = 4 * rows - grey.shape[0] + 4, 4 * columns - grey.shape[1] + 4
        padded = cv2.copyMakeBorder(grey, 4, below, 4, right, cv2.BORDER_REPLICATE)
        values, stride = padded.astype(np.float32).reshape(-1), padded.shape[1]
        dy, dx, filters = _filters()
        starts = 2 * (np.arange(2 * rows + 2)[:, None] * stride + np.arange(2 * columns + 2))
        responses = filters.gathered(values, starts.reshape(-1), dy * stride + dx)
        return _finished(pooled(_energies(responses).reshape(*starts.shape, -1)))


@kernel
def _energies(responses: np.ndarray) -> np.ndarray:
    out = np.empty((len(responses), _DIRECTIONS + 4), np.float32)
    for i in range(len(responses)):
        for k in range(_DIRECTIONS):
            even, odd = responses[i, k], responses[i, k + _DIRECTIONS]
            out[i, k] = np.sqrt(even * even + odd * odd)
        spot, light = responses[i, 2 * _DIRECTIONS], responses[i, 2 * _DIRECTIONS + 1]
        out[i, _DIRECTIONS], out[i, _DIRECTIONS + 1] = max(spot, 0), max(-spot, 0)
        out[i, _DIRECTIONS + 2], out[i, _DIRECTIONS + 3] = light, light * light
    return out


@kernel
def pooled(fine: np.ndarray) -> np.ndarray:
    """Halve a map that has a margin of one place, with the weights 1, 3, 3, 1 each way."""
    rows, columns, channels = fine.shape[0] // 2 - 1, fine.shape[1] // 2 - 1, fine.shape[2]
    lines = fine.reshape(len(fine), -1)
    out, line = np.empty((rows, columns, channels), np.float32), np.empty_like(lines[0])
    for y in range(rows):
        a, b, c, d = lines[2 * y], lines[2 * y + 1], lines[2 * y + 2], lines[2 * y + 3]
        for i in range(len(line)):
            line[i] = (a[i] + d[i] + np.float32(3) * (b[i] + c[i])) * np.float32(1 / 64)
        for x in range(columns):
            at = 2 * x * channels
            for k in range(channels):
                inner = line[at + channels + k] + line[at + 2 * channels + k]
                out[y, x, k] = line[at + k] + line[at + 3 * channels + k] + np.float32(3) * inner
    return out


@kernel
def _finished(energies: np.ndarray) -> np.ndarray:
    """Divide contrast by brightness, so that dim light changes little."""
    for y in range(energies.shape[0]):
        for x in range(energies.shape[1]):
            light = energies[y, x, _DIRECTIONS + 2]
            variance = max(energies[y, x, _DIRECTIONS + 3] - light * light, np.float32(0))
            gain = np.float32(1) / (light + np.float32(20))
            for k in range(_DIRECTIONS + 2):
                energies[y, x, k] = np.sqrt(energies[y, x, k] * gain)
            energies[y, x, _DIRECTIONS + 2] = np.sqrt(max(light, 0) * np.float32(1 / 255))
            energies[y, x, _DIRECTIONS + 3] = np.sqrt(np.sqrt(variance) * gain)
    return energies
