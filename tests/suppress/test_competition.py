"""Who keeps the pixels that two hypotheses claim."""

from dataclasses import replace

import numpy as np
import pytest
from planting import model_of, plate, pose_at, posed, view_of

from sightword.hypotheses import Hypotheses
from sightword.suppress import suppressed

HERE, FAR = [10, 10, 90, 90], [200, 10, 280, 90]


@pytest.fixture(scope="module")
def model():
    return model_of(view_of(plate([(0, 0), (200, 0), (200, 16), (0, 16)])))


def decided(model, objects, xyxy, log_odds, rivalry=True, **evidence):
    found = Hypotheses.of(np.array(objects), np.array(xyxy), **evidence)
    found = replace(found, log_odds=np.float32(log_odds))
    return suppressed(found, model.exemplars, rivalry=rivalry)


def test_guesses_at_one_copy_become_one_and_another_copy_is_untouched(model):
    found = decided(model, [0, 0, 0], [[14, 10, 94, 90], FAR, HERE], [2, 1, 3])
    assert found.log_odds == pytest.approx([3, 1], abs=1e-3)
    assert 10 <= found.boxes[0, 0] < 12.1 and found.boxes[1].tolist() == pytest.approx(FAR)


def test_only_the_better_of_two_objects_keeps_a_place(model):
    found = decided(model, [0, 1], [HERE, HERE], [2, 3])
    assert found.objects[found.scores > 0.5].tolist() == [1]
    assert (decided(model, [0, 1], [HERE, HERE], [2, 3], rivalry=False).scores > 0.5).all()


def test_of_look_alikes_that_share_the_belief_the_likeliest_is_reported(model):
    found = decided(model, [0, 1, 2], [HERE] * 3, [-0.4, -0.2, -0.5])
    assert found.objects[found.scores > 0.5].tolist() == [1]


def test_a_small_thing_may_lie_on_another_object_but_not_on_its_own(model):
    inner = [30, 30, 60, 60]
    assert (decided(model, [0, 1], [HERE, inner], [3, 2]).scores > 0.5).sum() == 2
    assert (decided(model, [0, 0], [HERE, inner], [3, 2]).scores > 0.5).sum() == 1


def test_a_cartons_side_yields_to_the_whole_that_the_front_s_guesses_make(model):
    front, whole, side = [30, 0, 100, 100], [0, 0, 100, 100], [10, 0, 38, 100]
    found = decided(model, [0] * 4, [front, whole, whole, side], [5, 4, 4, 2])
    assert (found.scores > 0.5).sum() == 1


def test_a_rejected_copy_goes_with_its_parts_and_leaves_its_place_to_another_object(model):
    xyxy = [HERE, [30, 30, 60, 60], HERE, FAR]
    found = decided(model, [0, 0, 1, 0], xyxy, [25, 4, 2, 1], rejected=[1, 0, 0, 0])
    assert found.objects[found.scores > 0.5].tolist() == [1, 0]
    assert found.log_odds[:2] == pytest.approx([2, 1], abs=1e-3)


def test_a_copy_goes_when_most_guesses_at_it_are_rejected(model):
    xyxy = [[10, 10, 70, 90], HERE, HERE]
    assert len(decided(model, [0] * 3, xyxy, [3, 2, 2], rejected=[0, 1, 1])) == 0
    assert len(decided(model, [0] * 3, xyxy, [3, 2, 2], rejected=[0, 1, 0])) == 1


@pytest.mark.parametrize(("shift", "turn", "copies"), [(13, 45, 2), (0, -45, 2), (1, 45, 1)])
def test_long_things_with_one_box_are_told_apart_by_their_poses(model, shift, turn, copies):
    poses = [pose_at(150, 120, 56, 45), pose_at(150 + shift, 120 - shift, 56, turn)]
    found = replace(posed(model, [0, 0], poses, edges=[0.9, 0.9]), log_odds=np.float32([3, 2]))
    assert (suppressed(found, model.exemplars, rivalry=True).scores > 0.5).sum() == copies


def test_a_fit_that_runs_on_is_no_thing_of_its_own_inside_another(model):
    whole, part = [0, 0, 200, 40], [0, 0, 90, 40]
    for runs_on, count in ((0, 2), (0.9, 1)):
        found = decided(model, [0, 1], [whole, part], [4, 2], runs_on=[0, runs_on])
        assert (found.scores > 0.5).sum() == count


@pytest.mark.parametrize("seen", [1, 0.6])
def test_one_pose_twice_is_one_copy_however_little_of_it_is_seen(model, seen):
    found = posed(model, [0, 0], [pose_at(100, 100, 80)] * 2, edges=[0.9, 0.9])
    found.explained[:], found.log_odds[:] = seen / 2, (3, 2)
    found.explained[:, 2, 2] = seen
    assert len(suppressed(found, model.exemplars, rivalry=True)) == 1
