import json

import cv2
import numpy as np
import pytest

from sightword import Camera, SightwordError

MATRIX, TERMS = [500.5, 0, 322, 0, 505, 236, 0, 0, 1], [-0.25, 0.08, 1e-05, -0.001, 0]
CAMERA = Camera(MATRIX, TERMS, (640, 480))
ROS = f"""image_width: 640
image_height: 480
camera_name: narrow
camera_matrix:
  rows: 3
  cols: 3
  data: {MATRIX}
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: {TERMS}
"""
ECHOED = f"height: 480.0\nwidth: 640\ndistortion_model: plumb_bob\nD: {TERMS}\nK: {MATRIX}\n---\n"


def loaded(folder, text):
    (folder / "camera.yaml").write_text(text)
    return Camera.load(folder / "camera.yaml")


@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
def test_what_opencv_writes(tmp_path, suffix):
    file = cv2.FileStorage(str(path := tmp_path / f"camera.{suffix}"), cv2.FILE_STORAGE_WRITE)
    file.write("image_width", 640)
    file.write("image_height", 480)
    file.write("camera_matrix", np.reshape(MATRIX, (3, 3)))
    file.write("distortion_coefficients", np.array(TERMS)[:, None])
    file.release()
    assert Camera.load(path) == CAMERA


@pytest.mark.parametrize("text", [ROS, "%YAML:1.0\n" + ROS, ECHOED * 2, ECHOED.lower()])
def test_what_ros_and_older_opencv_write(tmp_path, text):
    assert loaded(tmp_path, text) == CAMERA


def test_a_fisheye_lens(tmp_path):
    text = ROS.replace("plumb_bob", "equidistant").replace("-0.001, 0]", "-0.001]")
    assert loaded(tmp_path, text) == Camera(MATRIX, TERMS[:4], (640, 480), fisheye=True)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("camera_matrix", "other", "no camera_matrix"),
        ("distortion_coefficients", "other", "no distortion_coefficients"),
        ("plumb_bob", "double_sphere", "model 'double_sphere' is unknown"),
        ("500.5", "0", "is it calibrated"),
        ("500.5", "nan", "finite"),
        ("500.5", "500,5", "3 x 3"),
        ("0.08", "0.08, 1", "coefficients, not 6"),
        ("camera_name", "fisheye_model", "fisheye_model must be 0 or 1"),
        ("  rows", "\trows", r"line 5: found character '\\t'"),
        ("narrow", "[", "not valid YAML"),
    ],
)
def test_a_wrong_file_is_named_with_the_cause(tmp_path, old, new, cause):
    with pytest.raises(SightwordError, match=f"camera.yaml: .*{cause}"):
        loaded(tmp_path, ROS.replace(old, new))


@pytest.mark.parametrize("camera", [CAMERA, Camera(MATRIX, TERMS)])
def test_an_image_of_another_size_is_refused(camera):
    camera.check((640, 480))
    with pytest.raises(SightwordError, match="1280 x 960, but the calibration"):
        camera.check((1280, 960))


@pytest.mark.parametrize("indent", [None, 2, "\t"])
@pytest.mark.parametrize("flag", [1, 1.0, True])
def test_a_fisheye_in_json_as_a_script_writes_it(tmp_path, flag, indent):
    text = json.dumps({"K": MATRIX, "D": TERMS[:4], "fisheye_model": flag}, indent=indent)
    assert loaded(tmp_path, text) == Camera(MATRIX, TERMS[:4], fisheye=True)
