"""The directions of the fine detail on an object's face, in a form that is quick to turn.

Relief and engraving change their colours and contrast with every light, but not their directions.
The face is the ellipse of its outline, read as a disc, so only its turn is left to search.
"""

import cv2
import numpy as np

from sightword.compute.jit import borrowing, inlined, kernel
from sightword.compute.scratch import scratch
from sightword.compute.selection import largest_at
from sightword.features.packed import Packed, grey_of, level_for, read_colours

RINGS, HARMONICS = 6, 24
TURNS = 48
_SIDE, _CELL = 96, 3  # samples across the disc, and across a cell whose directions are pooled
_CELLS = _SIDE // _CELL
_VS, _US = (np.indices((_SIDE, _SIDE), np.float32).reshape(2, -1) + 0.5) / (_SIDE // 2) - 1
_ANGLES = 2 * np.pi * np.arange(TURNS) / TURNS
# Rings are evenly spaced, so the middle counts most. An error of the outline moves it least.
_POLAR = 0.95 * np.arange(1, RINGS + 1)[:, None] / RINGS * np.exp(1j * _ANGLES)
_XS, _YS = np.array([_POLAR.real, _POLAR.imag], np.float32) * (_CELLS / 2) + (_CELLS - 1) / 2
_PHASES = np.arange(-HARMONICS // 2, HARMONICS // 2)[:, None] * _ANGLES
_COS, _SIN = np.cos(_PHASES).astype(np.float32), np.sin(_PHASES).astype(np.float32)
# Directions are doubled, and are taken against the ring's own, which a turn leaves as they are.
_WAVES = np.array([wave(_PHASES + 2 * _ANGLES).T for wave in (np.cos, np.sin)], np.float32)
_NOISE = np.float32(12)  # the energy of a cell's gradients that grain gives anyway


def face_of(hull: np.ndarray) -> np.ndarray:
    """The map, shape (2, 3), from the unit disc to the ellipse with this polygon's moments."""
    moments = cv2.moments(hull.astype(np.float32))
    if not (area := moments["m00"]):
        return np.eye(2, 3) / 2
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]])
    axes = 2 * np.linalg.cholesky(spread / area + 1e-6 * np.eye(2))
    return np.column_stack([axes, [moments["m10"] / area, moments["m01"] / area]])


@kernel
def detail_of(image: Packed, face: np.ndarray) -> np.ndarray:
    """Float32, shape (2, RINGS, HARMONICS): each ring's Fourier series, real and imaginary."""
    cells, series = _tensors(_disc(image, face)), np.zeros((2, RINGS, HARMONICS), np.float32)
    around = _blurred(_blurred(cells[2], 1), 2)
    for k in range(2):
        for i in range(_CELLS**2):
            cells[k, i] /= cells[2, i] + np.float32(0.5) * around[i] + _NOISE
    cos, sin = _blurred(cells[0], 1), _blurred(cells[1], 1)
    for ring in range(RINGS):
        for turn in range(TURNS):
            x, y = _XS[ring, turn], _YS[ring, turn]
            a, b = _between(cos, x, y), _between(sin, x, y)
            for h in range(HARMONICS):
                series[0, ring, h] += a * _WAVES[0, turn, h] + b * _WAVES[1, turn, h]
                series[1, ring, h] += b * _WAVES[0, turn, h] - a * _WAVES[1, turn, h]
    _balance(series.reshape(2 * RINGS, HARMONICS))
    return series


@inlined
def _disc(image: Packed, face: np.ndarray) -> np.ndarray:
    """The grey square around it, as a flat array."""
    (xx, xy, x0), (yx, yy, y0) = face[0], face[1]
    xs, ys, seen = np.empty_like(_US), np.empty_like(_US), np.empty((3, _SIDE**2), np.float32)
    for i in range(_SIDE**2):
        xs[i], ys[i] = xx * _US[i] + xy * _VS[i] + x0, yx * _US[i] + yy * _VS[i] + y0
    level = level_for(image.levels, 2 * np.sqrt(abs(xx * yy - xy * yx)) / _SIDE)
    read_colours(image.values, level, xs, ys, seen)
    for i in range(_SIDE**2):
        xs[i] = grey_of(seen[0, i], seen[1, i], seen[2, i])
    return xs


@inlined
def _balance(series: np.ndarray) -> None:
    """To unit length, with strong harmonics damped: those are low, and agree by chance easily."""
    sizes, total = np.empty(HARMONICS, np.float32), np.float32(1e-6)
    for h in range(HARMONICS):
        energy = np.float32(1e-9)
        for row in range(len(series)):
            energy += series[row, h] ** 2
        sizes[h] = np.sqrt(energy)
        total += sizes[h]
    for row in range(len(series)):
        for h in range(HARMONICS):
            series[row, h] /= np.sqrt(sizes[h] * total)


@kernel
def _tensors(grey: np.ndarray) -> np.ndarray:
    """Per cell: its gradients' doubled direction as (cos, sin) times their energy, and that."""
    cells, sums = np.empty((3, _CELLS**2), np.float32), np.empty((3, _SIDE), np.float32)
    for row in range(_CELLS):
        sums.fill(0)
        for y in range(max(_CELL * row, 1), min(_CELL * (row + 1), _SIDE - 1)):
            above, here, below = grey[(y - 1) * _SIDE :], grey[y * _SIDE :], grey[(y + 1) * _SIDE :]
            for x in range(_SIDE - 2):
                dx, dy = here[x + 2] - here[x], below[x + 1] - above[x + 1]
                sums[0, x + 1] += dx * dx - dy * dy
                sums[1, x + 1] += np.float32(2) * dx * dy
                sums[2, x + 1] += dx * dx + dy * dy
        for k in range(3):
            for x in range(_CELLS):
                at = _CELL * x
                cells[k, row * _CELLS + x] = sums[k, at] + sums[k, at + 1] + sums[k, at + 2]
    return cells


@kernel
def _blurred(plane: np.ndarray, reach: int) -> np.ndarray:
    """By 1, 2, 1 each way. Rows run on into each other, which spoils only the disc's very rim."""
    for step in (reach, reach * _CELLS):
        before, here, after, plane = plane, plane[step:], plane[2 * step :], plane.copy()
        out = plane[step:]
        for i in range(len(after)):
            out[i] = np.float32(0.25) * (before[i] + here[i] + here[i] + after[i])
    return plane


@borrowing
def _between(plane: np.ndarray, x: np.float32, y: np.float32) -> np.float32:
    at, u, v = int(y) * _CELLS + int(x), x - np.floor(x), y - np.floor(y)
    upper = plane[at] + u * (plane[at + 1] - plane[at])
    lower = plane[at + _CELLS] + u * (plane[at + _CELLS + 1] - plane[at + _CELLS])
    return upper + v * (lower - upper)


@borrowing
def best_turn(seen: np.ndarray, taught: np.ndarray) -> tuple[float, float]:
    """The highest correlation of two `detail_of`, and the angle by which ``seen`` is turned."""
    products, scores = scratch((2, HARMONICS), np.float32), scratch(TURNS, np.float32)
    products[:], scores[:] = 0, 0
    for ring in range(RINGS):
        for h in range(HARMONICS):
            a, b, c, d = seen[0, ring, h], seen[1, ring, h], taught[0, ring, h], taught[1, ring, h]
            products[0, h] += a * c + b * d
            products[1, h] += b * c - a * d
    for h in range(HARMONICS):
        for turn in range(TURNS):
            scores[turn] += products[0, h] * _COS[h, turn] - products[1, h] * _SIN[h, turn]
    turn = largest_at(scores)
    return float(scores[turn]), _ANGLES[turn]
