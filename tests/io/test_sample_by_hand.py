from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import sightword
from sightword.errors import DataError
from sightword.io.dataset import Dataset, Sample
from sightword.io.labels.writing import write_coco, write_yolo


def test_plain_values_are_coerced():
    sample = Sample("a.jpg", "mug", [1, 2, 3, 4])
    assert (sample.path, sample.names) == (Path("a.jpg"), ("mug",))
    assert sample.xyxy.dtype == np.float32 and sample.xyxy.tolist() == [[1, 2, 3, 4]]
    assert Sample("b.jpg").xyxy.shape == sample.ignore.shape == (0, 4)
    assert Dataset([sample, Sample("b.jpg")]).names == ["mug"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((["mug"], [[1, 2, 3]]), "shape"),
        ((["mug"], [[1, 2, 3, np.inf]]), "finite"),
        ((["mug"], [[5, 2, 3, 4]]), "no area"),
        ((["mug"], [[1, 2, 3, "x"]]), "numbers"),
        (([" "], [[1, 2, 3, 4]]), "not empty"),
        ((["mug", "pen"], [[1, 2, 3, 4]]), "2 name"),
        ((["mug"], [[1, 2, 3, 4]], [[[[1, 2], [3, 4]]]]), "polygon must have shape"),
        ((["mug"], [[1, 2, 3, 4]], [[], []]), "2 polygon"),
    ],
)
def test_mistakes_are_named(arguments, cause):
    with pytest.raises(DataError, match=rf"^a\.jpg: .*{cause}"):
        Sample("a.jpg", *arguments)


def test_an_array_is_kept_safe_from_its_owner_and_its_readers():
    buffer = np.full((20, 30, 3), 7, np.uint8)
    sample = Sample(buffer, ["mug"], [[1, 2, 3, 4]])
    buffer[:] = 0
    sample.read()[:] = 1
    assert sample.path is None and sample.read().shape == (20, 30, 3)
    assert (sample.read() == 7).all()
    with pytest.raises(DataError, match=r"^image array: 2 name"):
        Sample(buffer, ["mug", "pen"], [[1, 2, 3, 4]])


def test_a_pil_image_is_turned_upright_and_keeps_its_alpha():
    image = Image.new("RGBA", (30, 20), (9, 9, 9, 255))
    image.putpixel((0, 0), (0, 0, 0, 0))
    image.getexif()[274] = 6
    rgb, alpha = Sample(image).read_with_alpha()
    assert rgb.shape == (30, 20, 3) and np.argwhere(alpha == 0).tolist() == [[0, 19]]


@pytest.mark.parametrize(("write", "name"), [(write_coco, "labels.json"), (write_yolo, "yolo")])
def test_arrays_are_written_beside_their_labels(tmp_path, write, name):
    images = np.random.default_rng(0).integers(256, size=(2, 20, 40, 3), dtype=np.uint8)
    write(tmp_path / name, Dataset(Sample(image, "mug", [4, 5, 20, 15]) for image in images))
    data = sightword.load_dataset(tmp_path / name)
    assert {sample.read().tobytes() for sample in data} == {image.tobytes() for image in images}
    np.testing.assert_allclose(data[0].xyxy, [[4, 5, 20, 15]], atol=1e-3)


def test_arrays_teach_and_evaluate_as_their_files_do(tmp_path):
    image = np.full((120, 160, 3), 128, np.uint8)
    blocks = np.random.default_rng(0).integers(256, size=(8, 8, 3), dtype=np.uint8)
    image[30:94, 40:104] = blocks.repeat(8, 0).repeat(8, 1)
    Image.fromarray(image).save(tmp_path / "a.png")
    results = []
    for source in (tmp_path / "a.png", image):
        detector = sightword.Detector("paper").fit(
            Dataset([Sample(source, "a", [40, 30, 104, 94])])
        )
        truth = Sample(source, ["a", "b"], [[40, 30, 104, 94], [0, 0, 20, 20]])
        results.append(sightword.evaluate(detector, Dataset([truth])))
    assert len(results[0].found[0]) and results[0].to_dict() == results[1].to_dict()
    results[1].save_report(tmp_path / "report.html")
    assert "data:image/jpeg" in (tmp_path / "report.html").read_text("utf-8")
