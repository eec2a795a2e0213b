"""The columns of evidence that the fitted scorer reads, and what is known of each beforehand."""

from typing import NamedTuple

import numpy as np

from sightword.hypotheses import Hypotheses

FOR, AGAINST = 1, -1


class Input(NamedTuple):
    """More of a column can only count in its ``direction``. Values stop at ``low`` and ``high``;
    with a ``floor``, what counts is the log of the value plus that."""

    direction: int
    low: float = -1e6
    high: float = 1e6
    floor: float = 0.0


INPUTS: dict[str, Input] = {
    # votes, box head
    "pose_votes": Input(FOR, floor=0.3),
    "patches": Input(FOR, floor=1),
    "region_votes": Input(FOR, floor=0.03),
    "any_votes": Input(FOR, 0, 1, floor=0.05),
    "box_head": Input(FOR, -10, 10),
    "box_head_lead": Input(FOR, -10, 10),
    # edges
    "edges": Input(FOR),
    "outline": Input(FOR),
    "worst_outline": Input(FOR),
    "edge_colours": Input(FOR),
    "edges_exact": Input(FOR),
    "stretch": Input(AGAINST, 0, 0.3),
    "other_print": Input(AGAINST, 0),
    # verification
    "correlation": Input(FOR),
    "agreeing": Input(FOR),
    "inside": Input(FOR),
    "likeness": Input(FOR),
    "residual": Input(AGAINST),
    "worst_block": Input(AGAINST),
    "hue_gap": Input(AGAINST, 0, 0.4),
    "busier": Input(AGAINST, -0.4),
    "printed": Input(AGAINST),
    "rigidity": Input(AGAINST, 0.3),
    "portrait": Input(AGAINST),
    # rendering
    "drawn_unlike": Input(AGAINST, 0, 0.5),
    "drawn_mark": Input(AGAINST, 0, 1.5),
    # palette
    "palette": Input(FOR),
    "palette_behind": Input(AGAINST, 0, 2),
    "palette_expected": Input(AGAINST),
    "texture": Input(FOR),
    # closure
    "closure": Input(FOR),
    "contrast": Input(FOR),
    "runs_on": Input(AGAINST),
    # size, names
    "side": Input(FOR, 4, 6.3),
    "size_gap": Input(AGAINST, 0, 1.5),
    "size_surprise": Input(AGAINST),
    "proportion": Input(FOR),
    "detail": Input(FOR, 0.35),
    "detail_lead": Input(FOR),
    # rivals
    "region_behind": Input(AGAINST),
    "pose_behind": Input(AGAINST),
    "pixels_behind": Input(AGAINST),
    "mark_behind": Input(AGAINST),
    "size_behind": Input(AGAINST),
    "held": Input(AGAINST),
    "holds": Input(AGAINST),
    "outfitted": Input(AGAINST),
    "part_of": Input(AGAINST),
    "covered": Input(FOR),
    # peers
    "behind_best": Input(AGAINST),
    "region_lag": Input(AGAINST),
    "pose_lag": Input(AGAINST),
    "box_head_lag": Input(AGAINST, 0, 10),
    "palette_lag": Input(AGAINST),
    "agreeing_lag": Input(AGAINST),
    "hue_lag": Input(AGAINST, 0, 0.3),
    "detail_lag": Input(AGAINST),
}

DIRECTIONS, _LOWS, _HIGHS, _FLOORS = np.array(list(INPUTS.values()), np.float32).T


def inputs_of(found: Hypotheses) -> np.ndarray:
    """Float32, shape (rows, len(INPUTS))."""
    values = np.array([found.column(name) for name in INPUTS]).T
    values = np.minimum(np.maximum(np.where(np.isnan(values), 0, values), _LOWS), _HIGHS)
    return np.log(values + _FLOORS, out=values, where=_FLOORS > 0)
