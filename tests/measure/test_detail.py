"""Fine detail names a token whatever its turn, colour and light."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose
from planting import miss, model_of, planted, polygon, pose_at, posed, search_of, view_of
from scipy.ndimage import convolve1d, map_coordinates

from sightword.features.light import LUMA
from sightword.features.packed import Packed
from sightword.features.pyramid import ring
from sightword.measure import Search
from sightword.measure.detail import compared_details
from sightword.measure.names import measure_names
from sightword.measure.places import Places
from sightword.propose.region.voter import Verdict
from sightword.teaching.details import best_turn, detail_of, face_of

ANGLES, HARMONICS = 2 * np.pi * np.arange(48) / 48, np.arange(-12, 12)


def token(number, light=0.0, colour=(150, 110, 60)):
    """A disc with a few raised strokes, lit from this angle."""
    rgba, rng = polygon(60), np.random.default_rng(number)
    heights = np.zeros(rgba.shape[:2], np.uint8)
    cv2.polylines(heights, list(np.int32(rng.uniform(15, 85, (5, 3, 2)))), False, 1, 2)
    slopes = np.gradient(cv2.GaussianBlur(np.float32(heights), (0, 0), 1))
    shade = 1 + np.cos(light) * slopes[0] + np.sin(light) * slopes[1]
    rgba[..., :3] = shade[..., None] * colour
    return rgba


def test_the_face_of_an_ellipse_is_that_ellipse():
    axes = np.array([[0.7, 0.2], [-0.1, 0.3]])
    face = face_of(ring(1, 200) @ axes.T + (0.1, -0.2))
    assert_allclose(face[:, :2] @ face[:, :2].T, axes @ axes.T, atol=1e-3)
    assert_allclose(face[:, 2], (0.1, -0.2), atol=1e-4)
    assert np.linalg.det(face[:, :2]) > 0 and np.isfinite(face_of(np.zeros((24, 2)))).all()


def test_detail_agrees_with_its_twin(rng):
    def blurred(plane, weights):
        for axis in (0, 1):
            plane = convolve1d(plane, np.array(weights) / 4, axis, mode="nearest")
        return plane

    image = cv2.GaussianBlur(rng.integers(256, size=(96, 96, 3), dtype="u1"), (0, 0), 1)
    dy, dx = np.gradient(2 * (image @ LUMA))
    doubled = np.pad(((dx + 1j * dy) ** 2)[1:-1, 1:-1], 1)
    cells, energy = (a.reshape(32, 3, 32, 3).sum((1, 3)) for a in (doubled, np.abs(doubled)))
    around = blurred(blurred(energy, [1, 2, 1]), [1, 0, 2, 0, 1])
    field = blurred(cells / (energy + around / 2 + 12), [1, 2, 1])
    places = 16 * 0.95 * np.arange(1, 7)[:, None] / 6 * np.exp(1j * ANGLES) + 15.5 * (1 + 1j)
    rings = map_coordinates(field, [places.imag, places.real], order=1) * np.exp(-2j * ANGLES)
    series = np.fft.fft(rings)[:, HARMONICS]
    series /= np.sqrt(np.linalg.norm(series, axis=0))
    series /= np.linalg.norm(series)
    own = detail_of(Packed.of(image), np.float32([[48, 0, 48], [0, 48, 48]]))
    gaps = np.abs(own[0] + 1j * own[1] - series)
    assert gaps[:-1].max() < 0.01 and gaps.max() < 0.04  # the last ring meets the border


def test_the_best_turn_agrees_with_its_twin(rng):
    a, b = rng.standard_normal((2, 2, 6, 24), np.float32)
    products = ((a[0] + 1j * a[1]) * (b[0] - 1j * b[1])).sum(0)
    scores = (products @ np.exp(1j * HARMONICS[:, None] * ANGLES)).real
    assert best_turn(a, b) == pytest.approx((scores.max(), ANGLES[scores.argmax()]), abs=1e-3)


@pytest.mark.parametrize(("which", "degrees"), [(0, 100), (1, 0), (2, -137)])
def test_a_token_is_named_and_turned_by_its_relief(which, degrees, monkeypatch):
    """The voters call every token the first, upright, and the box head cannot tell."""
    model = model_of(*(view_of(token(number), number) for number in range(3)))
    model = replace(model, calibration=replace(model.calibration, rigidity=np.ones(3)))
    unsure = Verdict(np.zeros((1, 3)), np.zeros((1, 4)))
    monkeypatch.setattr(Search, "box_head", lambda *_: unsure)
    truth = pose_at(160, 120, 120, degrees)
    search = search_of(model, planted((token(which, 2.5, (90, 100, 110)), truth)))
    found = posed(model, [0], [pose_at(161, 119, 120)], any_votes=[1], outline=[0.9], match=[0.5])
    assert (
        miss(compared_details(found, Places.of(found, search), search).poses[0, which], truth) < 8
    )
    found = measure_names(found, search)
    assert found.objects.tolist() == [0, which]
    assert found.column("detail")[1] > 0.55 and found.column("detail_lead")[1] > 0.1
    assert (found.column("detail_lead")[0] < 0) == (which != 0)


def test_names_that_nothing_speaks_for_get_no_row(monkeypatch, rng):
    model = model_of(*(view_of(token(number), number) for number in range(6)))
    search = search_of(model, planted((polygon(60), pose_at(160, 120, 120))))
    found = posed(model, [0], [pose_at(160, 120, 120)], any_votes=[1], outline=[0.9], match=[0.8])
    for log_odds in rng.standard_normal((20, 1, 6), np.float32):
        monkeypatch.setattr(Search, "box_head", lambda *_, z=log_odds: Verdict(z, np.zeros((1, 4))))
        assert len(measure_names(found, search)) == 1
