"""The region voter's second network, which looks at a whole box."""

from dataclasses import replace

import numpy as np

from sightword import boxes
from sightword.hypotheses import Hypotheses
from sightword.measure.edges import pose_trust
from sightword.measure.search import Search
from sightword.propose.region.voter import NEVER

_PATCHES = 8, 25  # from which a pose begins to place its box better, and does so alone


def measure_box_head(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds the log-odds of ``box_head``, and ``box_head_lead`` over the likeliest other object. It
    corrects each box, as far as no pose is trusted with it. Asked again, it reads only the rows
    that are new, or that their poses have moved."""
    own, lead = found.column("box_head").copy(), found.column("box_head_lead").copy()
    xyxy, trust = found.boxes.copy(), pose_trust(found)
    if len(rows := np.flatnonzero((own == 0) | (trust > 0))):
        verdict, named = search.box_head(found, rows), (np.arange(len(rows)), found.objects[rows])
        own[rows], verdict.log_odds[named] = verdict.log_odds[named], NEVER
        lead[rows] = own[rows] - verdict.log_odds.max(1)
        free = (1 - trust) * np.interp(found.column("patches"), _PATCHES, (1, 0))
        free *= search.model.calibration.look_alikes[found.objects, 0] < 0  # it mixes their lengths
        xyxy[rows] = boxes.clipped(verdict.moved(xyxy[rows], free[rows, None]), search.size)
    return replace(found, boxes=xyxy).with_evidence(box_head=own, box_head_lead=lead)
