"""Painting a synthetic scene, with a record of which object owns each pixel.

Python only lists the strokes, and one kernel paints them all. Many short calls that let go of the
GIL would take as long on two threads as on one.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sightword import boxes
from sightword.compute.jit import borrowing
from sightword.compute.scratch import flat, scratch
from sightword.compute.vectors import WIDTH
from sightword.features.packed import BLOCK, level_for, read_block
from sightword.teaching.atlas import Atlas
from sightword.teaching.warping import mapped

NOBODY, UNSURE = -1, -2
"""Owners of background pixels, and of those that might be an object."""
AS_BEFORE = -3
"""For a stroke that changes no pixel's owner."""

_LEAST_VISIBLE = 0.3


class Light(NamedTuple):
    """An affine ``mix`` of the colours, shape (3, 4). Then, in 4x4 parts of a stroke, their
    ``gain``, and the ``glint`` that is added where it is positive."""

    mix: np.ndarray
    gain: np.ndarray
    glint: np.ndarray


EVEN = Light(np.eye(3, 4), np.ones((4, 4), np.float32), np.zeros((4, 4), np.float32))
DARK = EVEN._replace(mix=np.zeros((3, 4)))


class Stroke(NamedTuple):
    """A picture of the atlas under a homography, which scales it by about ``scale``.

    Attributes
    ----------
    owner : an object's number, or one of the other kinds of owner.
    filling : the ground whose colours it shows in place of its own, or -1.
    blur : in pixels of the scene.
    """

    picture: int
    matrix: np.ndarray
    scale: float
    light: Light = EVEN
    owner: int = NOBODY
    filling: int = -1
    opacity: float = 1.0
    blur: float = 1.0


@dataclass(frozen=True)
class Scene:
    """An RGB image, its objects' visible boxes, and the row of ``boxes`` that owns each pixel.

    ``clear`` is false for objects that are mostly hidden or outside.
    """

    rgb: np.ndarray
    owners: np.ndarray
    objects: np.ndarray
    boxes: np.ndarray
    clear: np.ndarray


def painted(rgb: np.ndarray, strokes: Sequence[Stroke], atlas: Atlas, grounds: np.ndarray) -> Scene:
    """Paints over a square ``rgb``, in order. The ``grounds`` have its shape."""
    pictures, matrices, scales, lights, owners, fillings, opacities, blurs = zip(
        *strokes, strict=True
    )
    size, numbers = rgb.shape[1::-1], np.array([pictures, owners, fillings]).T.copy()
    whole = boxes.bounds(mapped(atlas.rims[numbers[:, 0]], np.array(matrices)))
    windows = whole + np.outer(blurs, (-1, -1, 1, 1)) + (0, 0, WIDTH, 1)
    windows = boxes.clipped(windows // (WIDTH, 1, WIDTH, 1) * (WIDTH, 1, WIDTH, 1), size)
    shown = np.flatnonzero(numbers[:, 1] >= 0)
    objects, numbers[shown, 1] = numbers[shown, 1], np.arange(len(shown))
    mixes, *fields = (np.array(part, np.float32) for part in zip(*lights, strict=True))
    amounts = np.array([np.divide(blurs, scales), opacities], np.float32).T.copy()
    layout = numbers, np.float32(np.linalg.inv(matrices)), windows.astype(np.int64), amounts
    owned, extents = np.empty(size, np.int16), np.empty((2, len(strokes), 5), np.int64)
    _paint(rgb, owned, extents, *atlas[:3], grounds, *layout, mixes, np.stack(fields, 1))

    whole, (before, after) = whole[shown], extents[:, shown]
    seen = boxes.clipped(whole, size)
    clear = after[:, 4] * boxes.areas(seen) > _LEAST_VISIBLE * before[:, 4] * boxes.areas(whole)
    seen += (after - before)[:, :4] * clear[:, None]
    return Scene(
        rgb, owned, objects, seen.astype(np.float32), clear & (boxes.sizes(seen).min(1) > 3)
    )


@borrowing
def _paint(
    rgb: np.ndarray,
    owners: np.ndarray,
    extents: np.ndarray,
    values: np.ndarray,
    levels: np.ndarray,
    firsts: np.ndarray,
    grounds: np.ndarray,
    numbers: np.ndarray,
    inverses: np.ndarray,
    windows: np.ndarray,
    amounts: np.ndarray,
    mixes: np.ndarray,
    fields: np.ndarray,
) -> None:
    """Also writes each object's `_extent` when it is painted, and at the end."""
    owners[:] = NOBODY
    rgba, lighting = scratch((4, BLOCK), np.float32), scratch((2, BLOCK), np.float32)
    for i in range(len(numbers)):
        (picture, owner, filling), (x0, y0, x1, y1) = numbers[i], windows[i]
        own, (step, opacity) = levels[firsts[picture] : firsts[picture + 1]], amounts[i]
        for y in range(y0, y1):
            for x in range(x0, x1, BLOCK):
                count = min(BLOCK, x1 - x)
                _read_line(values, own, inverses[i], step, x, y, count, rgba)
                ground = flat(grounds[filling, y, x:])
                for at in range(count if filling >= 0 else 0):
                    for k in range(3):
                        rgba[k, at] = ground[3 * at + k]
                across, down = (x - x0 + 0.5) / (x1 - x0), (y - y0 + 0.5) / (y1 - y0)
                if opacity > 0:
                    for k in range(2):
                        _spread(fields[i, k], across, down, 1 / (x1 - x0), lighting[k, :count])
                    _blend(rgba, mixes[i], lighting, opacity, flat(rgb[y, x : x + count]))
                line = owners[y, x:]
                for at in range(count if owner != AS_BEFORE else 0):
                    line[at] = owner if rgba[3, at] > 127.5 else line[at]
        _extent(owners, windows[i], owner, extents[0, i])
    for i in range(len(numbers)):
        _extent(owners, windows[i], numbers[i, 1], extents[1, i])


@borrowing
def _read_line(
    values: np.ndarray,
    levels: np.ndarray,
    inverse: np.ndarray,
    step: np.float32,
    x: int,
    y: int,
    count: int,
    out: np.ndarray,
) -> None:
    """The RGBA of a picture under some pixels of a row. Past its edge it is transparent."""
    xs, ys, half = scratch(count, np.float32), scratch(count, np.float32), np.float32(0.5)
    (a, b, c), (d, e, f), (g, h, k), down = inverse[0], inverse[1], inverse[2], np.float32(y) + half
    for i in range(count):
        across = np.float32(np.int32(x + i)) + half
        unit = np.float32(1) / max(g * across + h * down + k, np.float32(1e-6))
        xs[i], ys[i] = (a * across + b * down + c) * unit, (d * across + e * down + f) * unit
    read_block(values, level_for(levels, step), xs, ys, out[0], out[1], out[2], out[3])
    width, height = np.float32(levels[0, 1]), np.float32(levels[0, 2])
    for i in range(count):
        inside = min(min(xs[i], width - xs[i]), min(ys[i], height - ys[i])) / step + half
        out[3, i] *= min(max(inside, np.float32(0)), np.float32(1))


@borrowing
def _spread(field: np.ndarray, across: float, down: float, step: float, out: np.ndarray) -> None:
    """Interpolate a 4x4 field along a row, from a point that is given in shares of its sides."""
    down, one, zero = min(max(4 * down - 0.5, 0), 2.999), np.float32(1), np.float32(0)
    upper, lower, share = field[int(down)], field[int(down) + 1], np.float32(down % 1)
    a, b = upper[0] + share * (lower[0] - upper[0]), upper[1] + share * (lower[1] - upper[1])
    c, d = upper[2] + share * (lower[2] - upper[2]), upper[3] + share * (lower[3] - upper[3])
    for i in range(len(out)):
        x = np.float32(4 * across - 0.5) + np.float32(4 * step) * np.float32(np.int32(i))
        value = a + (b - a) * min(max(x, zero), one) + (c - b) * min(max(x - one, zero), one)
        out[i] = value + (d - c) * min(max(x - one - one, zero), one)


@borrowing
def _blend(
    rgba: np.ndarray, mix: np.ndarray, lighting: np.ndarray, opacity: np.float32, out: np.ndarray
) -> None:
    """Light a line and lay it on ``out``, whose channels are interleaved."""
    count, zero = len(out) // 3, np.float32(0)
    lit = scratch((4, count), np.float32)
    for k in range(3):
        red, green, blue, offset = mix[k]
        for i in range(count):
            mixed = red * rgba[0, i] + green * rgba[1, i] + blue * rgba[2, i] + offset
            shaded = mixed * lighting[0, i] + max(lighting[1, i], zero)
            lit[k, i] = min(max(shaded, zero), np.float32(255))
    for i in range(count):
        cover = rgba[3, i] * opacity * np.float32(1 / 255)
        for k in range(3):
            under = np.float32(out[3 * i + k])
            out[3 * i + k] = np.int32(under + cover * (lit[k, i] - under) + np.float32(0.5))


@borrowing
def _extent(owners: np.ndarray, window: np.ndarray, owner: int, out: np.ndarray) -> None:
    """The box around an object's pixels in a window, and their number."""
    x0, y0, x1, y1 = window
    out[0], out[1], out[2], out[3], out[4] = x1, y1, x0, y0, 0
    for y in range(y0, y1 if owner >= 0 else y0):
        line, count, first, last = owners[y, x0:x1], np.int32(0), np.int32(x1), np.int32(0)
        for x in range(len(line)):
            own = line[x] == owner
            first = np.int32(min(first, np.int32(x0 + x if own else x1)))
            last = np.int32(max(last, np.int32(x0 + x + 1 if own else 0)))
            count = np.int32(count + own)
        if count:
            out[0], out[1], out[2] = min(out[0], first), min(out[1], y), max(out[2], last)
            out[3], out[4] = y + 1, out[4] + count
