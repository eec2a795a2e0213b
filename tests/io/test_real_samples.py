"""Files as real tools write them, which are not part of the repository."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sightword.errors import DataError
from sightword.io.images import image_size, list_images, read_image, read_image_and_alpha
from sightword.io.labels import load_dataset
from sightword.io.labels.label_studio import read_label_studio

SAMPLES = Path(__file__).resolve().parents[3] / "shared" / "data" / "formats"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the format samples are absent")


@pytest.mark.parametrize(
    ("name", "reference", "tolerance"),
    [
        ("exif-orientation/Landscape_5.jpg", "Landscape_1.jpg", 4),
        ("exif-orientation/Landscape_8.jpg", "Landscape_1.jpg", 4),
        ("pillow/hopper.avif", "hopper.png", 6),
        ("pillow/rot1mir0.avif", "rot0mir0.avif", 10),
        ("pillow/tiff_16bit_RGB.tiff", "tiff_16bit_RGB_target.png", 1),
        ("pillow/16bit.MM.cropped.tif", "16bit.cropped.tif", 0),
        ("heic/RGB_8__128x128.heif", "RGB_8__128x128.png", 4),
    ],
)
def test_looks_like_its_reference(name, reference, tolerance):
    path = SAMPLES / name
    difference = read_image(path).astype(np.int16) - read_image(path.with_name(reference))
    assert np.abs(difference).mean() <= tolerance


def test_heic_is_turned_once():
    assert image_size(SAMPLES / "heic/arrow.heic") == (3024, 4032)
    assert read_image(SAMPLES / "heic/arrow.heic").shape == (4032, 3024, 3)


def test_twelve_bit_colour_has_normal_brightness():
    assert read_image(SAMPLES / "deep-colour/rgb12in16.png").max() > 200


def test_png_suite():
    paths = list_images(SAMPLES / "pngsuite", recursive=True)
    assert len(paths) == 43
    for path in paths:
        rgb, alpha = read_image_and_alpha(path)
        assert rgb.shape == (32, 32, 3) and np.ptp(rgb) > 100
        assert alpha is not None or not path.name.startswith("tb"), path


def test_coco_exports():
    assert sum(len(sample.names) for sample in load_dataset(SAMPLES / "labelme/coco")) == 12
    assert load_dataset(SAMPLES / "datumaro/roboflow-coco/train")[0].xyxy.tolist() == [[2, 1, 5, 2]]
    (crowd,) = load_dataset(SAMPLES / "datumaro/coco-rle/annotations/instances_val.json")
    assert crowd.names == ("a",) and crowd.ignore.tolist() == [[0, 0, 1, 9]]


def boxes_of(path, **options):
    return sorted(
        (sample.path.name, name, *box)
        for sample in load_dataset(SAMPLES / path, **options)
        for name, box in zip(sample.names, sample.xyxy.astype(float).round(2).tolist(), strict=True)
    )


@pytest.mark.parametrize("folder", ["voc", "yolo", "labelme", "cvat", "csv"])
def test_the_same_boxes_in_six_formats(folder):
    boxes = boxes_of(f"same-boxes/{folder}", skip_missing=True)
    assert len(boxes) == 13 and boxes[0] == ("2007_000027.jpg", "person", 174, 101, 349, 351)
    assert boxes == boxes_of("same-boxes/coco", skip_missing=True)


@pytest.mark.parametrize(
    ("count", "paths"),
    [
        (4, ["labelimg-voc", "labelimg-voc/annotations", "labelimg-voc/raccoon_labels.csv"]),
        (9, ["labelme/boxes", "labelme/voc"]),
        (12, ["labelme/polygons"]),
        (5, ["labelme/primitives"]),
        (1, ["datumaro/cvat-images"]),
        (2, [f"datumaro/roboflow-{kind}" for kind in ("coco", "voc", "yolo", "yolo/train")]),
        (6, [f"datumaro/kaggle-csv/ann{n}.csv" for n in ("", 2, 3)]),
    ],
)
def test_exports_agree(count, paths):
    first, *rest = (boxes_of(path, skip_missing=True, bbox="xyxy") for path in paths)
    assert len(first) == count and all(boxes == first for boxes in rest)


@pytest.mark.parametrize(
    ("folder", "boxes"),
    [
        ("label-studio-portrait", [(30, 40, 130, 120)]),
        ("yolo-pose", [(50, 20, 150, 80)]),
        ("cvat-coco", [(45, 10, 55, 90), (120, 30, 170, 70)]),
    ],
)
def test_exports_with_habits_of_their_own(folder, boxes):
    assert boxes_of(f"exports/{folder}") == [("a.jpg", "part", *box) for box in boxes]


@pytest.mark.parametrize("kind", ["coco", "voc", "yolo"])
def test_roboflow_validation_splits(kind):
    (sample,) = load_dataset(SAMPLES / f"datumaro/roboflow-{kind}", split="valid")
    assert sample.path.name == "val_001.jpg"


@pytest.mark.parametrize(
    ("folder", "boxes"),
    [
        ("boxes", [(0, 2, 4, 4), (3, 3, 5, 6)]),
        ("boxes-names-list", [(0, 2, 4, 4), (3, 3, 5, 6)]),
        ("polygons", [(1.5, 1, 6, 5), (3, 1.5, 6, 7.5)]),
        ("oriented", [(0.2, 1.52, 4.8, 6.48), (3.63, -0.1, 8.37, 6.1)]),
    ],
)
def test_ultralytics(folder, boxes):
    expected = [("1.jpg", "label_2", *boxes[0]), ("1.jpg", "label_4", *boxes[1])]
    assert boxes_of(f"yolo-ultralytics/{folder}") == expected


@pytest.mark.parametrize(("name", "count"), [("data", 4), ("data_polygons", 1), ("data_obb", 25)])
def test_label_studio(tmp_path, name, count):
    path = Path(shutil.copy(SAMPLES / f"label-studio/{name}.json", tmp_path))
    for page in read_label_studio(path).pages:  # the samples come without images
        Image.new("1", tuple(map(int, page.size))).save(tmp_path / f"{page.images[0][1:]}.png")
    assert sum(len(sample.names) for sample in load_dataset(path)) == count
    if name == "data":
        box = read_label_studio(path).pages[0].shapes[0].box
        assert box == pytest.approx([1040.4, 1978.9, 1157.7, 2111.5], abs=0.1)


@pytest.mark.parametrize(
    ("path", "name"),
    [("via/v1", "VIA"), ("via/v2/tracks.csv", "VIA"), ("datumaro/cvat-video", "CVAT video")],
)
def test_other_formats_are_refused_by_name(path, name):
    with pytest.raises(DataError, match=f"{name} .* not supported; .*[Ee]xport"):
        load_dataset(SAMPLES / path)


@pytest.mark.parametrize("folder", ["exif-orientation", "pillow", "progressive"])
def test_every_picture_loads_with_contrast(folder):
    for path in list_images(SAMPLES / folder):
        rgb = read_image(path)
        assert rgb.shape[1::-1] == image_size(path) and np.ptp(rgb) > 50, path
