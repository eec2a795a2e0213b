"""Checking a pose against the pixels: does the frame, warped back, look like the view?"""

import cv2
import numpy as np

from sightword import boxes
from sightword.compute.jit import kernel
from sightword.compute.short_simd import two_bytes
from sightword.compute.simd import (
    add,
    load,
    load_halves,
    multiply_add,
    repeat,
    store,
    subtract,
    times,
    total,
)
from sightword.features.pyramid import Pyramid
from sightword.teaching.canvas import warped
from sightword.teaching.views import View

SIDE = 40  # of a template
_BLOCK = 8  # two of its rows fill the sixteen lanes
_SLACK = 2  # a block may shift this far, since packets bend and boxes have depth
_ACROSS = SIDE // _BLOCK
_N_BLOCKS = _ACROSS**2
_GREY, _OPACITY = 3, 4  # the planes after red, green and blue
_MOST_TINT = 1.2
_PADDED = SIDE + 2 * _SLACK


def template_of(view: View) -> np.ndarray:
    """The view's box as a small RGBA square."""
    zoom = SIDE / boxes.sizes(view.box)
    matrix = np.diag([*zoom, 1.0])
    matrix[:2, 2] = -view.box[:2] * zoom
    window = np.array([0, 0, SIDE, SIDE])
    return warped(view.layers, matrix, float(np.sqrt(zoom.prod())), window, cv2.BORDER_REPLICATE)


def likeness(
    pyramid: Pyramid, poses: np.ndarray, extents: np.ndarray, templates: np.ndarray
) -> np.ndarray:
    """Per pose: how well its blocks correlate, the share that do, the colour difference, and the
    share that is inside the frame. ``extents`` are the views' (width, height) in their units."""
    out = np.zeros((len(poses), 4), np.float32)
    steps = poses.copy()
    steps[:, :, :2] *= extents[:, None] / SIDE
    pitch = np.sqrt(np.abs(steps[:, 0, 0] * steps[:, 1, 1] - steps[:, 0, 1] * steps[:, 1, 0]))
    levels = np.log2(1.25 * pitch + 1e-6).clip(0, len(pyramid.rgb) - 1).astype(int)
    for level in set(levels.tolist()):
        rows = np.flatnonzero(levels == level)
        out[rows] = _likeness(pyramid.rgb[level], steps[rows] / 2**level, templates[rows])
    return out


@kernel
def _likeness(rgb: np.ndarray, steps: np.ndarray, templates: np.ndarray) -> np.ndarray:
    out = np.zeros((len(steps), 4), np.float32)
    seen, inside = np.empty((4, _PADDED**2), np.float32), np.empty(_PADDED**2, np.bool_)
    taught, block = np.empty((5, SIDE**2), np.float32), np.empty((2, _BLOCK**2), np.float32)
    means = np.empty((_N_BLOCKS, 2, 3), np.float32)  # of the template and of the frame
    trust = np.empty(_N_BLOCKS, np.float32)
    for i in range(len(steps)):
        _warp_back(rgb, steps[i], seen, inside)
        _as_planes(templates[i].reshape(-1), taught)
        every, shown, good = 1e-6, 1e-6, 1e-6
        means[:], trust[:] = 0, 0
        for number in range(_N_BLOCKS):
            top, left = number // _ACROSS * _BLOCK, number % _ACROSS * _BLOCK
            own, at = top * SIDE + left, (top + _SLACK) * _PADDED + left + _SLACK
            area, energy = _cut_block(taught, own, block)
            if area < 16:
                continue
            weight = area * energy / (energy + 100 * area)  # flat blocks prove nothing
            every += weight
            if not inside[at + _BLOCK // 2 * (_PADDED + 1)]:
                continue
            best = _best_correlation(seen, _GREY * _PADDED**2 + at, block, area, energy)
            shown += weight
            out[i, 0] += weight * best**3
            agreement = min(max((best - 0.6) / 0.25, 0), 1)
            good += weight * agreement
            trust[number] = weight * (0.1 + agreement)  # a hidden block has another colour
            for k in range(3):
                means[number, 0, k] = _covered(taught, k * SIDE**2 + own, SIDE, block) / area
                means[number, 1, k] = _covered(seen, k * _PADDED**2 + at, _PADDED, block) / area
        out[i, 0], out[i, 1] = out[i, 0] / shown, good / shown
        out[i, 2], out[i, 3] = _colour_gap(means, trust), shown / every
    return out


@kernel
def _warp_back(rgb: np.ndarray, step: np.ndarray, seen: np.ndarray, inside: np.ndarray) -> None:
    """Red, green, blue and grey planes under a template."""
    (height, width), flat = rgb.shape[:2], rgb.reshape(-1)
    last_x, last_y, zero = np.float32(width - 1), np.float32(height - 1), np.float32(0)
    (xx, xy, x0), (yx, yy, y0) = step[0], step[1]
    us, vs = np.empty_like(seen[0]), np.empty_like(seen[0])
    places, near = np.empty((4, len(us)), np.uint32), np.empty((4, len(us)), np.uint32)
    for i in range(len(us)):
        down = np.floor((np.float32(np.int32(i)) + np.float32(0.5)) * np.float32(1 / _PADDED))
        u = np.float32(np.int32(i)) - down * np.float32(_PADDED) + np.float32(0.5 - _PADDED / 2)
        v = down + np.float32(0.5 - _PADDED / 2)
        x, y = xx * u + xy * v + x0 - np.float32(0.5), yx * u + yy * v + y0 - np.float32(0.5)
        inside[i] = (x > np.float32(-1)) & (x < last_x + np.float32(1))
        inside[i] &= (y > np.float32(-1)) & (y < last_y + np.float32(1))
        x, y = min(x if x > zero else zero, last_x), min(y if y > zero else zero, last_y)
        us[i], vs[i] = x - np.floor(x), y - np.floor(y)
        at = np.uint32(3 * (np.int32(y) * width + np.int32(x)))
        right, below = 3 * (x < last_x), 3 * width * (y < last_y)
        places[0, i], places[1, i] = at, at + right
        places[2, i], places[3, i] = at + below, at + below + right
    for corner in range(4):
        for i in range(len(us)):
            at = places[corner, i]
            near[corner, i] = two_bytes(flat, at) | flat[at + np.uint32(2)] << 16
    for k in range(3):
        shift = np.uint32(8 * k)
        for i in range(len(us)):
            a, b = _byte(near[0, i], shift), _byte(near[1, i], shift)
            c, d = _byte(near[2, i], shift), _byte(near[3, i], shift)
            upper, lower = a + us[i] * (b - a), c + us[i] * (d - c)
            seen[k, i] = upper + vs[i] * (lower - upper)
    for i in range(len(us)):
        seen[_GREY, i] = _grey(seen[0, i], seen[1, i], seen[2, i])


@kernel
def _byte(packed: np.uint32, shift: np.uint32) -> np.float32:
    return np.float32(np.uint8(packed >> shift))


@kernel
def _grey(red: np.float32, green: np.float32, blue: np.float32) -> np.float32:
    return np.float32(0.3) * red + np.float32(0.59) * green + np.float32(0.11) * blue


@kernel
def _as_planes(rgba: np.ndarray, out: np.ndarray) -> None:
    """Red, green, blue, grey and opacity."""
    for i in range(SIDE**2):
        red, green = np.float32(rgba[4 * i]), np.float32(rgba[4 * i + 1])
        blue, alpha = np.float32(rgba[4 * i + 2]), np.float32(rgba[4 * i + 3])
        out[0, i], out[1, i], out[2, i] = red, green, blue
        out[_GREY, i], out[_OPACITY, i] = _grey(red, green, blue), alpha * np.float32(1 / 255)


@kernel
def _cut_block(taught: np.ndarray, at: int, block: np.ndarray) -> tuple[np.float32, np.float32]:
    """Write a block's opacity, then its centred grey times that. Returns their area and energy."""
    areas = energies = repeat(np.float32(0))
    for y in range(0, _BLOCK, 2):
        solid = load_halves(taught, _OPACITY * SIDE**2 + at + y * SIDE, SIDE)
        store(block, y * _BLOCK, solid)
        areas = add(areas, solid)
    area, at = total(areas), at + _GREY * SIDE**2
    mean = repeat(_covered(taught, at, SIDE, block) / max(area, np.float32(1)))
    for y in range(0, _BLOCK, 2):
        centred = subtract(load_halves(taught, at + y * SIDE, SIDE), mean)
        pattern = times(centred, load(block, y * _BLOCK))
        store(block, (_BLOCK + y) * _BLOCK, pattern)
        energies = multiply_add(pattern, centred, energies)
    return area, total(energies)


@kernel
def _covered(planes: np.ndarray, at: int, stride: int, block: np.ndarray) -> np.float32:
    """The sum of a block of values, weighted by the template's opacity."""
    sums = repeat(np.float32(0))
    for y in range(0, _BLOCK, 2):
        values = load_halves(planes, at + y * stride, stride)
        sums = multiply_add(values, load(block, y * _BLOCK), sums)
    return total(sums)


@kernel
def _best_correlation(
    seen: np.ndarray, at: int, block: np.ndarray, area: np.float32, energy: np.float32
) -> float:
    """Climb from no shift to the nearest best one."""
    best = np.float32(-1)
    for _ in range(_SLACK):
        start = at
        for shift in range(9):
            here = start + (shift // 3 - 1) * _PADDED + shift % 3 - 1
            sums = squares = products = repeat(np.float32(0))
            for y in range(0, _BLOCK, 2):
                values = load_halves(seen, here + y * _PADDED, _PADDED)
                covered = times(values, load(block, y * _BLOCK))
                sums, squares = add(sums, covered), multiply_add(covered, values, squares)
                products = multiply_add(values, load(block, (_BLOCK + y) * _BLOCK), products)
            spread = abs(total(squares) - total(sums) ** 2 / area) + np.float32(4) * area
            correlation = total(products) / np.sqrt(spread * (energy + np.float32(1e-3)))
            if correlation > best:
                best, at = correlation, here
        if at == start:
            break
    return max(float(best), 0.0)


@kernel
def _colour_gap(means: np.ndarray, trust: np.ndarray) -> float:
    """The mean difference in opponent colour, after allowing for a tint that light could give."""
    totals = np.ones((2, 3))
    for block in range(len(trust)):
        for k in range(3):
            totals[0, k] += trust[block] * means[block, 0, k]
            totals[1, k] += trust[block] * means[block, 1, k]
    gains = totals[0] / totals[1]
    exposure = gains.prod() ** (1 / 3)
    gains = exposure * np.minimum(np.maximum(gains / exposure, 1 / _MOST_TINT), _MOST_TINT)
    gap = 0.0
    for block in range(len(trust)):
        r0, g0, b0 = means[block, 0]
        r1, g1, b1 = (
            means[block, 1, 0] * gains[0],
            means[block, 1, 1] * gains[1],
            means[block, 1, 2] * gains[2],
        )
        own, other = 1 / (max(r0, g0, b0) + 20), 1 / (max(r1, g1, b1) + 20)
        red, green, blue = r0 * own - r1 * other, g0 * own - g1 * other, b0 * own - b1 * other
        gap += trust[block] * np.hypot(red - 0.5 * (green + blue), 0.866 * (green - blue))
    return gap / (trust.sum() + 1e-6)
