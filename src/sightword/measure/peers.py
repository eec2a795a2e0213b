"""Each hypothesis against its object's other copies in the whole image."""

import numpy as np

from sightword.boxes import pair_iou
from sightword.compute.jit import kernel
from sightword.hypotheses import Hypotheses

_PLAUSIBLE = 0.0  # of the box head
_GOOD, _EXACT = 0.82, 0.94  # matches
_PATCHES = 6  # from which a pose is seldom chance
_SAME_POSE = 0.2  # the difference of two poses' turns and sizes, against their size
_MOST_PEERS, _MOST_ASKED = 4, 64


def measure_peers(found: Hypotheses) -> Hypotheses:
    """Adds how far it is ``behind_best``: where one copy matches its view exactly, so would any
    other, and the rest are only similar. And its ``peers``: poses elsewhere with its turn and size,
    as on a shelf, where chance poses would differ."""
    if "edges" not in found.evidence:
        return found
    match = sum(found.evidence[name] for name in ("edges", "edge_colours", "likeness")) / 3
    best = np.zeros(found.objects.max() + 1, np.float32)
    np.maximum.at(best, found.objects, match * (found.evidence["box_head"] > _PLAUSIBLE))
    exact = ((best - _GOOD) / (_EXACT - _GOOD)).clip(0, 1)
    # A copy that is turned to the light has other shading, so its edges may speak for it alone.
    match = np.maximum(match, (found.evidence["edges"] + found.evidence["edge_colours"]) / 2)
    patches = found.column("patches")
    asked = np.argsort(-patches, kind="stable")[: min((patches >= _PATCHES).sum(), _MOST_ASKED)]
    return found.with_evidence(
        behind_best=((best[found.objects] - match) * exact[found.objects]).clip(0),
        peers=_peers(found.boxes, found.objects, found.poses, asked),
    )


@kernel
def _peers(
    xyxy: np.ndarray, objects: np.ndarray, poses: np.ndarray, asked: np.ndarray
) -> np.ndarray:
    counts, met = np.zeros(len(xyxy), np.int64), np.empty(1 + _MOST_PEERS, np.int64)
    cos, sin = poses[:, 0, 0] + poses[:, 1, 1], poses[:, 1, 0] - poses[:, 0, 1]
    for i in range(len(xyxy)):
        met[0], reach = i, _SAME_POSE**2 * (cos[i] ** 2 + sin[i] ** 2)
        for j in asked:
            alike = (
                objects[i] == objects[j] and (cos[i] - cos[j]) ** 2 + (sin[i] - sin[j]) ** 2 < reach
            )
            for k in range(1 + counts[i] if alike else 0):
                alike &= pair_iou(xyxy[j], xyxy[met[k]]) < 0.2
            if alike and counts[i] < _MOST_PEERS:
                counts[i] += 1
                met[counts[i]] = j
    return counts
