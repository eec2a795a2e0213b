"""Following print into a copy that was planted in strong perspective."""

import numpy as np
from planting import miss, packet, planted, pose_at, view_of

from sightword.refine.flow import flowed_pose

ROUGH = pose_at(160, 120, 130, 20)


def test_an_affine_pose_flows_to_the_planted_homography():
    truth = ROUGH @ np.float32([[1, 0, 0], [0, 1, 0], [0.2, -0.12, 1]])
    pose = flowed_pose(view_of(packet()), planted((packet(), truth)), ROUGH)
    assert miss(pose, truth) < 1.5 < 10 < miss(ROUGH, truth)


def test_noise_gives_no_pose(rng):
    noise = rng.integers(256, size=(240, 320, 3), dtype=np.uint8)
    assert flowed_pose(view_of(packet()), noise, ROUGH) is None
