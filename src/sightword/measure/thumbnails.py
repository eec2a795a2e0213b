"""A small picture of a place, with its edges' directions, and how well a view fits on it."""

import numpy as np

from sightword.compute.jit import borrowing, kernel
from sightword.compute.scratch import flat, scratch
from sightword.compute.simd import load_halves, multiply_add, repeat, store
from sightword.features.packed import Packed, level_for, read_colours
from sightword.teaching.exemplars import N_SPOTS

SHIFTS = 8
"""A view is tried at this many shifts each way at once."""

_COS, _SIN = 3, 4  # the planes after red, green and blue
_GRAIN = np.float32(600)  # a variance that is no more than noise, summed over the channels


@kernel
def thumbnail(
    image: Packed, x: float, y: float, columns: int, rows: int, pitch: float
) -> np.ndarray:
    """Planes centred on (x, y): RGB, then the doubled angle of the edges as (cos, sin), times how
    certain it is. Doubling makes an edge the same on a darker and a lighter background."""
    count, level = rows * columns, level_for(image.levels, 1.2 * pitch)
    xs, ys = np.empty(count, np.float32), np.empty(count, np.float32)
    for row in range(rows):
        for column in range(columns):
            ys[row * columns + column] = y + (row - (rows - 1) / 2) * pitch
            xs[row * columns + column] = x + (column - (columns - 1) / 2) * pitch
    out, tensors = np.zeros((5, count), np.float32), np.zeros((3, count), np.float32)
    read_colours(image.values, level, xs, ys, out)
    # Rows run on into each other, which spoils only the outermost margin.
    inner = count - 2 * columns
    cos, sin, energy = tensors[0, columns:], tensors[1, columns:], tensors[2, columns:]
    for k in range(3):
        above, below = out[k], out[k, 2 * columns :]
        before, after = out[k, columns - 1 :], out[k, columns + 1 :]
        for i in range(inner):
            dx, dy = after[i] - before[i], below[i] - above[i]
            cos[i] += dx * dx - dy * dy
            sin[i] += np.float32(2) * dx * dy
            energy[i] += dx * dx + dy * dy
    sums, total = np.zeros((3, inner), np.float32), np.float32(0)
    for i in range(inner):
        total += energy[i]
    sums[2].fill(2 * total / count + 100)  # so that faint edges say little
    for k in range(3):
        for first in (0, columns - 1, columns, columns, columns + 1, 2 * columns):
            source, target = tensors[k, first:], sums[k]
            for i in range(inner):
                target[i] += source[i]
    for k in range(2):
        target = out[_COS + k, columns:]
        for i in range(inner):
            target[i] = sums[k, i] / sums[2, i]
    return out.reshape(5, rows, columns)


@borrowing
def edge_scores(planes: np.ndarray, probes: np.ndarray, placing: tuple, out: np.ndarray) -> None:
    """How well a view's `Exemplars.probes` agree with the thumbnail's directions, at each shift to
    the right and down. ``placing`` is a similarity's (cos, sin, x, y), and ``out`` has the shape
    (SHIFTS, SHIFTS)."""
    rows, columns = np.int32(planes.shape[1]), np.int32(planes.shape[2])
    cos, sin = placing[:2]
    gain = np.float32(1 / N_SPOTS) / (cos * cos + sin * sin)
    twice_cos, twice_sin = gain * (cos * cos - sin * sin), gain * (cos + cos) * sin
    places, weights = scratch(N_SPOTS, np.int32), scratch((2, N_SPOTS), np.float32)
    _places(flat(probes), placing, columns - SHIFTS, rows - SHIFTS, columns, places)
    for i in range(probes.shape[1]):
        weights[0, i] = twice_cos * probes[2, i] - twice_sin * probes[3, i]
        weights[1, i] = twice_sin * probes[2, i] + twice_cos * probes[3, i]
    a = b = c = d = repeat(np.float32(0))
    for k in range(2):
        for i in range(N_SPOTS):
            at, share = (_COS + k) * rows * columns + places[i], repeat(weights[k, i])
            a = multiply_add(load_halves(planes, at, columns), share, a)
            b = multiply_add(load_halves(planes, at + 2 * columns, columns), share, b)
            c = multiply_add(load_halves(planes, at + 4 * columns, columns), share, c)
            d = multiply_add(load_halves(planes, at + 6 * columns, columns), share, d)
    store(out, 0, a)
    store(out, 2 * SHIFTS, b)
    store(out, 4 * SHIFTS, c)
    store(out, 6 * SHIFTS, d)


@borrowing
def _places(
    probes: np.ndarray, placing: tuple, right: int, bottom: int, stride: int, out: np.ndarray
) -> None:
    """The index of the pixel under each of the points that these flat rows begin with."""
    (cos, sin, x0, y0), zero = placing, np.float32(0)
    for i in range(N_SPOTS):
        u, v = probes[i], probes[N_SPOTS + i]
        x, y = x0 + cos * u - sin * v, y0 + sin * u + cos * v
        x, y = x if x > zero else zero, y if y > zero else zero  # NaN too becomes 0
        x = x if x < np.float32(right) else np.float32(right)
        y = y if y < np.float32(bottom) else np.float32(bottom)
        out[i] = np.int32(np.int32(y) * np.int32(stride)) + np.int32(x)


@borrowing
def colour_score(planes: np.ndarray, probes: np.ndarray, placing: tuple) -> np.float32:
    """From -1 to 1: how well a view's spots have the thumbnail's colours, but for exposure."""
    (_, rows, columns), spots = planes.shape, flat(probes[4:])
    places, seen = scratch(N_SPOTS, np.int32), scratch((3, N_SPOTS), np.float32)
    _places(spots, placing, columns - 1, rows - 1, columns, places)
    for k in range(3):
        plane = flat(planes[k])
        for i in range(N_SPOTS):
            seen[k, i] = plane[np.uint32(places[i])]
    red = green = blue = own_red = own_green = own_blue = np.float32(0)
    products = squares = own_squares = np.float32(0)
    for i in range(N_SPOTS):
        r, g, b = seen[0, i], seen[1, i], seen[2, i]
        r0, g0, b0 = spots[2 * N_SPOTS + i], spots[3 * N_SPOTS + i], spots[4 * N_SPOTS + i]
        red, green, blue = red + r, green + g, blue + b
        own_red, own_green, own_blue = own_red + r0, own_green + g0, own_blue + b0
        products += r * r0 + g * g0 + b * b0
        squares += r * r + g * g + b * b
        own_squares += r0 * r0 + g0 * g0 + b0 * b0
    share, grain = np.float32(1 / N_SPOTS), N_SPOTS * _GRAIN
    shared = products - (red * own_red + green * own_green + blue * own_blue) * share
    spread = squares - (red * red + green * green + blue * blue) * share
    own_spread = own_squares - (own_red**2 + own_green**2 + own_blue**2) * share
    error = own_squares - products * products / (squares + 1)
    return 2 * shared / (spread + own_spread + grain) - error / (error + own_spread + grain)
