"""Telling a screen from a photograph, and what follows for a row that misfits."""

import cv2
import numpy as np
import pytest
from planting import model_of, packet, pose_at, posed, search_of, view_of

from sightword.features.packed import Packed
from sightword.measure.rendering import _sudden_shares, measure_rendering


@pytest.fixture(scope="module")
def screen():
    image = np.full((120, 320, 3), 236, np.uint8)
    for x in (60, 160, 260):
        cv2.rectangle(image, (x - 15, 45), (x + 15, 75), (40, 60, 160), 2)
        cv2.circle(image, (x, 60), 8, (20, 20, 20), -1, cv2.LINE_AA)
    return image


def measured(image):
    model = model_of(view_of(packet()))
    poses = [pose_at(x, 60, 34) for x in (60, 61, 160)]  # two guesses at the first
    found = posed(model, [0] * 3, poses, likeness=[0.2, 1, 0.6], worst_block=[2, 0.1, 1.5])
    return measure_rendering(found, search_of(model, image)).evidence


def test_on_a_screen_a_place_is_as_unlike_as_its_best_fit(screen):
    assert measured(screen)["drawn_unlike"] == pytest.approx([0, 0, 0.4])
    assert measured(screen)["drawn_mark"] == pytest.approx([0.1, 0.1, 1.5])


@pytest.mark.parametrize("camera", ["lens", "grain", "compression"])
def test_a_photograph_of_the_same_counts_for_nothing(screen, camera):
    grain = np.random.default_rng(0).normal(0, 1, screen.shape)
    photo = {
        "lens": cv2.GaussianBlur(screen, (0, 0), 1),
        "grain": np.uint8(screen + grain),
        "compression": cv2.imdecode(cv2.imencode(".jpg", screen)[1], cv2.IMREAD_COLOR),
    }[camera]
    assert "drawn_mark" not in measured(photo)


@pytest.mark.parametrize("box", [(40, 50, 80, 70), (-9, -9, 70, 14), (250, 60, 330, 61)])
def test_the_kernel_agrees_with_its_plain_twin(screen, box):
    x0, y0, x1, y1 = np.clip(box, 0, None)
    runs = np.lib.stride_tricks.sliding_window_view(screen[y0:y1, max(x0 - 8, 0) : x1 + 8], 7, 1)
    steps = np.diff(runs.astype(int))
    ends = ~steps[..., :3].any((2, 3)) & steps[..., 3].any(2)
    first, *later = np.abs(steps[:, :, 1, 3:]).transpose(2, 0, 1)
    sudden = ends & (first > 8) & (first > np.max(later, 0) // 2)
    share = _sudden_shares(Packed.of(screen), np.float32([box]))
    assert share == pytest.approx([sudden.sum() / (ends.sum() + 10)])
