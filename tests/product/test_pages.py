"""Writing that is taught from one crop, and sought on a page that is full of other writing."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import sightword

LINES = (
    "Store the blades in a dry place, and oil them",
    "before winter. Sharpen after every tenth use,",
    "with a fine stone. Never leave them in water.",
    "A bent blade can be straightened by a dealer,",
    "who will also sell you another wooden handle.",
    "Sharpen the shears too, and tighten the bolt.",
    "Keep all of these tools away from small hands.",
)
FONT = ImageFont.load_default(26)


def scanned(lines, seed):
    page = Image.new("RGB", (640, 400), (235, 232, 225))
    for row, line in enumerate(lines):
        ImageDraw.Draw(page).text((30, 30 + 48 * row), line, (30, 30, 35), FONT)
    grain = np.random.default_rng(seed).normal(0, 2, (400, 640, 3))
    return np.uint8((cv2.GaussianBlur(np.array(page), (0, 0), 0.7) + grain).clip(0, 255))


@pytest.mark.parametrize(("text", "rows"), [("Sharpen", [1, 5]), ("with a fine stone", [2])])
def test_only_those_words_are_reported(text, rows):
    crop = scanned([text], 0)[28:64, 27 : 34 + round(FONT.getlength(text))]
    lesson = sightword.Sample(crop, "words", (0, 0, *crop.shape[1::-1]), portrait=True)
    found = sightword.Detector().fit(sightword.Dataset([lesson])).detect(scanned(LINES, 1))
    assert sorted((found.centres[:, 1] - 30) // 48) == rows
