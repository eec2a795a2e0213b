"""The threshold in one image: a bar while nothing is sure, and leniency once something is."""

import numpy as np
import pytest

from sightword.hypotheses import Hypotheses
from sightword.score import SCORERS
from sightword.score.context import in_context, signs


def decided(log_odds, objects=10, leniency=(0, 0, 0, 0), **evidence):
    found = Hypotheses.of(np.arange(len(log_odds)), np.zeros((len(log_odds), 4)), **evidence)
    found.log_odds[:] = log_odds
    return in_context(found, objects, 2, np.array(leniency))


@pytest.fixture(params=["fitted", "grey"])
def leniency(request):
    return SCORERS[request.param].weights.leniency


def reported(*args, **evidence):
    found = decided(*args, **evidence)
    return found.objects[found.log_odds > 0].tolist()


def test_fair_plain_things_are_believed_only_beside_a_sure_one():
    assert reported([1.5, 1.5, 0.5]) == []
    assert reported([4.5, 1.5, 0.5, -1]) == [0, 1, 2]


def test_print_a_portrait_and_a_model_of_one_object_need_less():
    assert reported([1], objects=1) == [0]
    assert reported([0.5], printed=[0.9]) == reported([1], portrait=[1]) == [0]
    assert reported([1, 0.5], printed=[0, 0.9]) == [1]


def test_a_doubtful_copy_is_reported_among_doubtful_ones_and_not_among_sure_ones(leniency):
    assert 3 in reported([3, 0.5, 0.5, -0.2, *[-1] * 5], leniency=leniency)
    assert reported([*[9] * 20, -0.2], leniency=leniency) == list(range(20))


def test_a_model_of_few_objects_is_warier_of_look_alikes(leniency):
    log_odds = [5, 5, 5, -0.4]
    assert reported(log_odds, 1, leniency) == [0, 1, 2]
    assert reported(log_odds, 30, leniency) == [0, 1, 2, 3]


def test_only_scores_near_the_threshold_move_and_their_order_stays():
    log_odds = np.array([9, 3, 0.5, 0, -0.9, -1.1, -3, -8])
    found = decided(log_odds, leniency=(1, 0, 0, 0))
    assert found.objects.tolist() == list(range(8))
    assert (found.log_odds > 0).tolist() == (log_odds > -1).tolist()
    assert found.log_odds[[0, 1, 2, 6, 7]] == pytest.approx(log_odds[[0, 1, 2, 6, 7]])


def test_no_number_of_copies_moves_the_threshold_far(leniency):
    for log_odds in ([4, *[0] * 5000], [30] * 5000):
        assert abs(signs(decided(log_odds), 1000) @ leniency) < 3


def test_rows_stay_best_first_and_say_what_they_gained():
    found = decided([1, 0.5], printed=[0, 0.9])
    assert found.objects.tolist() == [1, 0]
    assert found.log_odds - found.column("context") == pytest.approx([0.5, 1])
