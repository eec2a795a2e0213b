"""The same boxes, written as each tool writes them."""

import base64
import json
import os
import random
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from labelling import BOX, assert_holds, save, turned_photo

from sightword import Sample, SightwordError, load_dataset
from sightword.errors import DataError, SettingError
from sightword.io.labels import load_listing


def voc(name, box, size, more=""):
    tags = zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True)
    corners = "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags)
    return {
        "a.xml": f"<annotation><filename>a.png</filename><path>C:\\old\\a.png</path>\n"
        f"<size><width>{size[0]}</width><height>{size[1]}</height></size>\n"
        f"<object><name>{name}</name>{more}<bndbox>{corners}</bndbox></object></annotation>"
    }


def yolo(name, box, size):
    low, high = np.reshape(box, (2, 2)) / size
    row = " ".join(map(str, [1, *(low + high) / 2, *(high - low)]))
    return {"a.txt": f"{row}\n", "classes.txt": f"other\n{name}\n"}


def labelme(name, box, size, shapes=(), **more):
    shape = {"label": name, "shape_type": "rectangle", "points": [box[2:], box[:2]]}
    top = {"imagePath": "..\\old\\a.png", "imageWidth": size[0], "imageHeight": size[1]}
    return {"a.json": json.dumps(top | {"shapes": shapes or [shape]} | more)}


def cvat(name, box, size, more=""):
    return {
        "labels.xml": f'<annotations><image name="a.png" width="{size[0]}" height="{size[1]}">\n'
        f'<box label="{name}" xtl="{box[0]}" ytl="{box[1]}" xbr="{box[2]}" ybr="{box[3]}" {more}/>'
        "</image></annotations>"
    }


def studio(name, box, size, rotation=0):
    def annotation(label, day):
        low, high = np.reshape(box, (2, 2)) / size * 100
        value = dict(zip(("x", "y", "width", "height"), [*low, *(high - low)], strict=True))
        value |= {"rectanglelabels": [label], "rotation": rotation}
        result = {"from_name": "l", "to_name": "image", "value": value}
        result |= {"original_width": size[0], "original_height": size[1]}
        return {"result": [result], "updated_at": f"2024-05-0{day}T10:00:00Z"}

    annotations = [annotation(name, 2), annotation("older", 1)]
    task = {"data": {"image": "/data/upload/3/0a1b2c3d-a.png"}, "annotations": annotations}
    return {"labels.json": json.dumps([task])}


def table(name, box, size):
    row = ",".join(map(str, ["a.png", *size, name, *box]))
    return {"labels.csv": f"filename,width,height,class,xmin,ymin,xmax,ymax\n{row}\n"}


FORMATS = [voc, yolo, labelme, cvat, studio, table]


@pytest.mark.parametrize("write", FORMATS)
def test_any_box_comes_back(tmp_path, write, rng):
    for trial in range(12):
        size = rng.integers(20, 90, 2).tolist()
        low = rng.uniform(0, 9, 2).round(2)
        box = [*low.tolist(), *(low + rng.uniform(2, 11, 2)).round(2).tolist()]
        name = ["café", "no", "007", "=1+1", "../x", "茶 cup"][trial % 6]
        files = write(name, box, size)
        if trial % 2:
            files = {k: "\ufeff" + v.replace("\n", "\r\n") + "\r\n\r\n" for k, v in files.items()}
        save(tmp_path, files, size=size)
        assert_holds(load_dataset(tmp_path), name, box)
        assert_holds(load_dataset(tmp_path / next(iter(files))), name, box)


@pytest.mark.parametrize("write", FORMATS)
def test_any_damage_loads_or_gets_one_line(tmp_path, write):
    rng, files = random.Random(0), write("mug", BOX, (40, 30))
    name, text = next(iter(files.items()))
    tokens = re.findall(r'"[^"]*"|[\w.]+|.', text, re.DOTALL)
    junk = ["", "null", "[]", "{}", '""', "-1", "1e999", "nan", "x", "[[1]]", "\n", '"', "\0", "0"]
    save(tmp_path, files)
    for _ in range(200):
        damaged = list(tokens)
        damaged[rng.randrange(len(tokens))] = rng.choice(junk)
        (tmp_path / name).write_text("".join(damaged))
        try:
            assert all(np.isfinite(sample.xyxy).all() for sample in load_dataset(tmp_path / name))
        except SightwordError as error:
            assert str(error).startswith(str(tmp_path)) and "\n" not in str(error)


@pytest.mark.parametrize("write", FORMATS)
@pytest.mark.parametrize("orientation", range(2, 9))
def test_boxes_land_on_the_object_in_a_turned_photo(tmp_path, write, orientation):
    upright = turned_photo(tmp_path / "a.png", orientation)
    box = list(upright.getbbox())
    save(tmp_path, write("mug", box, upright.size), ())
    if orientation < 5 and write in (voc, table):  # neither the size nor the format tells
        with pytest.raises(DataError, match=r"EXIF turns a\.png.*--orientation"):
            load_dataset(tmp_path)
    else:
        assert_holds(load_dataset(tmp_path), "mug", box)
    assert_holds(load_dataset(tmp_path, orientation="upright"), "mug", box)
    save(tmp_path, write("mug", BOX, (40, 30)), ())
    assert_holds(load_dataset(tmp_path, orientation="stored"), "mug", box)


@pytest.mark.parametrize("write", [voc, labelme, cvat, table])
def test_a_swapped_size_alone_proves_nothing(tmp_path, write):
    turned_photo(tmp_path / "a.png", 6)
    with pytest.raises(DataError, match="--orientation upright or stored"):
        load_dataset(save(tmp_path, write("mug", BOX, (40, 30)), ()))
    for drawn, box in ([2, 4, 12, 38], [2, 4, 12, 38]), ([2, 4, 38, 10], [20, 2, 26, 38]):
        assert_holds(load_dataset(save(tmp_path, write("mug", drawn, (40, 30)), ())), "mug", box)


def test_label_studios_percentages_are_of_the_upright_photo(tmp_path):
    turned_photo(tmp_path / "a.png", 6)
    save(tmp_path, studio("mug", [4, 3, 20, 15], (40, 30)), ())
    assert_holds(load_dataset(tmp_path), "mug", [3, 4, 15, 20])


def test_photos_that_tell_their_orientation_speak_for_the_rest(tmp_path):
    for name, orientation in ("a", 3), ("b", 6), ("c", 6):
        turned_photo(tmp_path / f"{name}.png", orientation)
    rows = "file,class,x0,y0,x1,y1\na.png,mug,2,4,12,10\nb.png,mug,2,4,38,10\n"
    assert load_dataset(save(tmp_path, {"l.csv": rows}, ()))[0].xyxy.tolist() == [[28, 20, 38, 26]]
    with pytest.raises(DataError, match=r"EXIF turns a\.png, and"):
        load_dataset(save(tmp_path, {"l.csv": rows + "c.png,mug,2,4,12,38\n"}, ()))


def test_the_command_line_settles_doubts(tmp_path):
    turned_photo(tmp_path / "a.png", 3)
    save(tmp_path, {"l.csv": "file,class,bbox\na.png,mug,2 4 10 6\n"}, ())
    command = [sys.executable, "-m", "sightword", "info", tmp_path, "--json"]
    for asked, answer in ("--bbox", "xywh"), ("--orientation", "stored"):
        assert asked in subprocess.run(command, capture_output=True, text=True).stderr
        command += [asked, answer]
    assert json.loads(subprocess.check_output(command))["objects"][0]["largest"] == 10
    assert load_listing(tmp_path).names == ["mug"]
    with pytest.raises(SettingError, match="upright or stored"):
        load_dataset(tmp_path, orientation="up")


@pytest.mark.parametrize(
    "text",
    [
        "May\n\nImage;Label;X Min;Y Min;X Max;Y Max\n;;;;;\nC:\\x\\A.PNG;mug;2,0;4;12,00;10\n",
        "image\tclass\tx\ty\twidth\theight\na\tmug\t2\t4\t10\t6\n",
        "file,name,cx,cy,w,h\na.png,mug,0.175,0.233333,0.25,0.2\n",
        'file,name,xywh\na.png,mug,"[2, 4, 10, 6]"\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert_holds(load_dataset(save(tmp_path, {"boxes.csv": text})), "mug", BOX)


@pytest.mark.parametrize(
    ("cell", "said", "box"),
    [
        ("20 4 10 6", None, [20, 4, 30, 10]),  # as corners, it is inside out
        ("20 4 30 10", None, [20, 4, 30, 10]),  # as a size, it leaves the image
        (".8 .5 .3 .2", None, [26, 12, 38, 18]),
        ("2 4 10 6", None, None),
        (".5 .5 .2 .2", None, None),
        ("2 4 10 6", "xyxy", [2, 4, 10, 6]),
        ("2 4 10 6", "xywh", BOX),
        ("7 7 10 6", "cxcywh", BOX),
    ],
)
def test_a_bbox_column_is_settled_by_extent_or_by_the_user(tmp_path, cell, said, box):
    save(tmp_path, {"boxes.csv": f"file,name,bbox\na.png,mug,{cell}\n"})
    if box:
        assert_holds(load_dataset(tmp_path, bbox=said), "mug", box)
    else:
        with pytest.raises(DataError, match=r"boxes\.csv: .* may be .*xywh.*--bbox"):
            load_dataset(tmp_path)


@pytest.mark.parametrize(
    ("shape", "points"),
    [("[2, 2]", ".3 .3 .9 .9"), ("[2, 3]", ".3 .3 1 .9 .9 1"), (None, ".3 .3 2 0 0 0")],
)
def test_yolo_keypoints_are_not_a_polygon(tmp_path, shape, points):
    files = {"labels/a.txt": f"0 .5 .5 .5 .6 {points}", "classes.txt": "mug"}
    if shape:
        files["data.yaml"] = f"train: images\nkpt_shape: {shape}\nnames: [mug]"
    save(tmp_path, files, ["images/a.png"])
    for path in (tmp_path, tmp_path / "labels", tmp_path / "labels/a.txt"):
        assert_holds(load_dataset(path), "mug", [10, 6, 30, 24])


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_yaml_with_any_line_ending_lists_its_backgrounds(tmp_path, ending):
    config = ending.join(["train: images", "names:", "  0: mug"])
    files = {"data.yaml": config, "labels/a.txt": "0 .5 .5 .2 .2"}
    data = load_dataset(save(tmp_path, files, ["images/a.png", "images/b.png"]))
    assert [sample.names for sample in data] == [("mug",), ()]


def test_a_cvat_mask_keeps_its_outline(tmp_path):
    mask = '<mask label="mug" rle="0, 1, 3, 2, 2, 3, 1" left="5" top="7" width="4" height="3"/>'
    save(tmp_path, {"l.xml": f'<annotations><image name="a.png">{mask}</image></annotations>'})
    (sample,) = load_dataset(tmp_path)
    assert sample.xyxy.tolist() == [[5, 7, 9, 10]]
    assert sorted(sample.polygons[0][0].tolist()) == [[5.5, 7.5], [5.5, 9.5], [7.5, 9.5]]


def test_a_cvat_project_has_a_folder_for_each_subset(tmp_path):
    box = '<box label="mug" xtl="2" ytl="4" xbr="12" ybr="10"/>'
    images = "".join(f'<image name="a.png" subset="{s}">{box}</image>' for s in ("default", "day2"))
    files = ["images/default/a.png", "images/day2/a.png"]
    save(tmp_path, {"annotations.xml": f"<annotations>{images}</annotations>"}, files)
    assert [sample.path for sample in load_dataset(tmp_path)] == [tmp_path / f for f in files]


def test_a_split_of_an_unknown_name_is_noted(tmp_path):
    rows = "file,class,x0,y0,x1,y1,split\na.png,mug,2,4,12,10,train\nb.png,mug,2,4,12,10,holdout\n"
    data = load_dataset(save(tmp_path, {"l.csv": rows}, ["a.png", "b.png"]))
    (notice,) = data.notices
    assert len(data) == 2 and "holdout are not train, val or test" in notice


def test_merging_keeps_crossed_objects_that_share_a_box(tmp_path):
    crossed = [[2, 4], [12, 10], [11, 10]], [[12, 4], [2, 10], [3, 10]]
    files = labelme("pen", BOX, (40, 30), [{"label": "pen", "points": p} for p in crossed])
    save(tmp_path, files | table("pen", BOX, (40, 30)))
    (sample,) = load_dataset(tmp_path / "a.json", tmp_path / "labels.csv")
    assert tuple(parts[0].tolist() for parts in sample.polygons) == crossed


def test_info_takes_a_compressed_zip(run, tmp_path):
    folder = save(tmp_path / "set", table("mug", BOX, (40, 30)))
    archive = shutil.make_archive(str(tmp_path / "labelled"), "zip", folder)
    assert json.loads(run("info", archive, "--json").out)["boxes"] == 1
    assert run("info", archive, "--lessons").status == 2


def test_a_repeated_box_counts_once(tmp_path):
    rows = "file,class,x0,y0,x1,y1\n" + "a.png,mug,2,4,12,10\n" * 3
    data = load_dataset(save(tmp_path, {"l.csv": rows}))
    assert_holds(data, "mug", BOX)
    assert "2 repeated" in data.notices[0]
    one, other = [[2, 4], [12, 10], [11, 10]], [[12, 4], [2, 10], [3, 10]]
    crossed = Sample("a.png", ["pen"] * 4 + ["cap"], [BOX] * 5, [[], [one], [one], [other], []])
    assert crossed.names == ("pen", "pen", "cap")
    assert [parts[0].tolist() for parts in crossed.polygons[:2]] == [one, other]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (table("mug", [2, 4, '"1,234"', 10], (40, 30)), "csv: line 2: 1,234 may be"),
        (table("mug", [2, 4, "", 10], (40, 30)), "csv: line 2: .*four numbers"),
        (table("mug", [12, 4, 2, 10], (40, 30)), "csv: line 2: .*negative"),
        (voc("mug", [2, 4, "x", 10], (40, 30)), "xml: line 3: .*must be numbers"),
        (voc("mug", BOX, (80, 60)), "80x60, but it is 40x30"),
        (cvat("mug", [50, 4, 60, 10], (40, 30)), "xml: line 2: .*wholly outside"),
        ({"a.txt": "0 .5 .5 .1 .1\n3 .5 .5 .1 .1", "classes.txt": "mug"}, "txt: line 2: class 3"),
        ({"a.txt": "0 20 15 10 10"}, "txt: line 1: .*fractions"),
        ({"a.xml": '<!DOCTYPE a [<!ENTITY e "x">]><annotation>&e;</annotation>'}, "entities"),
        ({"a.xml": "<annotation>" + "<a>" * 200}, "nested over 100"),
        ({"a.json": '{"shapes": ' + "[" * 10**5 + '"imagePath":'}, "nested too deeply"),
        ({"data.yaml": "names: " + "[" * 600}, "nested too deeply"),
        ({"a.xml": "<annotations><track/></annotations>"}, "CVAT for images"),
        ({"via.json": '{"shape_attributes": {}}'}, "VIA .*COCO"),
    ],
)
def test_errors_say_where_and_why(tmp_path, files, cause):
    with pytest.raises(DataError, match=cause):
        load_dataset(save(tmp_path, files))


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "labels.json").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(DataError, match="over the limit"):
        load_dataset(tmp_path)


@pytest.mark.parametrize(
    ("files", "box"),
    [
        (cvat("mug", BOX, (40, 30), 'rotation="90"'), [4, 2, 10, 12]),
        (studio("mug", [20, 4, 30, 10], (40, 30), 90), [14, 4, 20, 14]),
    ],
)
def test_turned_boxes_keep_their_outline(tmp_path, files, box):
    data = load_dataset(save(tmp_path, files))
    assert_holds(data, "mug", box)
    assert data[0].polygons[0][0].shape == (4, 2)


def test_groups_lines_and_ignored_regions(tmp_path):
    shapes = [
        {"label": "mug", "points": [[2, 4], [5, 4], [5, 8]], "group_id": 1},
        {"label": "mug", "points": [[8, 4], [12, 4], [12, 10]], "group_id": 1},
        {"label": "__ignore__", "points": [[20, 20], [25, 20], [25, 25]]},
        {"label": "edge", "points": [[1, 1], [9, 9]], "shape_type": "line"},
    ]
    data = load_dataset(save(tmp_path, labelme("", BOX, (40, 30), shapes)))
    assert_holds(data, "mug", BOX)
    assert len(data[0].polygons[0]) == 2 and data[0].ignore.tolist() == [[20, 20, 25, 25]]
    assert "1 annotation(s) with no area" in data.notices[0]
    save(tmp_path, voc("mug", BOX, (40, 30), "<difficult>1</difficult>"))
    assert load_dataset(tmp_path / "a.xml")[0].ignore.tolist() == [BOX]


def test_an_embedded_image_stands_in(tmp_path):
    image = save(tmp_path, {}) / "a.png"
    content = base64.b64encode(image.read_bytes()).decode()
    image.unlink()
    save(tmp_path, labelme("mug", BOX, (40, 30), imageData=content), ())
    assert_holds(load_dataset(tmp_path), "mug", BOX)


def test_the_newest_file_of_an_image_counts(tmp_path):
    save(tmp_path, voc("new", BOX, (40, 30)) | {"b.xml": voc("old", BOX, (40, 30))["a.xml"]})
    os.utime(tmp_path / "b.xml", (1, 1))
    data = load_dataset(tmp_path)
    assert data.names == ["new"] and "newest" in data.notices[0]


def test_roboflow_splits_and_missing_images(tmp_path):
    splits = ("train", "valid", "test")
    files = {f"{split}/labels/a.txt": f"{i} .5 .5 .2 .2" for i, split in enumerate(splits)}
    files["data.yaml"] = "train: ../train/images\nval: ../valid/images\ntest: ../test/images\n"
    files["data.yaml"] += "names: [no, 007, pen]"
    save(tmp_path, files, [*(f"{split}/images/a.png" for split in splits), "train/images/bare.png"])
    for path in (tmp_path, tmp_path / "data.yaml"):
        data = load_dataset(path)
        assert (data.names, len(data)) == (["no"], 2) and "not val or test" in data.notices[0]
        assert load_dataset(path, split="valid").names == ["007"]
        assert load_dataset(path, held_out=True).names == ["pen"]
        assert len(load_dataset(path, split="all")) == 4
    assert load_dataset(tmp_path / "test").names == ["pen"]
    (tmp_path / "train/images/a.png").unlink()
    with pytest.raises(DataError, match="1 of 2 images are missing: a; --skip-missing"):
        load_dataset(tmp_path)
    assert "missing: a" in load_dataset(tmp_path, skip_missing=True).notices[-1]


@pytest.mark.parametrize(
    "files",
    [
        {"boxes.csv": "file,class,x0,y0,x1,y1,split\na,mug,1,1,5,5,train\nb,pen,1,1,5,5,test\n"},
        {
            "Annotations/a.xml": voc("mug", BOX, (40, 30))["a.xml"],
            "Annotations/b.xml": voc("pen", BOX, (40, 30))["a.xml"],
            "ImageSets/Main/test.txt": "b\n",
        },
    ],
)
def test_splits_that_the_labels_state(tmp_path, files):
    save(tmp_path, files, ["JPEGImages/a.png", "JPEGImages/b.png"])
    assert load_dataset(tmp_path).names == ["mug"]
    assert load_dataset(tmp_path, split="test").names == ["pen"]
    with pytest.raises(DataError, match="has no split 'val'"):
        load_dataset(tmp_path, split="val")


def test_doubtful_folders_get_a_word(tmp_path):
    header = "file,class,xmin,ymin,xmax,ymax\n"
    assert load_dataset(save(tmp_path, {"notes.txt": ""})).names == ["a"]
    for text, cause in ("", "is empty"), (header, "no images"), ("file,class,bbox", "no images"):
        with pytest.raises(DataError, match=rf"l\.csv: .*{cause}"):
            load_dataset(save(tmp_path, {"l.csv": text}))
    rows = "a.png,pen,1,1,5,5\na.png,Pen,2,2,6,6\nTotal,,3,3,11,11\n"
    remarks, spellings = load_dataset(save(tmp_path, {"l.csv": header + rows})).notices
    assert "line(s) 4" in remarks and "'Pen' and 'pen'" in spellings
