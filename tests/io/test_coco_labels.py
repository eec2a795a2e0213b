import json
import random

import cv2
import numpy as np
import pytest
from PIL import Image
from pycocotools.mask import encode

from sightword.errors import DataError, SightwordError
from sightword.io.images import read_image, write_image
from sightword.io.labels import load_dataset


def document(file_name="a.png", **annotation):
    return {
        "images": [{"id": 7, "file_name": file_name, "width": 40, "height": 30}],
        "categories": [{"id": 0, "name": "unused"}, {"id": 3, "name": "mug"}],
        "annotations": [
            {"id": 1, "image_id": 7, "category_id": 3, "bbox": [2, 4, 10, 6]} | annotation
        ],
    }


@pytest.fixture
def save(tmp_path):
    def save(content, name="labels.json", image="a.png", encoding="utf-8"):
        write_image(tmp_path / image, np.zeros((30, 40, 3), np.uint8))
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content), encoding)
        return tmp_path / name

    return save


def test_boxes_polygons_crowds_and_negatives(save, tmp_path):
    content = document()
    base = content["annotations"][0]
    content["images"].append({"id": 9, "file_name": "b.png"})
    content["annotations"] += [
        base | {"bbox": [], "segmentation": [[1, 1, 9, 1, 5, 8]]},
        base | {"bbox": [20, 20, 5, 5], "iscrowd": 1, "segmentation": {"counts": "x"}},
        base | {"bbox": [3, 3, 0, 5]},
        base | {"bbox": [-5, 25, 10, 10], "image_id": "7", "iscrowd": "0"},
    ]
    save(content, image="b.png")
    data = load_dataset(save(content))
    sample, negative = data
    assert (data.names, data.category_ids) == (["mug"], {"unused": 0, "mug": 3})
    assert sample.xyxy.tolist() == [[2, 4, 12, 10], [1, 1, 9, 8], [-5, 25, 5, 35]]
    assert [len(parts) for parts in sample.polygons] == [0, 1, 0]
    assert sample.polygons[1][0].tolist() == [[1, 1], [9, 1], [5, 8]]
    assert sample.ignore.tolist() == [[20, 20, 25, 25]]
    assert (sample.image_id, sample.portrait) == (7, False)
    assert (negative.path, negative.image_id, negative.names) == (tmp_path / "b.png", 9, ())
    assert "1 annotation(s) with no area" in data.notices[0]


@pytest.mark.parametrize(
    ("labels", "stated", "image"),
    [
        ("labels.json", "a.png", "images/a.png"),
        ("labels.json", "shots\\a.png", "shots/a.png"),
        ("labels.json", "C:\\Users\\me\\shots\\a.png", "shots/a.png"),
        ("labels.json", "/gone/for/good/a.png", "a.png"),
        ("annotations/instances_train2017.json", "a.png", "train2017/a.png"),
        ("annotations/instances_default.json", "a.png", "images/default/a.png"),
    ],
)
def test_images_are_found(save, tmp_path, monkeypatch, labels, stated, image):
    path = save(document(stated), labels, image)
    assert load_dataset(tmp_path)[0].path == tmp_path / image
    monkeypatch.chdir(path.parent)
    assert load_dataset(path.name)[0].path.samefile(tmp_path / image)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_encodings(save, encoding):
    assert load_dataset(save(document(), encoding=encoding).parent).names == ["mug"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (document(bbox=[40, 0, 5, 5]), r"wholly outside \S+a\.png"),
        (document(bbox=[5, 5, -2, 5]), "annotation with id 1: bbox must be"),
        (document(bbox=[5, 5, None, 5]), "bbox must be numbers"),
        (document(category_id=8), "category_id 8 is not listed"),
        (document(image_id=8), "image_id 8 is not listed"),
        (document(segmentation=[[1, 2, 3]]), "odd number"),
        (document("b.png"), "1 of 1 images are missing: b.png"),
        (document() | {"images": []}, "lists no images"),
        (document() | {"categories": None}, 'list "categories"'),
        (document() | {"images": document()["images"] * 2}, "same id"),
        (
            document() | {"images": [{"id": 7, "file_name": "a.png", "width": 30, "height": 40}]},
            "is 30x40, but it is 40x30",
        ),
        (
            document() | {"images": [{"id": i, "file_name": f"{i}/a.png"} for i in (7, 8)]},
            "both 7/a.png and 8/a.png",
        ),
    ],
)
def test_errors_name_the_file_and_the_cause(save, content, cause):
    with pytest.raises(DataError, match=rf"^\S+labels\.json: .*{cause}.*$"):
        load_dataset(save(content))


def test_names_and_ids_have_one_spelling(save):
    content = document() | {"categories": [{"id": 3.0, "name": " cafe\u0301\xa0mug\0"}]}
    content["images"][0]["id"] = 7.0
    data = load_dataset(save(content))
    assert (data.category_ids, repr(data[0].image_id)) == ({"caf\xe9 mug": 3}, "7")


def test_a_truncated_file_does_not_make_a_folder_of_pictures(save):
    path = save(document())
    path.write_text(path.read_text()[:-20])
    with pytest.raises(DataError, match="not valid JSON at line 1"):
        load_dataset(path.parent)


@pytest.mark.parametrize("orientation", range(5, 9))
def test_boxes_drawn_on_the_stored_pixels_are_turned(save, tmp_path, orientation):
    path = save(document(segmentation=[[2, 4, 12, 4, 12, 10]]))
    stored = np.zeros((30, 40, 3), np.uint8)
    stored[4:10, 2:12] = 255
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(stored).save(tmp_path / "a.png", exif=exif)
    with pytest.raises(DataError, match="--orientation"):
        load_dataset(path)
    (sample,) = load_dataset(path, orientation="stored")
    ys, xs = read_image(sample.path)[..., 0].nonzero()
    box = [xs.min(), ys.min(), xs.max() + 1, ys.max() + 1]
    points = sample.polygons[0][0]
    assert sample.xyxy[0].tolist() == box == [*points.min(axis=0), *points.max(axis=0)]


def test_label_studio_states_the_stored_size_of_a_portrait_photo(save, tmp_path):
    content = document() | {"info": {"contributor": "Label Studio"}}
    # It scales a polygon's percentages by the size that it states.
    polygon = {"id": 2, "bbox": [4, 3, 16, 12], "segmentation": [[4, 3, 20, 3, 20, 15]]}
    content["annotations"].append(content["annotations"][0] | polygon)
    path, exif = save(content), Image.Exif()
    exif[274] = 6
    Image.new("RGB", (40, 30)).save(tmp_path / "a.png", exif=exif)
    (sample,) = load_dataset(path)
    assert sample.xyxy.tolist() == [[2, 4, 12, 10], [3, 4, 15, 20]]
    assert sample.polygons[1][0] == pytest.approx(np.array([[3, 4], [15, 4], [15, 20]]))


def test_cvat_turns_a_box_about_its_centre(save):
    (sample,) = load_dataset(save(document(attributes={"occluded": False, "rotation": 90.0})))
    assert sample.xyxy[0] == pytest.approx([4, 2, 10, 12]) and len(sample.polygons[0][0]) == 4


@pytest.mark.parametrize("more", [{}, {"iscrowd": 1, "attributes": {"occluded": False}}])
@pytest.mark.parametrize("packed", [False, True])
def test_a_mask_is_an_object_with_an_outline(save, more, packed):
    mask = np.zeros((30, 40), np.uint8, order="F")
    mask[4:10, 2:5] = mask[8:10, 2:12] = 1
    edges = np.flatnonzero(np.diff(mask.ravel("F"), prepend=2, append=2))
    counts = encode(mask)["counts"].decode() if packed else np.diff(edges).tolist()
    segmentation = {"size": [30, 40], "counts": counts}
    (sample,) = load_dataset(save(document(segmentation=segmentation, **more)))
    assert sample.xyxy.tolist() == [[2, 4, 12, 10]] and not len(sample.ignore)
    drawn = cv2.fillPoly(np.zeros((30, 40), np.uint8), [sample.polygons[0][0].astype(np.int32)], 1)
    assert (drawn == mask).all()
    with pytest.raises(DataError, match="runs do not add up"):
        load_dataset(save(document(segmentation=segmentation | {"counts": counts[:3]}, **more)))


def test_a_mask_keeps_its_hole_but_no_pinhole(save):
    washer = np.zeros((30, 40), np.uint8, order="F")
    washer[2:28, 2:38], washer[10:20, 12:25] = 1, 0
    brushed = washer.copy("F")
    brushed[5, 30] = 0
    segmentation = {"size": [30, 40], "counts": encode(brushed)["counts"].decode()}
    (sample,) = load_dataset(save(document(segmentation=segmentation)))
    (polygon,) = sample.polygons[0]
    drawn = cv2.fillPoly(np.zeros((30, 40), np.uint8), [polygon.astype(np.int32)], 1)
    assert (drawn == washer).all()


@pytest.mark.parametrize("name", ["test.json", "valid/_annotations.coco.json"])
def test_a_held_out_split_must_be_named(save, tmp_path, name):
    path = save(document(), name)
    with pytest.raises(DataError, match="test or validation split"):
        load_dataset(tmp_path)
    assert len(load_dataset(path)) == 1


def test_several_files_of_one_split_are_refused(save, tmp_path):
    save(document(), "train.json")
    save(document(), "all.json")
    with pytest.raises(DataError, match=r"several label files \(all.json, train.json\)"):
        load_dataset(tmp_path)


def test_merging_joins_the_boxes_of_one_image(save):
    first = save(document(), "one.json")
    data = load_dataset(first, save(document(bbox=[1, 1, 2, 2]), "two.json"), first)
    assert [sample.xyxy.tolist() for sample in data] == [[[2, 4, 12, 10], [1, 1, 3, 3]]]
    assert (data[0].image_id, data.category_ids["mug"]) == (7, 3)


def test_merging_drops_ids_that_clash(save):
    other = document("b.png") | {"categories": [{"id": 3, "name": "cup"}]}
    data = load_dataset(save(document()), save(other, "two.json", "b.png"))
    assert (data.names, data.category_ids) == (["cup", "mug"], {})
    assert [sample.image_id for sample in data] == [None, None]


def test_any_wrong_value_loads_or_gets_one_line(save):
    rng = random.Random(0)
    values = [None, "", "x", "²", -1, 1.5, 10**400, float("nan"), True, [], [[]], [1, [2]], {}]
    path = save(document())
    for _ in range(400):
        content = document(segmentation=[[1, 1, 9, 1, 5, 8]], iscrowd=0)
        entry = rng.choice([content, *(entries[-1] for entries in content.values())])
        key = rng.choice(list(entry))
        entry[key] = rng.choice(values)
        if rng.random() < 0.1:
            del entry[key]
        path.write_text(json.dumps(content))
        try:
            assert load_dataset(path)[0].xyxy.shape[1] == 4
        except SightwordError as error:
            assert str(error).startswith(str(path)) and "\n" not in str(error)
