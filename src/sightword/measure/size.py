"""How a hypothesis's size compares with those that were taught."""

import numpy as np

from sightword import boxes
from sightword.hypotheses import Hypotheses
from sightword.measure.search import Search

_LEAST_SPREAD = 0.03  # in octaves: what measuring alone gives


def measure_size(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds, in octaves, its ``side`` in the window and the ``size_gap`` to its object's range; and
    ``size_surprise``, the change from its view's size in units of what teaching showed.

    In an image of another size, an object may keep its pixels or its share; the nearer counts.
    """
    model, sides = search.model, np.log2(boxes.sides(found.boxes).clip(1))
    low, high, photo_side, spread = model.size_ranges[found.objects].T
    rescaled = np.where(photo_side > 0, np.log2(max(search.size) / photo_side.clip(1)), 0)
    gap = np.maximum(low + rescaled.clip(None, 0) - sides, sides - high - rescaled.clip(0))

    linear = found.poses[:, :, :2]
    area = np.abs(linear[:, 0, 0] * linear[:, 1, 1] - linear[:, 0, 1] * linear[:, 1, 0])
    taught = np.log2(model.exemplars.sides[found.views])
    change = np.where(found.views >= 0, np.log2(area + 1e-6) / 2 - taught, sides - (low + high) / 2)
    change = np.minimum(np.abs(change), np.abs(change - rescaled))
    return found.with_evidence(
        side=sides + np.log2(search.window.tile.zoom),
        size_gap=gap.clip(0) * (photo_side > 0),
        size_surprise=np.log1p(change / (spread + _LEAST_SPREAD)),
    )
