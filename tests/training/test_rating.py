"""The rating after training, and the advice that goes with it."""

import numpy as np
from PIL import Image

import sightword
from sightword.model import Calibration
from sightword.training.calibration import rated


def test_misses_and_a_frequent_rival_are_noted_and_untried_objects_are_not():
    results = [np.array([[0, 0], [0, 1], [0, 1], [0, -1]]), np.array([[1, 1], [1, 1]])]
    calibration = rated(Calibration.blank(3), results, real=True)
    assert calibration.found.tolist() == [0.25, 1, 0]
    assert calibration.rivals.tolist() == [1, -1, -1]
    assert calibration.real.tolist() == [True, True, False]


def test_with_several_photos_the_rating_comes_from_ones_left_out(trained):
    rows = sightword.Detector.load(trained("default")).info()["objects"]
    assert {row["tried_on"] for row in rows} == {"photos left out"}


def test_whole_photos_are_told_that_they_need_a_box(compose, tmp_path):
    (tmp_path / "book").mkdir()
    for seed in range(2):
        image = compose(["book"], seed, size=(640, 480)).image
        Image.fromarray(image).save(tmp_path / "book" / f"{seed}.jpg")
    detector = sightword.Detector(effort=0.05).fit(sightword.load_dataset(tmp_path))
    (row,) = detector.info()["objects"]
    assert row["quality"] == "poor" and "need a box" in row["advice"]
