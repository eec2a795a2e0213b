import numpy as np
import pytest
from PIL import ImageFont

from sightword.detections import Detections
from sightword.drawing import colour_of, draw_detections

BOX = (100, 100, 300, 250)


def drawn(boxes, names, size=(640, 480), outlines=None):
    n = len(names)
    found = Detections.of(boxes, [0.97] * n, names, size)
    found.outlines[:] = np.nan if outlines is None else outlines
    image = np.zeros((size[1], size[0], 3), np.uint8)
    image.flags.writeable = False
    picture = draw_detections(image, found)
    assert picture.shape == image.shape and picture.dtype == np.uint8
    assert not np.shares_memory(picture, image)
    return picture


def painted(picture, name):
    return (picture == colour_of(name)).all(2)


def ink(picture):
    return (picture == (16, 18, 24)).all(2).sum()


def test_box_is_drawn_on_its_edges_with_a_label_above():
    picture = drawn([BOX], ["mug"])
    mask = painted(picture, "mug")
    assert mask[175, 100] and mask[175, 300] and mask[100, 250] and mask[250, 200]
    assert not picture[106:244, 106:294].any()
    assert mask[80:96, 100:160].mean() > 0.3


def test_a_finite_outline_replaces_the_box():
    diamond = [[200, 100], [300, 175], [200, 250], [100, 175]]
    picture = drawn([BOX], ["mug"], outlines=diamond)
    assert painted(picture, "mug")[212, 250] and not picture[250, 300].any()


@pytest.mark.parametrize("box", [(0, 0, 50, 50), (620, -40, 700, 20), (-9, -9, 900, 900)])
def test_label_stays_whole_at_the_edge(box):
    assert ink(drawn([box], ["sardines"])) == ink(drawn([BOX], ["sardines"])) > 0


def test_labels_of_one_spot_avoid_each_other():
    names = ["mug", "book", "duck", "green tea"]
    assert ink(drawn([BOX] * 4, names)) == sum(ink(drawn([BOX], [name])) for name in names)


def test_nothing_is_drawn_for_nothing_in_view():
    assert not drawn([], []).any()
    assert not drawn([(700, 0, 800, 50), (np.nan,) * 4], ["a", "b"]).any()


@pytest.mark.parametrize("size", [(1, 1), (3, 200), (200, 3)])
def test_tiny_pictures(size):
    assert drawn([(0, 0, *size)], ["mug"], size).any()


def test_lines_and_labels_grow_with_the_picture():
    small, large = drawn([BOX], ["mug"]), drawn([np.multiply(BOX, 6)], ["mug"], (4000, 3000))
    assert painted(large[1000:1001], "mug").sum() > 2 * painted(small[175:176], "mug").sum()
    assert ink(large[:600]) > 20 * ink(small)


@pytest.mark.parametrize("name", ["", "緑茶", "чай", "شاي", "😀", "a\nb\0c", "\udc80", "x" * 5000])
def test_any_name_gets_a_label(name):
    assert painted(drawn([BOX], [name]), name)[80:96].sum() > 100


def test_other_scripts_use_a_system_font():
    try:
        ImageFont.truetype("DejaVuSans.ttf")
    except OSError:
        pytest.skip("DejaVu Sans is not installed")
    # Placeholder boxes would be equally wide.
    narrow, wide = (drawn([BOX], [name])[90].any(1).sum() for name in ("гггг", "ЩЩЩЩ"))  # noqa: RUF001
    assert wide > narrow + 10


def test_colours_are_stable_and_varied():
    assert colour_of("mug") == (240, 186, 76)
    assert len({colour_of(f"object {i}") for i in range(50)}) > 45
