"""Sizes beside each other, with the camera at any distance."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from planting import model_of, planted, polygon, pose_at, posed, search_of, view_of

from sightword import boxes
from sightword.measure import Search
from sightword.measure.names import measure_names
from sightword.measure.places import _grouped
from sightword.overlaps import Overlaps
from sightword.propose.region.voter import Verdict
from sightword.teaching.proportions import Proportions

SIZES = np.array([1, 1.25, 1.6])


def test_proportions_are_those_planted_whatever_each_photos_zoom(rng):
    objects, photos = np.array([0, 1, 0, 1, 2, 1, 2, 2]), np.array([7, 7, 3, 3, 3, 5, 5, 5])
    taught = Proportions.of(objects, photos, SIZES[objects] * rng.uniform(20, 200, 8)[photos], 3)
    assert_allclose(taught.lengths - taught.lengths[0], np.log2(SIZES), atol=1e-3)
    assert taught.groups.tolist() == [0, 0, 0] and taught.spreads.max() < 0.15


def test_only_objects_that_photos_link_are_compared():
    objects, photos = np.array([0, 3, 3, 4, 1, 2, 5]), np.array([0, 0, 1, 1, 2, 2, 3])
    assert Proportions.of(objects, photos, np.full(7, 50), 6).groups.tolist() == [0, 1, 1, 0, 0, -1]


def test_things_at_many_depths_have_no_proportions(rng):
    objects, photos = np.tile(np.arange(3), 10), np.arange(30) // 3
    assert (Proportions.of(objects, photos, 2 ** rng.uniform(5, 7, 30), 3).groups == -1).all()


def test_places_agree_with_their_twin(rng):
    xyxy = np.float32(boxes.around(rng.uniform(0, 90, (80, 2)), rng.uniform(25, 35, (80, 2))))
    ranked = rng.permutation(80)[:50]
    leaders, at = _grouped(Overlaps.of(xyxy, np.zeros(80, int)), ranked)
    twin = ranked[boxes.nms(xyxy[ranked], -np.arange(50), np.zeros(50), 0.3)]
    overlaps = boxes.iou(xyxy, xyxy[twin])
    assert leaders.tolist() == twin.tolist()
    assert at.tolist() == np.where(overlaps.max(1) > 0.55, overlaps.argmax(1), -1).tolist()


@pytest.mark.parametrize("zoom", [25, 40])
def test_a_look_alike_is_named_by_its_size_among_the_others(zoom, monkeypatch):
    """The voters call every disc the smallest, and the box head cannot tell."""
    model = model_of(*(view_of(polygon(12), number) for number in range(3)))
    model = replace(model, calibration=replace(model.calibration, rigidity=np.ones(3)))
    vars(model)["proportions"] = Proportions(np.log2(SIZES), np.full(3, 0.05), np.zeros(3, int))
    unsure = lambda _, __, rows: Verdict(np.zeros((len(rows), 3)), np.zeros((len(rows), 4)))  # noqa: E731
    monkeypatch.setattr(Search, "box_head", unsure)
    truth = np.array([0, 1, 2, 2, 1, 0])
    poses = [
        pose_at(60 + 100 * (i % 3), 60 + 110 * (i // 3), zoom * SIZES[k])
        for i, k in enumerate(truth)
    ]
    image = planted(*((polygon(12), pose) for pose in poses))
    found = posed(model, 0 * truth, poses, any_votes=np.ones(6), outline=np.ones(6))
    measured = measure_names(found, search_of(model, image))
    here = boxes.iou(found.boxes, measured.boxes) > 0.8
    proportion = np.where(here, measured.column("proportion"), -9)
    assert measured.objects[proportion.argmax(1)].tolist() == truth.tolist()
    assert proportion.max(1).min() > 1 > -1 > measured.column("proportion")[:6][truth > 0].max()
    found.poses[0] = np.nan  # a fit that ran away spoils nothing else
    assert np.isfinite(measure_names(found, search_of(model, image)).column("proportion")).all()
