"""The votes that an exact fit is owed, where they went to a look-alike that does not fit.

The networks learn from stretched and mirrored views, so they cannot tell a screw from a longer
one, or a left part from a right one. They do know that one of those is there.
"""

from sightword.hypotheses import Hypotheses
from sightword.measure.places import OWN_FIT
from sightword.measure.rivals import PART, WHOLE
from sightword.measure.search import Search
from sightword.overlaps import SAME_PLACE

_INHERITED = "pose_votes", "region_votes", "any_votes", "box_head", "box_head_lead"
_CLEARLY = 0.1  # less of a match, for a look-alike that does not fit


def measure_inheritance(found: Hypotheses, search: Search) -> Hypotheses:
    """Raises the `_INHERITED` columns of such fits to those of their look-alikes."""
    match = found.column("match")
    if not (match > OWN_FIT).any():
        return found
    near = found.overlaps
    own, other = match[near.rows], match[near.others]
    rival = ~near.same & (near.iou >= SAME_PLACE) & (own > OWN_FIT)
    owes = (other < own - _CLEARLY) | (near.held > WHOLE) & (near.inside < PART)
    better = (other > own) | (near.inside > WHOLE) & (near.held < PART)
    owes &= rival & ~near.any(rival & ~owes & better)[near.rows]
    return found.with_evidence(**{name: near.most(found.column(name), owes) for name in _INHERITED})
