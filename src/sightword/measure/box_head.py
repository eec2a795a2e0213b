"""The region voter's second network, which looks at a whole box."""

import numpy as np

from sightword.hypotheses import Hypotheses
from sightword.measure.search import NEVER, Search

_DIGEST = np.float32([1, 3, 7, 17])  # no usual move of a box keeps this sum of its sides


def measure_box_head(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds the log-odds of ``box_head``, ``box_head_lead`` over the likeliest other object, and
    ``best_box_head``, of any object.

    A box that it has ``judged`` before is not asked again. A row that the region voter did not
    propose also gets its ``first_box_head``.
    """
    own, lead = found.column("box_head").copy(), found.column("box_head_lead").copy()
    digests = (found.boxes * _DIGEST).sum(1)
    if len(rows := np.flatnonzero(digests != found.column("judged"))):
        log_odds, named = search.box_head(found.boxes[rows]), found.objects[rows]
        own[rows] = log_odds[np.arange(len(rows)), named]
        log_odds[np.arange(len(rows)), named] = NEVER
        lead[rows] = own[rows] - log_odds.max(1)
    first = found.column("first_box_head")
    return found.with_evidence(
        first_box_head=np.where(first, first, own),
        box_head=own,
        box_head_lead=lead,
        best_box_head=own - np.minimum(lead, 0),
        judged=digests,
    )
