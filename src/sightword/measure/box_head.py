"""The region voter's second network, which looks at a whole box."""

import numpy as np

from sightword.hypotheses import Hypotheses
from sightword.measure.search import Search

_NEVER = -12.0


def measure_box_head(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds the log-odds of ``box_head``, and ``box_head_lead`` over the likeliest other object.

    A row that the region voter did not propose also gets its ``first_box_head``.
    """
    voter, window, rows = search.model.regions, search.window, np.arange(len(found))
    xyxy = window.boxes_from_input(found.boxes)
    log_odds = voter.box_head(window.maps(voter.types), xyxy, found.objects)[0].clip(_NEVER)
    own = log_odds[rows, found.objects]
    log_odds[rows, found.objects] = _NEVER
    first = found.column("first_box_head")
    return found.with_evidence(
        first_box_head=np.where(first, first, own),
        box_head=own,
        box_head_lead=own - log_odds.max(1),
    )
