"""Checking a pose against the pixels: does the frame, warped back, look like the view?"""

import cv2
import numpy as np

from sightword import boxes
from sightword.compute.jit import kernel
from sightword.features.pyramid import Pyramid
from sightword.teaching.canvas import warped
from sightword.teaching.views import View

SIDE = 40  # of a template
_BLOCK = 8
_SLACK = 2  # a block may shift this far, since packets bend and boxes have depth
_N_BLOCKS = (SIDE // _BLOCK) ** 2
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
    for level in np.unique(levels).tolist():
        rows = np.flatnonzero(levels == level)
        out[rows] = _likeness(pyramid.rgb[level], steps[rows] / 2**level, templates[rows])
    return out


@kernel
def _likeness(rgb: np.ndarray, steps: np.ndarray, templates: np.ndarray) -> np.ndarray:
    out = np.zeros((len(steps), 4), np.float32)
    seen, inside = (
        np.empty((4, _PADDED, _PADDED), np.float32),
        np.empty((_PADDED, _PADDED), np.bool_),
    )
    pattern, solid = np.empty((_BLOCK, _BLOCK), np.float32), np.empty((_BLOCK, _BLOCK), np.float32)
    means = np.empty((_N_BLOCKS, 2, 3), np.float32)  # of the template and of the frame
    trust = np.empty(_N_BLOCKS, np.float32)
    for i in range(len(steps)):
        _warp_back(rgb, steps[i], seen, inside)
        template, every, shown, good = templates[i], 1e-6, 1e-6, 1e-6
        for top in range(0, SIDE, _BLOCK):
            for left in range(0, SIDE, _BLOCK):
                area, mean, energy = 0.0, 0.0, 0.0
                block = top // _BLOCK * (SIDE // _BLOCK) + left // _BLOCK
                sums = means[block]
                sums[:], trust[block] = 0, 0
                for y in range(_BLOCK):
                    for x in range(_BLOCK):
                        red, green = template[top + y, left + x, 0], template[top + y, left + x, 1]
                        blue, alpha = template[top + y, left + x, 2], template[top + y, left + x, 3]
                        w = solid[y, x] = alpha / 255
                        pattern[y, x] = np.float32(0.3 * red + 0.59 * green + 0.11 * blue)
                        area, mean = area + w, mean + w * pattern[y, x]
                        for k in range(3):
                            sums[0, k] += w * template[top + y, left + x, k]
                            sums[1, k] += w * seen[k, top + y + _SLACK, left + x + _SLACK]
                if area < 16:
                    continue
                for y in range(_BLOCK):
                    for x in range(_BLOCK):
                        centred = pattern[y, x] - mean / area
                        pattern[y, x] = solid[y, x] * centred
                        energy += pattern[y, x] * centred
                weight = area * energy / (energy + 100 * area)  # flat blocks prove nothing
                every += weight
                if not inside[top + _SLACK + _BLOCK // 2, left + _SLACK + _BLOCK // 2]:
                    continue
                best = _best_correlation(seen[3], top, left, pattern, solid, area, energy)
                shown += weight
                out[i, 0] += weight * best**3
                agreement = min(max((best - 0.6) / 0.25, 0), 1)
                good += weight * agreement
                sums /= area
                trust[block] = weight * (0.1 + agreement)  # a hidden block has another colour
        out[i, 0], out[i, 1] = out[i, 0] / shown, good / shown
        out[i, 2], out[i, 3] = _colour_gap(means, trust), shown / every
    return out


@kernel
def _warp_back(rgb: np.ndarray, step: np.ndarray, seen: np.ndarray, inside: np.ndarray) -> None:
    """Red, green, blue and grey planes under a template."""
    height, width = rgb.shape[:2]
    for j in range(_PADDED):
        for i in range(_PADDED):
            u, v = np.float32(i + 0.5 - _PADDED / 2), np.float32(j + 0.5 - _PADDED / 2)
            x = step[0, 0] * u + step[0, 1] * v + step[0, 2] - np.float32(0.5)
            y = step[1, 0] * u + step[1, 1] * v + step[1, 2] - np.float32(0.5)
            inside[j, i] = -1 < x < width and -1 < y < height
            left, top = min(max(int(x), 0), width - 1), min(max(int(y), 0), height - 1)
            right, bottom = min(left + 1, width - 1), min(top + 1, height - 1)
            u = min(max(x - np.float32(left), np.float32(0)), np.float32(1))
            v = min(max(y - np.float32(top), np.float32(0)), np.float32(1))
            for k in range(3):
                a, b = np.float32(rgb[top, left, k]), np.float32(rgb[top, right, k])
                c, d = np.float32(rgb[bottom, left, k]), np.float32(rgb[bottom, right, k])
                above, below = a + u * (b - a), c + u * (d - c)
                seen[k, j, i] = above + v * (below - above)
            seen[3, j, i] = 0.3 * seen[0, j, i] + 0.59 * seen[1, j, i] + 0.11 * seen[2, j, i]


@kernel
def _best_correlation(
    grey: np.ndarray,
    top: int,
    left: int,
    pattern: np.ndarray,
    solid: np.ndarray,
    area: float,
    energy: float,
) -> float:
    """Climb from no shift to the nearest best one."""
    best, at_y, at_x = -1.0, _SLACK, _SLACK
    for _ in range(_SLACK):
        from_y, from_x = at_y, at_x
        for dy in range(from_y - 1, from_y + 2):
            for dx in range(from_x - 1, from_x + 2):
                total = square = product = np.float32(0)
                for y in range(np.uint64(_BLOCK)):
                    for x in range(np.uint64(_BLOCK)):
                        value = grey[np.uint64(top + dy) + y, np.uint64(left + dx) + x]
                        total += solid[y, x] * value
                        square += solid[y, x] * value * value
                        product += pattern[y, x] * value
                spread = abs(square - total * total / area) + 4 * area
                correlation = product / np.sqrt(spread * (energy + 1e-3))
                if correlation > best:
                    best, at_y, at_x = correlation, dy, dx
        if at_y == from_y and at_x == from_x:
            break
    return max(best, 0.0)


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
