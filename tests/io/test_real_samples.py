"""Files as real tools write them, which are not part of the repository."""

from pathlib import Path

import numpy as np
import pytest

from sightword.errors import DataError
from sightword.io.images import image_size, list_images, read_image, read_image_and_alpha
from sightword.io.labels import load_dataset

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


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("labelimg-voc", "Pascal VOC"),
        ("labelme/boxes", "LabelMe"),
        ("datumaro/cvat-images", "CVAT"),
        ("datumaro/roboflow-yolo", "YOLO"),
        ("datumaro/kaggle-csv/ann.csv", "CSV"),
        ("datumaro/kaggle-csv/ann2.csv", "CSV"),
        ("datumaro/kaggle-csv/ann3.csv", "CSV"),
        ("same-boxes/csv", "CSV"),
        ("label-studio", "Label Studio"),
        ("via/v1", "VIA"),
    ],
)
def test_other_formats_are_refused_by_name(path, name):
    with pytest.raises(DataError, match=f"{name} labels are not supported"):
        load_dataset(SAMPLES / path)
