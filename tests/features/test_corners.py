import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage

from sightword.features.corners import spread_corners


def harris(grey):
    dy, dx = (ndimage.sobel(grey.astype(float), axis) / 8 for axis in (0, 1))
    a, b, c = (ndimage.uniform_filter(product, 3) for product in (dx * dx, dx * dy, dy * dy))
    return np.pad((a * c - b * b - 0.04 * (a + c) ** 2)[2:-2, 2:-2], 2)


@pytest.mark.parametrize("shape", [(5, 50), (6, 41), (45, 27), (47, 61)])
@pytest.mark.parametrize("spacing", [3, 9, 64])
def test_each_square_keeps_its_strongest_local_maximum(rng, spacing, shape):
    grey = cv2.blur(rng.integers(256, size=shape, dtype=np.uint8), (3, 3))
    grey[:20, :20] = 90
    response = harris(grey)
    peaks = np.where(response == ndimage.maximum_filter(response, 3), response, 0)
    expected = []
    for top in range(0, shape[0], spacing):
        for left in range(0, shape[1], spacing):
            square = peaks[top : top + spacing, left : left + spacing]
            y, x = np.unravel_index(square.argmax(), square.shape)
            if square[y, x] > 1e-3:
                expected.append([left + x, top + y])
    assert expected and spread_corners(grey, spacing).tolist() == expected


def test_a_rectangle_has_four_corners():
    grey = np.zeros((60, 80), np.uint8)
    grey[13:41, 22:68] = 200
    assert_allclose(spread_corners(grey, 9), [[22, 13], [67, 13], [22, 40], [67, 40]], atol=1)


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (50, 4), (40, 40)])
def test_blank_and_thin_images_have_none(shape):
    assert spread_corners(np.full(shape, 128, np.uint8), 9).shape == (0, 2)
