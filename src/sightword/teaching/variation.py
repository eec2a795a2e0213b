"""Random changes of pose, light, colour and camera."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np

T = TypeVar("T")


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
    axis, tilt = _turn(rng.uniform(0, np.pi)), np.exp(rng.normal(0, 0.2))
    mirror = -1 if not gentle and rng.random() < 0.25 else 1
    linear, lean, move = np.eye(3), np.eye(3), np.eye(3)
    linear[:2, :2] = scale * _turn(angle) @ axis @ np.diag([tilt, 1 / tilt]) @ axis.T * (mirror, 1)
    linear[:2, 2] = -linear[:2, :2] @ centre
    lean[2, :2] = rng.uniform(-1, 1, 2) / depth
    move[:2, 2] = target
    return move @ lean @ linear


def random_light(rng: np.random.Generator) -> np.ndarray:
    gains = np.exp(rng.normal(0, 0.16) + rng.normal(0, 0.04, 3))
    return np.array([*gains, rng.normal(0, 10), *rng.normal(0, 0.25, 2)])


def recoloured(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    order = pick([(1, 2, 0), (2, 0, 1), (2, 1, 0), (1, 0, 2), (0, 2, 1)], rng)
    return cv2.transform(rgb, np.eye(3)[list(order)])


def photographed(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Another camera in another light: exposure, tint, saturation, gamma and focus."""
    saturation = np.exp(rng.normal(0, 0.16))
    gains = np.exp(rng.normal(-0.05, 0.2) + rng.normal(0, 0.06, 3))
    rgb = cv2.transform(rgb, gains[:, None] * (saturation * np.eye(3) + (1 - saturation) / 3))
    curve = 255 * (np.arange(256) / 255) ** np.exp(rng.normal(0, 0.15))
    rgb = cv2.LUT(rgb, curve.round().astype(np.uint8))
    if rng.random() < 0.25:
        return cv2.GaussianBlur(rgb, (5, 5), rng.uniform(0.4, 1.1))
    if rng.random() < 0.6:  # warping blurs, and real photos are as sharp as they come
        amount = rng.uniform(0, 1)
        return cv2.addWeighted(rgb, 1 + amount, cv2.GaussianBlur(rgb, (3, 3), 0), -amount, 0)
    return rgb
