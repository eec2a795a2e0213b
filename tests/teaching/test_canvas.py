"""The painting kernel against OpenCV and NumPy, and what a scene says of its objects."""

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sightword.teaching.atlas import SQUARE, Atlas, onto
from sightword.teaching.canvas import AS_BEFORE, DARK, NOBODY, UNSURE, Light, Stroke, painted
from sightword.teaching.views import View
from sightword.teaching.warping import warped

SIDE = 320
GROUNDS = np.full((2, SIDE, SIDE, 3), [[[[10, 20, 30]]], [[[200, 90, 0]]]], np.uint8)


def square(*box, **more):
    return Stroke(SQUARE, onto(np.array([box]))[0], 1, **more)


def scene_of(*strokes):
    return painted(np.full((SIDE, SIDE, 3), 100, np.uint8), strokes, Atlas.of([]), GROUNDS)


@pytest.mark.parametrize("zoom", [1, 9])
def test_the_kernel_agrees_with_its_twin(rng, zoom):
    rgba = cv2.resize(rng.integers(0, 256, (5, 6, 4), np.uint8), (48, 40))
    rgba[[0, 1, -2, -1], :, 3] = rgba[:, [0, 1, -2, -1], 3] = 0
    view = View(0, rgba[..., :3].copy(), rgba[..., 3].copy(), np.float32([0, 0, 48, 40]))
    atlas = Atlas.of([view])
    atlas.rims[1] = np.resize([(-999, -999), (999, 999)], atlas.rims[1].shape)  # the whole scene
    matrix = np.array([[0.9 * zoom, 0.3, 20], [-0.3, zoom, 30], [0.0001, 0, 1]])
    mix, fields = (
        np.eye(3, 4) + rng.normal(0, 0.2, (3, 4)),
        rng.normal((1, 0), (0.2, 30), (4, 4, 2)),
    )
    ground = rng.integers(0, 256, (SIDE, SIDE, 3), np.uint8)
    stroke = Stroke(1, matrix, zoom, Light(mix, *fields.transpose(2, 0, 1)), 7, opacity=0.8)
    scene = painted(ground.copy(), [stroke], atlas, GROUNDS)

    seen = warped([np.float32(rgba)], matrix, zoom, np.array([0, 0, SIDE, SIDE]))
    field = cv2.resize(fields, (SIDE, SIDE))
    lit = (seen[..., :3] @ mix[:, :3].T + mix[:, 3]) * field[..., :1] + field[..., 1:].clip(0)
    assert_allclose(
        scene.rgb, ground + seen[..., 3:] * 0.8 / 255 * (lit.clip(0, 255) - ground), atol=3
    )
    assert (scene.owners[seen[..., 3] > 131] == 0).all() and scene.objects.tolist() == [7]
    assert (scene.owners[seen[..., 3] < 124] == NOBODY).all()


def test_boxes_are_what_stays_visible_and_the_mostly_hidden_are_not_clear():
    scene = scene_of(
        square(20, 20, 120, 80, owner=3),
        square(150, 150, 250, 250, owner=1),
        square(300, 10, 400, 60, owner=2),
        square(400, 400, 450, 450, owner=2),
        square(90, 0, 240, 300),
    )
    assert scene.objects.tolist() == [3, 1, 2, 2]
    assert scene.clear.tolist() == [True, False, False, False]
    assert_allclose(scene.boxes[0], [20, 20, 90, 80])


def test_a_shadow_keeps_owners_a_mark_keeps_colours_and_a_filling_shows_its_ground():
    scene = scene_of(
        square(0, 0, 100, 100, owner=0),
        square(50, 0, 150, 100, light=DARK, owner=AS_BEFORE, opacity=0.4),
        square(200, 0, 300, 100, owner=UNSURE, opacity=0),
        square(300, 0, 320, 100, filling=1),
    )
    assert_array_equal(scene.rgb[50, [25, 75, 125, 250, 310], 0], [255, 153, 60, 100, 200])
    assert_array_equal(scene.owners[50, [25, 75, 125, 250, 310]], [0, 0, NOBODY, UNSURE, NOBODY])
