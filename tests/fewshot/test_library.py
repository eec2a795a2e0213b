"""Which memory a view joins, and that a crowded one costs a newcomer none of its matches."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sightword.demo.objects import generated_object
from sightword.features.pyramid import Pyramid
from sightword.progress import silent
from sightword.teaching.views import View
from sightword.voting.pose import library as library_module
from sightword.voting.pose.library import Library
from sightword.voting.pose.training import learn_views
from sightword.voting.pose.voter import find_poses

IMPOSTOR = 5
OPPOSED = np.array([-1, -1, -1, -1, -1, 0])


def view_of(number):
    rgba = generated_object(number)
    box = np.float32([0, 0, *rgba.shape[1::-1]])
    return View(number, rgba[..., :3].copy(), rgba[..., 3].copy(), box, 0)


def learn(memory, views):
    return learn_views(memory, views, [], [], np.random.default_rng(0), silent, colour=True)


def taught(*batches):
    library = Library()
    for batch in batches:
        library = library.with_views([view_of(number) for number in batch], OPPOSED, learn)
    return library


def contents(library):
    return [memory.shapes.objects.tolist() for memory in library.memories]


@pytest.fixture
def crowded(monkeypatch):
    monkeypatch.setattr(library_module, "_CROWDED", 1)


def test_newcomers_join_a_memory_that_has_room():
    assert contents(taught([0], [1])) == [[0, 1]]


@pytest.mark.parametrize(
    ("batches", "expected"),
    [
        (([0, 1, 2], [3], [4]), [[0, 1, 2], [3, 4]]),
        (([0], [1, 2, 3], [4]), [[0, 4], [1, 2, 3]]),
        (([0, 1], [0]), [[0, 1, 0]]),
        (([0, 1], [2, 1, IMPOSTOR]), [[0, 1, 1, IMPOSTOR], [2]]),
    ],
)
def test_newcomers_avoid_the_crowd_and_known_objects_stay(crowded, batches, expected):
    assert contents(taught(*batches)) == expected


def test_an_emptied_memory_is_dropped_and_the_rest_survives_a_file(crowded):
    library = taught([0], [1])
    for numbers, expected in (([0, 1], [[0], [1]]), ([-1, 0], [[0]]), ([-1, -1], [[]])):
        arrays = library.renumbered(np.array(numbers)).to_arrays()
        assert contents(Library.from_arrays(arrays, 2)) == expected


def test_a_newcomer_gets_the_votes_that_it_would_alone(crowded):
    pyramid = Pyramid(np.ascontiguousarray(view_of(3).rgb[::2, ::2]))

    def votes(library):
        poses = find_poses(library, pyramid, 1, colour=True)
        return poses.voters[poses.candidates.objects[poses.voted_for] == 3]

    alone = votes(taught([3]))
    assert len(alone) > 10
    assert_array_equal(votes(taught([0, 1, 2], [3])), alone)
