"""Each hypothesis against its object's other copies."""

import numpy as np
import pytest
from planting import bracket, model_of, packet, pose_at, posed, view_of

from sightword.measure.peers import measure_peers


@pytest.fixture(scope="module")
def model():
    return model_of(view_of(packet()), view_of(bracket(), 1))


def measured(model, views, poses, match, **votes):
    ones = np.ones(len(views))
    matches = dict.fromkeys(("edges", "edge_colours", "likeness"), match)
    usual = (
        "box_head",
        "region_votes",
        "pose_votes",
        "palette",
        "residual",
        "inked",
        "agreeing",
        "hue_gap",
    )
    votes = dict.fromkeys(usual, ones) | votes
    found = posed(model, views, poses, **matches, **votes)
    return measure_peers(found).evidence


@pytest.mark.parametrize(("best", "behind"), [(0.98, 0.38), (0.8, 0)])
def test_only_an_exact_copy_of_its_object_puts_a_match_behind(model, best, behind):
    poses = [pose_at(x, 100, 60) for x in (100, 300, 500)]
    evidence = measured(model, [0, 0, 1], poses, [best, 0.6, 0.6])
    assert evidence["behind_best"] == pytest.approx([0, behind, 0], abs=1e-4)


def test_a_copy_lags_only_behind_the_clearest_of_its_own_object(model):
    poses = [pose_at(x, 100, 60) for x in (100, 300, 500)]
    votes = {"region_votes": [0.75, 0.15, 0.15], "box_head": [5, 2, 2], "pose_votes": [0, 3, 0]}
    evidence = measured(model, [0, 0, 1], poses, [0.5] * 3, **votes)
    assert evidence["region_lag"] == pytest.approx([0, np.log(4), 0], abs=1e-4)
    assert evidence["pose_lag"] == pytest.approx([np.log(4), 0, 0], abs=1e-4)
    assert evidence["box_head_lag"].tolist() == [0, 3, 0]


def test_only_a_likely_copy_sets_the_standard_for_the_pixels(model):
    poses = [pose_at(x, 100, 60) for x in (100, 300, 500)]
    pixels = {"agreeing": [0.6, 0.2, 0.9], "hue_gap": [0.05, 0.15, 0], "detail": [0.5, 0.4, 0.8]}
    evidence = measured(model, [0] * 3, poses, [0.5] * 3, box_head=[2, 2, -3], **pixels)
    for name, lag in {"agreeing_lag": 0.4, "hue_lag": 0.1, "detail_lag": 0.1}.items():
        assert evidence[name] == pytest.approx([0, lag, 0])


@pytest.mark.parametrize(
    ("screen", "inked", "second", "lag"),
    [(False, 0.8, 0.5, 1), (True, 0, 0.5, 1), (True, 0.8, 0.5, 6), (False, 0, 0.01, 6)],
    ids=["photo", "plain on a screen", "print on a screen", "another is the very copy"],
)
def test_the_very_copy_that_was_taught_sets_no_standard(model, screen, inked, second, lag):
    poses = [pose_at(x, 100, 60) for x in (100, 300, 500)]
    columns = {"box_head": [8, 3, 2], "residual": [0.05, second, 0.5], "inked": [inked] * 3}
    columns |= {"drawn_unlike": [0] * 3} if screen else {}
    assert measured(model, [0] * 3, poses, [0.5] * 3, **columns)["box_head_lag"][2] == lag
