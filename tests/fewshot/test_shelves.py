"""Sure copies vouch for doubtful ones, and for nothing else."""

import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sightword import boxes
from sightword.voting.candidates import Candidates
from sightword.voting.fewshot.shelves import vouched

SIDE = 48


@pytest.fixture
def packet(rng):
    return cv2.resize(rng.integers(30, 220, (6, 6, 3), np.uint8), (SIDE, SIDE))


def on_a_row(log_odds, objects=None):
    left = SIDE * np.arange(len(log_odds), dtype=np.float32)
    xyxy = np.column_stack([left, 0 * left, left + SIDE, 0 * left + SIDE])
    objects = np.zeros(len(left), int) if objects is None else np.array(objects)
    return Candidates.upright(objects, np.array(log_odds, np.float32), xyxy)


def passing(found, packets):
    return (vouched(found, np.hstack(packets)).scores > 0).tolist()


def test_twins_pass_in_dimmer_light_and_others_do_not(packet):
    others = [packet[..., ::-1], packet[::-1], np.full_like(packet, 120)]
    found = on_a_row([2, 2, 2, -2, -2, -2, -2, -2, -5])
    packets = [*[packet] * 4, packet // 2, *others, packet]
    assert passing(found, packets) == [True] * 5 + [False] * 4


def test_grey_pixels_serve_too(packet):
    grey = packet[..., 0]
    assert passing(on_a_row([2, 2, 2, -2, -2]), [*[grey] * 4, grey.T]) == [True] * 4 + [False]


@pytest.mark.parametrize("log_odds", [[9, 9, -2, -2, -2, -2], [-0.2] * 12], ids=["two", "none"])
def test_too_few_sure_copies_vouch_for_nothing(packet, log_odds):
    found = on_a_row(log_odds)
    assert_array_equal(vouched(found, np.tile(packet, (1, len(found), 1))).scores, found.scores)


def test_one_sure_copy_among_many_likely_twins_is_enough(packet):
    assert all(passing(on_a_row([0.5] + [-0.7] * 9), [packet] * 10))


def test_a_place_that_another_object_holds_is_not_taken(packet):
    found = on_a_row([2, 2, 2, -2, 1], [0, 0, 0, 0, 1])
    found.boxes[4] = found.boxes[3]
    assert passing(found, [packet] * 5) == [True, True, True, False, True]


def test_a_box_across_two_copies_is_no_twin(packet):
    found = on_a_row([2, 2, 2, -2, -2])
    found.boxes[3] += (SIDE / 2, 0, SIDE / 2, 0)
    assert passing(found, [packet] * 5) == [True, True, True, False, True]


def test_three_sure_neighbours_raise_a_copy_that_looks_different(rng):
    centres = SIDE * (np.array([[0, 0], [1, 0], [0, 1], [1, 1], [4, 1]], np.float32) + 0.5)
    xyxy = boxes.around(centres, np.full(2, SIDE, np.float32))
    found = Candidates.upright(np.zeros(5, int), np.array([2, 2, 2, -0.5, -0.5]), xyxy)
    rgb = rng.integers(0, 256, (2 * SIDE, 5 * SIDE, 3), np.uint8)
    assert vouched(found, rgb).scores.tolist() == [2, 2, 2, 0.5, -0.5]


@pytest.mark.parametrize("size", [(8, 640), (640, 8), (90, 120)])
def test_any_boxes_in_any_frame_never_lower_a_score(rng, size):
    for _ in range(50):
        corners = rng.uniform(-0.3, 1.3, (12, 2, 2)).clip(0, 1) * size[::-1]
        xyxy = np.sort(corners, 1).reshape(-1, 4).astype(np.float32)
        found = Candidates.upright(np.zeros(12, int), rng.normal(0, 2, 12), xyxy)
        rgb = rng.integers(0, rng.choice([1, 256]), (*size, 3), np.uint8)
        assert (vouched(found, rgb).scores >= found.scores).all()
