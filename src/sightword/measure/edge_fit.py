"""Moving a pose until its view's edge points lie on the image's edges, and how well they do.

Here a pose is a float32 homography, shape (3, 3), from a view's units to the input's pixels.
"""

import numpy as np

from sightword.compute.copying import copy_into
from sightword.compute.jit import borrowing, inlined
from sightword.compute.scratch import scratch
from sightword.compute.solve import solve_in_place
from sightword.features.packed import Packed, level_for, read_colours
from sightword.teaching.edges import BLUE, GREEN, NORMAL_X, NORMAL_Y, ON_OUTLINE, RED, U, V

_FINEST = 0.8  # pixels between samples, below which they would only interpolate
_FEW = 64  # points, below which a fit is only a rough one
_FAINT_OUTLINE = np.float32(60)  # on another background, its taught contrast means little
_NOISE = np.float32(5)  # a change of colour that means nothing

# How firmly each unknown is held, against the data's own pull of about 0.1: x, y, size, turn, two
# kinds of stretch, two of perspective, and growth of the outline, which blur and exposure cause.
_HELD = 1e6
SHIFT = np.array([0.01, 0.01])
AFFINE = np.array([0.01, 0.01, 0.004, 0.001, 0.03, 0.03])
RIGID = np.array([1e-3, 1e-3, 1e-4, 1e-4, _HELD, _HELD, _HELD, _HELD, 0.01])
PERSPECTIVE = np.array([1e-3, 1e-3, 1e-4, 1e-4, 3e-4, 3e-4, 1e-4, 1e-4, 0.01])


@borrowing
def jacobian(pose: np.ndarray, u: np.float32, v: np.float32) -> tuple[np.float32, ...]:
    """Where a point of the view lands, (x, y), and the 2x2 linear map around it."""
    unit = np.float32(1) / (pose[2, 0] * u + pose[2, 1] * v + pose[2, 2])
    x = (pose[0, 0] * u + pose[0, 1] * v + pose[0, 2]) * unit
    y = (pose[1, 0] * u + pose[1, 1] * v + pose[1, 2]) * unit
    a, b = (pose[0, 0] - x * pose[2, 0]) * unit, (pose[0, 1] - x * pose[2, 1]) * unit
    return x, y, a, b, (pose[1, 0] - y * pose[2, 0]) * unit, (pose[1, 1] - y * pose[2, 1]) * unit


@borrowing
def step_of(pose: np.ndarray, pitch: float) -> np.float32:
    """The size in the image of the pixels in which a view's edges were found."""
    _, _, a, b, c, d = jacobian(pose, np.float32(0), np.float32(0))
    return np.float32(max(pitch * np.sqrt(abs(a * d - b * c)), _FINEST))


@borrowing
def print_of(edges: np.ndarray, out: np.ndarray) -> int:
    """Write the points that are not on the outline, and return their number."""
    count = 0
    for point in range(len(edges)):
        copy_into(out[count], edges[point])
        count += not edges[point, ON_OUTLINE]
    return count


@borrowing
def _place(edges: np.ndarray, pose: np.ndarray, out: np.ndarray) -> None:
    """Write the edge points' x and y in the image, and their unit normals there: shape (4, n)."""
    own, columns = scratch((3, 3), np.float32), scratch((NORMAL_Y + 1, len(edges)), np.float32)
    copy_into(own, pose)  # so that the second loop vectorises
    for i in range(len(edges)):
        for k in range(len(columns)):
            columns[k, i] = edges[i, k]
    for i in range(len(edges)):
        out[0, i], out[1, i], a, b, c, d = jacobian(own, columns[U, i], columns[V, i])
        across, down = columns[NORMAL_X, i], columns[NORMAL_Y, i]
        nx, ny = d * across - c * down, a * down - b * across
        unit = np.float32(1) / np.sqrt(nx * nx + ny * ny + np.float32(1e-12))
        out[2, i], out[3, i] = nx * unit, ny * unit


@inlined
def _nearest_edges(
    image: Packed, edges: np.ndarray, placed: np.ndarray, step: np.float32, reach: int
) -> tuple[np.ndarray, np.ndarray]:
    """Per point, the distance to the likeliest edge along its normal, and that edge's weight.

    Print must change colour the way that it did. An outline may lie on any background.
    """
    count, level = len(edges), level_for(image.levels, step)
    colours = scratch((2 * reach + 4, 3, count), np.float32)
    xs, ys = scratch(count, np.float32), scratch(count, np.float32)
    for k in range(len(colours)):
        along = np.float32(k - reach - 1.5) * step
        for i in range(count):
            xs[i], ys[i] = placed[0, i] + along * placed[2, i], placed[1, i] + along * placed[3, i]
        read_colours(image.values, level, xs, ys, colours[k])
    own, profile = scratch((5, count), np.float32), scratch((len(colours) - 1, count), np.float32)
    for i in range(count):
        red, green, blue = edges[i, RED], edges[i, GREEN], edges[i, BLUE]
        own[3, i] = np.sqrt(red * red + green * green + blue * blue) + _NOISE
        own[3, i] = min(own[3, i], _FAINT_OUTLINE) if edges[i, ON_OUTLINE] else own[3, i]
        signed = np.float32(0.4) * (np.float32(1) - edges[i, ON_OUTLINE])
        gain, own[4, i] = signed / own[3, i], np.float32(1) - signed
        own[0, i], own[1, i], own[2, i] = gain * red, gain * green, gain * blue
    for k in range(len(profile)):
        before, after = colours[k], colours[k + 1]
        for i in range(count):
            r, g = after[0, i] - before[0, i], after[1, i] - before[1, i]
            b = after[2, i] - before[2, i]
            size = own[4, i] * np.sqrt(r * r + g * g + b * b)
            profile[k, i] = size + r * own[0, i] + g * own[1, i] + b * own[2, i]
    distances, weights = scratch(count, np.float32), scratch(count, np.float32)
    distances[:], weights[:] = 0, 0
    right, bottom = np.float32(image.levels[0, 1] - 1), np.float32(image.levels[0, 2] - 1)
    half, one, falloff = np.float32(0.5), np.float32(1), np.float32(0.6 / (reach + 0.5) ** 2)
    for k in range(1, len(profile) - 1):
        for i in range(count):
            behind, here, ahead = profile[k - 1, i], profile[k, i], profile[k + 1, i]
            offset = np.float32(k - 1 - reach) + half * (behind - ahead) / (
                behind + ahead - here - here
            )
            weight = (
                here / (here + np.float32(0.25) * own[3, i]) * (one - falloff * offset * offset)
            )
            better = (here > 0) & (here >= behind) & (here > ahead) & (weight > weights[i])
            better &= (placed[0, i] > one) & (placed[0, i] < right)
            better &= (placed[1, i] > one) & (placed[1, i] < bottom)
            distances[i] = offset * step if better else distances[i]
            weights[i] = weight if better else weights[i]
    return distances, weights


@borrowing
def fit_once(
    image: Packed,
    edges: np.ndarray,
    pose: np.ndarray,
    step: np.float32,
    reach: int,
    held: np.ndarray,
) -> float:
    """One robust least-squares step, in place, with the unknowns that are ``held`` so firmly.

    Returns the share of points that then lie on an edge. A miss of a quarter step counts half.
    """
    placed, count, n = scratch((4, len(edges)), np.float32), len(edges), len(held)
    _place(edges, pose, placed)
    distances, sureness = _nearest_edges(image, edges, placed, step, reach)
    x0, y0, xx, xy, yx, yy = jacobian(pose, np.float32(0), np.float32(0))
    unit = np.float32(1) / (np.sqrt(abs(xx * yy - xy * yx)) + np.float32(1e-6))
    rows = scratch((10, count), np.float32)  # how each unknown moves a point along its normal
    for i in range(count):
        x, y, nx, ny = (
            (placed[0, i] - x0) * unit,
            (placed[1, i] - y0) * unit,
            placed[2, i],
            placed[3, i],
        )
        rows[0, i], rows[1, i], rows[2, i], rows[3, i] = nx, ny, nx * x + ny * y, ny * x - nx * y
        rows[4, i], rows[5, i] = nx * x - ny * y, nx * y + ny * x
        rows[6, i], rows[7, i], rows[8, i] = -x * rows[2, i], -y * rows[2, i], edges[i, ON_OUTLINE]
    copy_into(rows[n], distances)
    weights, misses = scratch(count, np.float32), scratch(count, np.float32)
    system, change = scratch((n, n + 1), np.float64), scratch(9, np.float64)
    copy_into(weights, sureness)
    one, sharpness = np.float32(1), np.float32(4) / (step * step)
    for _ in range(2 if count < _FEW else 3):
        for a in range(n):
            for b in range(a, n + 1):
                total = np.float32(0)
                for i in range(count):
                    total += weights[i] * rows[a, i] * rows[b, i]
                system[a, b] = total
                if b < n:
                    system[b, a] = total
            system[a, a] += held[a] * (0.4 * count)
        solve_in_place(system)
        copy_into(misses, distances)
        for a in range(n):
            for i in range(count):
                misses[i] -= rows[a, i] * np.float32(system[a, n])
        for i in range(count):
            weights[i] = sureness[i] / (one + sharpness * misses[i] * misses[i])
    close = np.float32(0)
    for i in range(count):
        close += np.float32(sureness[i] > 0.3) / (one + 4 * sharpness * misses[i] * misses[i])

    for a in range(len(change)):
        change[a] = system[a, n] if a < n else 0
    dx, dy, grow, turn, stretch, shear, lean_x, lean_y, _ = change
    for k in range(3):
        x, y = (pose[0, k] - x0 * pose[2, k]) * unit, (pose[1, k] - y0 * pose[2, k]) * unit
        deeper = (lean_x * x + lean_y * y) * unit
        pose[0, k] += (grow + stretch) * x + (shear - turn) * y + dx * pose[2, k] + x0 * deeper
        pose[1, k] += (shear + turn) * x + (grow - stretch) * y + dy * pose[2, k] + y0 * deeper
        pose[2, k] += deeper
    return float(close / count)


@borrowing
def point_agreements(
    image: Packed, edges: np.ndarray, pose: np.ndarray, step: np.float32, out: np.ndarray
) -> None:
    """Write shape (3, n): whether each point is in the image; how far the gradient there follows
    its normal, where chance gives 0 and a copy nearly 1; and how far the colour changes rightly."""
    count, level = len(edges), level_for(image.levels, step)
    xs, ys = scratch(count, np.float32), scratch(count, np.float32)
    around, placed = scratch((4, 3, count), np.float32), scratch((4, count), np.float32)
    _place(edges, pose, placed)
    for k, (across, along) in enumerate(((1, 0), (-1, 0), (0, 1), (0, -1))):
        a, b = np.float32(across) * step, np.float32(along) * step
        for i in range(count):
            xs[i] = placed[0, i] + a * placed[2, i] - b * placed[3, i]
            ys[i] = placed[1, i] + a * placed[3, i] + b * placed[2, i]
        read_colours(image.values, level, xs, ys, around[k])
    width, height = np.float32(image.levels[0, 1]), np.float32(image.levels[0, 2])
    for i in range(count):
        own = normal = tangent = product = np.float32(0)
        for k in range(3):
            change, beside = around[0, k, i] - around[1, k, i], around[2, k, i] - around[3, k, i]
            normal, tangent = normal + change * change, tangent + beside * beside
            own, product = own + edges[i, RED + k] ** 2, product + change * edges[i, RED + k]
        energy = normal + tangent + _NOISE * _NOISE + min(np.float32(0.02) * own, np.float32(200))
        x, y = placed[0, i], placed[1, i]
        out[0, i] = (x > 0) & (x < width) & (y > 0) & (y < height)
        out[1, i], out[2, i] = (normal - tangent) / energy, product / np.sqrt(energy * (own + 1))


@borrowing
def agreement(points: np.ndarray, edges: np.ndarray) -> tuple[float, float, float]:
    """The mean of all `point_agreements`, of the outline's, and of the colours of the print's."""
    outline = inner = signed = known = n_outline = n_inner = n_known = 0.0
    for i in range(len(edges)):
        if not points[0, i]:
            continue
        if edges[i, RED] or edges[i, GREEN] or edges[i, BLUE]:
            known, n_known = known + points[1, i], n_known + 1
        if edges[i, ON_OUTLINE]:
            outline, n_outline = outline + points[1, i], n_outline + 1
        else:
            inner, signed, n_inner = inner + points[1, i], signed + points[2, i], n_inner + 1
    overall = (outline + inner) / max(n_outline + n_inner, len(edges) / 2)
    overall = max(overall, known / max(n_known, len(edges) / 3))  # but for a crop's border
    # A kind of point that is scarce leans on the others.
    return (
        overall,
        (outline + 4 * overall) / (n_outline + 4),
        (signed + 4 * overall) / (n_inner + 4),
    )


@borrowing
def worst_outline(points: np.ndarray, edges: np.ndarray, mean: float) -> float:
    """The agreement in the outline's two worst eighths. Each leans on the ``mean`` by one point."""
    sums, counts = scratch(8, np.float64), scratch(8, np.float64)
    sums[:], counts[:] = mean, 1
    for i in range(len(edges)):
        u, v, shown = edges[i, U], edges[i, V], points[0, i] * edges[i, ON_OUTLINE]
        eighth = 4 * (u > 0) + 2 * (v > 0) + (abs(u) > abs(v))
        sums[eighth] += shown * points[1, i]
        counts[eighth] += shown
    worst = second = 1.0
    for eighth in range(8):
        here = sums[eighth] / counts[eighth]
        worst, second = min(worst, here), min(second, max(worst, here))
    return (worst + second) / 2
