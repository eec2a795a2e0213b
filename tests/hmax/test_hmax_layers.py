"""Every layer against a slow float64 version, written from the equations."""

import cv2
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

from sightword import HMAX
from sightword.hmax import energy_cells, learned_units
from sightword.hmax.nearest import NearestWindows

POOLS = {"paper": range(8, 37, 4), "serre": range(8, 23, 2)}


def texture(seed, shape):
    noise = np.random.default_rng(seed).integers(0, 256, shape, np.uint8)
    return cv2.equalizeHist(cv2.GaussianBlur(noise, (0, 0), 1.5))


def assert_close(fast, slow):
    assert fast.shape == slow.shape
    if slow.size:
        assert_allclose(fast, slow, rtol=1e-4, atol=2e-5 * abs(slow).max())


def slow_gabor(n, wavelength, sigma, gamma, theta, wave=np.cos):
    g, inside = np.zeros((n, n)), np.zeros((n, n), bool)
    for row, column in np.ndindex(n, n):
        x, y = column - n // 2, row - n // 2
        u, v = x * np.cos(theta) + y * np.sin(theta), -x * np.sin(theta) + y * np.cos(theta)
        envelope = np.exp(-(u**2 + gamma**2 * v**2) / (2 * sigma**2))
        g[row, column] = envelope * wave(2 * np.pi * u / wavelength)
        inside[row, column] = x**2 + y**2 <= (n / 2) ** 2
    g = (g - g[inside].mean()) * inside
    return g / np.sqrt((g**2).sum())


def around(grey, n):
    return sliding_window_view(np.pad(grey.astype(float), n // 2, "reflect"), (n, n))


def slow_s1(grey):
    layers = []
    for i in range(16):
        n = 7 + 2 * i
        wavelength, views = 2 * n / (4 - 0.05 * i), around(grey, n)
        bank = [slow_gabor(n, wavelength, 0.8 * wavelength, 0.3, k * np.pi / 4) for k in range(4)]
        norm = np.sqrt(np.einsum("yxij,yxij->yx", views, views))[..., None]
        layers.append(abs(np.einsum("yxij,kij->yxk", views, bank)) / np.where(norm, norm, 1))
    return layers


def slow_c1(s1, pools):
    bands = []
    for band, side in enumerate(pools):
        both = np.maximum(s1[2 * band], s1[2 * band + 1])
        ys, xs = (range(0, max(1, length - side // 2), side // 2) for length in both.shape[:2])
        bands.append(
            np.array([[both[y : y + side, x : x + side].max((0, 1)) for x in xs] for y in ys])
        )
    return bands


def slow_squared(band, patches):
    n = patches.shape[1]
    out = np.zeros((*(max(0, side - n + 1) for side in band.shape[:2]), len(patches)))
    for y, x in np.ndindex(out.shape[:2]):
        out[y, x] = ((band[y : y + n, x : x + n].astype(float) - patches) ** 2).sum((1, 2, 3))
    return out


@pytest.fixture(scope="module", params=[("serre", (75, 131)), ("paper", (200, 53))])
def classic(request):
    preset, shape = request.param
    grey = texture(0, shape)
    grey[:25, :25], grey[-20:, -20:] = 0, grey[-20:, -20:] // 100  # black, and nearly so
    s1 = slow_s1(grey)
    return preset, grey, s1, slow_c1(s1, POOLS[preset])


@pytest.mark.parametrize("threads", [1, 3])
def test_classic_s1_and_c1(classic, threads, set_threads):
    preset, grey, s1, c1 = classic
    set_threads(threads)
    hmax = HMAX(preset)
    for fast, slow in zip(hmax.s1(grey) + hmax.c1(grey).bands, s1 + c1, strict=True):
        assert_close(fast, slow)


@pytest.mark.parametrize("tuning", ["distance", "squared", "gaussian"])
def test_classic_s2_and_c2(classic, tuning):
    preset, grey, _, c1 = classic
    hmax = HMAX(preset, 22, tuning=tuning, random_state=0).fit([texture(1, (90, 90))])
    widths, c2 = iter(hmax.units_.widths), []
    for patches, maps in zip(hmax.patches_, hmax.s2(grey), strict=True):
        delta, responses = np.array([next(widths) for _ in patches]), []
        for band, fast in zip(c1, maps, strict=True):
            d2 = slow_squared(band, patches)
            slow = {"distance": d2**0.5, "squared": d2, "gaussian": np.exp(-d2 / 2 / delta**2)}
            assert_close(fast, slow[tuning])
            responses += list(slow[tuning].reshape(-1, len(patches)))
        c2 += list(np.max(responses, 0) if tuning == "gaussian" else np.min(responses, 0))
    assert_allclose(hmax.transform([grey])[0], c2, rtol=1e-4)


@pytest.mark.parametrize("n", [1, 4, 7, 16])
def test_search_finds_the_nearest_window(n, rng, set_threads):
    set_threads(2)
    bands = [rng.random((*shape, 4), np.float32) for shape in [(19, 40), (3, 50), (16, 16)]]
    patches = rng.random((37, n, n, 4), np.float32)
    distances, where = NearestWindows(patches)(bands)
    slow = [slow_squared(band, patches) for band in bands]
    assert_allclose(distances, np.min([s.min((0, 1)) for s in slow if s.size], 0), rtol=1e-4)
    assert_allclose(distances, [slow[b][y, x, i] for i, (b, y, x) in enumerate(where)], rtol=1e-4)


def test_a_patch_is_found_exactly_where_it_was_cut():
    grey = texture(2, (90, 140))
    patch = HMAX("serre").c1(grey).bands[1][3:7, 11:15]
    hmax = HMAX("serre", patches=patch[None]).fit([grey])
    assert hmax.c2(grey).tolist() == [0]
    found = hmax.matches(grey)
    assert_array_equal(found.xyxy, [[55, 15, 80, 40]])
    assert (found.bands[0], found.scores[0]) == (1, 1)


def test_the_gaussian_is_as_wide_as_the_mean_distance():
    grey = texture(3, (200, 120))
    hmax = HMAX("paper", 5, tuning="distance", random_state=0).fit([grey])
    distances = np.vstack([band.reshape(-1, 5) for band in hmax.s2(grey)[0]])
    assert_allclose(hmax.units_.widths, distances.mean(0), rtol=0.05)


def test_default_layers():
    rgb, other = (np.dstack([texture(i + k, (90, 150)) for k in range(3)]) for i in (0, 3))
    hmax = HMAX(n_patches=20, random_state=0).fit([other])
    units, grid = hmax.units_, np.zeros((4, 4, 20))
    levels = energy_cells.EnergyCells().pyramid(rgb)
    for level, s1, c1, s2 in zip(
        levels, hmax.s1(rgb), hmax.c1(rgb).bands, hmax.s2(rgb)[0], strict=True
    ):
        views = around(level @ [0.299, 0.587, 0.114], 7)
        even, odd = (
            np.einsum(
                "yxij,kij->yxk",
                views,
                [slow_gabor(7, *energy_cells.GABOR, k * np.pi / 8, wave) for k in range(8)],
            )
            for wave in (np.cos, np.sin)
        )
        energy = np.hypot(even, odd)
        energy = (energy - energy_cells.INHIBITION * energy.mean(2, keepdims=True)).clip(0)
        assert_close(s1, energy)

        both = np.dstack([energy, level.astype(float) @ energy_cells.OPPONENTS.T])
        cells = sliding_window_view(both, (8, 8), (0, 1))[::4, ::4].mean((3, 4))
        cells[..., :8] **= 0.5
        cells[..., 10] -= around(cells[..., 10], 5).mean((2, 3))
        assert_close(c1, cells)

        side, slow = learned_units.SIDE, np.zeros(s2.shape)
        assert s2.shape[:2] == tuple(length - 2 * side + 2 for length in cells.shape[:2])
        for y, x in np.ndindex(s2.shape[:2]):
            window = cells[y : y + 2 * side : 2, x : x + 2 * side : 2].ravel()
            white = (window - units.mean) @ units.whitening
            cosines = units.centres @ white / np.sqrt(white @ white + learned_units.SOFTENING)
            slow[y, x] = (cosines - learned_units.THRESHOLD).clip(0)
            region = 4 * y // s2.shape[0], 4 * x // s2.shape[1]
            grid[region] = np.maximum(grid[region], slow[y, x])
        assert_close(s2, slow)
    halves = [grid[y : y + 2, x : x + 2].max((0, 1)) for y in (0, 2) for x in (0, 2)]
    parts = zip((grid.max((0, 1)), np.ravel(halves), grid.ravel()), (0.5, 0.7, 1), strict=True)
    assert_close(hmax.c2(rgb), np.concatenate([w * v / np.linalg.norm(v) for v, w in parts]))
    assert_close(hmax.matches(rgb).scores, grid.max((0, 1)))
