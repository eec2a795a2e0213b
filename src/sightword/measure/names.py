"""What tells look-alikes apart at a place: its size beside the others, and its fine detail.

The voters see neither, so a name that only these make likely gets a row.
"""

from dataclasses import replace

import numpy as np

from sightword.hypotheses import Hypotheses
from sightword.measure.detail import compared_details
from sightword.measure.edges import EXACT, fitted
from sightword.measure.places import OWN_FIT, Places
from sightword.measure.proportion import proportions
from sightword.measure.search import Search

_WORTH_TRYING = 0.2  # a name's share of its place, once its size is allowed for
_BETTER = 1.05  # times as likely as the sizes of the other names there
_CHANCE, _TELLING = 0.35, 0.5  # correlations of detail
_LONG = 2.5, 4  # aspects; squeezed into a disc, any word or stick has the directions of any other
_OUTLINED = 0.5  # the fit of an outline from which a place has a face


def measure_names(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds the log of how much better than chance its size is in ``proportion``, the correlation
    of its ``detail`` with a view's, and its ``detail_lead`` over any other object's."""
    if (places := Places.of(found, search)) is None:
        return found.with_evidence(proportion=np.zeros(len(found)))
    own_size, sizes = proportions(found, places, search)
    details = compared_details(found, places, search)
    detail = np.maximum(details.correlations, _CHANCE)
    ranked = np.sort(np.column_stack([np.full(len(detail), _CHANCE), detail]), 1)
    best, second = ranked[:, -1:], ranked[:, -2:-1]
    lead = detail - np.where(detail == best, second, best)
    aspects = search.model.exemplars.aspects[found.views[places.leaders], None]
    lead = np.minimum(lead, lead * np.interp(aspects, _LONG, (1, 0)))

    named, matches = places.ranks >= 0, np.full(detail.shape, -np.inf)
    np.maximum.at(matches, (places.at[named], places.ranks[named]), found.column("match")[named])
    usual = (places.shares * sizes).sum(1, keepdims=True)
    by_size = (sizes > _BETTER * usual) & (places.shares * sizes > _WORTH_TRYING * usual)
    outline = found.column("outline")[places.leaders, None]
    by_detail = (lead > 0) & (detail > _TELLING) & (outline > _OUTLINED)
    # The outline of a round thing fits at any turn, so its rows may all have missed the right one.
    turned = (outline > EXACT) & (matches < EXACT)
    wanted = (by_size | by_detail) & np.isinf(matches) | by_detail & turned
    new = Hypotheses.of(
        places.names[wanted],
        found.boxes[places.leaders[np.nonzero(wanted)[0]]],
        proportion=np.log(sizes[wanted]),
        detail=detail[wanted],
        detail_lead=lead[wanted],
    )
    views = np.where(by_detail, details.views, -1)
    new = replace(new, views=views[wanted], poses=details.poses[wanted])

    unnamed = np.where(places.at >= 0, _CHANCE - best[places.at, 0], 0)
    own_lead = np.where(named, lead[places.at, places.ranks], unnamed)
    found = found.with_evidence(
        proportion=np.log(own_size),
        detail=detail[places.at, places.ranks] * named,
        detail_lead=np.where(found.column("match") > OWN_FIT, own_lead.clip(0), own_lead),
    )
    return Hypotheses.joined([found, fitted(new, search)])
