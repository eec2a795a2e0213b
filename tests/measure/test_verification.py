"""Comparing a view with the pixels under a pose."""

import numpy as np
import pytest
from planting import model_of, packet, planted, pose_at, posed, view_of

from sightword.features.light import greyed
from sightword.features.packed import Packed
from sightword.measure.verification import verified

TRUTH = pose_at(160, 120, 80, 90)


@pytest.fixture(scope="module")
def model():
    return model_of(view_of(packet()))


@pytest.fixture(scope="module")
def image():
    return planted((packet(), TRUTH))


def measured(model, image, pose=TRUTH, colour=True):
    found = posed(model, [0], [pose])
    image, exemplars = np.ascontiguousarray(image), model.exemplars
    image, exemplars = (image, exemplars) if colour else (greyed(image), exemplars.in_grey())
    found = verified(found, Packed.of(image), exemplars)
    return {name: column[0] for name, column in found.evidence.items()}, found.explained[0]


@pytest.mark.parametrize("exposure", [1, 0.6])
def test_a_copy_agrees_in_any_exposure(model, image, exposure):
    seen, explained = measured(model, np.uint8(image * exposure))
    assert min(seen[name] for name in ("correlation", "agreeing", "likeness", "inside")) > 0.85
    assert seen["hue_gap"] < 0.06 and seen["residual"] < 0.25
    assert explained.mean() > 0.9


def test_a_shifted_pose_does_not_agree(model, image):
    seen, _ = measured(model, image, pose_at(180, 135, 80, 90))
    assert seen["correlation"] < 0.4 and seen["residual"] > 0.5


def test_other_colours_count_only_if_colour_is_used(model, image):
    recoloured = np.roll(image, 1, 2)
    assert measured(model, recoloured)[0]["hue_gap"] > 0.2
    assert measured(model, recoloured, colour=False)[0]["hue_gap"] < 0.01


def test_a_cut_copy_is_judged_by_the_part_inside(model, image):
    seen, _ = measured(model, image[:, :155])
    assert seen["agreeing"] > 0.8 and seen["inside"] == pytest.approx(0.4, abs=0.15)


def test_a_small_mark_shows_in_its_own_block(model, image):
    marked = image.copy()
    marked[114:126, 154:166] ^= 128
    (clean, _), (seen, explained) = measured(model, image), measured(model, marked)
    assert seen["worst_block"] > 2 * clean["worst_block"] and seen["agreeing"] > 0.8
    assert explained[2, 2] == explained.min() < 0.5
