"""The region voter's second network, which looks at a whole box."""

import numpy as np

from sightword.hypotheses import Hypotheses
from sightword.measure.search import Search

_NEVER = -12.0


def measure_box_head(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds the log-odds of ``box_head``, and ``box_head_lead`` over the likeliest other object.

    Only rows whose ``box_head`` is zero are asked, as when they are new or have moved. One that the
    region voter did not propose also gets its ``first_box_head``.
    """
    own, lead = found.column("box_head").copy(), found.column("box_head_lead").copy()
    if len(rows := np.flatnonzero(own == 0)):
        voter, window, named = search.model.regions, search.window, found.objects[rows]
        xyxy, asked = window.boxes_from_input(found.boxes[rows]), np.arange(len(rows))
        log_odds = np.maximum(voter.box_head(window.maps(voter.types), xyxy), _NEVER)
        own[rows], log_odds[asked, named] = log_odds[asked, named], _NEVER
        lead[rows] = own[rows] - log_odds.max(1)
    first = found.column("first_box_head")
    return found.with_evidence(
        first_box_head=np.where(first, first, own), box_head=own, box_head_lead=lead
    )
