"""What the tests of reading and of writing labels share."""

import numpy as np
import pytest
from PIL import Image

from sightword import read_image

BOX = [2, 4, 12, 10]


def save(folder, files, images=("a.png",), size=(40, 30)):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    for name in images:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", size).save(folder / name)
    return folder


def assert_holds(data, name, box):
    (sample,) = data
    assert sample.names == (name,) and sample.xyxy[0] == pytest.approx(box, abs=1e-3)


def turned_photo(path, orientation):
    """Save a 40x30 photo with BOX painted on its stored pixels, and give it upright."""
    stored, exif = np.zeros((30, 40), np.uint8), Image.Exif()
    stored[4:10, 2:12], exif[274] = 255, orientation
    Image.fromarray(stored).save(path, exif=exif)
    return Image.fromarray(read_image(path))
