"""Whether a box holds the colours and contrasts of some taught view, wherever they lie in it."""

import numpy as np

from sightword.compute.jit import kernel
from sightword.features.packed import Packed, level_for, read_colours
from sightword.hypotheses import Hypotheses
from sightword.measure.edges import EXACT
from sightword.measure.search import Search
from sightword.teaching.palettes import CENTRED, SIDE, US, VS, palettes_of


def measure_palette(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds the nearness of its ``palette`` and its ``texture`` to a view of its object, and how far
    it is ``palette_behind`` the nearest view of another. The ``palette_expected`` is how near its
    object's views are to each other: a copy of a thing that never varied should be as near.

    An exact pose says which pixels count, since a thin thing that lies aslant covers little of its
    box."""
    taught, sizes = search.model.palettes, search.model.exemplars.sizes
    views = np.where(found.column("edges") > EXACT, found.views, -1)
    weights = np.where(views[:, None] < 0, CENTRED, taught.weights[views])
    samples = _sampled(search.pixels, found.boxes, views, found.poses, sizes)
    colours, contrasts = palettes_of(samples, weights)
    overlaps = np.ascontiguousarray(taught.overlaps(colours))
    best = _best_overlaps(found.objects, overlaps, contrasts, taught.objects, taught.contrasts)
    usual = taught.usual * ~search.model.traits.seen_once
    own, other, texture, expected = -np.log(1.01 - np.vstack([best, usual[found.objects]]))
    return found.with_evidence(
        palette=own, palette_behind=other - own, palette_expected=expected, texture=texture
    )


@kernel
def _sampled(
    image: Packed, xyxy: np.ndarray, views: np.ndarray, poses: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """Across each row's posed view, or if that is -1, across its box."""
    out, zero = np.empty((len(xyxy), 3, SIDE**2), np.float32), np.float32(0)
    xs, ys = np.empty(SIDE**2, np.float32), np.empty(SIDE**2, np.float32)
    for row, view in enumerate(views):
        x0, y0, x1, y1 = xyxy[row]
        xx, xy, yx, yy = x1 - x0, zero, zero, y1 - y0
        x, y = x0 + xx * np.float32(0.5), y0 + yy * np.float32(0.5)
        if view >= 0:
            (xx, xy, x), (yx, yy, y), (width, height) = poses[row, 0], poses[row, 1], sizes[view]
            xx, yx, xy, yy = xx * width, yx * width, xy * height, yy * height
        for i in range(SIDE**2):
            xs[i], ys[i] = x + xx * US[i] + xy * VS[i], y + yx * US[i] + yy * VS[i]
        level = level_for(image.levels, min(np.hypot(xx, yx), np.hypot(xy, yy)) / SIDE)
        read_colours(image.values, level, xs, ys, out[row])
    return out


@kernel
def _best_overlaps(
    objects: np.ndarray,
    overlaps: np.ndarray,
    contrasts: np.ndarray,
    owners: np.ndarray,
    taught: np.ndarray,
) -> np.ndarray:
    """Shape (3, n): of colours with its own views and with others', then of contrasts."""
    best = np.zeros((3, len(objects)), np.float32)
    for row in range(len(objects)):
        own = other = texture = np.float32(0)
        for view in range(len(owners)):
            if owners[view] != objects[row]:
                other = max(other, overlaps[row, view])
                continue
            shared = np.float32(0)
            for k in range(taught.shape[1]):
                shared += contrasts[row, k] * taught[view, k]
            own, texture = max(own, overlaps[row, view]), max(texture, shared)
        best[0, row], best[1, row], best[2, row] = own, other, texture
    return best
