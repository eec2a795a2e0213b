"""The labels that we write, as we and other tools read them."""

import json

import pytest
from labelling import BOX, assert_holds, save, turned_photo
from PIL import Image

from sightword import Dataset, Sample, load_dataset
from sightword.io.labels.writing import write_coco, write_yolo


@pytest.mark.parametrize(("write", "target"), [(write_coco, "out/l.json"), (write_yolo, "out")])
def test_written_labels_are_read_back(tmp_path, write, target):
    images = ["x/a.png", "y/a.png", "y/classes.png"]
    save(tmp_path, {}, images)
    names = [["../x"], ["no"], []]
    samples = [Sample(tmp_path / i, n, [BOX] * len(n)) for i, n in zip(images, names, strict=True)]
    write(tmp_path / target, Dataset(samples), ["unseen"])
    back = sorted(load_dataset(tmp_path / target), key=lambda sample: sample.names)
    assert [sample.names for sample in back] == [(), ("../x",), ("no",)]
    assert back[1].xyxy[0] == pytest.approx(BOX, abs=1e-3)


def test_coco_names_images_as_labelling_tools_match_them(tmp_path):
    images = ["photos/a.png", "photos/day2/a.png"]
    save(tmp_path, {}, [*images, "out/a.png"])
    write_coco(tmp_path / "out/l.json", Dataset(Sample(tmp_path / i, "mug", BOX) for i in images))
    document = json.loads((tmp_path / "out/l.json").read_text())
    assert [image["file_name"] for image in document["images"]] == ["a.png", "day2/a.png"]
    back = load_dataset(tmp_path / "out/l.json")
    assert [sample.path.resolve() for sample in back] == [tmp_path / i for i in images]


@pytest.mark.parametrize(("write", "target"), [(write_coco, "l.json"), (write_yolo, "out")])
def test_our_own_labels_leave_no_doubt_about_orientation(tmp_path, write, target):
    turned_photo(tmp_path / "a.png", 3)
    write(tmp_path / target, Dataset([Sample(tmp_path / "a.png", "mug", BOX)]))
    assert_holds(load_dataset(tmp_path / target), "mug", BOX)


def test_yolo_is_laid_out_as_label_studio_imports_it(tmp_path):
    save(tmp_path, {}, ["A.JPG", "b.tif"])
    upright = turned_photo(tmp_path / "c.png", 6)
    samples = [Sample(tmp_path / name, "mug", BOX) for name in ("A.JPG", "b.tif", "c.png")]
    write_yolo(out := tmp_path / "out", Dataset(samples), ["pen"])
    assert (out / "classes.txt").read_text() == "pen\nmug\n"
    assert sorted(path.name for path in (out / "images").iterdir()) == ["A.jpg", "b.png", "c.png"]
    assert (out / "images/A.jpg").read_bytes() == (tmp_path / "A.JPG").read_bytes()
    with Image.open(out / "images/c.png") as stored:
        assert stored.tobytes() == upright.tobytes()
