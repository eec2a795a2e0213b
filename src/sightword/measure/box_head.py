"""The region voter's second network, which looks at a whole box."""

from dataclasses import replace

import numpy as np

from sightword import boxes
from sightword.hypotheses import Hypotheses
from sightword.measure.edges import pose_trust
from sightword.measure.search import Search
from sightword.propose.region.voter import NEVER

_PATCHES = 8, 25  # from which a pose begins to place its box better, and does so alone
_DIGEST = np.array([1, 3, 7, 17], np.float32)  # no usual move of a box keeps this sum


def measure_box_head(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds the log-odds of ``box_head``, and ``box_head_lead`` over the likeliest other object. It
    corrects each box, as far as no pose is trusted with it, and passes over one that it has
    ``judged``."""
    own, lead = found.column("box_head").copy(), found.column("box_head_lead").copy()
    xyxy = found.boxes.copy()
    if len(rows := np.flatnonzero((xyxy * _DIGEST).sum(1) != found.column("judged"))):
        verdict, named = search.box_head(found, rows), (np.arange(len(rows)), found.objects[rows])
        own[rows], verdict.log_odds[named] = verdict.log_odds[named], NEVER
        lead[rows] = own[rows] - verdict.log_odds.max(1)
        free = (1 - pose_trust(found)) * np.interp(found.column("patches"), _PATCHES, (1, 0))
        free *= search.model.calibration.look_alikes[found.objects, 0] < 0  # it mixes their lengths
        moved = verdict.moved(xyxy[rows], free[rows, None])
        xyxy[rows] = boxes.clipped(moved, search.size)
    return replace(found, boxes=xyxy).with_evidence(
        box_head=own,
        box_head_lead=lead,
        judged=(xyxy * _DIGEST).sum(1),
    )
