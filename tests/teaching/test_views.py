"""What is kept of a view, and painting one into a scene."""

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planting import GROUND, packet, polygon, view_of

from sightword import boxes
from sightword.teaching.edges import BLUE, NORMAL_X, NORMAL_Y, ON_OUTLINE, RED, edge_points
from sightword.teaching.exemplars import Exemplars
from sightword.teaching.lessons import Lessons
from sightword.teaching.masks import estimate_mask
from sightword.teaching.views import View


def test_a_discs_edges_lie_on_its_rim_and_point_outwards():
    disc = polygon(90)
    edges = edge_points(view_of(disc), 0.5, 64)
    radii = np.linalg.norm(edges[:, :2], axis=1)
    assert_allclose(radii, 0.5, atol=0.015)
    assert ((edges[:, :2] * edges[:, [NORMAL_X, NORMAL_Y]]).sum(1) / radii > 0.98).all()
    assert edges[:, ON_OUTLINE].all()
    shares = edges[:, RED : BLUE + 1] / (GROUND - disc[0, 0, :3].astype(float))
    assert 0.5 < shares.min() <= shares.max() < 1.05
    first = np.sort(np.arctan2(edges[:8, 1], edges[:8, 0]))
    assert np.diff(first, append=first[0] + 2 * np.pi).max() < np.pi / 2


def test_print_has_inner_edges_too():
    assert 0.1 < edge_points(view_of(packet()), 0.5, 96)[:, ON_OUTLINE].mean() < 0.7


def test_stripes_that_run_into_the_outline_are_no_part_of_it():
    bar = np.full((10, 160, 4), 255, np.uint8)
    bar[:, np.arange(160) % 8 >= 4, :3] = 170
    edges = edge_points(view_of(bar), 1, 96)
    midway = np.abs(edges[:, 0]) < 0.9 * edges[:, 0].max()
    across = np.abs(edges[:, NORMAL_X]) > 0.9
    assert (midway & across).sum() > 10 and not edges[midway & across, ON_OUTLINE].any()
    assert edges[np.abs(edges[:, NORMAL_Y]) > 0.9, ON_OUTLINE].all()


def test_a_blank_view_has_finite_edges():
    white = np.full((30, 30, 3), 255, np.uint8)
    edges = edge_points(View(0, white, white[..., 0].copy(), np.float32([0, 0, 30, 30])), 1, 500)
    assert edges.shape == (500, 8) and np.isfinite(edges).all()


def test_a_wire_is_still_there_after_being_kept_as_a_lesson():
    mask = np.eye(400, dtype=np.uint8) * 255
    wire = View(0, np.zeros((400, 400, 3), np.uint8), mask, np.float32([0, 0, 400, 400]))
    kept = Lessons.from_arrays(Lessons.of([wire], wire.rgb, wire.box).to_arrays(), 1).view(0)
    assert_array_equal(kept.mask, mask)
    assert_allclose(boxes.bounds(kept.hull), wire.box)


def test_a_crop_from_clutter_is_also_practised_without_its_corners(rng):
    crop = cv2.resize(rng.integers(0, 120, (8, 8, 3), np.uint8), (90, 90))
    star = np.zeros((90, 90), np.uint8)
    cv2.fillPoly(star, [np.array([(45, 0), (58, 32), (89, 45), (58, 58), (45, 89), (0, 45)])], 1)
    crop[star > 0] = 250, 220, 40
    whole = View(0, crop, np.full((90, 90), 255, np.uint8), np.float32([0, 0, 90, 90]))
    first, cut, oval = whole.guesses()
    assert first is whole
    assert ((cut.mask > 127) == star).mean() > 0.95
    assert (oval.mask[0, 0], oval.mask[45, 45]) == (0, 255)
    assert cut.guesses() == [cut]


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (2, 3), (200, 2)])
def test_every_guess_at_a_sliver_has_an_outline(shape, rng):
    box, rgb = np.float32([0, 0, *shape[::-1]]), rng.integers(0, 256, (*shape, 3), np.uint8)
    for view in View(0, rgb, np.full(shape, 255, np.uint8), box).guesses():
        assert_allclose(boxes.bounds(view.hull), box)


def test_a_cap_at_one_end_of_a_tight_crop_is_no_backdrop():
    pen = np.full((14, 220, 3), (200, 30, 150), np.uint8)
    pen[:11, :13] = 120, 120, 240
    box = np.float32([0, 0, 220, 14])
    assert (View.cut(0, pen, None, box, (), box[None]).mask > 127).all()


@pytest.mark.parametrize("width", [5, 12])
def test_a_thin_thing_from_corner_to_corner_of_its_box_is_cut_out_alone(width, rng):
    truth = cv2.line(np.zeros((240, 320), np.uint8), (100, 70), (210, 170), 255, width) > 0
    photo = np.uint8(np.where(truth[..., None], 200, GROUND) + rng.normal(0, 2, (240, 320, 3)))
    x, y, across, down = cv2.boundingRect(truth.view(np.uint8))
    box = np.float32([x, y, x + across, y + down])
    assert View.cut(0, photo, None, box, (), box[None]).area == pytest.approx(truth.sum(), rel=0.3)


def test_a_long_thing_keeps_its_thin_handle(rng):
    rgb = np.uint8(rng.normal((120, 110, 100), 14, (90, 300, 3)).clip(0, 255))
    scoop = np.zeros((90, 300), np.uint8)
    scoop[25:65, 25:100] = scoop[27:33, 100:275] = 1
    rgb[scoop > 0] = np.uint8(rng.normal((170, 150, 110), 8, (scoop.sum(), 3)))
    mask = estimate_mask(rgb, np.float32([25, 25, 275, 65]), np.zeros((0, 4))) > 0
    assert (mask & scoop).sum() / (mask | scoop).sum() > 0.85


@pytest.mark.parametrize("margin", [4, 8, 14])
def test_a_neighbour_in_the_corner_of_a_crop_is_neither_backdrop_nor_object(margin):
    side = 100 + 2 * margin
    own, other = (
        cv2.circle(np.zeros((side, side), np.uint8), (side // 2 + away,) * 2, 50, 1, -1) > 0
        for away in (0, 70)
    )
    crop = np.where((own | other)[..., None], (120, 90, 50), 235).astype(np.uint8)
    box = np.float32([0, 0, side, side])
    mask = View.cut(0, crop, None, box, (), box[None]).mask > 127
    assert (mask & own).sum() / (mask | own).sum() > 0.92


def test_a_boxed_neighbour_that_lies_in_front_is_left_out(rng):
    photo = np.uint8(rng.normal(GROUND, 3, (200, 240, 3)))
    photo[40:140, 40:160], photo[90:180, 100:210] = (30, 50, 150), (240, 210, 30)
    xyxy = np.float32([[40, 40, 160, 140], [100, 90, 210, 180]])
    behind, front = (View.cut(0, photo, None, box, (), xyxy) for box in xyxy)
    assert behind.area == pytest.approx(120 * 100 - 60 * 50, rel=0.05)
    assert front.area == pytest.approx(110 * 90, rel=0.05)


def test_an_end_that_lies_in_the_box_of_a_like_neighbour_is_kept(rng):
    photo = np.full((200, 240, 3), 120)
    photo[40:170, 20:80], photo[85:125, 55:] = (240, 210, 30), 120  # a fork round a pen's cap
    photo[90:120, 60:80], photo[90:120, 80:180] = (240, 210, 30), (30, 50, 150)
    xyxy = np.float32([[60, 90, 180, 120], [20, 40, 80, 170]])
    pen = View.cut(0, np.uint8(rng.normal(photo, 3)), None, xyxy[0], (), xyxy)
    assert pen.area == pytest.approx(120 * 30, rel=0.05)


@pytest.mark.parametrize("plain", [True, False])
def test_only_a_plain_thing_is_cut_out_of_a_cluttered_crop(plain, rng):
    crop = cv2.resize(rng.integers(0, 120, (8, 8, 3), np.uint8), (90, 90))
    diamond = np.abs(np.indices((90, 90)) - 44.5).sum(0) < 45
    speckles = cv2.resize(rng.uniform(0.3, 1, (30, 30)), (90, 90))[diamond, None]
    crop[diamond] = np.array([250, 220, 40]) * (1 if plain else speckles)
    box = np.float32([0, 0, 90, 90])
    mask = View.cut(0, crop, None, box, (), box[None]).mask > 127
    assert (mask == (diamond if plain else True)).mean() > 0.95


def test_a_glass_keeps_its_foot():
    glass = cv2.circle(np.zeros((150, 100), np.uint8), (50, 50), 49, 1, -1)
    glass[90:, 46:54] = glass[140:, 15:85] = 1
    crop, box = np.where(glass[..., None], 60, 235).repeat(3, 2), np.float32([0, 0, 100, 150])
    assert View.cut(0, np.uint8(crop), None, box, (), box[None]).mask[145, 25] > 127


def boxed(photo, truth):
    x, y, across, down = cv2.boundingRect(truth.view(np.uint8))
    box = np.float32([x, y, x + across, y + down])
    return View.cut(0, np.uint8(np.clip(photo, 0, 255)), None, box, (), box[None])


def test_a_rings_hole_is_kept_as_a_doubt_and_is_not_compared(rng):
    radii = np.hypot(*np.indices((200, 200)) - 99.5)
    ring = (radii < 70) & (radii > 50)
    view = boxed(np.where(ring[..., None], 60, 230) + rng.normal(0, 2, (200, 200, 3)), ring)
    assert view.area == pytest.approx((radii < 70).sum(), rel=0.03)
    assert view.pierced.area == pytest.approx(ring.sum(), rel=0.05)
    assert view.guesses() == [view, view.pierced]
    assert Exemplars.of([view]).edges[0, :, ON_OUTLINE].all()


def test_letters_in_the_backdrops_colour_are_no_holes(rng):
    sign, photo = np.zeros((200, 260), bool), np.full((200, 260, 3), 235, np.uint8)
    sign[40:160, 40:220] = True
    photo[sign] = 180, 30, 30
    cv2.putText(photo, "EXIT", (60, 115), 0, 1.8, (235,) * 3, 3)
    view = boxed(photo + rng.normal(0, 2, photo.shape), sign)
    assert view.pierced is view


def test_a_large_crop_keeps_no_halo_of_its_backdrop(rng):
    diamond = np.abs(np.indices((220, 220)) - 109.5).sum(0) < 110
    crop = cv2.GaussianBlur(np.where(diamond[..., None], 40.0, 240).repeat(3, 2), (0, 0), 1)
    view = boxed(crop + rng.normal(0, 1, crop.shape), diamond)
    assert (view.rgb[view.mask > 127] > 200).mean() < 0.002
    assert view.area == pytest.approx(diamond.sum(), rel=0.03)


def test_a_band_in_the_grounds_colour_does_not_make_a_pen_an_oval(rng):
    pen = cv2.line(np.zeros((240, 320), np.uint8), (80, 60), (240, 180), 1, 14) > 0
    painted = pen & (np.abs(np.arange(320) - 130) > 4)
    view = boxed(np.where(painted[..., None], 60, 235) + rng.normal(0, 2, (240, 320, 3)), pen)
    assert view.area == pytest.approx(pen.sum(), rel=0.25)


@pytest.mark.parametrize("face", [(120, 200, 20), (200, 200, 200)], ids=["green", "grey"])
def test_a_button_keeps_its_face(face):
    button = np.full((30, 210, 3), face, np.uint8)
    cv2.putText(button, "Submit", (68, 22), 0, 0.7, (20, 20, 20), 2, cv2.LINE_AA)
    assert boxed(button, np.ones((30, 210), bool)).fills_its_crop
