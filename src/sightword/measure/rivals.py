"""Each hypothesis against the others at its place and around it."""

import numpy as np

from sightword.compute.jit import borrowing, kernel
from sightword.compute.ramp import ramp
from sightword.hypotheses import Hypotheses
from sightword.measure.search import Search
from sightword.overlaps import SAME_PLACE, Overlaps

# What look-alikes are told apart by, each so that more is better, and the largest gap that counts.
_COMPARED = {
    "region": (lambda e: e["region_votes"], 0.6),
    "pose": (lambda e: np.log1p(e["pose_votes"]) * e["seen_once"], 1.5),
    "pixels": (lambda e: -np.log(e["residual"] + 0.1), 1.0),
    "mark": (lambda e: -np.log(e["worst_block"] + 0.1), 1.0),
    "size": (lambda e: e["proportion"] - e["size_surprise"], 2.0),
}
_MOST = np.array([most for _, most in _COMPARED.values()], np.float32)
_OF_ANY_RIVAL = 2  # the first columns; the rest need a rival whose edges fit about as well
_AS_WELL = 0.15
_NEAR, _HELD = 0.3, 0.75  # shares of a box
_ALL_ROUND = 0.66, 0.78  # the worst of an outline that overshoots a thing, and of one that fits it
_OWN_PRINT = 0.1  # a whole may match so much worse than its outline fits
PART, WHOLE = 0.88, 0.9  # shares of two boxes, when one holds the other
_IN_FRAME = 0.98
_CHANCE = 0.4  # the agreement of edges that fitting can reach anywhere
_SMALL, _ON_TOP, _BENEATH = 0.4, (0.75, 0.9), (0.55, 0.75)  # a share of a box, and two matches
_AROUND = "held", "holds", "outfitted", "part_of", "covered"


def measure_rivals(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds how far it is ``_behind`` other objects at its place in each compared column, and:

    ``held`` and ``holds`` are the strongest votes for a much larger thing around it, and for much
    smaller copies inside it. ``outfitted`` is how much better anything fits that shares its box.
    It is ``part_of`` a larger thing that fits all round, as a short screw is of a long one.
    A fair fit that is ``covered`` by a small exact one has an excuse for its misfit.
    """
    values = np.column_stack([value(found.evidence) for value, _ in _COMPARED.values()])
    strength = np.maximum(found.evidence["region_votes"], found.evidence["agreeing"])
    whole = found.column("inside") > _IN_FRAME  # past the frame's edge, anything would fit
    match = found.evidence["match"]
    fits = match, np.minimum(found.column("worst_outline"), match + _OWN_PRINT) * whole
    best, around = _compare(found.overlaps, values, *fits, strength)
    gaps = (best - values).clip(0, _MOST)
    return found.with_evidence(
        **{f"{name}_behind": gap for name, gap in zip(_COMPARED, gaps.T, strict=True)},
        **dict(zip(_AROUND, around.T, strict=True)),
    )


@kernel
def _compare(
    near: Overlaps,
    values: np.ndarray,
    edges: np.ndarray,
    outlines: np.ndarray,
    strength: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    best, around = values.copy(), np.zeros((len(values), len(_AROUND)), np.float32)
    for at, i in enumerate(near.rows):
        j, overlap, own, other = near.others[at], near.iou[at], near.inside[at], near.held[at]
        if not near.same[at] and other > WHOLE and own < _SMALL:
            around[i, 4] = max(around[i, 4], ramp(edges[j], _ON_TOP) * ramp(edges[i], _BENEATH))
        if near.same[at]:
            if overlap < SAME_PLACE and other > _HELD:
                around[i, 1] = max(around[i, 1], strength[j])
        elif _part_of(other, own, outlines[i]) > 0.5:
            continue
        else:
            around[i, 3] = max(around[i, 3], _part_of(own, other, outlines[j]))
            comparable = edges[j] != 0 and edges[j] > edges[i] - _AS_WELL
            for k in range((len(_MOST) if comparable else _OF_ANY_RIVAL) * (overlap > SAME_PLACE)):
                best[i, k] = max(best[i, k], values[j, k])
        if overlap < SAME_PLACE and own > _HELD:
            around[i, 0] = max(around[i, 0], strength[j])
        if overlap > _NEAR or (near.same[at] and max(own, other) > _NEAR):
            around[i, 2] = max(around[i, 2], edges[j] - max(edges[i], _CHANCE))
    return best, around


@borrowing
def _part_of(own: float, other: float, others_outline: float) -> float:
    """From 0 to 1, given the share of each box that lies in the other."""
    return (own > WHOLE and _NEAR < other < PART) * ramp(others_outline, _ALL_ROUND)
