"""Steered jets: a patch around a corner, turned to its own direction, through Gabor filters."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from sightword.compute.jit import kernel
from sightword.compute.products import Linear
from sightword.features.corners import spread_corners
from sightword.features.pyramid import ring

_SIDE = 16  # samples across a patch
_PITCH = 1.6  # pixels between samples
RADIUS = _SIDE * _PITCH / 2
_MARGIN = int(RADIUS) + 3
_DIRECTIONS = 4
_PLACES = np.vstack([[0, 0], ring(4.4, 8)])
_N_JETS = _DIRECTIONS * (len(_PLACES) + 1)
_SPOTS = np.vstack([[0, 0], ring(2.6, 6), ring(5.6, 11)])
_N_COLOURS = 6
DIMENSIONS = _N_JETS + len(_SPOTS) + _N_COLOURS

_GRID = np.indices((_SIDE, _SIDE))[::-1].reshape(2, -1).T - (_SIDE - 1) / 2
_DISC = _GRID[np.hypot(*_GRID.T) <= _SIDE / 2].astype(np.float32)


@dataclass(frozen=True)
class Patches:
    """Per patch: its float32 (x, y, scale, angle in radians), and its descriptor."""

    frames: np.ndarray
    descriptors: np.ndarray


@cache
def _filters() -> Linear:
    def blob(place: np.ndarray, deviation: float) -> np.ndarray:
        weights = np.exp(-((_DISC - place) ** 2).sum(1) / (2 * deviation**2))
        return weights / weights.sum()

    wavelets = []
    scales = [(place, 5.0) for place in _PLACES] + [(_PLACES[0], 10.0)]
    for place, wavelength in scales:
        envelope = blob(place, 0.38 * wavelength)
        for direction in ring(2 * np.pi / wavelength, 2 * _DIRECTIONS)[:_DIRECTIONS]:
            wave = np.exp(1j * (_DISC - place) @ direction)
            wavelets.append(envelope * (wave - wave @ envelope))
    spots = np.array([blob(place, 1.3) for place in _SPOTS])
    return Linear(np.vstack([np.real(wavelets), np.imag(wavelets), spots - spots.mean(0)]).T)


def steered_patches(
    grey: np.ndarray, colours: np.ndarray | None, zoom: float, spacing: int
) -> Patches:
    """Describe the corners of one level, whose pixels are ``zoom`` times those of the result.

    ``colours`` is the same level in RGB, at any lower resolution; None leaves colour out.
    """
    smooth = cv2.GaussianBlur(grey, (5, 5), 0.9)
    points = spread_corners(smooth, spacing, 1.0)
    padded = cv2.copyMakeBorder(smooth, _MARGIN, _MARGIN, _MARGIN, _MARGIN, cv2.BORDER_REPLICATE)
    angles, samples = _turned_samples(padded, points + _MARGIN, _DISC * np.float32(_PITCH))
    descriptors = _normalised(_filters()(samples), np.float32(0.45))
    centres = points + np.float32(0.5)
    if colours is not None:
        ratio = np.float32(len(colours) / len(grey))
        reach, weight = ratio * np.float32(0.45 * RADIUS), np.float32(0.18)
        _add_colours(colours, centres * ratio, angles, reach, weight, descriptors)
    frames = np.column_stack([centres * zoom, np.full(len(points), zoom), angles])
    return Patches(frames.astype(np.float32), descriptors)


@kernel
def _turned_samples(
    grey: np.ndarray, points: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Turn each patch so that its brightness centroid lies along +x, and sample it."""
    angles = np.empty(len(points), np.float32)
    samples = np.empty((len(points), len(offsets)), np.float32)
    reach, flat, stride = int(RADIUS), grey.reshape(-1), np.uint32(grey.shape[1])
    steps = np.arange(-reach, reach + 1).astype(np.float32)
    falloff = np.exp(-(steps**2) / np.float32(2 * (0.42 * RADIUS) ** 2)).astype(np.float32)
    line_x, line_y = np.empty_like(steps), np.empty_like(steps)
    xs, ys = offsets[:, 0].copy(), offsets[:, 1].copy()
    at, us, vs = np.empty(len(xs), np.uint32), np.empty_like(xs), np.empty_like(xs)
    near = np.empty((4, len(xs)), np.uint8)
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        line_x[:] = 0
        line_y[:] = 0
        for j in range(len(steps)):
            start, down, moment = (
                np.uint64((y - reach + j) * stride + x - reach),
                falloff[j],
                steps[j],
            )
            for k in range(np.uint64(len(steps))):
                value = down * np.float32(flat[start + k])
                line_x[k] += value
                line_y[k] += value * moment
        pull_x = pull_y = np.float32(0)
        for k in range(len(steps)):
            pull_x += line_x[k] * falloff[k] * steps[k]
            pull_y += line_y[k] * falloff[k]
        angles[i] = np.arctan2(pull_y, pull_x)
        cos, sin = np.cos(angles[i]), np.sin(angles[i])
        for k in range(len(xs)):
            u, v = (
                np.float32(x) + cos * xs[k] - sin * ys[k],
                np.float32(y) + sin * xs[k] + cos * ys[k],
            )
            left, top = np.int32(u), np.int32(v)
            us[k], vs[k] = u - np.float32(left), v - np.float32(top)
            at[k] = np.uint32(top) * stride + np.uint32(left)
        for k in range(len(xs)):
            upper, lower, one = at[k], at[k] + stride, np.uint32(1)
            near[0, k], near[1, k] = flat[upper], flat[upper + one]
            near[2, k], near[3, k] = flat[lower], flat[lower + one]
        for k in range(len(xs)):
            a, b = np.float32(near[0, k]), np.float32(near[1, k])
            c, d = np.float32(near[2, k]), np.float32(near[3, k])
            above, below = a + us[k] * (b - a), c + us[k] * (d - c)
            samples[i, k] = above + vs[k] * (below - above)
    return angles, samples


@kernel
def _normalised(responses: np.ndarray, spot_weight: np.float32) -> np.ndarray:
    """Root magnitudes of unit length, then brightness at a few spots, free of gain and offset."""
    out = np.zeros((len(responses), DIMENSIONS), np.float32)
    for i in range(len(responses)):
        total = energy = np.float32(1e-3)
        for k in range(_N_JETS):
            out[i, k] = np.sqrt(responses[i, k] ** 2 + responses[i, k + _N_JETS] ** 2)
            total += out[i, k]
        for k in range(_N_JETS):
            out[i, k] = np.sqrt(out[i, k] / total)
        for k in range(len(_SPOTS)):
            energy += responses[i, 2 * _N_JETS + k] ** 2
        gain = spot_weight / np.sqrt(energy)
        for k in range(len(_SPOTS)):
            out[i, _N_JETS + k] = gain * responses[i, 2 * _N_JETS + k]
    return out


@kernel
def _add_colours(
    rgb: np.ndarray,
    centres: np.ndarray,
    angles: np.ndarray,
    reach: np.float32,
    weight: np.float32,
    out: np.ndarray,
) -> None:
    """Opponent colour at the centre, on the bright side and on the dark side."""
    height, width = rgb.shape[:2]
    for i in range(len(centres)):
        dx, dy = reach * np.cos(angles[i]), reach * np.sin(angles[i])
        for side in range(3):
            red = green = blue = np.float32(0)
            for across in range(-1, 2):
                x = int(centres[i, 0] + (side - 1) * dx - 0.6 * across * dy)
                y = int(centres[i, 1] + (side - 1) * dy + 0.6 * across * dx)
                x, y = min(max(x, 0), width - 1), min(max(y, 0), height - 1)
                red, green, blue = red + rgb[y, x, 0], green + rgb[y, x, 1], blue + rgb[y, x, 2]
            gain = weight / (max(red, green, blue) + 90)
            column = DIMENSIONS - _N_COLOURS + 2 * side
            out[i, column] = (red - 0.5 * (green + blue)) * gain
            out[i, column + 1] = 0.866 * (green - blue) * gain
