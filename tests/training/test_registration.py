"""Views are related to their object's first one, and to themselves."""

import numpy as np
import pytest
from planting import bracket, model_of, packet, polygon, pose_at, view_of

from sightword.model.tables import ROUND
from sightword.training import registration as registering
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


def test_a_view_that_the_search_misses_is_registered_the_other_way_round(monkeypatch):
    turned = np.ascontiguousarray(np.rot90(bracket()))
    expected = registration_of(bracket(), turned)[0].transforms[1]
    best_of = registering._best_of

    def missing_the_first(model, view, image, rows):
        found = best_of(model, view, image, rows)
        return found.with_evidence(edges=[0]) if 0 in rows else found

    monkeypatch.setattr(registering, "_best_of", missing_the_first)
    registration = registration_of(bracket(), turned)[0]
    assert registration.references.tolist() == [0, 0]
    transform = registration.transforms[1]
    assert transform / transform[2, 2] == pytest.approx(expected / expected[2, 2], abs=0.01)
