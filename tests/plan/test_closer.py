"""Which places are searched again."""

from dataclasses import replace

import numpy as np
import pytest

from sightword import boxes
from sightword.hypotheses import Hypotheses
from sightword.plan.closer import closer_tiles

DOUBTFUL = {"seen_once": 1, "printed": 0.8, "pose_votes": 3}


def decided(xyxy, log_odds=0, **evidence):
    columns = {name: np.full(len(xyxy), value) for name, value in (DOUBTFUL | evidence).items()}
    found = Hypotheses.of(np.zeros(len(xyxy)), np.array(xyxy), **columns)
    return replace(found, log_odds=np.float32(log_odds) + found.log_odds)


def test_a_doubtful_place_is_seen_whole_and_larger():
    (tile,) = closer_tiles(decided([[0, 100, 80, 180]]), (640, 480), 0.5)
    assert tile.zoom == 1 and tile.bounds == (0, 76, 104, 204)
    assert boxes.contain(np.array([tile.core]), np.array([[40, 140], [75, 140]])).tolist() == [
        [True, False]
    ]


@pytest.mark.parametrize(
    "change",
    [{"log_odds": 3}, {"log_odds": -4}, {"seen_once": 0}, {"printed": 0}, {"pose_votes": 0}],
)
def test_nothing_else_is(change):
    assert not closer_tiles(decided([[0, 100, 80, 180]], **change), (640, 480), 1)


def test_a_large_copy_and_a_rival_of_a_sure_one_are_left():
    assert not closer_tiles(decided([[0, 0, 200, 200]]), (640, 480), 1)
    assert not closer_tiles(decided([[0, 0, 80, 80]] * 2, [4, 0]), (640, 480), 1)


def test_the_cost_grows_with_the_image_and_not_with_the_doubts():
    found = decided([[x, y, x + 20, y + 20] for x in range(0, 600, 30) for y in range(0, 450, 30)])
    assert [len(closer_tiles(found, size, 1)) for size in ((640, 480), (1280, 960))] == [8, 32]
