"""The ROS 2 node: its messages through CDR, and its calls against a real studio."""

import ast
import io
import math
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import ros
from PIL import Image

import sightword

NODE = Path(__file__).parents[2] / "examples" / "ros2_node.py"
TOKEN = "a-token-for-this-test"
MATRIX = np.array([400, 0, 160, 0, 400, 120, 0, 0, 1], float)


@pytest.fixture(scope="module")
def model(demo):
    """Taught from cut-outs, since a 3-D pose needs a first view that is square-on."""
    return demo("default").folder / "demo.sightword"


@pytest.fixture(scope="module")
def url(model, tmp_path_factory):
    model = shutil.copy(model, tmp_path_factory.mktemp("ros") / "m.sightword")
    command = [sys.executable, "-m", "sightword", "studio", model, "--port", "0"]
    environment = os.environ | {"SIGHTWORD_TOKEN": TOKEN}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as studio:
        try:
            yield next(line for line in studio.stderr if "http://" in line).split()[-1]
        finally:
            studio.kill()


@pytest.fixture
def load(monkeypatch):
    def load(**parameters):
        ros.install(monkeypatch, parameters)
        monkeypatch.setenv("SIGHTWORD_TOKEN", TOKEN)
        return runpy.run_path(str(NODE))

    return load


def image_message(pixels, encoding="rgb8", second=0, padding=0):
    height, width = pixels.shape[:2]
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (0, padding)))
    message = ros.message_class("sensor_msgs/msg/Image")(
        height=height, width=width, encoding=encoding, step=rows.shape[1], data=rows.ravel()
    )
    message.header.frame_id, message.header.stamp.sec = "optical", second
    return message


def camera_info(matrix=MATRIX):
    return ros.message_class("sensor_msgs/msg/CameraInfo")(
        width=320, height=240, distortion_model="plumb_bob", k=matrix, d=np.zeros(5)
    )


def test_it_needs_only_python_3_10_and_ros():
    tree = ast.parse(NODE.read_text("utf-8"), feature_version=(3, 10))
    modules = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    modules |= {n.names[0].name for n in ast.walk(tree) if isinstance(n, ast.Import)}
    foreign = {module.split(".")[0] for module in modules} - sys.stdlib_module_names
    assert foreign == {"rclpy", "sensor_msgs", "vision_msgs"}


def test_detections_keep_the_header_and_have_angles_ids_and_poses(load, url, model, compose):
    node = load(url=url, sizes=["book=0.15"])["SightwordNode"]()
    assert node.topics["image"].qos == {"depth": 1, "reliability": "best effort"}
    upright = Image.fromarray(compose(["book"], 5).image)
    image = np.asarray(upright.rotate(20, Image.Resampling.BICUBIC))  # anticlockwise
    node.topics["camera_info"].deliver(camera_info(np.zeros(9)))
    node.topics["image"].deliver(image_message(image, second=7))
    assert list(node.sent) == ["detections"]
    node.topics["camera_info"].deliver(camera_info())
    node.topics["image"].deliver(image_message(image, second=8))

    (first, second), (spatial,) = node.sent["detections"], node.sent["detections_3d"]
    assert [m.header.stamp.sec for m in (first, second, spatial)] == [7, 8, 8]
    book, placed = second.detections[0], spatial.detections[0]
    assert book.header == second.header and book.header.frame_id == "optical"
    assert book.id == placed.id == first.detections[0].id != ""
    assert book.results[0].hypothesis.class_id == "book"
    assert math.degrees(book.bbox.center.theta) == pytest.approx(20, abs=10)
    camera = sightword.Camera(MATRIX, image_size=(320, 240))
    found = sightword.Detector.load(model).detect(image, camera=camera, sizes={"book": 0.15})
    centre, pose = book.bbox.center.position, placed.bbox.center
    assert [centre.x, centre.y] == pytest.approx(found.centres[0], abs=0.01)
    place, turn = pose.position, pose.orientation
    assert [place.x, place.y, place.z] == pytest.approx(found.positions[0], abs=1e-5)
    assert [turn.x, turn.y, turn.z, turn.w] == pytest.approx(found.rotations[0], abs=1e-5)


def test_a_failure_drops_that_image_and_says_why(load, url, compose):
    node, image = load(url=url, sizes=["ghost=1"])["SightwordNode"](), compose(["book"], 5).image
    node.topics["image"].deliver(image_message(image, "bayer_rggb8"))
    node.topics["image"].deliver(image_message(np.zeros_like(image)))
    node.topics["camera_info"].deliver(camera_info())
    node.topics["image"].deliver(image_message(image))
    assert "image_proc" in node.warnings[0] and "ghost" in node.warnings[1]
    assert [message.detections for message in node.sent["detections"]] == [[]]


@pytest.mark.parametrize(
    ("encoding", "order"),
    [("rgb8", [0, 1, 2]), ("bgr8", [2, 1, 0]), ("bgra8", [2, 1, 0, 0]), ("mono8", [0])],
)
def test_pixels_arrive_as_they_were(load, rng, encoding, order):
    rgb = rng.integers(0, 255, (5, 7, 3), np.uint8)[..., [0, 0, 0] if order == [0] else [0, 1, 2]]
    file = load()["ppm"](image_message(rgb[..., order], encoding, padding=3))
    assert (np.asarray(Image.open(io.BytesIO(file))) == rgb).all()


def test_a_rectified_image_has_its_own_matrix(load, tmp_path):
    info = camera_info()
    info.d, info.p = np.full(5, 0.1), np.array([380, 0, 150, 0, 0, 380, 110, 0, 0, 0, 1, 0.0])
    (tmp_path / "camera").write_bytes(load()["calibration"](info, True))
    matrix = [380, 0, 150, 0, 380, 110, 0, 0, 1]
    assert sightword.Camera.load(tmp_path / "camera") == sightword.Camera(matrix, (), (320, 240))
