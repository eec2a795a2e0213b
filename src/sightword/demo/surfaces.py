"""Table tops for the demo's scenes."""

from __future__ import annotations

from functools import cache

import cv2
import numpy as np

_SIDE = 960  # of a texture: wide enough to fill a 4:3 view at any turn
_MOTTLE = ((5, 5), (60, 60), (400, 400))


def _noise(rng: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    coarse = rng.standard_normal((rows, columns), np.float32)
    return cv2.resize(coarse, (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC)


def _wood(rng: np.random.Generator) -> np.ndarray:
    rings = np.sin(np.arange(_SIDE)[:, None] * 0.42 + 7 * _noise(rng, 14, 3))
    shade = 1 + 0.03 * rings + 0.028 * _noise(rng, 500, 14) + 0.03 * _noise(rng, 50, 4)
    for top in range(0, _SIDE, 160):
        plank = shade[top : top + 160]
        plank[:] = plank[:, :: rng.choice([-1, 1])] * rng.uniform(0.92, 1.06)
        plank[:3] *= np.array([[0.75], [0.55], [1.08]])
    return shade


def _linen(rng: np.random.Generator) -> np.ndarray:
    return 1 + 0.025 * (_noise(rng, 600, 70) + _noise(rng, 70, 600) + _noise(rng, 6, 6))


def _checks(rng: np.random.Generator) -> np.ndarray:
    stripe = 1.08 - 0.11 * (np.arange(_SIDE) // 40 % 2)
    return _linen(rng) * stripe * stripe[:, None]


def _stone(rng: np.random.Generator) -> np.ndarray:
    return 1 + 0.016 * np.sum([_noise(rng, *cells) for cells in _MOTTLE], axis=0)


def _cutting_mat(rng: np.random.Generator) -> np.ndarray:
    lines = np.zeros((_SIDE, _SIDE), np.uint8)
    for at in range(0, _SIDE, 24):
        lines[at] = lines[:, at] = 70
    for at in range(0, _SIDE, 120):
        lines[at : at + 2] = lines[:, at : at + 2] = 150
    cv2.line(lines, (0, 0), (_SIDE, _SIDE), (130,), 1, cv2.LINE_AA)
    for radius in (240, 480, 720):
        cv2.circle(lines, (120, 840), radius, (110,), 1, cv2.LINE_AA)
    return _stone(rng) + lines / 190


_SURFACES = (
    (_wood, (205, 164, 116)),
    (_wood, (128, 88, 60)),
    (_wood, (214, 196, 168)),
    (_linen, (186, 178, 164)),
    (_checks, (150, 174, 196)),
    (_stone, (84, 90, 100)),
    (_cutting_mat, (44, 92, 84)),
)


@cache
def _texture(index: int) -> np.ndarray:
    pattern, colour = _SURFACES[index]
    shade = pattern(np.random.default_rng(index)).astype(np.float32)
    return cv2.merge([cv2.convertScaleAbs(shade, alpha=value) for value in colour])


def draw_surface(size: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """A random view of a random table top, as uint8 RGB of `size` (width, height)."""
    texture = _texture(int(rng.integers(len(_SURFACES))))
    centre = _SIDE / 2 + rng.uniform(-70, 70, 2)
    turn = rng.uniform(-12, 12) + 90 * rng.integers(4)
    zoom = np.hypot(*size) / 800 * rng.uniform(1, 1.3)
    matrix = cv2.getRotationMatrix2D(tuple(centre), turn, zoom)
    matrix[:, 2] += np.array(size) / 2 - centre
    return cv2.warpAffine(texture, matrix, size, borderMode=cv2.BORDER_REFLECT)
