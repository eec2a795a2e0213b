import colorsys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, signal

from sightword.features import FEATURES
from sightword.features.frame import Frame
from sightword.features.jets import wavelet


def grey_frame(grey):
    return Frame(np.repeat(grey.round().astype(np.uint8)[..., None], 3, 2))


def every_pixel(width, height):
    return np.ascontiguousarray(np.indices((width, height), np.int32).reshape(2, -1).T)


@pytest.mark.parametrize("size", [(1, 1), (9, 1), (2, 3), (22, 17)])
@pytest.mark.parametrize("name", FEATURES)
def test_every_type_describes_every_pixel(rng, name, size):
    feature, points = FEATURES[name], every_pixel(*size)
    frame = Frame(rng.integers(256, size=(*size[::-1], 3), dtype=np.uint8))
    descriptors = feature.describe(frame, points)
    assert descriptors.shape == (len(points), feature.dimensions)
    assert descriptors.dtype == np.float32 and np.isfinite(descriptors).all()
    assert feature.describe(frame, points[:0]).shape == (0, feature.dimensions)
    # Threads describe shares of the points.
    assert_array_equal(feature.describe(frame, points[1:]), descriptors[1:])


def test_hue_saturation_matches_colorsys(rng):
    rgb = rng.integers(256, size=(20, 24, 3), dtype=np.uint8)
    rgb[:6, :6], rgb[-6:, -6:] = 0, 130
    points, expected = every_pixel(24, 20), []
    for x, y in points:
        window = rgb[max(y - 2, 0) : y + 3, max(x - 2, 0) : x + 3]
        hue, saturation, _ = colorsys.rgb_to_hsv(*window.mean((0, 1)))
        expected.append(saturation * np.exp(2j * np.pi * hue))
    assert_allclose(FEATURES["colour"].describe(Frame(rgb), points) @ [1, 1j], expected, atol=1e-5)


def test_jets_match_direct_convolution(compose):
    frame = Frame(compose(["book", "circuit board"], seed=0).image)
    # On the coarsest level's grid, so that only the pyramid differs, not the position.
    points = every_pixel(15, 10) * 16 + 44
    x, y = points.T
    responses = [
        signal.fftconvolve(frame.grey.astype(float), wavelet(scale, turn), "same")[y, x]
        for scale in range(5)
        for turn in range(8)
    ]
    direct = np.abs(responses).T
    jets = FEATURES["jets"].describe(frame, points)

    def unit(rows):
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    assert_allclose(np.linalg.norm(jets, axis=1), 1, atol=1e-3)
    assert_allclose(unit(jets[:, :16]), unit(direct[:, :16]), atol=1e-3)  # no pyramid here
    similarity = (jets * unit(direct)).sum(1)
    assert np.median(similarity) > 0.995 and similarity.min() > 0.97


@pytest.mark.parametrize(("scale", "turn"), [(0, 0), (1, 3), (2, 4), (3, 6), (4, 1)])
def test_a_grating_excites_its_own_wavelet(scale, turn):
    y, x = np.indices((128, 128))
    k, angle = np.pi / 2 / np.sqrt(2) ** scale, turn * np.pi / 8
    frame = grey_frame(128 + 100 * np.cos(k * (x * np.cos(angle) + y * np.sin(angle))))
    jet = FEATURES["jets"].describe(frame, np.array([[64, 64]], np.int32))
    assert jet.argmax() == 8 * scale + turn


def test_jets_ignore_brightness_and_contrast(rng):
    grey, points = ndimage.zoom(rng.uniform(0, 255, (32, 32)), 2, order=1), every_pixel(8, 8) * 8
    a, b = (FEATURES["jets"].describe(grey_frame(g), points) for g in (grey, grey / 2 + 100))
    assert (a * b).sum(1).min() > 0.999
