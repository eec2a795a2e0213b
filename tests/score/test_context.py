"""The threshold in one image: a bar while nothing is sure, and leniency once something is."""

import itertools

import numpy as np
import pytest

from sightword.hypotheses import Hypotheses
from sightword.score.context import in_context


def decided(log_odds, objects=10, **evidence):
    found = Hypotheses.of(np.arange(len(log_odds)), np.zeros((len(log_odds), 4)), **evidence)
    found.log_odds[:] = log_odds
    return in_context(found, objects, 2)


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


def test_a_doubtful_copy_is_reported_among_doubtful_ones_and_not_among_sure_ones():
    assert reported([6, 0.5, 0.5, -0.2, *[-1] * 5]) == list(range(4))
    assert reported([*[6] * 20, -0.2]) == list(range(20))


@pytest.mark.parametrize("seed", range(5))
def test_what_is_reported_has_the_best_expected_f1_of_any_choice(seed):
    log_odds = np.array([6, *np.sort(np.random.default_rng(seed).normal(-0.5, 1, 8))[::-1]])
    chances = 1 / (1 + np.exp(-log_odds))
    choices = np.array(list(itertools.product([0, 1], repeat=len(chances))))
    best = choices[(choices @ chances / (choices.sum(1) + chances.sum())).argmax()]
    assert reported(log_odds) == np.flatnonzero(best).tolist()


def test_rows_stay_best_first_and_say_what_they_gained():
    found = decided([1, 0.5], printed=[0, 0.9])
    assert found.objects.tolist() == [1, 0]
    assert found.log_odds - found.column("context") == pytest.approx([0.5, 1])
