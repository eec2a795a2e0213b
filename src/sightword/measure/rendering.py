"""Whether the places in question were drawn by a computer, as a screen is. No lens, light or grain
comes between a copy and its view there, so whatever differs is another thing."""

import numpy as np

from sightword.compute.jit import kernel
from sightword.features.packed import Packed
from sightword.hypotheses import Hypotheses
from sightword.measure.search import Search
from sightword.overlaps import SAME_PLACE

_LINES, _MARGIN = 24, 8  # that are read across a box, and pixels beside it
_STEP = 8  # grey levels
_FEW = 10  # ends of runs, which chance could make sudden
_SUDDEN = 0.08, 0.16  # of those ends: more than in any photo, and fewer than on a screen


def measure_rendering(found: Hypotheses, search: Search) -> Hypotheses:
    """On a screen, adds how far the best fit at each place is from its view: as a whole in
    ``drawn_unlike``, and in the worst block in ``drawn_mark``."""
    drawn = np.interp(_sudden_shares(search.pixels, found.boxes).mean(), _SUDDEN, (0, 1))
    if not drawn:
        return found
    near = found.overlaps
    there = near.same & (near.iou > SAME_PLACE)
    return found.with_evidence(
        drawn_unlike=drawn * (1 - near.most(found.evidence["likeness"], there)),
        drawn_mark=drawn * -near.most(-found.evidence["worst_block"], there),
    )


@kernel
def _sudden_shares(image: Packed, xyxy: np.ndarray) -> np.ndarray:
    """Per box, the share of the runs of one exact colour that end in a step. In a photograph, blur
    or compression leads up to every step."""
    shares, (_, width, height) = np.empty(len(xyxy), np.float32), image.levels[0]
    for row in range(len(xyxy)):
        x0, y0, x1, y1 = xyxy[row]
        left, right = max(int(x0) - _MARGIN, 0), min(int(x1) + _MARGIN, width)
        ends = sudden = np.int32(0)
        for y in range(max(int(y0), 0), min(int(y1), height), 1 + max(int(y1 - y0), 0) // _LINES):
            line = image.values[y * width + left : y * width + right]
            for x in range(len(line) - 6):
                last, first = line[x + 3], line[x + 4]
                ending = (line[x] == last) & (line[x + 1] == last) & (line[x + 2] == last)
                ending &= first != last
                a, b = np.int32(last >> 8 & 255), np.int32(first >> 8 & 255)  # their greens
                c, d = np.int32(line[x + 5] >> 8 & 255), np.int32(line[x + 6] >> 8 & 255)
                least = max(np.int32(_STEP), abs(c - b) >> 1, abs(d - c) >> 1)
                ends = np.int32(ends + ending)
                sudden = np.int32(sudden + (ending & (abs(b - a) > least)))
        shares[row] = sudden / (ends + _FEW)
    return shares
