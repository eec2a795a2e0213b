"""What holds for any weights that the scorer is given."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sightword
from sightword.features.light import greyed
from sightword.hypotheses import Hypotheses
from sightword.pipeline import Job
from sightword.score import SCORERS
from sightword.score.fitted import GREY_WEIGHTS, WEIGHTS, FittedScorer
from sightword.score.inputs import INPUTS
from sightword.score.topics import reasons


@pytest.fixture(params=["fitted", "grey"])
def fitted(request):
    return SCORERS[request.param]


def with_columns(**columns):
    count = len(next(iter(columns.values())))
    return Hypotheses.of(np.zeros(count), np.zeros((count, 4)), **columns)


@pytest.fixture
def found(rng):
    return with_columns(**{name: rng.random(300) for name in INPUTS})


def test_contributions_add_up_to_the_log_odds_but_for_a_constant(fitted, found):
    rest = fitted.log_odds(found) - sum(fitted.contributions(found).values())
    assert_allclose(rest, rest[0], atol=0.01)


def test_evidence_counts_only_in_its_own_direction(fitted, found):
    before, contributions = fitted.log_odds(found), []
    for name, known in INPUTS.items():
        change = fitted.log_odds(found.with_evidence(**{name: found.column(name) + 0.3})) - before
        assert (known.direction * change > -1e-3).all(), name
        contributions.append(known.direction * change.mean())
    assert sum(contributions) > 1


def test_strong_pose_votes_gain_more_than_the_network_gives_and_are_credited(
    fitted, found, monkeypatch
):
    rows = [1, 4, 10, 30, 30, 30], [1, 1, 1, 1, 0, 1], [2, 2, 2, 2, 2, 4]
    votes, once, palette = (np.resize(row, len(found)) for row in rows)
    voted = found.with_evidence(pose_votes=votes, seen_once=once, palette=palette)
    log_odds, credit = fitted.log_odds(voted), fitted.contributions(voted)["pose_votes"]
    monkeypatch.setattr("sightword.score.fitted._STRONG_VOTES_GAIN", 0)
    gain = np.resize([0, 0, 2.2, 2.2, 0, 0], len(found))
    assert_allclose(log_odds - fitted.log_odds(voted), gain, atol=1e-3)
    assert_allclose(credit - fitted.contributions(voted)["pose_votes"], gain, atol=1e-3)


def test_evidence_that_is_not_a_number_gives_a_score(fitted, found):
    spoiled = found.with_evidence(**{name: np.full(len(found), np.nan) for name in INPUTS})
    assert np.isfinite(fitted.log_odds(spoiled)).all()


@pytest.mark.parametrize("path", [WEIGHTS, GREY_WEIGHTS])
def test_the_weights_were_fitted_for_todays_inputs(path):
    assert list(json.loads(path.read_text())["inputs"]) == list(INPUTS)


def test_a_new_input_counts_for_nothing_until_the_next_fit(found, tmp_path):
    content = json.loads(WEIGHTS.read_text())
    del content["inputs"]["edges"]
    (tmp_path / "old.json").write_text(json.dumps(content))
    old = FittedScorer(tmp_path / "old.json")
    assert_allclose(old.log_odds(found.with_evidence(edges=[9] * 300)), old.log_odds(found))


def test_every_input_is_measured(trained, unseen):
    model = sightword.Detector.load(trained("default")).model
    found = Job.planned(model, sightword.read_image(unseen[0].path))[0].searched()[0]
    assert set(INPUTS) - set(found.evidence) == {"drawn_unlike", "drawn_mark"}  # of screens


def test_the_papers_score_keeps_the_order_of_votes_and_turns_at_the_threshold():
    log_odds = SCORERS["threshold"].log_odds(with_columns(excess=[-9, -0.1, 0, 0.1, 50, 51]))
    assert (np.diff(log_odds) > 0).all() and log_odds[2] == 0


def test_a_grey_image_of_coloured_objects_has_its_own_scorer(trained, unseen):
    model, rgb = sightword.Detector.load(trained("default")).model, unseen[0].read()
    jobs = [Job.planned(model, image)[0] for image in (rgb, greyed(rgb))]
    assert [job.model.preset.scorer for job in jobs] == ["fitted", "grey"]


def test_every_column_but_an_objects_own_traits_can_be_given_as_a_reason():
    unsaid = {name for name in INPUTS if not reasons({name: np.ones(1)}, 0, 1)}
    assert unsaid == {"printed", "rigidity", "portrait"}
