from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sightword.hypotheses import Hypotheses
from sightword.measure.places import Places


@pytest.mark.parametrize("offset", [0, 1000])
def test_names_share_a_place_however_sure_the_box_head_is(offset):
    verdict = SimpleNamespace(log_odds=np.float32([[-9, 3, 3]]) + offset)
    found = Hypotheses.of(np.array([2]), np.array([[0, 0, 20, 20]]), any_votes=[1])
    places = Places.of(found, SimpleNamespace(box_head=lambda found, rows: verdict))
    assert places.names.tolist() == [[1, 2, 0]] and places.ranks.tolist() == [1]
    assert_allclose(places.shares, [[0.5, 0.5, 0]], atol=0.01)
