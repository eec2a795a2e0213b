from collections import defaultdict

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose

from sightword import boxes
from sightword.hypotheses import Hypotheses
from sightword.plan.windows import TaughtSizes, Tile, Window, tiles


@pytest.mark.parametrize(
    ("size", "zoom"), [((640, 480), 1), ((3840, 2160), 2), ((5472, 3648), 0.7), ((9000, 300), 1)]
)
def test_at_each_zoom_one_tile_answers_for_a_place_and_sees_around_it(rng, size, zoom):
    by_zoom = defaultdict(list)
    for tile in tiles(size, zoom):
        by_zoom[tile.zoom].append(tile)
    assert max(by_zoom) == zoom and [tile.levels for tile in by_zoom[min(by_zoom)]] == [None]
    for own_zoom, own in by_zoom.items():
        cores = np.array([tile.core or (-np.inf, -np.inf, np.inf, np.inf) for tile in own])
        bounds = np.array([tile.bounds for tile in own])
        seams = boxes.corners(boxes.clipped(cores, size)).reshape(-1, 2)
        points = np.vstack([rng.uniform(0, size, (500, 2)), seams])
        owned = boxes.contain(cores, points)
        assert (owned.sum(0) == 1).all()
        copies = boxes.clipped(boxes.around(points, np.full(2, 200 / own_zoom)), size)
        seen = bounds[owned.argmax(0)]
        assert (seen[:, :2] <= copies[:, :2]).all() and (seen[:, 2:] >= copies[:, 2:]).all()
        assert (boxes.areas(bounds) * own_zoom**2 < 2e6).all()


def sizes(side, photo_side):
    return TaughtSizes.of(np.zeros(1, int), np.array([side]), np.array([photo_side]))


def test_small_objects_are_searched_closely_and_large_ones_cheaply():
    assert sizes(150, 640).zoom(640, 640) == 1
    assert sizes(300, 1280).zoom(1280, 640) == 0.5
    assert sizes(28, 1280).zoom(1280, 640) * 28 > 36
    assert sizes(16, 3840).zoom(3840, 640) * 16 >= 32
    assert sizes(120, 4000).zoom(640, 640) > 1.5  # it may have kept its share of the picture


def test_a_thrifty_search_is_coarser_only_for_objects_that_are_large_in_this_image():
    assert sizes(55, 640).zoom(640, 640, thrifty=True) * 55 == pytest.approx(44)
    assert sizes(55, 640).zoom(320, 640, thrifty=True) * 55 / 2 == pytest.approx(44)
    assert sizes(46, 640).zoom(640, 640, thrifty=True) == 1
    assert sizes(400, 640).zoom(640, 640, thrifty=True) * 36 > 24  # a far copy is still in range


@pytest.mark.parametrize("zoom", [0.7, 0.5, 0.35, 0.11])
def test_a_reduced_window_is_the_image_without_its_finest_pattern(rng, zoom):
    scene = cv2.resize(rng.uniform(60, 190, (7, 9, 3)), (901, 703), interpolation=cv2.INTER_CUBIC)
    grain = rng.normal(0, 10, scene.shape)
    seen = Window(np.uint8(scene + grain + 0.5), Tile(zoom, (0, 0, 901, 703))).frame.rgb
    plain = cv2.resize(scene, seen.shape[1::-1], interpolation=cv2.INTER_AREA)
    assert seen.shape[:2] == (round(703 * zoom), round(901 * zoom))
    assert (seen - plain).std() < 7 * min(1, 2 * zoom) + 0.5


def test_a_speck_sets_the_zoom_only_if_there_is_nothing_else():
    both = TaughtSizes.of(np.arange(2), np.array([150, 9]), np.full(2, 640))
    assert both.zoom(640, 640) == 1 < sizes(9, 640).zoom(640, 640)


def test_what_a_window_sees_goes_back_to_the_input():
    image = np.zeros((300, 400, 3), np.uint8)
    image[120:160, 200:260] = 255
    window = Window(image, Tile(0.5, (100, 60, 340, 260)))
    y, x = np.nonzero(window.frame.rgb[..., 0])
    seen = np.float32([[x.min(), y.min(), x.max() + 1, y.max() + 1]])
    found = Hypotheses.of(np.zeros(1), seen)
    found.poses[0] = np.column_stack([10 * np.eye(2), boxes.centres(seen)[0]])
    back = window.to_input(found)
    assert_allclose(back.boxes, [[200, 120, 260, 160]])
    assert_allclose(back.poses[0], [[20, 0, 230], [0, 20, 140]])
    assert_allclose(window.boxes_from_input(back.boxes), seen)
