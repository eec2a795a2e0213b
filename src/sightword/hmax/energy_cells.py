"""S1 and C1 of the `default` preset: Gabor energy with lateral inhibition, and opponent colour."""

from functools import cache

import cv2
import numpy as np

from sightword.compute.jit import kernel
from sightword.compute.products import Linear
from sightword.hmax.filters import gabor

AREA = 36_000
"""Every image is resized to about this many pixels."""
SCALES = (1.0, 0.6)
STEP = 4
GABOR = (4.5, 1.9, 0.7)
"""The wavelength and the deviation in pixels, and the aspect."""
INHIBITION = 0.9
"""The share of the mean over orientations that each one loses."""
OPPONENTS = np.array([[1, -1, 0], [0.5, 0.5, -1], [1 / 3, 1 / 3, 1 / 3]], np.float32)

_ANGLES = 8
_SIZE = 7
_SHORTEST, _LONGEST = 9 * STEP, 250 * STEP


class EnergyCells:
    """A band is the image at one scale. A C1 cell covers 8 x 8 of its pixels, every 4."""

    channels = (*(f"{22.5 * i:g}°" for i in range(_ANGLES)), "red-green", "yellow-blue", "light")

    def filters(self) -> list[np.ndarray]:
        """The even filters and the odd ones, each of shape (8, 7, 7)."""
        return _filters()

    def s1(self, rgb: np.ndarray) -> list[np.ndarray]:
        """Per scale, shape (height, width, 8)."""
        return [_energy(level) for level in self.pyramid(rgb)]

    def c1(self, rgb: np.ndarray) -> list[np.ndarray]:
        """Per scale, shape (rows, columns, 11)."""
        bands = []
        for level in self.pyramid(rgb):
            colour = _pooled(level) @ OPPONENTS.T
            colour[..., 2] -= cv2.blur(colour[..., 2], (5, 5))  # centre against surround
            bands.append(np.dstack([np.sqrt(_pooled(_energy(level))), colour]))
        return bands

    def pyramid(self, rgb: np.ndarray) -> list[np.ndarray]:
        """The image at each scale, as float32 in 0..1."""
        levels = []
        for scale in SCALES:
            width, height = self.working_size(rgb.shape[1], len(rgb), scale)
            method = cv2.INTER_AREA if height < len(rgb) else cv2.INTER_LINEAR
            levels.append(cv2.resize(rgb, (width, height), interpolation=method) / np.float32(255))
        return levels

    def working_size(self, width: int, height: int, scale: float = 1) -> tuple[int, int]:
        steps = np.array([width, height]) * scale * (AREA / (width * height)) ** 0.5 / STEP
        across, down = (STEP * np.rint(steps)).clip(_SHORTEST, _LONGEST)
        return int(across), int(down)

    def cell_size(self, band: int, size: tuple[int, int]) -> tuple[float, float]:
        """The step between cells in input pixels, across and down."""
        width, height = self.working_size(*size, SCALES[band])
        return STEP * size[0] / width, STEP * size[1] / height


def _filters() -> list[np.ndarray]:
    angles = np.arange(_ANGLES) * np.pi / _ANGLES
    return [
        np.array([gabor(_SIZE, *GABOR, angle, phase) for angle in angles])
        for phase in (0, np.pi / 2)
    ]


@cache
def _filter_product() -> Linear:
    return Linear(np.concatenate(_filters()).reshape(2 * _ANGLES, -1).T)


def _energy(level: np.ndarray) -> np.ndarray:
    height, width = level.shape[:2]
    padded = np.pad(cv2.cvtColor(level, cv2.COLOR_RGB2GRAY), _SIZE // 2, "reflect")
    places = np.arange(padded.size).reshape(padded.shape)
    starts, columns = places[:height, :width].ravel(), places[:_SIZE, :_SIZE].ravel()
    responses = _filter_product().gathered(padded.ravel(), starts, columns)
    return _inhibited(responses).reshape(height, width, _ANGLES)


def _pooled(layer: np.ndarray) -> np.ndarray:
    height, width, depth = layer.shape
    rows = layer.reshape(height // STEP, STEP, width, depth).sum(1)
    cells = np.add.reduce([rows[:, i::STEP] for i in range(STEP)])
    halves = cells[1:] + cells[:-1]
    return (halves[:, 1:] + halves[:, :-1]) / (2 * STEP) ** 2


@kernel
def _inhibited(responses: np.ndarray) -> np.ndarray:
    out = np.empty((len(responses), _ANGLES), np.float32)
    for i in range(len(out)):
        total = np.float32(0)
        for k in range(_ANGLES):
            out[i, k] = np.sqrt(responses[i, k] ** 2 + responses[i, _ANGLES + k] ** 2)
            total += out[i, k]
        for k in range(_ANGLES):
            out[i, k] = max(out[i, k] - total * np.float32(INHIBITION / _ANGLES), np.float32(0))
    return out
