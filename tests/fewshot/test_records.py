"""How much is asked of an object that has no pose."""

from dataclasses import replace

import numpy as np
import pytest

from sightword.demo.objects import generated_object
from sightword.teaching.views import View
from sightword.voting.fewshot.records import Records


@pytest.mark.parametrize(
    ("side", "printed", "wary", "by_region"),
    [(80, 0.9, False, -1), (80, 0.9, True, 1), (0, 0.9, False, 1), (0, 0.1, True, -1)],
)
def test_print_needs_more_region_votes_without_real_surroundings(side, printed, wary, by_region):
    rgba = generated_object(0)
    view = View(0, rgba[..., :3].copy(), rgba[..., 3].copy(), np.float32([0, 0, 99, 99]), side)
    records = Records.blank(0).with_views([view], 1)
    records = replace(records, printed=np.array([printed]), offsets=np.array([-1.0]))
    assert records.voter_offsets(wary=wary).tolist() == [[-0.2, by_region]]
