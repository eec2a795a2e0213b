import csv
import io
import json

import pytest
from pycocotools.coco import COCO

from sightword.detections import Detections
from sightword.errors import DataError
from sightword.io.dataset import Dataset, Sample
from sightword.io.results import result_writer


def detections(*names):
    n = len(names)
    return Detections.of([[10, 20, 110, 140]] * n, [0.97] * n, names, (640, 480))


def written(format, *calls, names=("mug", "pen"), **options):
    stream = io.StringIO()
    writer = result_writer(format, stream, names, **options)
    for call in calls:
        writer.write(*call)
    writer.close()
    return stream.getvalue()


def test_jsonl_has_a_line_per_image_or_frame():
    text = written("jsonl", ("a.jpg", detections("mug")), ("v.mp4", detections(), 3, 0.1))
    mug = {"name": "mug", "score": 0.97, "xyxy": [10, 20, 110, 140], "angle": None}
    mug |= {"centre": [60, 80], "cut": False}
    size = {"width": 640, "height": 480}
    assert list(map(json.loads, text.splitlines())) == [
        {"source": "a.jpg", "frame": None, **size, "detections": [mug]},
        {"source": "v.mp4", "frame": 3, "time": 0.1, **size, "detections": []},
    ]


def test_csv_and_table():
    calls = ("a.jpg", detections("mug")), ("b.jpg", detections())
    assert written("csv", *calls).splitlines() == [
        "source,frame,time,name,score,x0,y0,x1,y1,angle,centre_x,centre_y,cut,fit,reference,"
        + ",".join(f"outline_x{i},outline_y{i}" for i in range(4)),
        "a.jpg,,,mug,0.97,10.0,20.0,110.0,140.0,,60.0,80.0,false" + "," * 10,
    ]
    lines = written("table", *calls).splitlines()
    assert " ".join(lines[2].split()) == "mug 0.97 10 20 110 140 - 60.0,80.0 no - -"
    assert (lines[0], lines[3]) == ("a.jpg: 1 found", "b.jpg: nothing found")


def test_counts():
    call = ("a.jpg", detections("mug", "mug"))
    assert json.loads(written("jsonl", call, count=True))["counts"] == {"mug": 2, "pen": 0}
    assert written("csv", call, count=True).split()[1:] == ["a.jpg,,,mug,2", "a.jpg,,,pen,0"]
    assert written("table", call, count=True).split()[-2:] == ["mug", "2"]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@A1", ' =a,"b"'])
def test_formulas_stay_text(name):
    row = list(csv.reader(written("csv", (name, detections(name))).splitlines()))[1]
    assert row[0] == row[3] == f"'{name}"


@pytest.mark.parametrize("format", ["table", "jsonl", "csv", "coco"])
def test_control_characters_are_spelt_out(format):
    name = "a\x1b[2J\x9b\x7f\r\u202e\udcff"
    text = written(format, (name, detections(name)), names=[name])
    assert text.replace("\n", "").isprintable()


def test_coco_results_take_the_ids_of_the_ground_truth(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    truth = Dataset([Sample(tmp_path / "a.jpg", image_id=42)], {"pen": 1})
    results = json.loads(written("coco", ("a.jpg", detections("pen", "mug")), ground_truth=truth))
    assert [(r["image_id"], r["category_id"]) for r in results] == [(42, 1), (42, 2)]
    assert results[0]["bbox"] == [10, 20, 100, 120]
    coco = COCO()
    coco.dataset = {"info": {}, "images": [{"id": 42}], "categories": [{"id": 1, "name": "pen"}]}
    coco.createIndex()
    assert len(coco.loadRes(results).getAnnIds(imgIds=42)) == 2
    with pytest.raises(DataError, match="not an image of the ground truth"):
        written("coco", ("b.jpg", detections()), ground_truth=truth)


def test_coco_results_without_ground_truth():
    assert json.loads(written("coco")) == []
    (result,) = json.loads(written("coco", ("a.jpg", detections()), ("b.jpg", detections("pen"))))
    assert (result["image_id"], result["category_id"], result["file_name"]) == (2, 2, "b.jpg")


def test_coco_results_cannot_hold_counts(run):
    result = run("detect", "model", "a.jpg", "--format", "coco", "--count")
    assert result.status == 2 and "cannot hold counts" in result.err
