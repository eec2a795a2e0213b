"""A hypothesis's size beside the other things in the window, against what teaching showed.

The camera's distance is not known. So each place says which zooms would suit its likely names, and
is judged by the zoom that all the other places agree on.
"""

from typing import NamedTuple

import numpy as np

from sightword import boxes
from sightword.hypotheses import Hypotheses
from sightword.measure.places import OWN_FIT, VOTED, Places
from sightword.measure.search import Search
from sightword.teaching.proportions import Proportions, length_of

_SURE = 0.4  # the votes from which a place counts in full
_STRAY = 0.15  # the share of places whose size says nothing: false, hidden or nearer
_BY_OUTLINE = 6  # how fast a row's say in its place's size grows with the fit of its outline
_OUTLINES, _SLACKS = (0.5, 0.9), (0.1, 0.0)  # and how the error of that size falls, in octaves
_STEP, _MARGIN = 0.025, 0.5  # between the zooms that are weighed, and past the likely ones
_ANY_SPREAD = 0.7  # of sizes by chance
_LEAST_RATIO = 0.05


class _Sizes(NamedTuple):
    """Lengths in octaves, and how far they may be out."""

    lengths: np.ndarray
    slacks: np.ndarray


def proportions(found: Hypotheses, places: Places, search: Search) -> tuple[np.ndarray, np.ndarray]:
    """How much likelier than chance the size is: of each row, and of each place's names."""
    taught, (leaders, names, shares, at, _) = search.model.proportions, places
    votes, groups = found.column("any_votes")[leaders], taught.groups[found.objects[leaders]]
    if (known := groups >= 0).sum() < 2:
        return np.ones(len(found)), np.ones(names.shape)
    compared = taught.groups == np.bincount(groups[known], votes[known]).argmax()
    sizes = _sizes(found, at, search)
    own = sizes.lengths[leaders, None] - taught.lengths[names]
    zooms = np.arange(own.min() - _MARGIN, own.max() + _MARGIN, _STEP, dtype=np.float32)
    fits = _fits(taught, _Sizes(*(column[leaders] for column in sizes)), names, zooms)
    fits[~compared[names]] = 1
    beliefs = _beliefs(fits, shares * np.interp(votes[:, None], (VOTED, _SURE), (0, 1 - _STRAY)))
    of_rows = (_fits(taught, sizes, found.objects[:, None], zooms)[:, 0] * beliefs[at]).sum(1)
    return (
        np.where(compared[found.objects], of_rows + _LEAST_RATIO, 1),
        np.einsum("pnz,pz->pn", fits, beliefs[:-1]) + _LEAST_RATIO,
    )


def _sizes(found: Hypotheses, at: np.ndarray, search: Search) -> _Sizes:
    """Per row. Those at a place share one, in which the best outlines have most say, but
    for exact fits."""
    posed, outline = found.views >= 0, np.nan_to_num(found.column("outline"))
    lengths = boxes.sizes(found.boxes).max(1)
    hulls = search.model.exemplars.hulls[found.views[posed]]
    lengths[posed] = length_of(boxes.carried(hulls, found.poses[posed]))
    numbers = np.where(
        (at >= 0) & (found.column("match") < OWN_FIT), at, len(at) + np.arange(len(at))
    )
    say = np.exp(_BY_OUTLINE * outline)
    lengths, outline = (
        np.bincount(numbers, say * values)[numbers] / np.bincount(numbers, say)[numbers]
        for values in (np.log2(np.nan_to_num(lengths).clip(1)), outline)
    )
    return _Sizes(lengths, np.interp(outline, _OUTLINES, _SLACKS))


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
