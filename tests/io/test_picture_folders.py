import numpy as np
import pytest

from sightword.errors import DataError
from sightword.io.images import write_image
from sightword.io.labels import load_dataset


def make(folder, *names):
    for name in names:
        write_image(folder / name, np.zeros((30, 40, 3), np.uint8))
    return folder


def test_subfolders_and_files_name_the_objects(tmp_path):
    make(tmp_path, "mug/a.jpg", "mug/side/b.PNG", "pen.png", "train/a.jpg", "cafe\u0301.png")
    (tmp_path / "notes.txt").write_text("mug, x1, bought in May\nnames: later\n")
    (tmp_path / "mug" / "a.json").write_text('{"title": "a.jpg"}')
    (tmp_path / "mug" / "._a.jpg").write_text("junk")
    data = load_dataset(tmp_path)
    assert [sample.names[0] for sample in data] == ["caf\xe9", "mug", "mug", "pen", "train"]
    assert all(sample.portrait and sample.xyxy.tolist() == [[0, 0, 40, 30]] for sample in data)
    assert data.notices == ()


def test_a_cut_out_is_bounded_by_its_alpha(tmp_path):
    rgba = np.zeros((30, 40, 4), np.uint8)
    write_image(tmp_path / "mug.png", rgba)
    with pytest.raises(DataError, match="wholly transparent"):
        load_dataset(tmp_path)
    rgba[5:20, 10:30] = 255
    rgba[0, 0, 3] = 2
    write_image(tmp_path / "mug.png", rgba)
    (sample,) = load_dataset(tmp_path / "mug.png")
    assert (sample.names, sample.xyxy.tolist()) == (("mug",), [[10, 5, 30, 20]])


def test_camera_names_get_a_notice(tmp_path):
    data = load_dataset(make(tmp_path, "IMG_1.jpg", "IMG_2.jpg"))
    assert "an object of its own" in data.notices[0]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ([], "no pictures"),
        (["train/a.jpg", "test/b.jpg"], "splits"),
        (["test/mug/a.jpg"], "--split test"),
        (["images/a.jpg"], "no label file"),
    ],
)
def test_layouts_that_are_not_objects(tmp_path, names, cause):
    with pytest.raises(DataError, match=cause):
        load_dataset(make(tmp_path, *names))


def test_a_split_can_be_named(tmp_path):
    assert load_dataset(make(tmp_path, "test/mug/a.jpg") / "test").names == ["mug"]


@pytest.mark.parametrize("layout", ["{}/mug/a.jpg", "mug/{}/a.jpg"])
def test_splits_of_pictures(tmp_path, layout):
    make(tmp_path, layout.format("train"), layout.format("Test"))
    for options, split in [
        ({}, "train"),
        ({"split": "test"}, "Test"),
        ({"held_out": True}, "Test"),
    ]:
        (sample,) = load_dataset(tmp_path, **options)
        assert (sample.names, sample.path) == (("mug",), tmp_path / layout.format(split))


def test_missing_data(tmp_path):
    with pytest.raises(DataError, match="nowhere: no such file or folder"):
        load_dataset(tmp_path / "nowhere")
