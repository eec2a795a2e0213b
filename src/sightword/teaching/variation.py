"""Random changes of pose, light, colour and camera."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np

from sightword.features.light import LUMA
from sightword.teaching.canvas import Light

T = TypeVar("T")

_SHADOWED, _SHAKEN, _GRAINY = 0.12, 0.06, 0.12  # shares of the scenes
_REFINISHED, _GLINTING = 0.6, 0.25  # shares of the objects, and of those
_ACROSS = np.moveaxis(np.indices((4, 4)), 0, -1) / 4 - 0.375


def pick(items: Sequence[T], rng: np.random.Generator) -> T:
    return items[int(rng.integers(len(items)))]


def _turn(angle: float) -> np.ndarray:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def random_pose(
    centre: np.ndarray,
    target: np.ndarray,
    scale: float,
    depth: float,
    rng: np.random.Generator,
    gentle: bool,
) -> np.ndarray:
    """A random turn, tilt and perspective that takes ``centre`` to ``target``."""
    angle = rng.normal(0, 0.25) if rng.random() < 0.5 else rng.uniform(-np.pi, np.pi)
    axis, tilt = _turn(rng.uniform(0, np.pi)), np.exp(rng.normal(0, 0.1 if gentle else 0.2))
    mirror = -1 if not gentle and rng.random() < 0.25 else 1
    linear, lean, move = np.eye(3), np.eye(3), np.eye(3)
    linear[:2, :2] = scale * _turn(angle) @ axis @ np.diag([tilt, 1 / tilt]) @ axis.T * (mirror, 1)
    linear[:2, 2] = -linear[:2, :2] @ centre
    lean[2, :2] = rng.uniform(-1, 1, 2) / depth
    move[:2, 2] = target
    return move @ lean @ linear


def random_light(rng: np.random.Generator, colour: np.ndarray | None = None) -> Light:
    """Exposure, tint and shading. Given a thing's mean ``colour``, also more or less gloss."""
    mix, field = np.eye(3, 4), np.zeros((4, 4, 2), np.float32)
    field[..., 0] = 1 + _ACROSS @ rng.normal(0, 0.25, 2)
    if colour is not None and rng.random() < _REFINISHED:
        contrast, saturation, exposure = np.exp(rng.normal(0, (0.3, 0.2, 0.2)))
        mix = np.column_stack([contrast * np.eye(3), (1 - contrast) * colour])
        mix = exposure * (saturation * np.eye(3) + (1 - saturation) / 3) @ mix
        field[..., 0] *= np.exp(rng.normal(0, rng.uniform(0, 0.2), (4, 4)))
        if rng.random() < _GLINTING:
            field[..., 1] = rng.normal(-0.7, 1, (4, 4)) * rng.uniform(30, 150)
    mix *= np.exp(rng.normal(0, 0.16) + rng.normal(0, 0.04, (3, 1)))
    mix[:, 3] += rng.normal(0, 10)
    return Light(mix.astype(np.float32), field)


def recoloured(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    order = pick([(1, 2, 0), (2, 0, 1), (2, 1, 0), (1, 0, 2), (0, 2, 1)], rng)
    return cv2.transform(rgb, np.eye(3)[list(order)])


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
