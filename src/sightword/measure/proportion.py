"""A hypothesis's size beside the other things in the window, against what teaching showed.

The camera's distance is not known. So each place says which zooms would suit its likely names, and
is judged by the zoom that all the other places agree on.
"""

from typing import NamedTuple

import numpy as np

from sightword import boxes
from sightword.boxes import pair_iou
from sightword.compute.jit import kernel
from sightword.hypotheses import Hypotheses
from sightword.measure.edges import fitted
from sightword.measure.search import Search
from sightword.teaching.proportions import Proportions, length_of

_VOTED = 0.08, 0.4  # the votes from which a place begins to count, and counts in full
_STRAY = 0.15  # the share of places whose size says nothing: false, hidden or nearer
_SAME_PLACE, _APART = 0.55, 0.3  # overlaps
_BY_OUTLINE = 6  # how fast a row's say in its place's size grows with the fit of its outline
_OUTLINES, _SLACKS = (0.5, 0.9), (0.1, 0.0)  # and how the error of that size falls, in octaves
_NAMES = 8  # that are weighed at a place
_TEMPER = 0.35  # the box head is far surer of names than it is right
_WORTH_TRYING = 0.2  # a name's share of its place
_STEP, _MARGIN = 0.025, 0.5  # between the zooms that are weighed, and past the likely ones
_ANY_SPREAD = 0.7  # of sizes by chance
_LEAST_RATIO = 0.05


class _Sizes(NamedTuple):
    """Lengths in octaves, and how far they may be out."""

    lengths: np.ndarray
    slacks: np.ndarray


def measure_proportion(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds the log of how much better than chance its size is in ``proportion``.

    A name that only its size makes likely gets a row.
    """
    taught, found = search.model.proportions, found.with_evidence(proportion=np.zeros(len(found)))
    votes, groups = found.column("any_votes"), taught.groups[found.objects]
    voted = (votes > _VOTED[0]) & (groups >= 0)
    if voted.sum() < 2:
        return found
    compared = taught.groups == np.bincount(groups[voted], votes[voted]).argmax()
    rows = np.flatnonzero(voted & compared[found.objects])
    merit = found.column("region_votes") + found.column("match")
    rows = rows[np.argsort(-merit[rows], kind="stable")]
    leaders, at = _places(found.boxes, boxes.neighbours(found.boxes), rows)
    if len(leaders) < 2:
        return found

    sizes = _sizes(found, at, search)
    names, shares = _likely_names(search.box_head(found[leaders]).log_odds)
    own = sizes.lengths[leaders, None] - taught.lengths[names]
    zooms = np.arange(own.min() - _MARGIN, own.max() + _MARGIN, _STEP, dtype=np.float32)
    fits = _fits(taught, _Sizes(*(column[leaders] for column in sizes)), names, zooms)
    fits[~compared[names]] = 1
    beliefs = _beliefs(fits, shares * np.interp(votes[leaders, None], _VOTED, (0, 1 - _STRAY)))

    ratios = np.einsum("pnz,pz->pn", fits, beliefs[:-1]) + _LEAST_RATIO
    usual = (shares * ratios).sum(1, keepdims=True)
    tried, ranks = np.nonzero((names[at] == found.objects[:, None]) & (at[:, None] >= 0))
    wanted = (ratios > usual) & (shares * ratios > _WORTH_TRYING * usual)
    wanted[at[tried], ranks] = False
    new = Hypotheses.of(
        names[wanted],
        found.boxes[leaders[np.nonzero(wanted)[0]]],
        proportion=np.log(ratios[wanted]),
    )

    fits = _fits(taught, sizes, found.objects[:, None], zooms)[:, 0]
    proportion = np.log((fits * beliefs[at]).sum(1) + _LEAST_RATIO)
    found = found.with_evidence(proportion=proportion * compared[found.objects])
    return Hypotheses.joined([found, fitted(new, search)])


@kernel
def _places(xyxy: np.ndarray, near: tuple, ranked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first of the ``ranked`` rows at each place, and every row's place, or -1."""
    (starts, others), count = near, 0
    leaders, at = np.empty(len(ranked), np.int64), np.full(len(xyxy), -1)
    nearest = np.zeros(len(xyxy), np.float32)
    for i in ranked:
        if nearest[i] > _APART:
            continue
        leaders[count], at[i], nearest[i] = i, count, 1
        for j in others[starts[i] : starts[i + 1]]:
            overlap = pair_iou(xyxy[i], xyxy[j])
            at[j] = count if overlap > max(nearest[j], _SAME_PLACE) else at[j]
            nearest[j] = max(nearest[j], overlap)
        count += 1
    return leaders[:count], at


def _sizes(found: Hypotheses, at: np.ndarray, search: Search) -> _Sizes:
    """Per row. Those at a place share one, in which the best outlines have most say."""
    posed, outline = found.views >= 0, np.nan_to_num(found.column("outline"))
    lengths = boxes.sizes(found.boxes).max(1)
    hulls = search.model.exemplars.hulls[found.views[posed]]
    lengths[posed] = length_of(boxes.carried(hulls, found.poses[posed]))
    numbers = np.where(at >= 0, at, len(at) + np.arange(len(at)))
    say = np.exp(_BY_OUTLINE * outline)
    lengths, outline = (
        np.bincount(numbers, say * values)[numbers] / np.bincount(numbers, say)[numbers]
        for values in (np.log2(np.nan_to_num(lengths).clip(1)), outline)
    )
    return _Sizes(lengths, np.interp(outline, _OUTLINES, _SLACKS))


def _likely_names(log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per box, a few objects and their shares."""
    names = np.argsort(-log_odds, 1, kind="stable")[:, :_NAMES]
    shares = np.exp(_TEMPER * np.take_along_axis(log_odds, names, 1))
    return names, shares / shares.sum(1, keepdims=True)


def _fits(taught: Proportions, sizes: _Sizes, objects: np.ndarray, zooms: np.ndarray) -> np.ndarray:
    """Shape (rows, objects in a row, zooms): how much likelier than chance each size then is."""
    spreads = np.hypot(taught.spreads[objects], sizes.slacks[:, None]).astype(np.float32)[..., None]
    own = (sizes.lengths[:, None] - taught.lengths[objects]).astype(np.float32)[..., None]
    # The bound keeps subnormal numbers out, which are slow.
    return np.exp(-0.5 * np.minimum(((own - zooms) / spreads) ** 2, 40)) * (_ANY_SPREAD / spreads)


def _beliefs(fits: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each zoom's probability by all places but one, for each place; and last, by all."""
    said = np.log1p(np.einsum("pnz,pn->pz", fits - 1, weights.astype(np.float32)))
    others = said.sum(0) - np.vstack([said, 0 * said[0]])
    beliefs = np.exp(np.maximum(others - others.max(1, keepdims=True), -20))
    return beliefs / beliefs.sum(1, keepdims=True)
