"""The 3-D pose of a face that was photographed at a known one."""

import cv2
import numpy as np
import pytest
from planting import model_of, packet, photographed, view_of
from scipy.spatial.transform import Rotation

from sightword import Camera, Detections, boxes
from sightword.errors import SettingError
from sightword.refine.space import Locator, parse_sizes, planar_pose

MATRIX = [[500, 0, 322], [0, 505, 236], [0, 0, 1]]
BARREL = Camera(MATRIX, [-0.25, 0.08, 0.001, -0.001, 0], (640, 480))
FISHEYE = Camera(MATRIX, [0.05, -0.01, 0, 0], (640, 480), fisheye=True)
SQUARE = boxes.corners(np.array([-0.5, -0.5, 0.5, 0.5]))
WIDTH, POSITION = 0.12, np.array([0.11, -0.05, 0.36])


def sighting(camera, rotation):
    """A model, a photo, and a detection whose outline is a pixel or so off."""
    face, model = packet(), model_of(view_of(packet()))
    corners = np.column_stack([SQUARE * face.shape[1::-1] * WIDTH / face.shape[1], np.zeros(4)])
    outline = camera.project(rotation.apply(corners) + POSITION)
    found = Detections.of(boxes.bounds(outline), [1], ["a"], camera.image_size)
    found.outlines[0] = outline + np.random.default_rng(0).uniform(-1.5, 1.5, (4, 2))
    found.references[0] = model.lessons.id_of(0)
    return model, photographed(face, WIDTH, rotation, POSITION, camera), found


@pytest.mark.parametrize("camera", [BARREL, FISHEYE])
@pytest.mark.parametrize("turn", [(0, 0, 0), (30, 8, 0), (-120, 20, -45)])
def test_the_pose_is_found_through_the_lens(camera, turn):
    rotation = Rotation.from_euler("zxy", turn, degrees=True)
    model, image, found = sighting(camera, rotation)
    found = Locator.of(model, camera, {"a": WIDTH}).located(found, image)
    assert found.positions[0] == pytest.approx(POSITION, abs=0.001) and not found.ambiguous[0]
    assert np.degrees((Rotation.from_quat(found.rotations[0]) * rotation.inv()).magnitude()) < 0.5
    assert found.axes[0, 0] == pytest.approx(found.outlines[0, 1:3].mean(0), abs=12)


def test_another_side_or_a_bad_fit_has_no_pose():
    model, image, found = sighting(BARREL, Rotation.identity())
    locator = Locator.of(model, BARREL, {"a": WIDTH})
    assert locator.located(found, 0 * image).to_dicts()[0]["position"] is None
    found.references[0] = "another"
    assert np.isnan(locator.located(found, image).rotations).all()


@pytest.mark.parametrize(("distance", "tie"), [(3, False), (60, True)])
def test_a_distant_face_s_two_tilts_tie(distance, tie):
    points = Rotation.from_rotvec([0.5, 0, 0]).apply(np.c_[SQUARE, np.zeros(4)])
    rays = cv2.convertPointsFromHomogeneous(points + np.array([0, 0, distance]))[:, 0]
    pose = planar_pose(SQUARE, rays, 800)
    assert pose.ambiguous == tie and pose.position[2] == pytest.approx(distance, rel=0.01)


@pytest.mark.parametrize(
    ("camera", "sizes", "cause"),
    [
        (BARREL, [], "needs both"),
        (None, ["a=1"], "needs both"),
        (BARREL, ["b=1"], "the objects are: a"),
        (BARREL, ["a=0"], "over 0"),
        (BARREL, ["a=nan"], "over 0"),
        (BARREL, ["a=12cm"], "NAME=WIDTH"),
        (BARREL, ["12"], "NAME=WIDTH"),
        (BARREL, ["a=1", "a=2"], "two sizes"),
    ],
)
def test_wrong_options(camera, sizes, cause):
    with pytest.raises(SettingError, match=cause):
        Locator.of(model_of(view_of(packet())), camera, parse_sizes(sizes))
