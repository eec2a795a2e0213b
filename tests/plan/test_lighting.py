import cv2
import numpy as np
import pytest

from sightword.features.light import light_of
from sightword.plan.lighting import TaughtLight


@pytest.fixture(scope="module")
def photo(compose):
    return compose(["book", "sardines"], 0).image


def taught_from(photo):
    return TaughtLight.of(light_of(photo)[None], np.zeros(1, bool))


def lightings(photo, image):
    return taught_from(photo).lightings(image, light_of(image))


def test_the_taught_light_is_left_alone(photo):
    (same,) = lightings(photo, photo)
    assert same is photo


@pytest.mark.parametrize("exposure", [0.6, 0.2])
def test_dusk_is_brightened(photo, exposure):
    (lit,) = lightings(photo, np.uint8(photo * exposure + 0.5))
    assert lit.mean((0, 1)) == pytest.approx(photo.mean((0, 1)), rel=0.03)


def test_a_tinted_image_is_tried_as_it_is_and_corrected(photo):
    warm = np.uint8(photo * (1, 0.85, 0.62))
    same, corrected = lightings(photo, warm)
    gains = corrected.mean((0, 1)) / photo.mean((0, 1))
    assert same is warm and np.ptp(gains) < 0.05


def test_colour_is_lost_only_if_it_was_taught(photo):
    grey = cv2.cvtColor(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    assert taught_from(photo).colour_lost(light_of(grey))
    assert not taught_from(photo).colour_lost(light_of(photo))
    assert not taught_from(grey).colour_lost(light_of(grey))


def test_a_night_mode_loses_its_grain_and_keeps_its_edges(photo, rng):
    clean = np.repeat([[90.0] * 40 + [130.0] * 40], 60, 0)
    night = np.dstack([np.uint8(clean + rng.normal(0.5, 4, clean.shape))] * 3)
    (calm,) = lightings(photo // 2, night)
    assert (calm[..., 0] - clean).std() < 2.5 and np.abs(calm[..., 0] - clean)[:, 39:41].mean() < 3


def test_a_bright_thing_on_a_dark_table_keeps_its_colour():
    crop, table = np.full((14, 90, 3), (235, 170, 40), np.uint8), np.full((240, 320, 3), 45, "u1")
    table[100:114, 110:200] = crop
    taught = TaughtLight.of(light_of(crop)[None], np.ones(1, bool))
    red, green, _ = taught.lightings(table, light_of(table))[0][107, 160]
    assert green / red == pytest.approx(170 / 235, abs=0.08)
