"""The feature maps and what is read from them, against plain NumPy and SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage

from sightword.features import shape_map
from sightword.features.colour_map import ColourMap
from sightword.features.maps import Maps
from sightword.features.pyramid import Pyramid
from sightword.features.shape_map import ShapeMap, pooled


def plain_pooled(fine):
    weights = np.outer([1, 3, 3, 1], [1, 3, 3, 1]) / 64
    windows = np.lib.stride_tricks.sliding_window_view(fine, (4, 4), (0, 1))[::2, ::2]
    return (windows * weights).sum((-1, -2))


def sampled(values, x, y):
    planes = np.moveaxis(values, 2, 0)
    where = [y - 0.5, x - 0.5]
    return np.stack(
        [ndimage.map_coordinates(p, where, order=1, mode="nearest") for p in planes], -1
    )


@pytest.fixture
def pyramid(rng):
    return Pyramid(rng.integers(0, 256, (93, 130, 3), np.uint8))


def test_pooling(rng):
    fine = rng.random((12, 18, 5), np.float32)
    assert_allclose(pooled(fine), plain_pooled(fine), rtol=1e-5)


def test_shape_map(pyramid):
    grey = np.pad(pyramid.grey[0], ((4, 7), (4, 6)), "edge").astype(np.float32)
    patches = np.lib.stride_tricks.sliding_window_view(grey, (6, 6))[::2, ::2]
    responses = shape_map._filters()[2](patches.reshape(-1, 36)).reshape(*patches.shape[:2], -1)
    even, odd, spot, light = np.split(responses[..., :14].astype(float), [6, 12, 13], -1)
    fine = np.dstack([np.hypot(even, odd), spot.clip(0), (-spot).clip(0), light, light**2])
    contrast, light, square = np.split(plain_pooled(fine), [8, 9], -1)
    spread = np.sqrt(square - light**2)
    expected = np.dstack([contrast / (light + 20), light / 255, spread / (light + 20)]) ** 0.5
    assert_allclose(ShapeMap().compute(pyramid, 0), expected, atol=2e-3)


def test_shape_map_answers_to_the_direction_of_stripes():
    stripes = np.uint8(128 + 80 * np.sin(2 * np.pi * np.arange(64) / 5))
    image = np.tile(stripes[None, :, None], (64, 1, 3))
    for direction, rgb in ((0, image), (3, image.transpose(1, 0, 2).copy())):
        assert ShapeMap().compute(Pyramid(rgb), 0)[8, 8, :6].argmax() == direction


def test_colour_map(pyramid):
    rgb = np.pad(pyramid.rgb[1], ((1, 3), (1, 3), (0, 0)), "edge").astype(float)
    red, green, blue = np.moveaxis(rgb / (rgb.max(2, keepdims=True) + 20), 2, 0)
    colour = red - (green + blue) / 2 + 0.866j * (green - blue)
    here = colour[:-1, :-1, None]
    hues = (2 * (here * np.exp(-1j * np.arange(6) * np.pi / 3)).real - abs(here)).clip(0)
    steps = [colour[:-1, 1:, None] - here, colour[1:, :-1, None] - here]
    fine = np.dstack([hues, *(abs(step.real) + abs(step.imag) for step in steps)])
    assert_allclose(ColourMap().compute(pyramid, 0), np.sqrt(plain_pooled(fine) + 0.01), atol=1e-4)


def test_a_cell_reads_its_taps_and_stops_at_the_edge(pyramid, rng):
    kind, points = ShapeMap(), rng.uniform(0, (130, 93), (40, 2)).astype(np.float32)
    expected = []
    for up, taps in enumerate(kind.taps):
        values = kind.compute(pyramid, up)
        places = (points[:, None] / 2**up + taps) / 4
        x, y = np.moveaxis(places.clip(0, np.array(values.shape[1::-1]) - 1).astype(int), 2, 0)
        expected.append(values[y, x].reshape(len(points), -1))
    assert_allclose(Maps(pyramid, [kind], 1).cells(0, points), np.hstack(expected))


@pytest.mark.parametrize(("box", "level"), [((-5, 20, 41, 70), 0), ((10, 3, 125, 90), 1)])
def test_a_box_reads_a_grid_then_its_core_and_rim(pyramid, box, level):
    kind, (x0, y0, x1, y1) = ColourMap(), np.array(box) / (4 << level)
    values = kind.compute(pyramid, level)

    def grid(count, reach):
        v, u = (np.indices((count, count)).reshape(2, -1) + 0.5) / count - 0.5
        x, y = (x0 + x1) / 2 + u * reach * (x1 - x0), (y0 + y1) / 2 + v * reach * (y1 - y0)
        return sampled(values, x, y), u * u + v * v

    inner, radii = grid(8, 1)
    core, rim = inner[radii <= 0.075], inner[(radii > 0.075) & (radii < 0.2)]
    moments = core.mean(0), core.std(0), rim.mean(0), rim.std(0)
    expected = np.concatenate([[np.log((x1 - x0) / (y1 - y0))], *grid(6, 1.25)[0], *moments])
    assert_allclose(Maps(pyramid, [kind], 2).boxes(np.float32([box]))[0], expected, atol=1e-3)
