"""From matched patches to poses: weighted Hough votes, then a robust fit at each peak.

A pose is a 2x3 matrix from a view's own units (box sides, from its centre) to frame pixels.
"""

import math

import numpy as np

from sightword.compute.jit import borrowing, kernel
from sightword.compute.logarithm import quick_log2
from sightword.compute.ordering import counted_order
from sightword.features.pyramid import ring

# The columns of a match.
VIEW_X, VIEW_Y, X, Y, SIZE, COS, SIN, WEIGHT, TURN = range(9)

STRONG = 7
"""A pose with this many agreeing patches is rarely chance."""

_BIN = 0.42  # of the object's side; a bin is also an octave deep and 45 degrees wide
_CIRCLE = ring(1, 1024)
_OCTAVES = 16
_SCRAMBLE = np.uint64(0x2545F4914F6CDD1D)
_TOLERANCES = (0.25, 0.12, 0.07, 0.07)  # of the object's side, round by round
_STIFFNESS = 0.03
_RATIO = 0.95  # of squared distances, to the match and to chance, at which a weight is zero
_SAME_CORNER = 0.08  # of the object's side
_SAME = 0.3  # how much further chance lies when one object has all the neighbours


@kernel
def weighted_matches(
    frames: np.ndarray,
    neighbours: np.ndarray,
    distances: np.ndarray,
    entries: np.ndarray,
    view_objects: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Matches, with their views and frame patches, and sorted by those. ``entries`` is
    `Shard.placed`. A weight is the margin over chance, which is the last neighbour, or for an
    object that fills the list, a step beyond it."""
    matches = np.empty((neighbours.size, TURN + 1), np.float32)
    views, patches = np.empty(neighbours.size, np.int32), np.empty(neighbours.size, np.int32)
    count, k = 0, neighbours.shape[1]
    # The entries lie all over memory. In a loop that does nothing else, the waits overlap.
    near, objects = np.empty((len(frames), k, 5), np.float32), np.empty(k, np.int64)
    gathered = near.reshape(-1)
    for at, entry in enumerate(neighbours.reshape(-1)[: neighbours.size * min(len(entries), 1)]):
        for column in range(5):
            gathered[np.uint64(5 * at + column)] = entries[np.uint64(max(entry, 0)), column]
    for i in range(len(frames)):
        last = k - 1
        while last > 0 and neighbours[i, last] < 0:
            last -= 1
        for j in range(last + 1 if last else 0):
            objects[j] = view_objects[int(near[i, j, 4])] if near[i, j, 4] >= 0 else -1
        first = count
        for j in range(last):
            same, view, u, v = 0, int(near[i, j, 4]), near[i, j, 0], near[i, j, 1]
            for other in range(last + 1):
                gap = abs(near[i, other, 0] - u) + abs(near[i, other, 1] - v)
                elsewhere = (near[i, other, 4] == view) & (gap >= _SAME_CORNER)
                same += (objects[other] == objects[j]) & ~elsewhere
            chance = distances[i, last] * (1 + _SAME * (same - 1) / k) + 1e-6
            weight = _RATIO - distances[i, j] / chance
            wanted = (view >= 0) & (weight > 0)
            for earlier in range(first, count):  # the same corner, learned at another scale
                gap = abs(matches[earlier, VIEW_X] - u) + abs(matches[earlier, VIEW_Y] - v)
                wanted &= (views[earlier] != view) | (gap >= _SAME_CORNER)
            matches[count, VIEW_X], matches[count, VIEW_Y], matches[count, WEIGHT] = u, v, weight
            matches[count, SIZE] = frames[i, 2] / near[i, j, 2]
            matches[count, TURN] = frames[i, 3] - near[i, j, 3]
            views[count], patches[count] = view, i
            count += wanted
    order = counted_order(views[:count])
    out, numbers = np.empty((count, TURN + 1), np.float32), np.empty((2, count), np.int32)
    for row, i in enumerate(order):
        for column in (VIEW_X, VIEW_Y, SIZE, WEIGHT, TURN):
            out[row, column] = matches[i, column]
        step = int(np.rint(matches[i, TURN] * (len(_CIRCLE) / (2 * np.pi)))) % len(_CIRCLE)
        out[row, COS], out[row, SIN] = _CIRCLE[step, 0], _CIRCLE[step, 1]
        out[row, X], out[row, Y] = frames[patches[i], 0], frames[patches[i], 1]
        numbers[0, row], numbers[1, row] = views[i], patches[i]
    return out, numbers[0], numbers[1]


@borrowing
def _centre(match: np.ndarray) -> tuple[float, float]:
    cos, sin = match[SIZE] * match[COS], match[SIZE] * match[SIN]
    return (
        match[X] - cos * match[VIEW_X] + sin * match[VIEW_Y],
        match[Y] - sin * match[VIEW_X] - cos * match[VIEW_Y],
    )


@kernel
def hough_support(matches: np.ndarray, views: np.ndarray) -> np.ndarray:
    """Each match's fullest bin of (view, size, angle, centre), over four staggered grids."""
    places = np.empty((len(matches), 4), np.float32)
    for i in range(len(matches)):
        places[i, 0], places[i, 1] = _centre(matches[i])
        places[i, 2] = min(max(quick_log2(matches[i, SIZE]), 0), _OCTAVES - 1)
        places[i, 3] = matches[i, TURN] / (np.pi / 4) + 16
    support, slots = np.zeros(len(matches), np.float32), np.empty(len(matches), np.int64)
    table = np.empty(1 << int(math.log2(8.0 * len(matches) + 1) + 1), np.float32)  # hashed bins
    for grid in range(4):
        table[:] = 0
        per_pixel = 1 / (_BIN * 2 ** (np.arange(_OCTAVES) - 0.25 * grid + 0.5))
        shift_x, shift_y = (
            0.5 * (grid & 1) + 0.25 * (grid >> 1),
            0.5 * (grid >> 1) + 0.25 * (grid & 1),
        )
        for i in range(len(matches)):
            octave = int(places[i, 2] + 0.25 * grid)
            key = (views[i] * _OCTAVES + octave) * 8 + (int(places[i, 3] + 0.75 * grid) & 7)
            key = key * 1021 + int(places[i, 0] * per_pixel[octave] + shift_x + 100)
            key = key * 1021 + int(places[i, 1] * per_pixel[octave] + shift_y + 100)
            slots[i] = np.int64(np.uint64(key) * _SCRAMBLE >> np.uint64(32)) & (len(table) - 1)
            table[slots[i]] += matches[i, WEIGHT]
        for i in range(len(matches)):
            support[i] = max(support[i], table[slots[i]])
    return support


@kernel
def fit_poses(
    matches: np.ndarray, views: np.ndarray, patches: np.ndarray, seeds: np.ndarray, weak: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Grow a pose from each seed not yet used, until ``weak`` of them have come to little.

    Matches come sorted by view, then patch. Returns the poses, their views, their (weight, count)
    of agreeing patches, and the pose that each match agrees with (or -1).
    """
    most = weak + len(matches) // STRONG
    poses, fitted = np.empty((most, 2, 3), np.float32), np.empty(most, np.int32)
    totals = np.zeros((most, 2), np.float32)
    explained, count = np.full(len(matches), -1, np.int32), 0
    weights = np.zeros(len(matches), np.float32)
    for seed in seeds:
        if weak == 0 or count == most:
            break
        if explained[seed] >= 0:
            continue
        low = high = seed
        while low and views[low - 1] == views[seed]:
            low -= 1
        while high < len(views) and views[high] == views[seed]:
            high += 1
        pose, (x, y), row = poses[count], _centre(matches[seed]), matches[seed]
        pose[0, 0] = pose[1, 1] = row[SIZE] * row[COS]
        pose[0, 1], pose[1, 0] = -row[SIZE] * row[SIN], row[SIZE] * row[SIN]
        pose[0, 2], pose[1, 2] = x, y
        for turn, tolerance in enumerate(_TOLERANCES):
            _agreement(matches[low:high], patches[low:high], pose, tolerance, weights[low:high])
            _refit(matches[low:high], weights[low:high], pose, _STIFFNESS if turn else 1e3)
        agreeing, weight = 0, np.float32(0)
        for i in range(low, high):
            if weights[i] > 0 and explained[i] < 0:
                agreeing, weight = agreeing + 1, weight + weights[i]
        weak -= agreeing < STRONG
        if agreeing >= 2:
            totals[count, 0], totals[count, 1], fitted[count] = weight, agreeing, views[seed]
            for i in range(low, high):
                explained[i] = count if weights[i] > 0 and explained[i] < 0 else explained[i]
            count += 1
    return poses[:count], fitted[:count], totals[:count], explained


@borrowing
def _agreement(
    matches: np.ndarray, patches: np.ndarray, pose: np.ndarray, tolerance: float, out: np.ndarray
) -> None:
    """Each match's weight under a pose: zero unless its place, size and angle all agree."""
    cos, sin = (pose[0, 0] + pose[1, 1]) / 2, (pose[1, 0] - pose[0, 1]) / 2
    size = np.sqrt(cos * cos + sin * sin) + 1e-6
    reach, taken = (tolerance * size + 2) ** 2, -1
    for i in range(len(matches)):
        out[i] = 0
        if matches[i, COS] * cos + matches[i, SIN] * sin < 0.82 * size:
            continue
        u, v = matches[i, VIEW_X], matches[i, VIEW_Y]
        dx = pose[0, 0] * u + pose[0, 1] * v + pose[0, 2] - matches[i, X]
        dy = pose[1, 0] * u + pose[1, 1] * v + pose[1, 2] - matches[i, Y]
        miss = (dx * dx + dy * dy) / reach
        if miss < 1 and 0.62 < matches[i, SIZE] / size < 1.6 and patches[i] != taken:
            out[i], taken = matches[i, WEIGHT] * (1 - miss), patches[i]


@borrowing
def _refit(matches: np.ndarray, weights: np.ndarray, pose: np.ndarray, stiffness: float) -> None:
    """A weighted affine fit, drawn towards the best similarity as far as the points are few."""
    total, count, own_cos, own_sin = 0.0, 0.0, 0.0, 0.0
    u0, v0, x0, y0 = 0.0, 0.0, 0.0, 0.0
    for i in range(len(matches)):
        w = weights[i]
        if w > 0:
            total, count = total + w, count + 1
            u0, v0 = u0 + w * matches[i, VIEW_X], v0 + w * matches[i, VIEW_Y]
            x0, y0 = x0 + w * matches[i, X], y0 + w * matches[i, Y]
            own_cos += w * matches[i, SIZE] * matches[i, COS]
            own_sin += w * matches[i, SIZE] * matches[i, SIN]
    if count == 0:
        return
    u0, v0, x0, y0 = u0 / total, v0 / total, x0 / total, y0 / total
    uu, uv, vv, ux, uy, vx, vy = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    for i in range(len(matches)):
        w = weights[i] / total
        if w > 0:
            u, v = matches[i, VIEW_X] - u0, matches[i, VIEW_Y] - v0
            x, y = matches[i, X] - x0, matches[i, Y] - y0
            uu, uv, vv = uu + w * u * u, uv + w * u * v, vv + w * v * v
            ux, uy, vx, vy = ux + w * u * x, uy + w * u * y, vx + w * v * x, vy + w * v * y
    own = 0.002  # each patch's own size and angle count as a small baseline
    cos = (ux + vy + own * own_cos / total) / (uu + vv + own)
    sin = (uy - vx + own * own_sin / total) / (uu + vv + own)
    pull = stiffness / count
    uu, vv = uu + pull, vv + pull
    ux, vx, uy, vy = ux + pull * cos, vx - pull * sin, uy + pull * sin, vy + pull * cos
    determinant = uu * vv - uv * uv
    pose[0, 0], pose[0, 1] = (ux * vv - vx * uv) / determinant, (vx * uu - ux * uv) / determinant
    pose[1, 0], pose[1, 1] = (uy * vv - vy * uv) / determinant, (vy * uu - uy * uv) / determinant
    pose[0, 2] = x0 - pose[0, 0] * u0 - pose[0, 1] * v0
    pose[1, 2] = y0 - pose[1, 0] * u0 - pose[1, 1] * v0
