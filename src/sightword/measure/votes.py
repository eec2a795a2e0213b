"""What both voters say about each place, whichever of them proposed it."""

import numpy as np

from sightword.boxes import neighbours, pair_iou
from sightword.compute.jit import kernel
from sightword.compute.selection import largest_at
from sightword.hypotheses import Hypotheses
from sightword.measure.search import Search
from sightword.propose.pose.votes import STRONG

_SAME_PLACE, _SAME_BOX = 0.45, 0.7


def measure_votes(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds ``pose_votes``, ``region_votes``, and ``any_votes``: those for all objects there.

    A region that a strong pose repeats is dropped.
    """
    columns = (found.column(name) for name in ("pose_weight", "patches", "region_share"))
    near = neighbours(found.boxes)
    poses, regions, repeated = _pooled(found.boxes, near, found.objects, *columns)
    poses = np.maximum(poses, found.column("pose_votes"))  # of rows that have since been dropped
    regions = np.maximum(regions, found.column("region_votes"))
    repeated &= found.views < 0
    return found.with_evidence(
        pose_votes=poses,
        region_votes=regions,
        any_votes=_of_any(found.boxes, near, found.objects, regions),
    )[~repeated]


@kernel
def _of_any(xyxy: np.ndarray, near: tuple, objects: np.ndarray, votes: np.ndarray) -> np.ndarray:
    totals, best = votes.copy(), np.zeros(objects[largest_at(objects)] + 1, np.float32)
    starts, others = near
    for i in range(len(xyxy)):
        for j in others[starts[i] : starts[i + 1]]:
            if objects[i] != objects[j] and pair_iou(xyxy[i], xyxy[j]) > _SAME_BOX:
                totals[i] += max(votes[j] - best[objects[j]], 0)
                best[objects[j]] = max(best[objects[j]], votes[j])
        for j in others[starts[i] : starts[i + 1]]:
            best[objects[j]] = 0
    return totals


@kernel
def _pooled(
    xyxy: np.ndarray,
    near: tuple,
    objects: np.ndarray,
    weights: np.ndarray,
    patches: np.ndarray,
    shares: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    poses, regions, repeated = weights.copy(), shares.copy(), np.zeros(len(xyxy), np.bool_)
    starts, others = near
    for i in range(len(xyxy)):
        for j in others[starts[i] : starts[i + 1]]:
            overlap = pair_iou(xyxy[i], xyxy[j]) if objects[i] == objects[j] else 0.0
            if overlap > _SAME_PLACE:
                poses[i] += weights[j]
                if not shares[i]:
                    regions[i] = max(regions[i], shares[j])
                else:
                    repeated[i] |= overlap > _SAME_BOX and patches[j] >= 2 * STRONG
    return poses, regions, repeated
