"""The votes that an exact fit is owed, where they went to a look-alike that does not fit.

The networks learn from stretched and mirrored views, so they cannot tell a screw from a longer
one, or a left part from a right one. They do know that one of those is there.
"""

import numpy as np

from sightword.boxes import neighbours, pair_iou, pair_shares
from sightword.compute.jit import kernel
from sightword.hypotheses import Hypotheses
from sightword.measure.rivals import PART, WHOLE
from sightword.measure.search import Search

_INHERITED = "pose_votes", "region_votes", "any_votes", "box_head", "box_head_lead"
_EXACT = 0.85  # a match
_CLEARLY = 0.1  # less, for a look-alike that does not fit
_SAME_PLACE = 0.5


def measure_inheritance(found: Hypotheses, search: Search) -> Hypotheses:
    """Raises the `_INHERITED` columns of such fits to those of their look-alikes."""
    match = found.column("match")
    heirs = np.flatnonzero(match > _EXACT)
    if not len(heirs):
        return found
    values = np.column_stack([found.column(name) for name in _INHERITED])
    best = _inherited(heirs, found.boxes, neighbours(found.boxes), found.objects, match, values)
    return found.with_evidence(**dict(zip(_INHERITED, best.T, strict=True)))


@kernel
def _inherited(
    heirs: np.ndarray,
    xyxy: np.ndarray,
    near: tuple,
    objects: np.ndarray,
    match: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    (starts, others), best = near, values.copy()
    for i in heirs:
        for j in others[starts[i] : starts[i + 1]]:
            own, other = pair_shares(xyxy[i], xyxy[j])
            if objects[i] == objects[j] or pair_iou(xyxy[i], xyxy[j]) < _SAME_PLACE:
                continue
            if match[j] < match[i] - _CLEARLY or (other > WHOLE and own < PART):
                for k in range(values.shape[1]):
                    best[i, k] = max(best[i, k], values[j, k])
            elif match[j] > match[i] or (own > WHOLE and other < PART):  # a better heir
                for k in range(values.shape[1]):
                    best[i, k] = values[i, k]
                break
    return best
