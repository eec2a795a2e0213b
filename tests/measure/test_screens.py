"""A wide button with fine writing, wherever its window has been moved."""

import cv2
import numpy as np
import pytest
from planting import model_of

from sightword.features.packed import Packed
from sightword.hypotheses import Hypotheses
from sightword.measure.rejections import compared
from sightword.teaching.views import View


def button(text):
    rgb = np.full((33, 161, 3), 233, np.uint8)
    cv2.rectangle(rgb, (0, 0), (160, 32), (120, 120, 120))
    return cv2.putText(rgb, text, (28, 21), 0, 0.5, (17, 17, 17), 1, cv2.LINE_AA)


def seen(text, x, y):
    """From a box as loose as a voter's."""
    box = np.float32([0, 0, 161, 33])
    model = model_of(View.cut(0, button("Save changes"), None, box, (), box[None]))
    screen = np.full((120, 260, 3), 255, np.uint8)
    screen[y : y + 33, x : x + 161] = button(text)
    voted = Hypotheses.of(np.zeros(1), np.array([[x + 4, y - 1, x + 160, y + 37]]))
    return compared(voted, Packed.of(screen), model.exemplars, np.zeros((1, 1), int))


@pytest.mark.parametrize(("x", "y"), [(40, 40), (41, 40), (42, 41), (43, 43)])
def test_a_copy_has_its_exact_place_and_pixels(x, y):
    found = seen("Save changes", x, y)
    assert found.poses[0, :, 2] == pytest.approx((x + 80.5, y + 16.5), abs=0.3)
    assert found.evidence["likeness"][0] > 0.97 and found.evidence["worst_block"][0] < 0.4


def test_other_writing_shows_in_the_worst_block():
    assert seen("Save as draft", 40, 40).evidence["worst_block"][0] > 1
