"""Edges as evidence: align a view with each promising hypothesis, on the input's own pixels."""

from dataclasses import replace

import numpy as np

from sightword import boxes
from sightword.boxes import pair_iou
from sightword.compute.jit import kernel
from sightword.compute.parallel import each, shares
from sightword.features.packed import Packed
from sightword.hypotheses import Hypotheses
from sightword.measure.alignment import COLUMNS, align
from sightword.measure.search import Search
from sightword.teaching.exemplars import Exemplars

_WORTH_ALIGNING = 0  # a promise below which lie under 1% of the copies that would be found
_VOTED, _OCCUPIED = 0.1, 1.5  # the votes for all objects that show a thing, and what that adds
_HOPELESS = 12  # less promise than another row at its place has
_CHEAPER = 4  # a rigid thing has few views to try, and its edges can overrule weak votes
_SETTLED = 0.75
_ROUGH, EXACT = 0.45, 0.7  # the agreement of edges from which a pose begins to count, and rules


def measure_edges(found: Hypotheses, search: Search) -> Hypotheses:
    """Gives poses to regions, improves those that have one, and adds `COLUMNS`."""
    model = search.model
    evidence, posed = found.evidence, found.views >= 0
    promise = evidence["box_head"] + 10 * evidence["region_votes"] + 2 * found.column("pose_weight")
    promise += _OCCUPIED * np.minimum(evidence["any_votes"] / _VOTED, 1)
    promise += _CHEAPER * model.rigid[found.objects]
    kept = ~posed | (promise > _WORTH_ALIGNING)
    found, posed, promise = found[kept], posed[kept], promise[kept]
    found = _aligned(found, search, np.flatnonzero(posed))
    columns = found.objects, ~posed & (promise > _WORTH_ALIGNING), promise, found.evidence["match"]
    rows = _worth_a_search(found.boxes, boxes.neighbours(found.boxes), *columns)
    return _placed(_aligned(found, search, rows), search)


@kernel
def _worth_a_search(
    xyxy: np.ndarray,
    near: tuple,
    objects: np.ndarray,
    wanted: np.ndarray,
    promise: np.ndarray,
    match: np.ndarray,
) -> np.ndarray:
    """The search for a turn is dear, and a region adds little to an exact fit at its place."""
    (starts, others), rows, count = near, np.empty(len(xyxy), np.int64), 0
    for i in range(len(xyxy)):
        worth = wanted[i]
        for j in others[starts[i] : starts[i + 1]]:
            overlap = pair_iou(xyxy[i], xyxy[j])
            worth &= not (overlap > 0.5 and objects[i] == objects[j] and match[j] > _SETTLED)
            worth &= not (overlap > 0.4 and promise[j] > promise[i] + _HOPELESS)
        rows[count] = i
        count += worth
    return rows[:count]


def fitted(new: Hypotheses, search: Search) -> Hypotheses:
    """Rows that a later measure adds, with all that `measure_edges` gives."""
    return _placed(_aligned(new, search, np.arange(len(new))), search) if len(new) else new


def pose_trust(found: Hypotheses) -> np.ndarray:
    """From 0 to 1: how far each pose says better than the votes where its object is."""
    return ((found.column("edges") - _ROUGH) / (EXACT - _ROUGH)).clip(0, 1)


def _placed(found: Hypotheses, search: Search) -> Hypotheses:
    """Move each box towards its pose's."""
    trust = pose_trust(found)
    rows = np.flatnonzero(trust > 0)
    posed = search.model.exemplars.boxes(found.views[rows], found.poses[rows])
    posed, xyxy = boxes.clipped(posed, search.size), found.boxes.copy()
    xyxy[rows] += trust[rows, None] * (posed - xyxy[rows])
    return replace(found, boxes=xyxy)


def _aligned(found: Hypotheses, search: Search, rows: np.ndarray) -> Hypotheses:
    model = search.model
    choices, rigid = model.aligned_views[found.objects], model.rigid[found.objects]
    return aligned(found, search.pixels, model.exemplars, choices, rows, rigid)


def aligned(
    found: Hypotheses,
    image: Packed,
    exemplars: Exemplars,
    choices: np.ndarray,
    rows: np.ndarray,
    rigid: np.ndarray | None = None,
) -> Hypotheses:
    """Align these rows. One with no pose tries the views in its row of ``choices``, up to a -1.
    One that is ``rigid`` is also tried at its taught size."""
    views, poses = found.views.copy(), found.poses.copy()
    evidence = np.array([found.column(name) for name in COLUMNS])
    rigid = np.zeros(len(found), bool) if rigid is None else rigid
    taught = choices, rigid, exemplars.for_kernels()
    count = len(shares(len(rows), 3))
    each(
        lambda part: align(image, part, found.boxes, *taught, views, poses, evidence),
        [rows[first::count].copy() for first in range(count)],
    )
    columns = dict(zip(COLUMNS, evidence, strict=True))
    return replace(found, views=views, poses=poses).with_evidence(**columns)
