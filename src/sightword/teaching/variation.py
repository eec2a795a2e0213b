"""Random changes of pose, light, colour and camera."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from sightword.features.light import LUMA
from sightword.teaching.canvas import EVEN, Light

T = TypeVar("T")

_SHADOWED, _SHAKEN, _GRAINY = 0.12, 0.06, 0.12  # shares of the scenes
_REFINISHED, _GLINTING = 0.6, 0.25  # shares of the objects, and of those
_DOWN, _ACROSS = np.indices((4, 4), np.float32) / 4 - np.float32(0.375)
# Drawn once: a generator that fills an array lets go of the GIL, which stalls the other threads.
_NOISES = np.random.default_rng(0).standard_normal((4096, 4, 4), np.float32)
OTHER_ORDERS = (1, 2, 0), (2, 0, 1), (2, 1, 0), (1, 0, 2), (0, 2, 1)
"""Of the three channels."""


class Freedom(NamedTuple):
    """How poses vary: the shares that are ``turned`` any way and ``mirrored``, the deviation of the
    others' ``angle``, and that of the log of the stretch that a ``tilt`` gives."""

    turned: float
    mirrored: float
    angle: float
    tilt: float


FREE, GENTLE = Freedom(0.5, 0.25, 0.25, 0.2), Freedom(0.5, 0, 0.25, 0.1)
AS_TAUGHT, HEAPED = Freedom(0, 0, 0.09, 0.07), Freedom(1, 0.25, 0, 0.1)


def pick(items: Sequence[T], rng: np.random.Generator) -> T:
    return items[int(rng.random() * len(items))]


def _noise(rng: np.random.Generator) -> np.ndarray:
    return _NOISES[pick(range(len(_NOISES)), rng)]


def _factor(deviation: float, rng: np.random.Generator) -> float:
    return math.exp(rng.normal(0, deviation))


def random_pose(
    centre: Sequence[float],
    target: Sequence[float],
    scale: float,
    depth: float,
    rng: np.random.Generator,
    freedom: Freedom,
) -> np.ndarray:
    """A random turn, tilt and perspective that takes ``centre`` to ``target``."""
    turned = rng.random() < freedom.turned
    angle = rng.uniform(-np.pi, np.pi) if turned else rng.normal(0, freedom.angle)
    axis, stretch = rng.uniform(0, 2 * np.pi), rng.normal(0, freedom.tilt)
    mirror = -1 if rng.random() < freedom.mirrored else 1
    # As complex numbers, a point z goes to similar * z + tilt * conj(z).
    similar, tilt = (
        cmath.rect(scale * size, turn)
        for size, turn in ((math.cosh(stretch), angle), (math.sinh(stretch), axis))
    )
    across, down = mirror * (similar + tilt), 1j * (similar - tilt)
    columns = across, down, -across * centre[0] - down * centre[1]
    lean = complex(rng.uniform(-1, 1), rng.uniform(-1, 1)) / depth
    depths = [(lean * z).real + one for z, one in zip(columns, (0, 0, 1), strict=True)]
    moved = [z + complex(*target) * w for z, w in zip(columns, depths, strict=True)]
    return np.array([[z.real for z in moved], [z.imag for z in moved], depths])


def random_light(rng: np.random.Generator, colour: Sequence[float] | None = None) -> Light:
    """Exposure, tint and shading. Given a thing's mean ``colour``, also more or less gloss."""
    gain, glint = 1 + _ACROSS * rng.normal(0, 0.25) + _DOWN * rng.normal(0, 0.25), EVEN.glint
    mix = EVEN.mix
    if colour is not None and rng.random() < _REFINISHED:
        contrast, saturation = _factor(0.3, rng), _factor(0.2, rng)
        mix = contrast * mix
        mix[:, 3] = [(1 - contrast) * channel for channel in colour]
        mix = _factor(0.2, rng) * (saturation * mix + (1 - saturation) / 3 * mix.sum(0))
        gain *= np.exp(_noise(rng) * rng.uniform(0, 0.2))
        if rng.random() < _GLINTING:
            glint = (_noise(rng) - 0.7) * rng.uniform(30, 150)
    exposure = _factor(0.16, rng)
    mix = mix * [[exposure * _factor(0.04, rng)] for _ in range(3)]
    mix[:, 3] += rng.normal(0, 10)
    return Light(mix, gain, glint)


def recoloured(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return cv2.transform(rgb, np.eye(3)[list(pick(OTHER_ORDERS, rng))])


def photographed(rgb: np.ndarray, rng: np.random.Generator, *, grey: bool) -> np.ndarray:
    """Another camera in another light: shadows, exposure, tint, gamma, focus and grain."""
    if rng.random() < _SHADOWED:
        rgb = _shadowed(rgb, rng)
    saturation = 0 if grey else np.exp(rng.normal(0, 0.16))
    gains = np.exp(rng.normal(-0.05, 0.2) + rng.normal(0, 0.06, 3) * (not grey))
    rgb = cv2.transform(rgb, gains[:, None] * (saturation * np.eye(3) + (1 - saturation) * LUMA))
    curve = (np.arange(256) / 255) ** np.exp(rng.normal(0, 0.15))
    if grey:  # night modes are flat, too
        curve += (0.4 - curve) * rng.uniform(0, 0.4)
    rgb = _focused(cv2.LUT(rgb, (255 * curve).round().astype(np.uint8)), rng)
    if rng.random() < _GRAINY:
        grain, amount = rng.integers(0, 256, rgb.shape, np.uint8), rng.uniform(0, 0.08)
        grain = cv2.cvtColor(grain[..., 0], cv2.COLOR_GRAY2RGB) if grey else grain
        rgb = cv2.addWeighted(rgb, 1, grain, amount, -128 * amount)
    return rgb


def _shadowed(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    waves = rng.standard_normal((4, 4), np.float32) * rng.uniform(3, 30)
    shade = cv2.resize(waves, rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC).clip(0, 1)
    light = (255 - shade * rng.uniform(60, 160)).astype(np.uint8)
    return cv2.multiply(rgb, cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), scale=1 / 255)


def _focused(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if rng.random() < _SHAKEN:
        streak, (dx, dy) = np.zeros((9, 9), np.float32), rng.integers(-4, 5, 2).tolist()
        cv2.line(streak, (4 - dx, 4 - dy), (4 + dx, 4 + dy), (1,))
        return cv2.filter2D(rgb, -1, streak / streak.sum())
    if rng.random() < 0.25:
        return cv2.GaussianBlur(rgb, (5, 5), rng.uniform(0.4, 1.3))
    if rng.random() < 0.6:  # warping blurs, and real photos are as sharp as they come
        amount = rng.uniform(0, 1)
        return cv2.addWeighted(rgb, 1 + amount, cv2.GaussianBlur(rgb, (3, 3), 0), -amount, 0)
    return rgb
