"""Whether a thing stands out all round, and how much print it has inside."""

import numpy as np
from numpy.testing import assert_allclose
from planting import model_of, packet, planted, plate, polygon, pose_at, posed, search_of, view_of
from scipy.ndimage import laplace, map_coordinates

from sightword import boxes
from sightword.features.packed import Packed
from sightword.features.pyramid import ring
from sightword.measure.closure import _across, measure_closure
from sightword.measure.verification import measure_verification
from sightword.teaching.grain import grain

POSE = pose_at(160, 120, 30, 25)


def test_the_rim_is_read_where_its_twin_reads_it(rng):
    model, image = model_of(view_of(packet())), rng.integers(256, size=(240, 320, 3), dtype="u1")
    found, hulls = posed(model, [0, 0], [POSE] * 2), model.exemplars.hulls
    seen = _across(
        Packed.of(image),
        found.boxes * 0 + [150, 110, 170, 126],
        np.array([0, -1]),
        found.poses,
        hulls,
        model.exemplars.ends,
    )
    ends = boxes.carried(model.exemplars.ends, found.poses[:1])[0]
    middle = boxes.carried(hulls, found.poses[:1])[0].mean(0)
    x, y = np.vstack([0.8 * ends + 0.2 * middle, 1.2 * ends - 0.2 * middle]).T - 0.5
    twin = map_coordinates(image[..., 0], [y, x], float, order=1)
    assert_allclose(seen[0, 0, [24, 25, 50, 51]], twin, atol=0.5)
    seen = np.delete(seen, [24, 25, 50, 51], 2)
    rims = boxes.carried(hulls, found.poses[:1])[0], (160, 118) + ring(1, 24) * (10, 8)
    outwards = ring(1, 24) @ POSE[:2, :2].T, ring(320**0.5, 24)
    for colours, rim, away in zip(seen, rims, outwards, strict=True):
        x, y = np.vstack([0.4 * rim.mean(0) + 0.6 * rim, rim + 0.15 * away]).T - 0.5
        twin = [
            map_coordinates(plane, [y, x], float, order=1) for plane in np.moveaxis(image, 2, 0)
        ]
        assert_allclose(colours, twin, atol=0.5)


def test_a_part_of_a_stripe_has_contrast_but_no_closure():
    model, pose = model_of(view_of(polygon(8))), pose_at(160, 120, 60)
    disc = planted((polygon(8), pose))
    stripe = disc.copy()
    stripe[90:150] = disc[120, 160]
    found = posed(model, [0], [pose], edges=[0.6])
    whole, part = (measure_closure(found, search_of(model, i)).evidence for i in (disc, stripe))
    assert part["contrast"] > whole["contrast"] - 1.2
    assert part["closure"] < whole["closure"] - 2


def test_a_short_bar_runs_on_along_a_long_one_but_not_on_its_own():
    short, long = (plate([(0, 0), (length, 0), (length, 20), (0, 20)]) for length in (80, 140))
    model, pose = model_of(view_of(short)), pose_at(130, 120, 40)
    found = posed(model, [0], [pose], edges=[0.9])
    images = planted((short, pose)), planted((long, pose_at(160, 120, 2800**0.5)))
    alone, part = (measure_closure(found, search_of(model, i)).column("runs_on") for i in images)
    assert alone == 0 and part > 0.8


def test_grain_agrees_with_its_twin(rng):
    grey, opacity = np.float32(rng.uniform(0, 255, (40, 44))), np.float32(rng.random((40, 40)))
    inside = opacity[:-6, :-6] * opacity[6:, :-6] * opacity[:-6, 6:] * opacity[6:, 6:]
    octaves = np.log2(1 + np.abs(laplace(grey)) / (0.01 * (grey + 20)))[3:37, 3:37]
    twin = np.average(octaves, weights=inside)
    assert_allclose(grain(grey.ravel(), 44, opacity.ravel()), twin, atol=0.05)


def test_print_on_a_plain_shape_is_busier_and_dim_light_is_not(rng):
    model, pose, printed = model_of(view_of(polygon(8))), pose_at(160, 120, 60), polygon(8)
    printed[..., :3] = (
        printed[..., :3] * np.kron(rng.uniform(0.5, 1.5, (25, 25)), np.ones((4, 4)))[..., None]
    )
    images = planted((polygon(8), pose)) // 2, planted((printed, pose))
    found = posed(model, [0], [pose])
    dim, busy = (measure_verification(found, search_of(model, i)).column("busier") for i in images)
    assert abs(dim) < 0.3 and busy > 2
