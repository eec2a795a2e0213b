"""Masks and 3-D poses, from a photo to every output."""

import csv
import json
import pickle
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image
from planting import GROUND, packet, photographed
from pycocotools import mask as coco_mask
from scipy.spatial.transform import Rotation

import sightword
from sightword.batches.detecting import Detecting
from sightword.drawing import draw_detections
from sightword.studio import schemas
from sightword.studio.app import create_app
from sightword.studio.project import Project

CALIBRATION = "width: 480\nheight: 360\nK: [500,0,240, 0,500,180, 0,0,1]\nD: [-0.2,0.05,0,0,0]\n"
POSITION, ROTATION = (0.03, -0.02, 0.4), Rotation.from_euler("zx", (25, 30), degrees=True)
ASKED = "--masks", "--camera", "camera.yaml", "--size", "lid=0.12"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder, face = tmp_path_factory.mktemp("picking"), packet()
    (folder / "camera.yaml").write_text(CALIBRATION)
    sample = sightword.Sample(face, ["lid"], [[0, 0, *face.shape[1::-1]]])
    sightword.Detector(effort=0.3).fit(sightword.Dataset([sample])).save(folder / "model")
    camera = sightword.Camera.load(folder / "camera.yaml")
    for name in "ab":
        photo = photographed(face, 0.12, ROTATION, POSITION, camera)
        Image.fromarray(photo).save(folder / f"{name}.png")
    return folder


@pytest.fixture
def job(made, run, tmp_path):
    """The files in the working folder, and what Python finds in them."""
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)
    detector, image = sightword.Detector.load("model"), sightword.read_image("a.png")
    found = detector.detect(image, masks=True, camera="camera.yaml", sizes={"lid": 0.12})
    (record,) = found.to_dicts()
    return SimpleNamespace(detector=detector, image=image, found=found, record=record)


def test_python_gives_them_only_on_request(job):
    assert job.found.positions[0] == pytest.approx(POSITION, abs=0.004)
    assert job.found.rotations[0] == pytest.approx(ROTATION.as_quat(), abs=0.01)
    assert (job.found.masks[0] != (job.image != GROUND).any(2)).mean() < 0.01
    plain = job.detector.detect(job.image)
    assert plain.masks is None and plain.positions is None
    assert set(job.record) - set(plain.to_dicts()[0]) == {
        *("polygons", "position", "rotation", "ambiguous")
    }


@pytest.mark.parametrize("workers", [(), ("--jobs", 2)])
def test_jsonl(job, run, workers):
    lines = run("detect", "model", "a.png", "b.png", "--format", "jsonl", *ASKED, *workers).out
    assert [json.loads(line)["detections"] for line in lines.splitlines()] == [[job.record]] * 2


def test_csv_and_table(job, run):
    for _ in range(2):  # it knows its own file again
        assert run("detect", "model", "a.png", "--format", "csv", "-o", "o.csv", *ASKED).status == 0
    (row,), record = csv.DictReader(Path("o.csv").read_text().splitlines()), job.record
    assert [float(row[f"rotation_{axis}"]) for axis in "xyzw"] == record["rotation"]
    assert [float(row[f"outline_{axis}2"]) for axis in "xy"] == record["outline"][2]
    assert json.loads(row["polygons"]) == record["polygons"] and row["ambiguous"] == "false"
    _, headings, cells = map(str.split, run("detect", "model", "a.png", *ASKED).out.splitlines())
    shown = dict(zip(headings, cells, strict=True))["position"]
    assert json.loads(f"[{shown}]") == pytest.approx(record["position"], abs=1e-3)


@pytest.mark.parametrize("labels", ["labels.json", "yolo"])
def test_coco_results_and_labels(job, run, labels):
    done = run("detect", "model", "a.png", "--format", "coco", "--labels", labels, *ASKED)
    (result,) = json.loads(done.out)
    drawn = coco_mask.decode(coco_mask.frPyObjects(result["segmentation"], 360, 480))[..., 0]
    assert (drawn != job.found.masks[0]).sum() < 0.02 * drawn.sum()
    assert result["position"] == job.record["position"]
    ((polygon,),) = sightword.load_dataset(labels)[0].polygons
    assert polygon == pytest.approx(job.found.polygons[0][0], abs=0.01)


def test_a_tracked_video(job, run):
    with sightword.VideoWriter("clip.mp4", 10) as video:
        for _ in range(2):
            video.write(job.image)
    done = run("detect", "model", "clip.mp4", "--track", "--format", "csv", "--draw", "o", *ASKED)
    rows = list(csv.DictReader(done.out.splitlines()))
    assert [float(row["position_z"]) for row in rows] == pytest.approx([0.4] * 2, abs=0.004)
    assert list(rows[1].items())[10] == ("track", "1") and rows[1]["polygons"]


def test_other_options_do_not_resume_a_batch(job):
    camera = sightword.Camera.load("camera.yaml")
    other = sightword.Camera(camera.matrix)
    options = {}, {"masks": True}, {"camera": camera}, {"camera": other}, {"sizes": {"lid": 1}}
    tasks = [Detecting(job.detector, **chosen) for chosen in options]
    assert len({task.fingerprint() for task in tasks}) == len(tasks)
    assert pickle.loads(pickle.dumps(tasks[2])).fingerprint() == tasks[2].fingerprint()


def test_a_photo_of_another_size_fails_alone(job, run):
    Image.fromarray(job.image[:300]).save("b.png")
    done = run("detect", "model", "a.png", "b.png", *ASKED)
    assert done.status == 1 and "a.png: 1 found" in done.out
    assert "b.png: the image is 480 x 300, but the calibration is for 480 x 360" in done.err


def test_http(job, tmp_path):
    app = create_app(Project(tmp_path / "model", sightword.Detector()), None)
    files = {"image": Path("a.png").read_bytes(), "camera": CALIBRATION.encode()}
    with TestClient(app, "http://127.0.0.1:8765") as client:
        reply = client.post("/api/detect?masks=true", files=files, data={"size": "lid=0.12"})
        refusal = client.post("/api/detect", files=files | {"camera": b"a: 1"})
        info = {"width": 480, "height": 360, "distortion_model": "plumb_bob"}
        info |= {"k": [500, 0, 240, 0, 500, 180, 0, 0, 1], "d": [-0.2, 0.05, 0, 0, 0]}
        files["camera"], fields = json.dumps(info).encode(), {"size": "lid=0.12", "stream": "arm"}
        (tracked,) = client.post("/api/detect", files=files, data=fields).json()["detections"]
    assert (tracked["track"], tracked["position"]) == (1, job.record["position"])
    assert reply.json()["detections"] == [job.record]
    assert set(schemas.Detection(**job.record).model_dump()) == {*job.record, "track"}
    assert refusal.status_code == 422 and refusal.json()["detail"].startswith("camera: not a")


def test_supervision(job):
    theirs = job.found.to_supervision()
    assert (theirs.mask == job.found.masks).all()
    assert (theirs[0].data["position"] == job.found.positions).all()
    assert (theirs[0].data["outline"] == job.found.outlines).all()


def test_drawings_show_the_mask_and_the_axes(job):
    drawn = draw_detections(np.zeros_like(job.image), job.found)
    assert drawn[job.found.masks[0]].any(1).all() and not drawn[-1].any()
    middles = ((job.found.axes[0] + job.found.centres[0]) / 2).astype(int)
    assert [drawn[y, x].argmax() for x, y in middles] == [0, 1, 2]


def test_the_example(job, capfd):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "pick_parts.py"))
    example["main"]("model", "a.png", "camera.yaml", "lid", "0.12", "picked.png")
    words = capfd.readouterr().out.split()
    assert list(map(float, words[2:5])) == pytest.approx(POSITION, abs=0.004)
    assert Path("picked.png").exists()
