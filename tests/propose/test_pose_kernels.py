"""The pose voter, against plain versions and planted answers."""

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from sightword.features import steered
from sightword.propose.pose import votes
from sightword.propose.pose.voter import _distinct


@pytest.fixture
def print_(rng):
    noise = cv2.resize(
        rng.random((30, 30, 3), np.float32), (120, 120), interpolation=cv2.INTER_CUBIC
    )
    return np.uint8(255 * noise.clip(0, 1))


def test_patches_are_turned_to_their_brightness_centroid(print_):
    grey, offsets = print_[..., 0].copy(), np.float32([[0, 0], [5, 1], [-3.5, 8]])
    angles, samples = steered._turned_samples(
        grey, np.int32([[37, 58]]), 3, steered._CENTROID, offsets.T.copy()
    )
    y, x = np.mgrid[-12:13, -12:13]
    mass = grey[49:74, 28:53] * np.exp(-(x * x + y * y) / (2 * (0.42 * steered.RADIUS) ** 2))
    angle = np.arctan2((mass * y).sum(), (mass * x).sum())
    places = (offsets[:, 0] + 1j * offsets[:, 1]) * np.exp(1j * angle) + 40 + 61j
    expected = ndimage.map_coordinates(grey.astype(float), [places.imag, places.real], order=1)
    assert angles[0] == pytest.approx(angle, abs=1e-3)
    assert_allclose(samples[0] / steered._SHADES, expected - grey[61, 40], atol=0.2)


@pytest.mark.parametrize("shape", [(1, 1), (3, 70), (41, 37)])
def test_smoothing_agrees_with_its_twin(shape, rng):
    grey, weights = rng.integers(256, size=shape, dtype="u1"), np.array([1, 8, 14, 8, 1]) / 32
    twin = ndimage.convolve(grey.astype(float), np.outer(weights, weights), mode="nearest")
    assert_allclose(steered._smoothed(grey), twin, atol=0.5)


def test_normalising(rng):
    responses = rng.standard_normal((5, 98), np.float32) * 9
    jets, spots = np.hypot(responses[:, :40], responses[:, 40:80]), responses[:, 80:]
    parts = np.sqrt(jets / jets.sum(1)[:, None]), spots / np.linalg.norm(spots, axis=1)[:, None] / 2
    actual = steered._normalised(responses, np.float32(0.5))
    assert_allclose(actual, np.hstack([*parts, np.zeros((5, 6))]), atol=1e-4)


def test_colours_are_read_along_the_patch(print_):
    out = np.zeros((1, steered.DIMENSIONS), np.float32)
    steered._add_colours(
        print_, np.float32([[50.5, 60.5]]), np.zeros(1, "f4"), *np.float32([5, 1]), out
    )
    sums = print_[[57, 60, 63]][:, [45, 50, 55]].sum(0).astype(float)
    red, green, blue = (sums / (sums.max(1, keepdims=True) + 90)).T
    expected = np.column_stack([red - (green + blue) / 2, 0.866 * (green - blue)])
    assert_allclose(out[0, -6:], expected.reshape(-1), atol=1e-4)


def test_a_quarter_turn_changes_only_the_angles(print_):
    def described(rgb):
        return steered.steered_patches(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), rgb, 1.0, 12)

    upright, turned = described(print_), described(np.rot90(print_, -1).copy())
    gaps = np.linalg.norm(upright.descriptors[:, None] - turned.descriptors, axis=2)
    turns = (turned.frames[gaps.argmin(1), 3] - upright.frames[:, 3]) % (2 * np.pi)
    assert np.median(gaps.min(1)) < 0.01
    assert np.median(turns) == pytest.approx(np.pi / 2, abs=1e-3)


def test_a_match_weighs_its_margin_over_the_last_neighbour():
    entries = np.float32([[0.1, 0.2, 0.02, 0.5], [0.11, 0.2, 0.01, 0], [0, 0, 1, 0], [0, 0, 1, 0]])
    owners = 1, 1, -1, 0  # the same corner twice, background, and another object
    matches, views, _ = votes.weighted_matches(
        np.float32([[30, 40, 2, 1.5]]),
        np.int32([[0, 1, 2, 3, -1]]),
        np.float32([[0.1, 0.2, 0.3, 0.5, 9e9]]),
        np.float32(np.column_stack([entries, owners])),
        np.array([0, 1]),
    )
    weight = 0.95 - 0.1 / (0.5 * (1 + 0.3 / 5))
    assert_allclose(matches, [[0.1, 0.2, 30, 40, 100, np.cos(1), np.sin(1), weight, 1]], 1e-3)
    assert_array_equal(views, [1])


@pytest.mark.parametrize(
    ("gap", "views", "further"), [(0.01, (0, 0), 1.2), (0.3, (1, 2), 1.2), (0.3, (0, 0), 1)]
)
def test_a_patch_that_recurs_all_over_its_view_is_no_better_than_chance(gap, views, further):
    """As letters do. The same corner at other scales, or in other views, does not count so."""
    entries = [(gap * i, 0, 0.02, 0, view) for i, view in enumerate((0, *views))]
    matches, *_ = votes.weighted_matches(
        np.float32([[30, 40, 2, 1.5]]),
        np.int32([[0, 1, 2]]),
        np.float32([[0.18, 0.2, 0.2]]),
        np.float32(entries),
        np.zeros(3, int),
    )
    assert matches[0, votes.WEIGHT] == pytest.approx(0.95 - 0.9 / further, abs=1e-4)


def planted_matches(rng, pose, count):
    own = rng.uniform(-0.5, 0.5, (count, 2))
    turn = complex(pose[0, 0] + pose[1, 1], pose[1, 0] - pose[0, 1]) / 2
    rest = np.tile(
        [abs(turn), turn.real / abs(turn), turn.imag / abs(turn), 0.5, np.angle(turn)], (count, 1)
    )
    return np.hstack([own, own @ pose[:, :2].T + pose[:, 2], rest]).astype(np.float32)


def test_two_copies_are_fitted_among_false_matches(rng):
    truth = np.array([[[80, -60, 200], [52, 70, 150]], [[-50, 0, 400], [0, -50, 300]]], float)
    false = [
        planted_matches(rng, rng.uniform((-90, -90, 0), (90, 90, 500), (2, 3)), 1)
        for _ in range(60)
    ]
    matches = np.vstack(
        [*(planted_matches(rng, pose, n) for pose, n in zip(truth, (30, 20), strict=True)), *false]
    )
    views, patches = np.zeros(110, np.int32), np.arange(110, dtype=np.int32)
    support = votes.hough_support(matches, views)
    # An exact similarity puts all its votes in one bin, which a stray one may share.
    assert_allclose(support[30:50], 10.25, atol=0.25)
    assert np.median(support[50:]) == 0.5
    poses, _, totals, explained = votes.fit_poses(matches, views, patches, np.argsort(-support), 5)
    order = np.argsort(-totals[:, 1])[:2]
    assert_allclose(poses[order], truth, atol=0.5)
    assert_array_equal(explained[:50], np.repeat(order, [30, 20]))


def test_a_few_views_are_kept_at_a_place_and_weak_poses_only_while_there_is_room():
    here, beside, far = [0, 0, 90, 90], [9, 0, 99, 90], [200, 0, 290, 90]
    rows = [  # box, object, view, agreeing patches, and whether it stays
        (here, 0, 0, 20, True),
        (here, 0, 0, 19, False),  # the same pose again
        (beside, 0, 0, 18, True),  # a long thing's neighbour
        (here, 0, 1, 17, False),  # a third at the place
        (far, 0, 2, 16, True),
        (here, 1, 3, 5, True),
        (far, 0, 0, 4, False),  # weak, and one too many
        (far, 1, 3, 9, True),
    ]
    xyxy, objects, views, patches, stays = map(np.array, zip(*rows, strict=True))
    totals = np.float32(np.column_stack([np.arange(8, 0, -1), patches]))
    ranks = np.argsort(-totals[:, 0], kind="stable")
    kept = _distinct(
        ranks, np.float32(xyxy), objects, np.int32(views), totals, np.full(8, 5, "f4"), 4
    )
    assert_array_equal(kept, np.flatnonzero(stays))
