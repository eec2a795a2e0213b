"""Whether a thing stands out from its ground all round, as a stripe or a corner does not."""

import numpy as np

from sightword.compute.jit import kernel
from sightword.features.packed import Packed, level_for, read_colours
from sightword.features.pyramid import ring
from sightword.hypotheses import Hypotheses
from sightword.measure.edges import EXACT
from sightword.measure.search import Search
from sightword.teaching.exemplars import N_HULL

_DIRECTIONS = ring(1, N_HULL)
_POSED = 0.3  # the agreement of edges from which a view's hull says more than the oval in the box
_INSIDE, _OUTSIDE = 0.6, 0.15  # of the way to the rim, and in box sides past it
_POINTS = N_HULL + 2
_PAST_END, _ENDED = 0.2, 0.7  # of the way from the middle; of the mean contrast
_DARK, _FAINT = 20, 0.02  # grey levels, and a change of colour, that noise gives anyway


def measure_closure(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds logs of the change of colour across its rim: the mean ``contrast``, and ``closure``,
    which is that of the faintest quarter. An exact fit that ``runs_on`` past either end of its
    long axis is probably a part of something longer."""
    views = np.where(found.column("edges") > _POSED, found.views, -1)
    taught = search.model.exemplars
    seen = _across(search.pixels, found.boxes, views, found.poses, taught.hulls, taught.ends)
    colours = np.log(seen + _DARK)
    changes = colours[..., :_POINTS] - colours[..., _POINTS:]
    changes -= changes.mean(1, keepdims=True) / 2  # shading alone changes the brightness
    sizes = np.sqrt((changes * changes).sum(1)) + _FAINT
    rim, end = np.sort(sizes[:, :N_HULL], 1), sizes[:, N_HULL:].min(1)
    contrast = rim.mean(1)
    return found.with_evidence(
        closure=np.log(rim[:, : N_HULL // 4].mean(1)),
        contrast=np.log(contrast),
        runs_on=(1 - end / (_ENDED * contrast)).clip(0) * (found.column("edges") > EXACT),
    )


@kernel
def _across(
    image: Packed,
    xyxy: np.ndarray,
    views: np.ndarray,
    poses: np.ndarray,
    hulls: np.ndarray,
    ends: np.ndarray,
) -> np.ndarray:
    """Shape (n, 3, 2 * _POINTS): the colours inside each point of the rim and each end, then those
    outside."""
    out = np.empty((len(xyxy), 3, 2 * _POINTS), np.float32)
    points = np.empty((2, 2 * _POINTS), np.float32)
    for row in range(len(xyxy)):
        box, pose, view = xyxy[row], poses[row], views[row]
        side = np.sqrt((box[2] - box[0]) * (box[3] - box[1]))
        for k in range(2):
            middle = 0.0
            for i in range(N_HULL):
                if view < 0:
                    rim = (box[k] + box[k + 2] + _DIRECTIONS[i, k] * (box[k + 2] - box[k])) / 2
                    outwards = _DIRECTIONS[i, k] * side
                else:  # a hull's point i lies furthest in direction i of its view
                    rim = pose[k, 0] * hulls[view, i, 0] + pose[k, 1] * hulls[view, i, 1]
                    rim += pose[k, 2]
                    outwards = pose[k, 0] * _DIRECTIONS[i, 0] + pose[k, 1] * _DIRECTIONS[i, 1]
                points[k, i], points[k, _POINTS + i] = rim, rim + _OUTSIDE * outwards
                middle += rim / N_HULL
            for i in range(N_HULL):
                points[k, i] = middle + _INSIDE * (points[k, i] - middle)
            for i in range(2):
                end = pose[k, 0] * ends[view, i, 0] + pose[k, 1] * ends[view, i, 1] + pose[k, 2]
                step = _PAST_END * (end - middle)
                points[k, N_HULL + i], points[k, _POINTS + N_HULL + i] = end - step, end + step
        level = level_for(image.levels, side / 16)
        read_colours(image.values, level, points[0], points[1], out[row])
    return out
