import itertools
import math

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

from sightword.propose.hough.thresholds import map_threshold
from sightword.propose.hough.training import fit_threshold


def log_odds(vote, m0, s0, m1, s1, prior):
    return math.log(prior / (1 - prior)) + norm.logpdf(vote, m1, s1) - norm.logpdf(vote, m0, s0)


def test_the_check_value():
    assert map_threshold(20, 5, 80, 20, 0.1) == approx(37.145236, abs=1e-6)


@pytest.mark.parametrize("prior", [0.02, 0.5, 0.9])
@pytest.mark.parametrize(("s0", "s1"), [(5, 20), (10, 10), (10, 10 + 1e-12), (20, 5)])
@pytest.mark.parametrize("m0", [-100, 0, 20])
def test_present_overtakes_absent_at_the_threshold(m0, s0, s1, prior):
    model = m0, s0, m0 + 60, s1, prior
    threshold = map_threshold(*model)
    assert log_odds(threshold - 1e-4, *model) < 0 < log_odds(threshold + 1e-4, *model)


def test_equal_deviations_and_priors_give_the_midpoint():
    assert map_threshold(20, 7, 80, 7, 0.5) == approx(50)


@pytest.mark.parametrize(("s0", "s1"), [(0, 0), (0, 10), (10, 0)])
def test_zero_variance_still_separates_the_means(s0, s1):
    assert 20 < map_threshold(20, s0, 80, s1, 0.1) < 80


def test_no_real_root():
    votes = np.linspace(-200, 200, 401)
    never, always = (20, 10, 22, 5, 0.01), (20, 5, 22, 10, 0.99)
    assert (log_odds(votes, *never) < 0).all() and (log_odds(votes, *always) > 0).all()
    assert map_threshold(*never) == 20 + 3 * 10
    assert map_threshold(*always) == 20


def test_an_object_that_votes_no_higher_when_present_needs_a_rare_vote():
    assert map_threshold(20, 5, 15, 5, 0.3) == 20 + 3 * 5


@pytest.mark.parametrize("prior", [0, 1])
def test_a_certain_prior_still_separates_the_means(prior):
    assert 20 < map_threshold(20, 5, 80, 10, prior) < 80


def test_the_threshold_is_always_finite():
    means, deviations = (0, 1, 1e6), (0, 1e-12, 1, 1e6)
    for model in itertools.product(means, deviations, means, deviations, (0, 0.5, 1)):
        assert math.isfinite(map_threshold(*model)), model


def scenes(present=(), absent=(), away=np.nan):
    rows = [[vote, np.nan, away] for vote in present]
    return np.array(rows + [[np.nan, vote, np.nan] for vote in absent])


def test_moments_come_from_scenes_left_out():
    present, absent = [60, 80, 100], [15, 20, 25] * 4
    votes = scenes(present, absent), scenes([900] * 3, [1] * 12)
    threshold, *moments = fit_threshold(*votes, np.ones(15))
    assert moments == approx([20, np.std(absent, ddof=1), 80, 20])
    assert threshold == approx(map_threshold(*moments, 3 / 15))


def test_a_few_crowded_scenes_are_not_drowned_by_many_bare_ones():
    bare, crowded = [18, 22] * 25, [45, 50] * 5
    votes = scenes([70, 80, 90] * 2, bare + crowded), scenes([900] * 6, [1] * 60)
    weights = np.array([1] * 3 + [5] * 3 + [1] * 50 + [5] * 10)
    threshold, absent, *_ = fit_threshold(*votes, weights)
    assert absent == approx((20 + 47.5) / 2)
    assert fit_threshold(*votes, np.ones(66))[0] < threshold < 70


def test_an_object_in_every_image_is_compared_with_the_rest_of_them():
    votes = scenes([70, 80, 90], away=20), scenes([900] * 3, away=5)
    threshold, absent, *_ = fit_threshold(*votes, np.ones(3))
    assert absent == 20 < threshold < 70


def test_a_single_picture_gives_a_threshold_below_its_own_vote():
    fit = fit_threshold(scenes([np.nan]), scenes([100]), np.array([3]))
    assert np.isfinite(fit).all() and 1 < fit[0] < 100
