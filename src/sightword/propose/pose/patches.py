"""The patches of a frame, and those that a view shows at every scale and a few tilts."""

import cv2
import numpy as np

from sightword import boxes
from sightword.compute.parallel import each
from sightword.features.frame import resized
from sightword.features.pyramid import Pyramid
from sightword.features.steered import DIMENSIONS, RADIUS, Patches, steered_patches
from sightword.teaching.views import View
from sightword.teaching.warping import mapped, warped

_SMALLEST_SIDE = 36  # below this, a level holds no whole patch of an object
_SPACINGS = 21, 16, 12  # between a frame's patches, by half octave; the finest have most to spare


def joined(parts: list[Patches]) -> Patches:
    frames = [np.zeros((0, 4), np.float32), *(part.frames for part in parts)]
    descriptors = [np.zeros((0, DIMENSIONS), np.float32), *(part.descriptors for part in parts)]
    return Patches(np.concatenate(frames), np.concatenate(descriptors))


def frame_patches(pyramid: Pyramid, *, colour: bool) -> Patches:
    """Patches on every half octave."""

    def describe(step: int) -> Patches:
        level, between = divmod(step, 2)
        grey = pyramid.grey[level]
        if between:
            grey = cv2.resize(grey, None, fx=0.5**0.5, fy=0.5**0.5)
        spacing = _SPACINGS[min(step, len(_SPACINGS) - 1)]
        return steered_patches(
            grey, pyramid.rgb[level + 1] if colour else None, 2 ** (step / 2), spacing
        )

    steps = range(2 * len(pyramid.grey) - 2)
    shortest = min(pyramid.grey[0].shape)
    large = [step for step in steps if shortest / 2 ** (step / 2) >= _SMALLEST_SIDE]
    return joined(each(describe, large))


def view_patches(view: View, tilts: int, *, colour: bool) -> Patches:
    """Patches on the object, placed in units of its box's side and from its centre."""
    side = float(np.sqrt(boxes.areas(view.box)))
    layers = view.layers
    parts = []
    largest = min(150, 1.5 * side)
    sizes = largest / 2 ** np.arange(0, np.log2(max(largest / _SMALLEST_SIDE, 1.01)), 1 / 3)
    for i, size in enumerate(sizes):
        for tilt in range(1 + tilts):
            linear = np.eye(2)
            if tilt:
                angle = np.pi * (tilt + 0.38 * i) / tilts
                axis = np.array([np.cos(angle), np.sin(angle)])
                linear -= 0.35 * np.outer(axis, axis)
            scale = size / side
            matrix = np.eye(3)
            matrix[:2, :2] = scale * linear
            window = boxes.bounds(mapped(view.hull, matrix)) + RADIUS * np.array([-1, -1, 1, 1])
            window = window.astype(int)
            rgba = warped(layers, matrix, scale, window, cv2.BORDER_REPLICATE)
            half = resized(rgba, 0.5)[..., :3].copy() if colour else None
            spacing = max(6, round(size / 13))
            found = steered_patches(cv2.cvtColor(rgba, cv2.COLOR_RGBA2GRAY), half, 1.0, spacing)
            x, y = found.frames[:, :2].astype(int).T
            cover = cv2.blur(rgba[..., 3], (int(RADIUS) + 1,) * 2)
            on = cover[y, x] > 150
            frames, back = found.frames[on], np.linalg.inv(matrix[:2, :2])
            places = ((frames[:, :2] + window[:2]) @ back.T - boxes.centres(view.box)) / side
            # A patch's direction is a gradient's, which a tilt turns by the transpose.
            pull = np.column_stack([np.cos(frames[:, 3]), np.sin(frames[:, 3])]) @ linear
            zoom = np.full(len(frames), 1 / (size * np.sqrt(np.linalg.det(linear))))
            frames = np.column_stack([places, zoom, np.arctan2(pull[:, 1], pull[:, 0])])
            parts.append(Patches(frames.astype(np.float32), found.descriptors[on]))
    return joined(parts)
