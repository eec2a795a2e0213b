"""The reported pose of a copy that was planted at a known one."""

from dataclasses import replace

import numpy as np
import pytest
from planting import bracket, miss, model_of, packet, planted, polygon, pose_at, posed, view_of

from sightword.features.packed import Packed
from sightword.refine import refined
from sightword.refine.exact import exact_poses

ROUGH = pose_at(0.01, -0.01, 1.01, 1)


def reported(part, truth, symmetry=1, edges=0.9):
    model = model_of(view_of(part))
    model.registration.symmetries[:] = symmetry
    found = posed(model, [0], [truth @ ROUGH], pose_edges=[edges])
    found = replace(found, log_odds=np.float32([3]))
    return refined(found, model, Packed.of(planted((part, truth))), (320, 240))


@pytest.mark.parametrize("degrees", [-141.7, 12.34])
@pytest.mark.parametrize("part", [bracket, packet])
def test_the_centre_and_angle_are_exact(part, degrees):
    found = reported(part(), pose_at(150.3, 120.6, 100, degrees))
    assert found.angles[0] == pytest.approx(degrees, abs=0.15)
    assert found.centres[0] == pytest.approx((150.3, 120.6), abs=0.4)
    assert found.fits[0] > 0.7 and found.references[0] and not found.cut[0]


def test_a_tilted_face_is_outlined_in_perspective():
    rough = pose_at(160, 120, 110, 20)
    truth = rough @ np.float32([[1, 0, 0], [0, 1, 0], [0.1, -0.06, 1]])
    image = Packed.of(planted((packet(), truth)))
    (pose,), _ = exact_poses(model_of(view_of(packet())), image, np.array([0]), rough[None, :2])
    assert miss(pose, truth) < 1 < 4 < miss(rough, truth)


def test_a_symmetric_part_has_its_smallest_angle_and_a_round_one_none():
    truth = pose_at(160, 120, 90, 130)
    assert reported(polygon(6), truth, symmetry=6).angles[0] == pytest.approx(10, abs=0.3)
    assert np.isnan(reported(polygon(90), truth, symmetry=0).angles[0])


def test_a_doubtful_pose_gives_no_angle():
    found = reported(bracket(), pose_at(160, 120, 90, 30), edges=0.3)
    assert np.isnan([found.angles[0], found.fits[0]]).all() and not found.references[0]


def test_a_cut_copy_is_marked_and_keeps_its_true_centre():
    found = reported(packet(), pose_at(25, 120, 100))
    assert found.cut[0] and found.centres[0] == pytest.approx((25, 120), abs=1)


@pytest.mark.parametrize("shear", [-0.4, 0.4])
def test_a_sheared_rough_pose_of_a_rigid_part_ends_rigid(shear):
    model = model_of(view_of(packet()))
    truth = pose_at(160, 120, float(model.exemplars.sides[0]), 15)
    rough = truth @ np.float32([[1, shear, 0], [0, 1, 0], [0, 0, 1]])
    (pose,), _ = exact_poses(
        model, Packed.of(planted((packet(), truth))), np.array([0]), rough[None, :2]
    )
    assert miss(pose, truth) < 1
