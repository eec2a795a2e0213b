"""Four coloured quarters, as libheif writes them."""

import random
import struct
from pathlib import Path

import numpy as np
import pytest

from sightword.errors import ImageError
from sightword.io.images import image_size, read_image, read_image_and_alpha

PHOTOS = Path(__file__).parents[1] / "fixtures" / "heic"
RED, GREEN, BLUE, WHITE = (200, 30, 30), (30, 200, 30), (30, 30, 200), (240, 240, 240)


@pytest.mark.parametrize(
    ("name", "size", "corners"),
    [
        ("tiles-2", (150, 90), [GREEN, RED, WHITE, BLUE]),
        ("tiles-4", (150, 90), [BLUE, WHITE, RED, GREEN]),
        ("tiles-6", (90, 150), [BLUE, RED, WHITE, GREEN]),
        ("tiles-7", (90, 150), [WHITE, GREEN, BLUE, RED]),
        ("cropped", (45, 27), [RED, GREEN, BLUE, WHITE]),
        ("bt709-limited", (150, 90), [RED, GREEN, BLUE, WHITE]),
        ("10-bit", (150, 90), [RED, GREEN, BLUE, WHITE]),
    ],
)
def test_tiles_turns_and_colours(name, size, corners):
    rgb = read_image(PHOTOS / f"{name}.heic").astype(int)
    assert rgb.shape[1::-1] == image_size(PHOTOS / f"{name}.heic") == size
    quarters = [part for half in np.array_split(rgb, 2) for part in np.array_split(half, 2, 1)]
    for quarter, colour in zip(quarters, corners, strict=True):
        assert np.abs(quarter[4:-4, 4:-4] - colour).mean() < 3


def test_alpha():
    _, alpha = read_image_and_alpha(PHOTOS / "alpha.heic")
    assert alpha[:, :70].max() < 5 and alpha[:, 80:].min() > 250


def test_a_cut_or_huge_photo_is_refused(tmp_path):
    content, path = (PHOTOS / "tiles-6.heic").read_bytes(), tmp_path / "a.heic"
    for length in (40, 300, len(content) - 10):
        path.write_bytes(content[:length])
        with pytest.raises(ImageError, match="cut short"):
            read_image(path)
    path.write_bytes(content.replace(struct.pack(">II", 150, 90), struct.pack(">II", 10**5, 10**5)))
    with pytest.raises(ImageError, match="limit of 300 megapixels"):
        image_size(path)


def test_any_damage_loads_or_gets_one_line(tmp_path):
    rng, path = random.Random(0), tmp_path / "a.heic"
    for _ in range(200):
        content = bytearray((PHOTOS / "tiles-6.heic").read_bytes())
        content[rng.randrange(len(content))] = rng.randrange(256)
        path.write_bytes(content)
        try:
            assert read_image(path).shape[1::-1] == image_size(path)
        except ImageError as error:
            assert "\n" not in str(error)
