"""An exact fit leads to the copies beside it, and to its look-alikes."""

from dataclasses import replace

import numpy as np
import pytest
from planting import (
    bracket,
    miss,
    model_of,
    packet,
    planted,
    plate,
    pose_at,
    posed,
    search_of,
    view_of,
)

from sightword.measure.follow_up import add_copies, add_look_alikes


def shelf(parts):
    """A model of the first, a search of them all side by side, and their poses."""
    height, width = parts[0].shape[:2]
    step = 60 * np.sqrt(width / height) + 2
    poses = [pose_at(60 + step * i, 120, 60) for i in range(len(parts))]
    model = model_of(view_of(parts[0]))
    return model, search_of(model, planted(*zip(parts, poses, strict=True), size=(520, 240))), poses


def test_one_fit_finds_each_copy_in_its_row_once_and_nothing_else():
    model, search, poses = shelf([packet()] * 4 + [packet()[::-1].copy()])
    found = add_copies(posed(model, [0], poses[:1], match=[0.9]), search)
    assert len(found) == 4
    assert max(map(miss, found.poses[np.argsort(found.boxes[:, 0])], poses)) < 2


def test_a_doubtful_fit_is_not_followed_up():
    model, search, poses = shelf([packet()] * 3)
    assert len(add_copies(posed(model, [0], poses[:1], match=[0.3]), search)) == 1


def test_a_look_alike_is_tried_where_its_twin_fits():
    red, truth = bracket((150, 40, 40)), pose_at(160, 120, 80, 40)
    model = model_of(view_of(bracket()), view_of(red, 1))
    search, fit = search_of(model, planted((red, truth))), posed(model, [0], [truth], match=[1])
    assert len(add_look_alikes(fit, search)) == 1
    model.calibration.look_alikes[:, 0] = 1, 0
    found = add_look_alikes(fit, search)
    assert found.objects.tolist() == [0, 1] and miss(found.poses[1], truth) < 2
    assert len(add_look_alikes(found, search)) == 2


@pytest.mark.parametrize("degrees", [20, 115, -100])
@pytest.mark.parametrize("steps", [1, 2])
def test_a_longer_screw_is_found_from_a_short_one_that_fits_its_head(degrees, steps):
    def screw(length):
        rgba = plate(
            [(0, 0), (10, 0), (10, 6), (length, 6), (length, 18), (10, 18), (10, 24), (0, 24)]
        )
        rgba[:, 16::4, :3] = 150
        return rgba

    lengths = 60, 80, 100
    model = model_of(*(view_of(screw(length), i) for i, length in enumerate(lengths)))
    model = replace(model, calibration=replace(model.calibration, rigidity=np.ones(3)))
    model.calibration.look_alikes[:, :2] = (1, -1), (0, 2), (1, -1)
    short, long = model.exemplars.sides[[0, steps]]
    truth = pose_at(160, 120, long, degrees)
    part = truth @ pose_at(-10 * steps / long, 0, short / long)
    search = search_of(model, planted((screw(lengths[steps]), truth)))
    found = add_look_alikes(posed(model, [0], [part], match=[0.95]), search)
    found = found[found.objects == steps]
    assert miss(found.poses[found.column("match").argmax()], truth) < 1.5


def test_a_half_fit_between_slender_things_finds_them():
    rod = plate([(0, 0), (160, 0), (160, 12), (0, 12)])
    rod[:, 20:40, :3] = 230
    model = model_of(view_of(rod))
    *poses, between = (pose_at(160, y, model.exemplars.sides[0]) for y in (100, 126, 113))
    search = search_of(model, planted(*((rod, pose) for pose in poses)))
    found = add_copies(posed(model, [0], [between], match=[0.5]), search)
    exact = found.poses[found.column("match") > 0.8]
    assert max(min(miss(pose, truth) for pose in exact) for truth in poses) < 2
