"""Views are related to their object's first one, and to themselves."""

import numpy as np
import pytest
from planting import bracket, model_of, packet, polygon, pose_at, view_of

from sightword.model.tables import ROUND
from sightword.training.registration import _register


def registration_of(*parts):
    model = model_of(*map(view_of, parts))
    return model.registration, _register(model, 0, model.registration)


@pytest.mark.parametrize(
    ("part", "order"),
    [(bracket(), 1), (packet(), 1), (polygon(3), 3), (polygon(6), 6), (polygon(90), ROUND)],
)
def test_a_views_symmetry(part, order):
    assert registration_of(part)[0].symmetries[0] == order


def test_a_turned_view_shares_the_first_ones_reference_and_another_side_does_not():
    turned = np.rot90(packet(), -1).copy()
    registration, _ = registration_of(packet(), turned, bracket())
    assert registration.references.tolist() == [0, 0, 2]
    assert registration.transforms[1] == pytest.approx(pose_at(0, 0, 1, 90), abs=0.01)
    assert registration_of(packet(), turned)[1] > 0.7 > registration_of(packet(), bracket())[1]
