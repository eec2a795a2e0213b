"""Which views, at which turns, sizes and shifts, could fill a box: a search of its thumbnail."""

import numpy as np

from sightword.compute.jit import borrowing, kernel
from sightword.compute.scratch import scratch
from sightword.compute.selection import largest_at
from sightword.compute.simd import (
    greater_bits,
    highest,
    load,
    maximum,
    repeat,
    store,
    subtract,
    trailing_zeros,
)
from sightword.compute.vectors import WIDTH
from sightword.features.packed import Packed
from sightword.measure.thumbnails import SHIFTS, colour_score, edge_scores, thumbnail

_TURNS = 72
_SLENDER = 2.5  # the aspect from which every turn is tried, and not every third
_MOST_MISFIT = 0.45  # between the log aspects of the box and of the turned view
_COARSER = 3.0  # than the pixels in which edges were found
_LONGEST, _MARGIN = 48, 6  # of the thumbnail
_SIZES, _FEW_VIEWS = (1.0, 0.87, 1.15), 4  # with more views, only the first size is tried
_COS = np.cos(2 * np.pi * np.arange(_TURNS) / _TURNS).astype(np.float32)
_SIN = np.sin(2 * np.pi * np.arange(_TURNS) / _TURNS).astype(np.float32)
_FIRST = (SHIFTS - 1) / 2
_SHIFT_COSTS = np.float32(0.004 * ((np.indices((SHIFTS, SHIFTS)) - _FIRST) ** 2).sum(0))
_NO_SCORE = np.float32(-9)


@kernel
def best_turns(
    image: Packed, box: np.ndarray, views: np.ndarray, taught: tuple, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Up to ``count`` of the likeliest (views, poses, scores), each a peak among its turns.

    The ``views`` end at a -1, and ``taught`` is `Exemplars.for_kernels`.
    """
    while len(views) and views[-1] < 0:
        views = views[:-1]
    chosen, best = np.empty(count, np.int64), np.empty(count, np.float32)
    poses = np.zeros((count, 3, 3), np.float32)
    if not len(views):
        return chosen[:0], poses[:0], best[:0]
    hulls, pitches, _, probes, sides = taught
    width, height = max(box[2] - box[0], np.float32(1)), max(box[3] - box[1], np.float32(1))
    x, y, fits = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2, np.empty((_TURNS, 4), np.float32)
    _fit_boxes(hulls[views[0]], width, height, fits)
    pitch = _COARSER * pitches[views[0]] * fits[_least_misfit(fits, 1), 0]
    pitch = min(max(max(width, height) / _LONGEST, pitch), max(width, height))
    columns, rows = int(width / pitch) + 2 * _MARGIN + 1, int(height / pitch) + 2 * _MARGIN + 1
    planes = thumbnail(image, x, y, columns, rows, pitch)

    peaks = np.full((len(views), _TURNS), _NO_SCORE)
    placings = np.empty((len(views), _TURNS, 4), np.float32)
    for row, view in enumerate(views):
        own, n_sizes = (hulls[view], probes[view], sides[view]), 1 + 2 * (len(views) <= _FEW_VIEWS)
        _try_turns(planes, pitch, width, height, *own, n_sizes, peaks[row], placings[row])
    for i in range(count):
        row, turn = divmod(largest_at(peaks), _TURNS)
        if not peaks[row, turn] > _NO_SCORE:
            return chosen[:i], poses[:i], best[:i]
        chosen[i], best[i], peaks[row, turn] = views[row], peaks[row, turn], _NO_SCORE
        cos, sin, left, top = placings[row, turn]
        poses[i, 0, 0] = poses[i, 1, 1] = pitch * cos
        poses[i, 0, 1], poses[i, 0, 2] = -pitch * sin, x + pitch * (left - columns / 2)
        poses[i, 1, 0], poses[i, 1, 2] = pitch * sin, y + pitch * (top - rows / 2)
        poses[i, 2, 2] = 1
    return chosen, poses, best


@borrowing
def _try_turns(
    planes: np.ndarray,
    pitch: float,
    width: float,
    height: float,
    hull: np.ndarray,
    probes: np.ndarray,
    side: float,
    n_sizes: int,
    peaks: np.ndarray,
    placings: np.ndarray,
) -> None:
    """Write one view's best placing at each turn, and the scores that are peaks among them."""
    fits, scores = scratch((_TURNS, 4), np.float32), scratch(_TURNS, np.float32)
    shifted, (_, rows, columns) = scratch((SHIFTS, SHIFTS), np.float32), planes.shape
    stride = 1 if _fit_boxes(hull, width, height, fits) > _SLENDER else 3
    limit = max(_MOST_MISFIT, abs(fits[_least_misfit(fits, stride), 3]) + 0.1)
    scores[:] = _NO_SCORE
    for turn in range(0, _TURNS, stride):
        scale, u, v, misfit = fits[turn]
        for i in range(0 if abs(misfit) > limit else n_sizes):
            size = _SIZES[i] * scale
            as_taught = abs(side / size - 1) < (0.07, 0.18, 0.18)[i]
            as_taught &= i == 0 or (side < scale) == (_SIZES[i] < 1)
            zoom = np.float32((side if as_taught else size) / pitch)  # many cameras are fixed
            cos, sin = zoom * _COS[turn], zoom * _SIN[turn]
            left = np.float32(columns / 2 - zoom * u - _FIRST)
            top = np.float32(rows / 2 - zoom * v - _FIRST)
            edge_scores(planes, probes, (cos, sin, left, top), shifted)
            score, down, right = _best_shift(shifted)
            placing = cos, sin, left + np.float32(right), top + np.float32(down)
            score += 0.5 * colour_score(planes, probes, placing) - 0.3 * abs(misfit)
            if score > scores[turn]:
                scores[turn] = score
                for k in range(4):
                    placings[turn, k] = placing[k]
    for turn in range(0, _TURNS, stride):
        if scores[turn] >= max(scores[turn - stride], scores[(turn + stride) % _TURNS]):
            peaks[turn] = scores[turn]


@borrowing
def _best_shift(scores: np.ndarray) -> tuple[float, int, int]:
    top = repeat(_NO_SCORE)
    for first in range(0, SHIFTS**2, WIDTH):
        here = subtract(load(scores, first), load(_SHIFT_COSTS, first))
        store(scores, first, here)
        top = maximum(top, here)
    best, lower = highest(top), 0
    for first in range(0, SHIFTS**2, WIDTH):
        lower |= greater_bits(repeat(best), load(scores, first)) << first
    at = trailing_zeros(~lower) & SHIFTS**2 - 1
    return float(best), at // SHIFTS, at % SHIFTS


@borrowing
def _fit_boxes(hull: np.ndarray, width: float, height: float, out: np.ndarray) -> float:
    """How the hull fills the box at each turn: its scale, the (u, v) of the box's middle, and the
    misfit of their log aspects. Returns its own largest aspect."""
    reach = scratch(_TURNS, np.float32)  # how far the turned hull reaches along x
    reach[:] = -1e9
    for point in range(len(hull)):
        for turn in range(_TURNS):
            here = _COS[turn] * hull[point, 0] - _SIN[turn] * hull[point, 1]
            reach[turn] = here if here > reach[turn] else reach[turn]
    quarter, aspect = _TURNS // 4, 1.0
    for turn in range(_TURNS):
        right, left = reach[turn], reach[turn - 2 * quarter]
        down, up = reach[turn - quarter], reach[turn - 3 * quarter]
        across, high = max(right + left, np.float32(1e-3)), max(down + up, np.float32(1e-3))
        out[turn, 0] = np.sqrt((width * width + height * height) / (across * across + high * high))
        out[turn, 1], out[turn, 2] = (right - left) / 2, (down - up) / 2
        out[turn, 3] = np.log(np.float32(across * height / (high * width)))
        aspect = max(aspect, float(across / high))
    return aspect


@borrowing
def _least_misfit(fits: np.ndarray, stride: int) -> int:
    best = 0
    for turn in range(0, len(fits), stride):
        best = turn if abs(fits[turn, 3]) < abs(fits[best, 3]) else best
    return best
