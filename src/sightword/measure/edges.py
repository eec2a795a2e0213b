"""Edges as evidence: align a view with each promising hypothesis, on the input's own pixels."""

from dataclasses import replace

import numpy as np

from sightword import boxes
from sightword.compute.parallel import each, shares
from sightword.features.packed import Packed
from sightword.hypotheses import Hypotheses
from sightword.measure.alignment import COLUMNS, align
from sightword.measure.search import Search
from sightword.teaching.exemplars import Exemplars

_WORTH_ALIGNING = 0  # a promise below which lie under 1% of the copies that would be found
_WORTH_KEEPING = -4  # and one below which lie 0.4% of those that would be ranked at all
_VOTED, _OCCUPIED = 0.1, 1.5  # the votes for all objects that show a thing, and what that adds
_HOPELESS = 12  # less promise than another row at its place has
_CHEAPER = 4  # a rigid thing has few views to try, and its edges can overrule weak votes
_SETTLED = 0.75
_ROUGH, EXACT = 0.45, 0.7  # the agreement of edges from which a pose begins to count, and rules


def measure_edges(found: Hypotheses, search: Search) -> Hypotheses:
    """Gives poses to regions, improves those that have one, and adds `COLUMNS`."""
    evidence, posed = found.evidence, found.views >= 0
    promise = evidence["box_head"] + 10 * evidence["region_votes"] + 2 * found.column("pose_weight")
    promise += _OCCUPIED * np.minimum(evidence["any_votes"] / _VOTED, 1)
    promise += _CHEAPER * search.model.rigid[found.objects]
    worth = promise > _WORTH_ALIGNING
    found = _aligned(found, search, np.flatnonzero(posed & worth))
    # The search for a turn is dear. A region that is spared it for a better row's sake must go, or
    # it would escape all that the pixels say against that place.
    near = found.overlaps
    settled = near.same & (near.iou > 0.5) & (found.evidence["match"] > _SETTLED)[near.others]
    spared = near.any(settled) | (promise + _HOPELESS < near.most(promise, near.iou > 0.4))
    kept = np.where(posed, worth, ~spared & (promise > _WORTH_KEEPING))
    return _placed(_aligned(found, search, np.flatnonzero(kept & worth & ~posed))[kept], search)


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
