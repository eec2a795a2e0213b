"""A synthetic scene being painted, with a record of which object owns each pixel."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from sightword import boxes
from sightword.compute.jit import borrowing

NOBODY = -1
UNSURE = -2
"""Owners of background pixels, and of those that might be an object."""

_LEAST_VISIBLE = 0.3


class Light(NamedTuple):
    """Float32: an affine ``mix`` of the colours, shape (3, 4); and a coarse ``field`` over a patch,
    of their gain and of the glint that is added where it is positive."""

    mix: np.ndarray
    field: np.ndarray


@dataclass(frozen=True)
class Scene:
    """An RGB image, its objects' visible boxes, and the row of ``boxes`` that owns each pixel.

    ``clear`` is false for objects that are mostly hidden or outside.
    """

    rgb: np.ndarray
    owners: np.ndarray
    objects: np.ndarray
    boxes: np.ndarray
    clear: np.ndarray


def mapped(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Apply a 3x3 homography to (n, 2) points, or each of several to its own."""
    moved = points @ matrix[..., :2].swapaxes(-1, -2) + matrix[..., None, :, 2]
    return moved[..., :2] / np.maximum(moved[..., 2:], 0.05)


def warped(
    layers: list[np.ndarray],
    matrix: np.ndarray,
    scale: float,
    window: np.ndarray,
    border: int = cv2.BORDER_CONSTANT,
) -> np.ndarray:
    """The (x0, y0, x1, y1) window of an image under a homography that scales by about ``scale``."""
    level = int(np.clip(np.log2(1.25 / scale), 0, len(layers) - 1))
    step = 2**level
    from_layer = np.array([[step, 0, step / 2], [0, step, step / 2], [0, 0, 1]])
    to_window = np.array([[1, 0, -window[0] - 0.5], [0, 1, -window[1] - 0.5], [0, 0, 1]])
    size = int(window[2] - window[0]), int(window[3] - window[1])
    return cv2.warpPerspective(
        layers[level], to_window @ matrix @ from_layer, size, borderMode=border
    )


class Canvas:
    def __init__(self, ground: np.ndarray) -> None:
        self.rgb = ground
        self.side = len(ground)
        self.owners = np.full(ground.shape[:2], NOBODY, np.int16)
        self._objects: list[int] = []
        self.boxes: list[np.ndarray] = []
        self._areas: list[float] = []
        self._painted: list[np.ndarray] = []

    def window(self, points: np.ndarray, margin: int = 1) -> np.ndarray | None:
        """The whole pixels around points that are on the canvas, if any are."""
        around = np.array([-margin, -margin, margin + 1, margin + 1])
        window = (boxes.bounds(points) + around).clip(0, self.side).astype(int)
        return window if boxes.sizes(window).min() > 0 else None

    def paint(self, rgba: np.ndarray, window: np.ndarray, light: Light, owner: int) -> None:
        field = cv2.resize(light.field, rgba.shape[1::-1])
        _blend(self.rgb, self.owners, rgba, window[0], window[1], light.mix, field, owner)

    def lay(self, rgba: np.ndarray) -> None:
        """A picture of its own size, as more ground."""
        cv2.copyTo(cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), rgba[..., 3] // 255, self.rgb)

    def darken(self, shadow: np.ndarray, window: np.ndarray) -> None:
        """``shadow`` is uint8, and 255 takes all the light."""
        x0, y0, x1, y1 = window
        light = cv2.cvtColor(~shadow, cv2.COLOR_GRAY2RGB)
        self.rgb[y0:y1, x0:x1] = cv2.multiply(self.rgb[y0:y1, x0:x1], light, scale=1 / 255)

    def next_owner(self) -> int:
        return len(self._objects)

    def record(self, number: int, hull: np.ndarray, window: np.ndarray) -> None:
        """Note that `next_owner` was just painted as an object with this outline."""
        x0, y0, x1, y1 = window
        own = (self.owners[y0:y1, x0:x1] == self.next_owner()).view(np.uint8)
        box = boxes.bounds(hull)
        seen = boxes.clipped(box, (self.side, self.side))
        share = boxes.areas(seen) / max(boxes.areas(box), 1e-6)
        self._objects.append(number)
        self.boxes.append(seen)
        self._areas.append(cv2.countNonZero(own) / max(share, 1e-6))
        self._painted.append(np.concatenate([window, _extent(own)]))

    def finish(self, rgb: np.ndarray) -> Scene:
        visible = np.array(self.boxes, np.float32).reshape(-1, 4)
        clear = np.zeros(len(visible), bool)
        for owner, (x0, y0, x1, y1, *before) in enumerate(self._painted):
            own = (self.owners[y0:y1, x0:x1] == owner).view(np.uint8)
            clear[owner] = cv2.countNonZero(own) > _LEAST_VISIBLE * self._areas[owner]
            if clear[owner]:
                visible[owner] += _extent(own) - before
        clear &= boxes.sizes(visible).min(1) > 3
        return Scene(rgb, self.owners, np.array(self._objects, int), visible, clear)


def _extent(mask: np.ndarray) -> np.ndarray:
    x, y, width, height = cv2.boundingRect(mask)
    return np.array([x, y, x + width, y + height])


@borrowing
def _blend(
    rgb: np.ndarray,
    owners: np.ndarray,
    rgba: np.ndarray,
    left: int,
    top: int,
    mix: np.ndarray,
    field: np.ndarray,
    owner: int,
) -> None:
    height, width = rgba.shape[:2]
    for y in range(height):
        for x in range(width):
            if rgba[y, x, 3] == 0:
                continue
            opacity = np.float32(rgba[y, x, 3]) * np.float32(1 / 255)
            shade, glint = field[y, x, 0], max(field[y, x, 1], np.float32(0))
            red, green, blue = rgba[y, x, 0], rgba[y, x, 1], rgba[y, x, 2]
            for k in range(3):
                lit = mix[k, 0] * red + mix[k, 1] * green + mix[k, 2] * blue + mix[k, 3]
                lit = min(max(lit * shade + glint, np.float32(0)), np.float32(255))
                under = np.float32(rgb[top + y, left + x, k])
                rgb[top + y, left + x, k] = np.uint8(
                    under + opacity * (lit - under) + np.float32(0.5)
                )
            if opacity > 0.5:
                owners[top + y, left + x] = owner
