"""Steered jets: a patch around a corner, turned to its own direction, through Gabor filters."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from sightword.compute.copying import padded
from sightword.compute.jit import borrowing, kernel
from sightword.compute.short_products import ShortLinear, map_rows
from sightword.compute.short_simd import two_bytes
from sightword.compute.simd import load, multiply_add, repeat, root, store, times, total
from sightword.compute.vectors import WIDTH
from sightword.features.corners import corners_in
from sightword.features.pyramid import ring

_SIDE = 16  # samples across a patch
_PITCH = 1.6  # pixels between samples
RADIUS = _SIDE * _PITCH / 2
_MARGIN = int(RADIUS) + 3
_DIRECTIONS = 4
_PLACES = np.vstack([[0, 0], ring(4.4, 8)])
_N_JETS = _DIRECTIONS * (len(_PLACES) + 1)
_SPOTS = np.vstack([[0, 0], ring(2.6, 6), ring(5.6, 11)])
N_COLOURS = 6
_SPOT_WEIGHT, _COLOUR_WEIGHT, _COLOUR_REACH = np.array([0.45, 0.18, 0.45 * RADIUS], np.float32)
_NO_COLOURS = np.zeros((0, 0, 3), np.uint8)
_FAINTEST = np.float32(1)  # of corners
_SHADES = 64  # of a sample, in each grey level
DIMENSIONS = _N_JETS + len(_SPOTS) + N_COLOURS

_GRID = np.indices((_SIDE, _SIDE))[::-1].reshape(2, -1).T - (_SIDE - 1) / 2
_DISC = _GRID[np.hypot(*_GRID.T) <= _SIDE / 2].astype(np.float32)
_OFFSETS = np.ascontiguousarray(_DISC.T) * np.float32(_PITCH)

_REACH = int(RADIUS)
_STEPS = np.arange(2 * WIDTH, dtype=np.float32) - _REACH
_FALLOFF = np.exp(-(_STEPS**2) / np.float32(2 * (0.42 * RADIUS) ** 2)) * (_STEPS <= _REACH)
_CENTROID = np.stack([_FALLOFF, _FALLOFF * _STEPS])


@dataclass(frozen=True)
class Patches:
    """Per patch: its float32 (x, y, scale, angle in radians), and its descriptor."""

    frames: np.ndarray
    descriptors: np.ndarray


@cache
def _filters() -> ShortLinear:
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
    filters = np.vstack([np.real(wavelets), np.imag(wavelets), spots - spots.mean(0)])
    return ShortLinear.of(filters.T / _SHADES, 0, 255 * _SHADES)


def steered_patches(
    grey: np.ndarray, colours: np.ndarray | None, zoom: float, spacing: int
) -> Patches:
    """Describe the corners of one level, whose pixels are ``zoom`` times those of the result.

    ``colours`` is the same level in RGB, at any lower resolution; None leaves colour out.
    """
    tables, rgb = (_CENTROID, _OFFSETS, _filters()), _NO_COLOURS if colours is None else colours
    return Patches(*_described(grey, rgb, spacing, zoom, *tables))


@kernel
def _described(
    grey: np.ndarray,
    rgb: np.ndarray,
    spacing: int,
    zoom: float,
    centroid: np.ndarray,
    offsets: np.ndarray,
    filters: ShortLinear,
) -> tuple[np.ndarray, np.ndarray]:
    """One kernel, since each call would wait for the other threads' Python."""
    grey, (height, width) = _smoothed(grey), grey.shape
    points = corners_in(grey, spacing, _FAINTEST)
    count = len(points)
    wider = np.empty((height + 2 * _MARGIN, width + 2 * _MARGIN), np.uint8)
    padded(grey.reshape((height, width, 1)), _MARGIN, wider.reshape((*wider.shape, 1)))
    angles, samples = _turned_samples(wider, points, _MARGIN, centroid, offsets)
    responses = np.empty((count, len(filters.bias)), np.float32)
    map_rows(filters, samples.reshape(-1), (samples.shape[1], 2), count, responses.reshape(-1))
    descriptors, frames = _normalised(responses, _SPOT_WEIGHT), np.empty((count, 4), np.float32)
    centres, ratio = np.empty((count, 2), np.float32), np.float32(len(rgb) / height)
    for i in range(count):
        x, y = points[i, 0] + 0.5, points[i, 1] + 0.5
        frames[i, 0], frames[i, 1], frames[i, 2], frames[i, 3] = x * zoom, y * zoom, zoom, angles[i]
        centres[i, 0], centres[i, 1] = x * ratio, y * ratio
    if len(rgb):
        _add_colours(rgb, centres, angles, ratio * _COLOUR_REACH, _COLOUR_WEIGHT, descriptors)
    return frames, descriptors


@kernel
def _smoothed(grey: np.ndarray) -> np.ndarray:
    """By 1, 8, 14, 8, 1 each way, which is nearly a Gaussian of 0.9 pixels. Edges repeat."""
    (height, width), out = grey.shape, np.empty_like(grey)
    line = np.empty(width + 4, np.uint16)
    left, middle, right, last = line[1:], line[2:], line[3:], line[4:]
    for y in range(height):
        a, b, c = grey[max(y - 2, 0)], grey[max(y - 1, 0)], grey[y]
        d, e, row = grey[min(y + 1, height - 1)], grey[min(y + 2, height - 1)], out[y]
        for x in range(width):
            middle[x] = a[x] + e[x] + 8 * (b[x] + d[x]) + 14 * c[x]
        line[0] = line[1] = line[2]
        line[-1] = line[-2] = line[-3]
        for x in range(width):
            total = (
                np.uint16(line[x] + last[x]) + 8 * np.uint16(left[x] + right[x]) + 14 * middle[x]
            )
            row[x] = np.uint32(total + 512) >> np.uint32(10)
    return out


@kernel
def _turned_samples(
    grey: np.ndarray, points: np.ndarray, margin: int, centroid: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Turn each patch so that its brightness centroid lies along +x, and sample it."""
    flat, stride, xs, ys = grey.reshape(-1), np.uint32(grey.shape[1]), offsets[0], offsets[1]
    angles, samples = np.empty(len(points), np.float32), np.empty((len(points), len(xs)), np.int16)
    at, us, vs = np.empty(len(xs), np.uint32), np.empty_like(xs), np.empty_like(xs)
    near = np.empty(len(xs), np.uint32)  # the four pixels around a sample
    for i in range(len(points)):
        x, y = points[i, 0] + margin, points[i, 1] + margin
        angles[i] = _direction(flat, (y - _REACH) * stride + x - _REACH, stride, centroid)
        cos, sin, centre = np.cos(angles[i]), np.sin(angles[i]), np.float32(grey[y, x])
        for k in range(len(xs)):
            u, v = (
                np.float32(x) + cos * xs[k] - sin * ys[k],
                np.float32(y) + sin * xs[k] + cos * ys[k],
            )
            left, top = np.int32(u), np.int32(v)
            us[k], vs[k] = u - np.float32(left), v - np.float32(top)
            at[k] = np.uint32(top) * stride + np.uint32(left)
        for k in range(len(xs)):
            near[k] = two_bytes(flat, at[k]) | two_bytes(flat, at[k] + stride) << 16
        for k in range(len(xs)):
            a, b = np.float32(np.uint8(near[k])), np.float32(np.uint8(near[k] >> 8))
            c, d = np.float32(np.uint8(near[k] >> 16)), np.float32(np.uint8(near[k] >> 24))
            above, below = a + us[k] * (b - a), c + us[k] * (d - c)
            # Filters have no mean, and their rounding matters less around zero.
            value = above + vs[k] * (below - above) - centre
            samples[i, k] = np.int32(np.rint(value * np.float32(_SHADES)))
    return angles, samples


@borrowing
def _direction(grey: np.ndarray, corner: int, stride: int, centroid: np.ndarray) -> np.float32:
    """The angle of a window's brightness centroid. ``centroid`` is weights, and their moments."""
    pull_x = pull_y = repeat(np.float32(0))
    for first in (0, WIDTH):
        plain = leaning = repeat(np.float32(0))
        for down in range(2 * _REACH + 1):
            line = load(grey, corner + down * stride + first)
            plain = multiply_add(line, repeat(centroid[0, down]), plain)
            leaning = multiply_add(line, repeat(centroid[1, down]), leaning)
        pull_x = multiply_add(plain, load(centroid, 2 * WIDTH + first), pull_x)
        pull_y = multiply_add(leaning, load(centroid, first), pull_y)
    return np.arctan2(total(pull_y), total(pull_x))


@kernel
def _normalised(responses: np.ndarray, spot_weight: np.float32) -> np.ndarray:
    """Root magnitudes of unit length, then brightness at a few spots, free of gain and offset."""
    out = np.zeros((len(responses), DIMENSIONS), np.float32)
    sizes = np.zeros(_N_JETS + WIDTH, np.float32)
    for i in range(len(responses)):
        size = energy = np.float32(1e-3)
        for k in range(0, _N_JETS, WIDTH):
            at = i * responses.shape[1] + k
            real, imaginary = load(responses, at), load(responses, at + _N_JETS)
            store(sizes, k, root(multiply_add(real, real, times(imaginary, imaginary))))
        for k in range(_N_JETS):
            size += sizes[k]
        for k in range(0, _N_JETS, WIDTH):  # the spots overwrite what runs over
            store(out, i * DIMENSIONS + k, root(times(load(sizes, k), repeat(1 / size))))
        for k in range(len(_SPOTS)):
            energy += responses[i, 2 * _N_JETS + k] ** 2
        gain = spot_weight / np.sqrt(energy)
        for k in range(len(_SPOTS)):
            out[i, _N_JETS + k] = gain * responses[i, 2 * _N_JETS + k]
    return out


@borrowing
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
            column = DIMENSIONS - N_COLOURS + 2 * side
            out[i, column] = (red - 0.5 * (green + blue)) * gain
            out[i, column + 1] = 0.866 * (green - blue) * gain
