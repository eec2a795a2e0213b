"""Finding and fitting a view's edges, where a copy was planted."""

import numpy as np
import pytest
from planting import bracket, miss, model_of, packet, planted, pose_at, posed, search_of, view_of

from sightword.features.packed import Packed
from sightword.hypotheses import Hypotheses
from sightword.measure.edge_fit import (
    AFFINE,
    agreement,
    fit_once,
    point_agreements,
    step_of,
    worst_outline,
)
from sightword.measure.edges import EXACT, aligned, measure_edges
from sightword.measure.thumbnails import SHIFTS, colour_score, edge_scores, thumbnail
from sightword.measure.turns import best_turns


@pytest.fixture(scope="module")
def parts():
    return bracket(), packet()


@pytest.fixture(scope="module")
def model(parts):
    return model_of(*(view_of(part, number) for number, part in enumerate(parts)))


def points_at(image, edges, pose, step):
    points = np.empty((3, len(edges)), np.float32)
    point_agreements(Packed.of(image), edges, pose, step, points)
    return points


def agreement_at(model, view, image, pose):
    step = np.float32(step_of(pose, model.exemplars.pitches[view]))
    edges = model.exemplars.edges[view]
    return agreement(points_at(image, edges, pose, step), edges)


@pytest.mark.parametrize("view", [0, 1])
def test_a_rough_pose_settles_on_the_copy(model, parts, view):
    truth, pose = pose_at(150.3, 120.6, 90, 33), pose_at(153, 118, 93, 36)
    image = Packed.of(planted((parts[view], truth)))
    step = np.float32(step_of(pose, model.exemplars.pitches[view]))
    for reach in (3, 2, 1, 1):
        share = fit_once(image, model.exemplars.edges[view], pose, step, reach, AFFINE)
    assert miss(pose, truth) < 1 and share > 0.7


def test_edges_agree_on_a_copy_and_not_on_noise_or_nothing(model, parts, rng):
    truth, noise = pose_at(150, 120, 90, 33), rng.integers(256, size=(240, 320, 3), dtype=np.uint8)
    assert min(agreement_at(model, 1, planted((parts[1], truth)), truth)) > EXACT
    assert abs(agreement_at(model, 1, noise, truth)[0]) < 0.2
    assert agreement_at(model, 1, planted(), truth)[0] == pytest.approx(0, abs=1e-3)


def test_the_worst_outline_shows_a_gap_that_the_mean_hides(model, parts):
    truth, edges = pose_at(150, 120, 90), model.exemplars.edges[1]
    image, step = planted((parts[1], truth)), np.float32(step_of(truth, model.exemplars.pitches[1]))
    hidden, results = image.copy(), []
    hidden[:120, :150] = 90
    for picture in (image, hidden):
        points = points_at(picture, edges, truth, step)
        mean, (u, v), shown = agreement(points, edges)[1], edges[:, :2].T, edges[:, 7] > 0
        eighths = (np.arctan2(v, u) // (np.pi / 4) % 8).astype(int)[shown]
        twin = (np.bincount(eighths, points[1, shown], 8) + mean) / (
            np.bincount(eighths, None, 8) + 1
        )
        results.append((mean, worst_outline(points, edges, mean)))
        assert results[-1][1] == pytest.approx(np.sort(twin)[:2].mean(), abs=1e-4)
    assert min(results[0]) > 0.6 and results[1][0] > 0.45 and results[1][1] < 0.25


def test_a_region_that_an_exact_pose_spares_a_search_is_dropped(model, parts):
    truth = pose_at(160, 120, 80, 20)
    votes = {"box_head": [5], "region_votes": [0.5], "any_votes": [0.5]}
    pose = posed(model, [0], [truth], **votes)
    regions = [Hypotheses.of(pose.objects, pose.boxes + away, **votes) for away in (2, 70)]
    search = search_of(model, planted((parts[0], truth)))
    found = measure_edges(Hypotheses.joined([pose, *regions]), search)
    assert len(found) == 2 and (found.views == 0).all()
    assert found.column("edges")[0] > EXACT > found.column("edges")[1]


def test_other_print_fits_only_the_outline(model, parts):
    truth, other = pose_at(150, 120, 90), parts[1].copy()
    other[8:-8, 8:-8, :3] = other[8, 8, :3]
    _, outline, colours = agreement_at(model, 1, planted((other, truth)), truth)
    assert outline > 0.6 and colours < 0.35


def test_a_thumbnail_has_the_colours_and_the_doubled_angle_of_an_edge():
    y, x = np.indices((64, 64))
    for side, expected in ((x >= 32, (1, 0)), (y >= 32, (-1, 0)), (x + y >= 63, (0, 1))):
        rgb = np.uint8(side[..., None] * (200, 100, 50))
        planes = thumbnail(Packed.of(rgb), 32.0, 32.0, 21, 21, 1.0)
        assert planes[:3, 0, 0].tolist() == [0, 0, 0]
        assert planes[:3, -1, -1].tolist() == [200, 100, 50]
        assert planes[3:, 10, 10] == pytest.approx(expected, abs=0.15)


def test_a_view_scores_best_at_its_own_shift_and_in_its_own_colours(model, parts):
    rgb, scores = planted((parts[1], pose_at(160, 120, 96, 90))), np.empty((SHIFTS, SHIFTS), "f4")
    planes, recoloured = (
        thumbnail(Packed.of(image), 160.0, 120.0, 50, 50, 4.0) for image in (rgb, 255 - rgb)
    )
    edge_scores(planes, model.exemplars.probes[1], tuple(np.float32([0, 24, 20, 23])), scores)
    assert divmod(scores.argmax(), SHIFTS) == (2, 5)
    there, spots = tuple(np.float32([0, 24, 25, 25])), model.exemplars.probes[1]
    assert colour_score(planes, spots, there) > 0.3 > 0 > colour_score(recoloured, spots, there)


@pytest.mark.parametrize("degrees", [0, 52, 170, 263])
@pytest.mark.parametrize("view", [0, 1])
def test_a_box_alone_gives_the_view_and_its_turn(model, parts, view, degrees):
    truth, own = pose_at(160, 120, 80, degrees), model.exemplars
    image = Packed.of(planted((parts[view], truth)))
    xyxy = posed(model, [view], [truth]).boxes + np.float32([3, -2, 4, 1])
    views, poses, _ = best_turns(image, xyxy[0], np.arange(2), own.for_kernels(), 4)
    # Only a start: turns are tried 15 degrees apart, and sizes 15% apart.
    assert views[0] == view and miss(poses[0], truth) < 20
    found = aligned(Hypotheses.of(np.zeros(1), xyxy), image, own, np.array([[0, 1]]), np.arange(1))
    assert found.views[0] == view and miss(found.poses[0], truth) < 2
    assert found.evidence["edges"][0] > EXACT
