"""The feature maps and what is read from them, against plain NumPy and SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage

from sightword.features import shape_map
from sightword.features.colour_map import ColourMap
from sightword.features.maps import Maps, box_scales, cell_scales
from sightword.features.pyramid import Pyramid
from sightword.features.shape_map import ShapeMap


class WideMap:
    """More channels than a kernel handles at once."""

    channels, stride, step, ceiling, grid, box_side = 37, 4, 1 / 4096, 4096, 6, 40
    taps = (np.float32([[0, 0], [9, -5]]),)

    def compute(self, pyramid, level):
        shape = (*pyramid.grey[level + 2].shape, self.channels)
        return np.random.default_rng(level).integers(-4096, 4096, shape, np.int16)


def values_of(kind, pyramid, level):
    return kind.compute(pyramid, level) * kind.step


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


def test_shape_map(pyramid):
    grey = np.pad(pyramid.grey[0], ((4, 7), (4, 6)), "edge").astype(np.float32)
    patches = np.lib.stride_tricks.sliding_window_view(grey, (6, 6))[::2, ::2]
    responses = np.einsum("yxij,pkij->kyxp", patches, shape_map._filters() / shape_map._GAIN)
    (even, spot), (odd, light) = (np.split(part, [6], -1) for part in responses)
    fine = np.dstack([np.hypot(even, odd), spot.clip(0), (-spot).clip(0), light, light**2])
    contrast, light, square = np.split(plain_pooled(fine), [8, 9], -1)
    spread = np.sqrt(square - light**2)
    expected = np.dstack([contrast / (light + 20), light / 255, spread / (light + 20)]) ** 0.5
    assert_allclose(values_of(ShapeMap(), pyramid, 0), expected, atol=2e-3)


@pytest.mark.parametrize("kind", [ShapeMap(), ColourMap()])
@pytest.mark.parametrize("grain", [1, 2, 3, 5])
def test_the_harshest_pictures_stay_under_the_ceiling(kind, grain, rng):
    blocks = np.uint8(255) * rng.integers(2, size=(60, 60, 3), dtype=np.uint8)
    blocks[:30] = 255 * (rng.random((30, 60, 1)) < 0.1)
    values = kind.compute(Pyramid(blocks.repeat(grain, 0).repeat(grain, 1)), 0)
    assert 0 <= values.min() <= values.max() <= kind.ceiling


def test_a_flat_picture_has_no_contrast():
    assert not ShapeMap().compute(Pyramid(np.full((20, 20, 3), 251, np.uint8)), 0)[..., :8].any()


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
    expected = np.sqrt(plain_pooled(fine) + 0.01)
    assert_allclose(values_of(ColourMap(), pyramid, 0), expected, atol=2e-4)


@pytest.mark.parametrize("kind", [ShapeMap(), WideMap()])
def test_a_cell_reads_its_taps_and_stops_at_the_edge(pyramid, rng, kind):
    points = rng.uniform(0, (130, 93), (40, 2)).astype(np.float32)
    expected = []
    for up, taps in enumerate(kind.taps):
        values = values_of(kind, pyramid, up)
        places = (points[:, None] / 2**up + taps) / 4
        x, y = np.moveaxis(places.clip(0, np.array(values.shape[1::-1]) - 1).astype(int), 2, 0)
        expected.append(values[y, x].reshape(len(points), -1))
    cells = cell_scales([kind] * 2).floats(Maps(pyramid, [kind] * 2, 1).cells(0, points))
    assert_allclose(cells, np.hstack(expected * 2))


@pytest.mark.parametrize(("box", "level"), [((-5, 20, 41, 70), 0), ((10, 3, 125, 90), 1)])
@pytest.mark.parametrize("kind", [ColourMap(), WideMap()])
def test_a_box_reads_a_grid_then_its_core_and_rim(pyramid, box, level, kind):
    x0, y0, x1, y1 = np.array(box) / (4 << level)
    values = values_of(kind, pyramid, level)

    def grid(count, reach):
        v, u = (np.indices((count, count)).reshape(2, -1) + 0.5) / count - 0.5
        x, y = (x0 + x1) / 2 + u * reach * (x1 - x0), (y0 + y1) / 2 + v * reach * (y1 - y0)
        return sampled(values, x, y), u * u + v * v

    inner, radii = grid(8, 1)
    core, rim = inner[radii <= 0.075], inner[(radii > 0.075) & (radii < 0.2)]
    moments = core.mean(0), core.std(0), rim.mean(0), rim.std(0)
    expected = np.concatenate([[np.log((x1 - x0) / (y1 - y0))], *[*grid(6, 1.25)[0], *moments] * 2])
    found = box_scales([kind] * 2).floats(Maps(pyramid, [kind] * 2, 2).boxes(np.float32([box])))
    assert_allclose(found[0], expected, atol=1e-3)
