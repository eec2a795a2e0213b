"""Palettes: a plain twin of the kernel, and planted answers."""

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose
from planting import model_of, planted, plate, pose_at, posed, search_of, view_of

from sightword.features.packed import Packed
from sightword.hypotheses import Hypotheses
from sightword.measure.palette import _best_overlaps, _sampled, measure_palette
from sightword.teaching.exemplars import Exemplars
from sightword.teaching.palettes import CENTRED, SIDE, Palettes, palettes_of


def plain_palette(rgb, weights):
    def soft(share, count):
        return (1 - np.abs(share.clip(0, 0.999)[:, None] * (count - 1) - np.arange(count))).clip(0)

    weights, light = (weights / weights.sum(), rgb.max(0) + 20)
    a, b = np.array([[1, -0.5, -0.5], [0, 0.866, -0.866]]) @ rgb / light
    gain, shade = 0.55 / np.sqrt(np.hypot(a, b) + 0.1), np.log(light)
    shades = soft((shade - 3.3 - 0.5 * (weights @ shade - 4.8)) / 2.3, 4)
    hues = soft(0.5 + gain * a, 5), soft(0.5 + gain * b, 5)
    falling, rising = np.roll(shade, -SIDE - 1) - shade, np.roll(shade, -1) - np.roll(shade, -SIDE)
    contrast = (np.log(np.hypot(falling, rising) / 2**0.5 + 0.01) + 4.3) / 3.8
    contrast[-SIDE - 1 :] = 0
    return np.einsum("n,ni,nj,nk->ijk", weights, shades, *hues).ravel(), weights @ soft(contrast, 6)


def test_the_kernel_agrees_with_its_twin(rng):
    samples = rng.uniform(0, 255, (5, 3, 1)) + rng.normal(0, 25, (5, 3, SIDE**2))
    samples, weights = np.float32(samples.clip(0, 255)), np.float32(rng.random((5, SIDE**2)))
    for rgb, own, *roots in zip(samples, weights, *palettes_of(samples, weights), strict=True):
        for root, counts in zip(roots, plain_palette(rgb, own), strict=True):
            assert_allclose(root**2, counts, atol=0.03)
            assert root @ root == pytest.approx(1, abs=1e-4)


def test_a_turned_and_dimmer_copy_is_nearest_to_its_own_view():
    templates = np.full((3, 40, 40, 4), 255, np.uint8)
    templates[0, ..., :3], templates[0, :20, :, :3] = (200, 40, 40), (240, 240, 240)
    templates[1, ..., :3], templates[1, :20, :, :3] = (40, 60, 200), (240, 240, 240)
    templates[2, ..., :3] = 220, 140, 140  # the first one's mean colour
    taught = Palettes.of(np.arange(3), templates, np.ones(3, bool))
    image = cv2.resize(np.uint8(0.8 * np.rot90(templates[0, ..., :3])), (100, 70))
    found = Hypotheses.of(np.arange(3), np.float32([[0, 0, 100, 70]] * 3))
    sizes = np.ones((3, 2), np.float32)
    samples = _sampled(Packed.of(image), found.boxes, found.views, found.poses, sizes)
    colours, contrasts = palettes_of(samples, np.tile(CENTRED, (3, 1)))
    overlaps = np.ascontiguousarray(taught.overlaps(colours))
    own, other, texture = _best_overlaps(np.arange(3), overlaps, contrasts, *taught[:3:2])
    assert own[0] > 0.93 and own[1:].max() < 0.7
    assert_allclose(other, [own[1:].max(), own[0], own[0]])
    assert texture[0] > texture[2]


def test_a_thin_thing_that_fits_exactly_has_its_palette_at_any_slant():
    rod = plate([(0, 0), (160, 0), (160, 12), (0, 12)], (220, 170, 30))
    model, nearness = model_of(view_of(rod)), []
    for degrees in (0, 45):
        pose = pose_at(160, 120, model.exemplars.sides[0], degrees)
        found = posed(model, [0, 0], [pose] * 2, edges=[0.9, 0.3])
        found = measure_palette(found, search_of(model, planted((rod, pose))))
        nearness += found.column("palette").tolist()
    level, _, aslant, aslant_box = nearness
    assert aslant > level - 0.5 > aslant_box


def test_views_that_agree_lead_it_to_expect_more_than_views_that_vary():
    shape = [(0, 0), (90, 0), (90, 60), (0, 60)]
    colours = [[(200, 40, 40), (195, 42, 40)], [(200, 40, 40), (40, 60, 200)], [(200, 40, 40)]]
    views = [view_of(plate(shape, c), n) for n, own in enumerate(colours) for c in own]
    templates = Exemplars.of(views).templates
    taught = Palettes.of(np.array([0, 0, 1, 1, 2]), templates, np.ones(5, bool))
    steady, varied, single = taught.usual
    assert steady > 0.97 and 0.5 > varied >= single == 0
