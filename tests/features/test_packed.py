import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage

from sightword.features.packed import Packed, level_for, read_colours


def read(image, step, points):
    out, (xs, ys) = np.empty((3, len(points)), np.float32), np.float32(points).T.copy()
    *level, zoom = level_for(image.levels, step)
    read_colours(image.values, (*level, np.float32(zoom)), xs, ys, out)
    return out


@pytest.mark.parametrize(
    ("shape", "step"), [((1, 1), 1), ((41, 67), 1), ((41, 67), 2), ((41, 67), 4)]
)
def test_colours_are_interpolated_on_the_level_that_suits_the_step(rng, shape, step):
    rgb, points = rng.integers(256, size=(*shape, 3), dtype=np.uint8), rng.uniform(-9, 80, (200, 2))
    height, width = np.array(shape) // step
    level = rgb[: step * height, : step * width].reshape(height, step, width, step, 3).mean((1, 3))
    where = points.T[::-1] / step - 0.5
    expected = [
        ndimage.map_coordinates(level[..., k], where, order=1, mode="nearest") for k in range(3)
    ]
    assert_allclose(
        read(Packed.of(rgb), float(step), points), expected, atol=0.01 if step == 1 else 1
    )


def test_any_point_reads_a_pixel_of_the_image():
    points = [(np.nan, np.nan), (np.inf, np.inf), (-np.inf, 1e30)]
    assert (read(Packed.of(np.full((20, 30, 3), 77, np.uint8)), 1e9, points) == 77).all()
