"""Which fits get the votes of their look-alikes."""

import numpy as np
import pytest

from sightword.hypotheses import Hypotheses
from sightword.measure import MEASURES

LONG, SHORT, ELSEWHERE = (0, 0, 100, 20), (0, 0, 70, 20), (200, 0, 300, 20)


@pytest.mark.parametrize(
    ("boxes", "matches", "expected"),
    [
        ([LONG, LONG], [0.95, 0.6], 0.8),  # the look-alike does not fit
        ([LONG, SHORT], [0.95, 0.96], 0.8),  # it fits, but only a part
        ([SHORT, LONG], [0.96, 0.95], 0.1),  # and the part is owed nothing
        ([LONG, LONG], [0.95, 0.93], 0.1),  # edges cannot tell the two apart
        ([LONG, LONG], [0.7, 0.3], 0.1),  # neither fits exactly
        ([LONG, ELSEWHERE], [0.95, 0.6], 0.1),
    ],
)
def test_only_a_clear_winner_inherits(boxes, matches, expected):
    found = Hypotheses.of(np.arange(2), np.array(boxes), match=matches, region_votes=[0.1, 0.8])
    votes = MEASURES["inheritance"](found, None).evidence["region_votes"]
    assert votes == pytest.approx([expected, 0.8])
