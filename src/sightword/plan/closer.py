"""Doubtful places that are worth a closer look.

Print that was seen only once is known by its patches alone, and a small copy shows few. Searched at
twice the size, it shows two or three times as many. Other objects gain too little by that.
"""

import numpy as np

from sightword import boxes
from sightword.hypotheses import Hypotheses
from sightword.plan.windows import VGA, Tile
from sightword.teaching.views import PRINTED

_DOUBTFUL = 0.1, 0.8  # scores
_VOTED = 1.0  # the least pose votes
_LARGEST = 150  # working pixels; no view's patches are kept at a larger size
_CLOSER, _MARGIN = 2, 0.3  # times the zoom, and box sides
_MOST = 8  # places per VGA frame


def closer_tiles(found: Hypotheses, size: tuple[int, int], zoom: float) -> list[Tile]:
    """Given what was decided in an image of this size, which was searched at ``zoom``."""
    scores, sides = found.scores, boxes.sides(found.boxes)
    wanted = (found.column("seen_once") > 0) & (found.column("printed") > PRINTED)
    wanted &= (found.column("pose_votes") > _VOTED) & (sides * zoom < _LARGEST)
    distinct = boxes.nms(found.boxes, scores, np.zeros(len(found)), 0.5)
    rows = distinct[(wanted & (scores > _DOUBTFUL[0]) & (scores < _DOUBTFUL[1]))[distinct]]
    rows = rows[: round(_MOST * max(1, size[0] * size[1] * zoom**2 / VGA))]
    centres, sizes = boxes.centres(found.boxes[rows]), boxes.sizes(found.boxes[rows])
    bounds = boxes.clipped(boxes.around(centres, sizes + 2 * _MARGIN * sides[rows, None]), size)
    return [
        Tile(_CLOSER * zoom, tuple(around.round().astype(int).tolist()), tuple(core.tolist()))
        for around, core in zip(bounds, boxes.around(centres, sizes / 2), strict=True)
    ]
