"""The doubt of an image in which nothing is sure."""

import numpy as np
import pytest

from sightword.hypotheses import Hypotheses
from sightword.score.presence import doubts


def reported(log_odds, objects=10, **evidence):
    evidence["objects_taught"] = np.full(len(log_odds), objects)
    found = Hypotheses.of(np.zeros(len(log_odds)), np.zeros((len(log_odds), 4)), **evidence)
    return (np.float32(log_odds) > doubts(found, np.float32(log_odds), 2)).tolist()


def test_fair_plain_things_are_believed_only_beside_a_sure_one():
    assert reported([1.5, 1.5, 0.5]) == [False] * 3
    assert reported([4.5, 1.5, 0.5, -0.5]) == [True, True, True, False]


def test_print_a_portrait_and_a_model_of_one_object_need_less():
    assert reported([1], objects=1) == [True]
    assert reported([0.5], printed=[0.9]) == reported([1], portrait=[1]) == [True]


def test_a_rejected_thing_vouches_for_nothing():
    assert reported([9, 1], rejected=[1, 0]) == [True, False]


@pytest.mark.parametrize("row", [0, 1])
def test_more_evidence_for_one_row_lowers_no_row(row, rng):
    found = Hypotheses.of(np.zeros(2), np.zeros((2, 4)), printed=[0, 0.4], objects_taught=[9, 9])
    for log_odds in np.float32(rng.uniform(-2, 6, (50, 2))):
        more = log_odds + np.eye(2)[row]
        assert (more - doubts(found, more, 2) >= log_odds - doubts(found, log_odds, 2) - 1e-6).all()
