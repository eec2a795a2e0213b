"""The pose voter and the merge, against plain versions and planted answers."""

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scipy.special import expit

from sightword import boxes
from sightword.demo.objects import generated_object
from sightword.features import steered
from sightword.features.pyramid import Pyramid
from sightword.teaching.views import View
from sightword.voting.fewshot import merge
from sightword.voting.pose import hypotheses
from sightword.voting.pose.likeness import _colour_gap, likeness, template_of
from sightword.voting.pose.voter import _worth_checking


@pytest.fixture
def print_(rng):
    noise = cv2.resize(
        rng.random((30, 30, 3), np.float32), (120, 120), interpolation=cv2.INTER_CUBIC
    )
    return np.uint8(255 * noise.clip(0, 1))


@pytest.fixture
def crowd(rng):
    xyxy = boxes.around(rng.uniform(0, 40, (40, 2)), rng.uniform(30, 50, (40, 2)))
    return xyxy.astype(np.float32), rng.integers(3, size=40), rng.random(40, np.float32)


def test_patches_are_turned_to_their_brightness_centroid(print_):
    grey, offsets = print_[..., 0].copy(), np.float32([[0, 0], [5, 1], [-3.5, 8]])
    angles, samples = steered._turned_samples(
        grey, np.int32([[40, 61]]), steered._CENTROID, offsets.T.copy()
    )
    y, x = np.mgrid[-12:13, -12:13]
    mass = grey[49:74, 28:53] * np.exp(-(x * x + y * y) / (2 * (0.42 * steered.RADIUS) ** 2))
    angle = np.arctan2((mass * y).sum(), (mass * x).sum())
    places = (offsets[:, 0] + 1j * offsets[:, 1]) * np.exp(1j * angle) + 40 + 61j
    expected = ndimage.map_coordinates(grey.astype(float), [places.imag, places.real], order=1)
    assert angles[0] == pytest.approx(angle, abs=1e-3)
    assert_allclose(samples[0] / steered._SHADES, expected - grey[61, 40], atol=0.2)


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
    matches, views, _ = hypotheses.weighted_matches(
        np.float32([[30, 40, 2, 1.5]]),
        np.int32([[0, 1, 2, 3, -1]]),
        np.float32([[0.1, 0.2, 0.3, 0.5, 9e9]]),
        entries,
        np.int32([1, 1, -1, 0]),  # the same corner twice, background, and another object
        np.array([0, 1]),
    )
    weight = 0.95 - 0.1 / (0.5 * (1 + 0.3 / 5))
    assert_allclose(matches, [[0.1, 0.2, 30, 40, 100, np.cos(1), np.sin(1), weight]], rtol=1e-4)
    assert_array_equal(views, [1])


def planted_matches(rng, pose, count):
    own = rng.uniform(-0.5, 0.5, (count, 2))
    turn = complex(pose[0, 0] + pose[1, 1], pose[1, 0] - pose[0, 1]) / 2
    rest = np.tile([abs(turn), turn.real / abs(turn), turn.imag / abs(turn), 0.5], (count, 1))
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
    support = hypotheses.hough_support(matches, views)
    # An exact similarity puts all its votes in one bin, which a stray one may share.
    assert_allclose(support[30:50], 10.25, atol=0.25)
    assert np.median(support[50:]) == 0.5
    poses, _, totals, explained, spans = hypotheses.fit_poses(
        matches, views, patches, np.argsort(-support), 5
    )
    order = np.argsort(-totals[:, 1])[:2]
    assert_allclose(poses[order], truth, atol=0.5)
    assert_array_equal(explained[:50], np.repeat(order, [30, 20]))
    assert_allclose(spans[order[1]], boxes.bounds(matches[30:50, 2:4]) + np.array([-4, -4, 4, 4]))


def test_likeness_tells_right_from_shifted_recoloured_and_outside():
    rgb = cv2.resize(
        generated_object(3)[20:-20, 20:-20, :3], (80, 80), interpolation=cv2.INTER_AREA
    )
    view = View(0, rgb, np.full((80, 80), 255, np.uint8), np.float32([0, 0, 80, 80]), 0)
    frame = np.hstack([np.rot90(rgb, -1), np.roll(rgb, 1, 2), rgb[:, :32]])
    quarter = [[0, -80, 40], [80, 0, 40]]
    poses = np.float32([quarter, *([[80, 0, x], [0, 80, 40]] for x in (60, 120, 200))])
    templates = np.stack([template_of(view)] * 4)
    right, shifted, recoloured, cut = likeness(
        Pyramid(frame), poses, np.ones((4, 2), "f4"), templates
    )
    assert_allclose(right, [1, 1, 0, 1], atol=0.12)
    assert shifted[0] < 0.4
    assert recoloured[2] > 0.2
    assert cut[1] > 0.9
    assert cut[3] == pytest.approx(0.4, abs=0.15)


def plain_block(seen, template, top, left):
    """A block's weight, its best correlation after two steps of climbing, and its mean colours."""
    own = template[top : top + 8, left : left + 8].reshape(64, 4).astype(float)
    solid, grey = own[:, 3] / 255, np.array([0.3, 0.59, 0.11])

    def under(shift):
        y, x = top + 2 + shift[0], left + 2 + shift[1]
        return seen[y : y + 8, x : x + 8].reshape(64, 3)

    def covariance(shift):
        return np.cov(own[:, :3] @ grey, under(shift) @ grey, aweights=solid, ddof=0)

    def correlation(shift):
        (taught, both), (_, found) = covariance(shift)
        return both / np.sqrt(taught * (found + 4))

    shift = np.zeros(2, int)
    for _ in range(2):
        shift = max(shift + np.indices((3, 3)).reshape(2, -1).T - 1, key=correlation)
    variance = covariance((0, 0))[0, 0]
    means = [np.average(rgb, 0, solid) for rgb in (own[:, :3], under((0, 0)))]
    return solid.sum() * variance / (variance + 100), max(correlation(shift), 0), means


def test_likeness_matches_its_formula(print_, rng):
    pose = np.float32([[36, -20, 60], [22, 34, 21]])  # partly outside
    v, u = (np.indices((44, 44)) - 21.5) / 40
    x, y = np.tensordot(pose, [u, v, np.ones_like(u)], 1) - 0.5
    planes = np.moveaxis(print_.astype(float), 2, 0)
    seen = np.dstack([ndimage.map_coordinates(p, [y, x], order=1, mode="nearest") for p in planes])
    noisy = seen[3:43, 2:42] * (1, 0.9, 0.6) + rng.normal(0, 25, (40, 40, 3))
    template = np.dstack([noisy.clip(0, 255), rng.integers(100, 256, (40, 40))]).astype(np.uint8)
    corners = np.indices((5, 5)).reshape(2, -1).T * 8
    blocks = [plain_block(seen, template, *corner) for corner in corners]
    weights, best, means = map(np.array, zip(*blocks, strict=True))
    shown = weights * (y[tuple(corners.T + 6)] > -1)
    agreement = np.interp(best, (0.6, 0.85), (0, 1))
    expected = [
        *np.average([best**3, agreement], 1, shown),
        _colour_gap(np.float32(means), np.float32(shown * (0.1 + agreement))),
        shown.sum() / weights.sum(),
    ]
    found = likeness(Pyramid(print_), pose[None], np.ones((1, 2), "f4"), template[None])
    assert 0.5 < expected[3] < 1
    assert_allclose(found[0], expected, atol=2e-3)


def test_which_poses_are_checked(crowd, rng):
    (xyxy, objects, _), counts = crowd, rng.integers(2, 12, 40).astype(np.float32)
    xyxy[:20], kept = xyxy[0], []
    same = (boxes.iou(xyxy, xyxy) > 0.6) & (objects[:, None] == objects)
    for i in range(40):
        if same[i, kept].sum() < 4 and (counts[i] >= 7 or len(kept) < 15):
            kept.append(i)
    assert_array_equal(_worth_checking(xyxy, objects, counts, np.arange(40), 15), kept)


def test_support(crowd, rng):
    (xyxy, objects, scores), quality = crowd, rng.random(25, np.float32)
    shared = boxes.iou(xyxy, xyxy) * (objects[:, None] == objects)
    posed = shared[:, :25] > 0.5
    pose, weight, region = merge._support(xyxy, objects, scores, quality)
    best = np.where(posed.any(1), (posed * quality).argmax(1), -1)
    assert_array_equal(pose, [*range(25), *best[25:]])
    assert_allclose(weight, posed @ scores[:25], rtol=1e-5)
    assert_allclose(region, [*((shared[:25, 25:] > 0.45) * scores[25:]).max(1), *scores[25:]])


def test_averaging(crowd):
    xyxy, objects, scores = crowd
    weights = (boxes.iou(xyxy, xyxy) > 0.5) * (objects[:, None] == objects) * np.exp(scores)
    expected = weights @ xyxy / weights.sum(1, keepdims=True)
    assert_allclose(merge._averaged(xyxy, objects, scores, np.arange(9)), expected[:9], atol=1e-3)


def test_competition(crowd):
    xyxy, objects, _ = crowd
    log_odds, claims = np.linspace(4, -4, 40), xyxy + np.float32([4, 4, -4, -4])
    lead = (log_odds - log_odds[:, None]).clip(0)
    belief, same = expit(log_odds + 1), objects[:, None] == objects
    shared = np.interp(boxes.iou(xyxy, xyxy), (0.4, 0.7), (0, 1))
    ousted = shared * log_odds.clip(0)[:, None] * (4 * lead).clip(0, 1)
    rival = (belief * shared * (2.5 * lead.clip(0, 2) / 2 + ousted)).max(1)
    held, grip = (
        boxes.intersections(claims, xyxy) / boxes.areas(claims)[:, None],
        belief * lead.clip(0, 1),
    )
    in_other = (~same * grip * np.interp(held, (0.6, 0.9), (0, 1.3))).max(1)
    in_copies = np.interp((same * grip * held).sum(1), (0.5, 0.85), (0, 4))
    within = (xyxy[:, None, :2] < xyxy[:, :2]).all(2) & (xyxy[:, 2:] < xyxy[:, None, 2:]).all(2)
    framing = ~same & within & boxes.contain(xyxy, boxes.centres(xyxy)).T
    rival = np.maximum(rival, (framing * belief * 2.5 * lead.clip(0, 2) / 2).max(1))
    actual = merge._after_competition(xyxy, claims, objects, log_odds)
    assert_allclose(actual, log_odds - rival - np.maximum(in_other, in_copies), atol=1e-3)
