"""Which shard a view joins, and that a crowded one costs a newcomer none of its matches."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sightword.demo.objects import generated_object
from sightword.plan.windows import Tile, Window
from sightword.progress import silent
from sightword.propose.pose import training
from sightword.propose.pose.patches import view_patches
from sightword.propose.pose.voter import PoseVoter
from sightword.teaching.exemplars import Exemplars
from sightword.teaching.views import View


def view_of(number):
    rgba = generated_object(number)
    box = np.float32([0, 0, *rgba.shape[1::-1]])
    return View(number, rgba[..., :3].copy(), rgba[..., 3].copy(), box)


def taught(*batches):
    """The voter, and each lesson's object."""
    voter, objects = PoseVoter((), True), []
    for batch in batches:
        objects += batch
        views, rng = list(map(view_of, batch)), np.random.default_rng(0)
        voter = training.train_poses(voter, views, np.array(objects), [], [], rng, silent)
    return voter, np.array(objects)


def contents(voter, objects):
    return [objects[shard.views].tolist() for shard in voter.shards]


@pytest.fixture
def crowded(monkeypatch):
    monkeypatch.setattr(training, "_CROWDED", 1)
    monkeypatch.setattr(training, "_SET", 1)


def test_newcomers_join_a_shard_that_has_room():
    assert contents(*taught([0], [1])) == [[0, 1]]


def test_only_a_whole_set_of_objects_starts_a_shard(monkeypatch):
    monkeypatch.setattr(training, "_CROWDED", 1)
    assert contents(*taught([0], [1], [2, 3, 4])) == [[0, 1], [2, 3, 4]]


@pytest.mark.parametrize(
    ("batches", "expected"),
    [
        (([0, 1, 2], [3], [4]), [[0, 1, 2], [3, 4]]),
        (([0], [1, 2, 3], [4]), [[0, 4], [1, 2, 3]]),
        (([0, 1], [0]), [[0, 1, 0]]),
        (([0, 1], [2, 1]), [[0, 1, 1], [2]]),
    ],
)
def test_newcomers_avoid_the_crowd_and_known_objects_stay(crowded, batches, expected):
    assert contents(*taught(*batches)) == expected


def test_an_emptied_shard_is_dropped_and_the_rest_survives_a_file(crowded):
    voter, objects = taught([0], [1])
    for marks, expected in (([1, 1], [[0], [1]]), ([0, 1], [[1]]), ([0, 0], [[]])):
        kept = np.array(marks, bool)
        loaded = PoseVoter.from_arrays(voter.keeping(kept, kept).to_arrays(), 2, colour=True)
        assert contents(loaded, objects[kept]) == expected


def test_a_newcomer_gets_the_votes_that_it_would_alone(crowded):
    rgb = view_of(3).rgb
    window = Window(rgb, Tile(0.5, (0, 0, *rgb.shape[1::-1])))

    def votes(voter, objects):
        ballots = voter.ballots(window, Exemplars.of(list(map(view_of, objects.tolist()))))
        return ballots.points[ballots.objects == 3]

    alone = votes(*taught([3]))
    assert len(alone) > 10
    assert_array_equal(votes(*taught([0, 1, 2], [3])), alone)


def test_in_grey_a_grey_copy_lies_nearer_to_its_own_patches():
    (shard,), grey = taught([0, 1])[0].shards, view_patches(view_of(1), 0, colour=False)
    (_, before), (rows, after) = (s.nearest(grey.descriptors, 1) for s in (shard, shard.in_grey()))
    assert np.median(after) < 0.5 * np.median(before)
    assert (shard.entries.views[rows] == 1).mean() > 0.95
