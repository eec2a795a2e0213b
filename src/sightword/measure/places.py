"""The places where something is, whatever its name, and the few names that each may have."""

from typing import NamedTuple

import numpy as np

from sightword.compute.jit import kernel
from sightword.hypotheses import Hypotheses
from sightword.measure.search import Search
from sightword.overlaps import SAME_PLACE, Overlaps

VOTED = 0.08
"""The votes for all objects together from which a place counts."""

OWN_FIT = 0.85
"""The match from which a row knows its own extent better than its place does."""

_APART = 0.3  # an overlap
_NAMES = 8
_TEMPER = 0.35  # the box head is far surer of names than it is right


class Places(NamedTuple):
    """
    Attributes
    ----------
    leaders : per place, the row that has the most votes and fits best there.
    names, shares : per place, a few objects, and how likely the box head makes each.
    at, ranks : per row, its place and the column of its name there; -1 for none.
    """

    leaders: np.ndarray
    names: np.ndarray
    shares: np.ndarray
    at: np.ndarray
    ranks: np.ndarray

    @classmethod
    def of(cls, found: Hypotheses, search: Search) -> "Places | None":
        rows = np.flatnonzero(found.column("any_votes") > VOTED)
        if not len(rows):
            return None
        merit = found.column("region_votes") + found.column("match")
        rows = rows[np.argsort(-merit[rows], kind="stable")]
        leaders, at = _grouped(found.overlaps, rows)
        log_odds = search.box_head(found, leaders).log_odds
        names = np.argsort(-log_odds, 1, kind="stable")[:, :_NAMES]
        ranked = np.take_along_axis(log_odds, names, 1)
        shares = np.exp(_TEMPER * (ranked - ranked[:, :1]))
        named = (names[at] == found.objects[:, None]) & (at[:, None] >= 0)
        ranks = np.where(named.any(1), named.argmax(1), -1)
        return cls(leaders, names, shares / shares.sum(1, keepdims=True), at, ranks)


@kernel
def _grouped(near: Overlaps, ranked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first of the ``ranked`` rows at each place, and every row's place, or -1."""
    leaders, at = np.empty(len(ranked), np.int64), np.full(len(near.starts) - 1, -1)
    nearest, count = np.zeros(len(at), np.float32), 0
    for i in ranked:
        if nearest[i] > _APART:
            continue
        leaders[count], at[i], nearest[i] = i, count, 1
        for k in range(near.starts[i], near.starts[i + 1]):
            j, overlap = near.others[k], near.iou[k]
            at[j] = count if overlap > max(nearest[j], SAME_PLACE) else at[j]
            nearest[j] = max(nearest[j], overlap)
        count += 1
    return leaders[:count], at
