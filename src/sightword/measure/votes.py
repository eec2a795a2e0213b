"""What both voters say about each place, whichever of them proposed it."""

import numpy as np

from sightword.hypotheses import Hypotheses
from sightword.measure.search import Search
from sightword.propose.pose.votes import STRONG

_POOLED, _SAME_BOX = 0.45, 0.7  # overlaps


def measure_votes(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds ``pose_votes``, ``region_votes``, and ``any_votes``: those for all objects there. None
    falls when it is asked again, although the rows that it came from may have been dropped.

    A region that a strong pose repeats is dropped.
    """
    near, weights, shares = found.overlaps, *map(found.column, ("pose_weight", "region_share"))
    pooled, same_box = near.same & (near.iou > _POOLED), near.iou > _SAME_BOX
    poses = np.maximum(weights + near.total(weights, pooled), found.column("pose_votes"))
    regions = np.where(shares > 0, shares, near.most(shares, pooled))
    regions = np.maximum(regions, found.column("region_votes"))
    of_any = regions + near.total(shares, same_box & ~near.same)
    strong = found.column("patches") >= 2 * STRONG
    repeated = (found.views < 0) & near.any(near.same & same_box & strong[near.others])
    return found.with_evidence(
        pose_votes=poses,
        region_votes=regions,
        any_votes=np.maximum(of_any, found.column("any_votes")),
    )[~repeated]
