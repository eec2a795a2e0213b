"""Whether a box holds the colours and contrasts of some taught view, wherever they lie in it."""

import numpy as np

from sightword.compute.jit import kernel
from sightword.features.packed import Packed, level_for, read_colours
from sightword.hypotheses import Hypotheses
from sightword.measure.search import Search
from sightword.teaching.palettes import CENTRED, SIDE, US, VS, palettes_of


def measure_palette(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds the nearness of its ``palette`` and its ``texture`` to a view of its object, and how far
    it is ``palette_behind`` the nearest view of another."""
    taught = search.model.palettes
    colours, contrasts = palettes_of(_sampled(search.pixels, found.boxes), CENTRED[None])
    overlaps = np.ascontiguousarray(taught.overlaps(colours))
    best = _best_overlaps(found.objects, overlaps, contrasts, taught.objects, taught.contrasts)
    own, other, texture = -np.log(np.float32(1.01) - best)
    return found.with_evidence(palette=own, palette_behind=other - own, texture=texture)


@kernel
def _sampled(image: Packed, xyxy: np.ndarray) -> np.ndarray:
    out = np.empty((len(xyxy), 3, SIDE**2), np.float32)
    xs, ys = np.empty(SIDE**2, np.float32), np.empty(SIDE**2, np.float32)
    for row in range(len(xyxy)):
        x0, y0, x1, y1 = xyxy[row, 0], xyxy[row, 1], xyxy[row, 2], xyxy[row, 3]
        for i in range(SIDE**2):
            xs[i], ys[i] = (x0 + x1) / 2 + US[i] * (x1 - x0), (y0 + y1) / 2 + VS[i] * (y1 - y0)
        level = level_for(image.levels, np.sqrt((x1 - x0) * (y1 - y0)) / SIDE)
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
