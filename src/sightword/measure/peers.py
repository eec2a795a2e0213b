"""Each hypothesis against its object's other copies in the whole image."""

import numpy as np

from sightword.boxes import iou, nms, pair_iou
from sightword.compute.jit import kernel
from sightword.hypotheses import Hypotheses
from sightword.teaching.views import PRINTED

_PLAUSIBLE = 0.0  # of the box head
_POOR, _GOOD, _NEARLY_EXACT, _EXACT = 0.7, 0.82, 0.9, 0.94  # matches
_CROWD = 2, 6  # exact copies that say nothing of the rest, and that say all
_PATCHES = 6  # from which a pose is seldom chance
_SAME_POSE = 0.2  # the difference of two poses' turns and sizes, against their size
_OWN_PIXELS = 0.2  # a residual; another copy has its own grain, wear and light
_SAME_PLACE = 0.4
_INKED = 0.35
_MOST_PEERS, _MOST_ASKED = 4, 64


def measure_peers(found: Hypotheses) -> Hypotheses:
    """Adds how far it is ``behind_best``: where one copy matches its view exactly, so would any
    other, and the rest are only similar. It is ``outclassed`` if it fits poorly where many do so,
    as on a screen. And its ``peers``: poses elsewhere with its turn and size, as on a shelf,
    where chance poses would differ. Its `_lags` are behind the clearest copy in this light.

    The very copy that a plain object was taught from sets none of those standards: it matches in
    its grain and glints too, as no other can. Print sets them, since on a screen every copy can."""
    if "edges" not in found.evidence:
        return found
    match = sum(found.evidence[name] for name in ("edges", "edge_colours", "likeness")) / 3
    plausible, taught = match * (found.evidence["box_head"] > _PLAUSIBLE), _as_taught(found)
    best, crowd = _best_of_object(found, plausible, ~taught), _exact_crowd(found, plausible)
    # A copy that is turned to the light has other shading, so its edges may speak for it alone.
    match = np.maximum(match, (found.evidence["edges"] + found.evidence["edge_colours"]) / 2)
    patches = found.column("patches")
    asked = np.argsort(-patches, kind="stable")[: min((patches >= _PATCHES).sum(), _MOST_ASKED)]
    return found.with_evidence(
        behind_best=(best - match).clip(0) * np.interp(best, (_GOOD, _EXACT), (0, 1)),
        outclassed=(_POOR - match).clip(0) * crowd * (found.evidence["edges"] != 0),
        peers=_peers(found.boxes, found.objects, found.poses, asked),
        **_lags(found, ~taught),
    )


def are_plain(found: Hypotheses) -> np.ndarray:
    """Which rows' objects are known by their outline and colour, having little print."""
    return (found.column("inked") < _INKED) & (found.column("printed") < PRINTED)


def _as_taught(found: Hypotheses) -> np.ndarray:
    """Which rows lie where the image repeats a plain view's own pixels: one place for each."""
    residuals = found.evidence["residual"]
    rows = np.flatnonzero((residuals < _OWN_PIXELS) & are_plain(found))
    if not len(rows):
        return np.zeros(len(found), bool)
    rows = rows[np.argsort(residuals[rows], kind="stable")]
    rows = rows[np.unique(found.views[rows], return_index=True)[1]]
    there = iou(found.boxes, found.boxes[rows]) > _SAME_PLACE
    return (there & (found.objects[:, None] == found.objects[rows])).any(1)


def _lags(found: Hypotheses, counted: np.ndarray) -> dict[str, np.ndarray]:
    evidence = found.evidence
    own = {
        "region_lag": np.log(evidence["region_votes"] + 0.05),
        "pose_lag": np.log1p(evidence["pose_votes"]),
        "box_head_lag": evidence["box_head"].clip(-8, 8),
        "palette_lag": evidence["palette"] * (evidence["box_head"] > _PLAUSIBLE),
    }
    return {name: _best_of_object(found, values, counted) - values for name, values in own.items()}


def _best_of_object(found: Hypotheses, values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Among the ``counted`` rows and the row itself."""
    best = np.full(found.objects.max() + 1, -np.inf, np.float32)
    np.maximum.at(best, found.objects[counted], values[counted])
    return np.maximum(best[found.objects], values)


def _exact_crowd(found: Hypotheses, match: np.ndarray) -> np.ndarray | float:
    """From 0 to 1: whether each row's object has many exact copies in the image."""
    if len(rows := np.flatnonzero(match > _NEARLY_EXACT)) <= _CROWD[0]:
        return 0.0
    rows = rows[nms(found.boxes[rows], match[rows], np.zeros(len(rows)), 0.3)]
    exactness = np.interp(match[rows], (_NEARLY_EXACT, _EXACT), (0, 1))
    copies = np.bincount(found.objects[rows], exactness, found.objects.max() + 1)
    return np.interp(copies, _CROWD, (0, 1))[found.objects]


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
