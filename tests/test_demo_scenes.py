import numpy as np
import pytest

from sightword.demo.objects import draw_objects, generated_object
from sightword.demo.scenes import compose_scene

# Purer than anything on the table, so that pasted pixels can be told by their colour.
PURE = {"magenta": (255, 0, 255), "green": (0, 255, 0), "blue": (0, 0, 255), "cyan": (0, 255, 255)}


@pytest.fixture(scope="module")
def objects():
    return draw_objects()


def slab(name, width=160, height=100):
    return np.full((height, width, 4), (*PURE[name], 255), np.uint8)


def pixels_of(image, name):
    """The (x, y) of every pixel of a pure colour."""
    on = np.array(PURE[name]) > 0
    return np.argwhere((image[..., on] > 150).all(2) & (image[..., ~on] < 25).all(2))[:, ::-1]


def test_objects_are_smooth_cut_outs(objects):
    assert len(objects) == 8
    for rgba in objects.values():
        assert rgba.dtype == np.uint8 and rgba.shape[2] == 4
        assert 180 <= max(rgba.shape) <= 220
        alpha = rgba[..., 3]
        assert alpha.min() == 0 and (alpha == 255).mean() > 0.5
        assert len(np.unique(alpha)) > 4


def test_the_teas_differ_only_in_colour(objects):
    green, red = objects["green tea"], objects["red tea"]
    assert np.array_equal(green[..., 3], red[..., 3])
    assert np.corrcoef(green[..., :3].sum(2).ravel(), red[..., :3].sum(2).ravel())[0, 1] > 0.95
    assert red[..., 0].mean() > green[..., 0].mean() + 50


def test_generated_objects_are_repeatable_and_distinct():
    seeds = [*range(20), -1, 2**70]
    made = [generated_object(seed) for seed in seeds]
    assert len({rgba.tobytes() for rgba in made}) == len(seeds)
    assert all(max(rgba.shape) == 200 and rgba.shape[2] == 4 for rgba in made)
    assert np.array_equal(made[3], generated_object(3))


def test_a_scene_follows_from_its_generator(objects):
    names = ["mug", "book", "mug"]
    a, other, b = (compose_scene(objects, names, np.random.default_rng(s)) for s in (1, 2, 1))
    assert a.names == tuple(names) and a.image.dtype == np.uint8
    assert np.array_equal(a.image, b.image) and not np.array_equal(a.image, other.image)
    assert np.array_equal(a.xyxy, b.xyxy) and np.array_equal(a.angles, b.angles)


@pytest.mark.parametrize("seed", range(6))
def test_box_matches_the_pasted_pixels(seed):
    padded = np.pad(slab("magenta"), ((40, 5), (0, 30), (0, 0)))
    scene = compose_scene({"a": padded}, ["a"], np.random.default_rng(seed))
    xy = pixels_of(scene.image, "magenta")
    np.testing.assert_allclose(scene.xyxy[0], [*xy.min(0), *xy.max(0) + 1], atol=2)


@pytest.mark.parametrize("seed", range(6))
def test_angle_is_clockwise(seed):
    pointer = np.hstack([slab("magenta", 80), slab("green", 80)])
    scene = compose_scene({"a": pointer}, ["a"], np.random.default_rng(seed))
    dx, dy = pixels_of(scene.image, "green").mean(0) - pixels_of(scene.image, "magenta").mean(0)
    seen = np.degrees(np.arctan2(dy, dx))  # y points down, so this is clockwise
    assert abs((seen - scene.angles[0] + 180) % 360 - 180) < 1


def test_crowded_objects_overlap_but_stay_visible():
    slabs, shares = {name: slab(name) for name in PURE}, []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        scene = compose_scene(slabs, list(PURE), rng, size=(320, 240), max_turn=0, scales=(1, 1))
        assert not scene.angles.any()
        areas = (scene.xyxy[:, 2:] - scene.xyxy[:, :2]).prod(1)
        shares.append([len(pixels_of(scene.image, name)) for name in PURE] / areas)
    assert 0.64 < np.min(shares) < 0.9


@pytest.mark.parametrize(
    ("size", "count"), [((640, 480), 0), ((640, 480), 24), ((1280, 720), 8), ((64, 48), 2)]
)
def test_boxes_lie_inside_the_frame(objects, size, count):
    names = (list(objects) * 3)[:count]
    scene = compose_scene(objects, names, np.random.default_rng(0), size=size)
    assert scene.image.shape == (size[1], size[0], 3)
    assert scene.xyxy.shape == (count, 4) and scene.angles.shape == (count,)
    assert (scene.xyxy >= 0).all() and (scene.xyxy[:, 2:] <= size).all()
