"""Accuracy on real photos, which are not part of the repository."""

import json
from pathlib import Path

import numpy as np
import pytest

from sightword import Detector, boxes, evaluate, load_dataset

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the real photos are absent")


def test_plain_blocks_in_heaps_are_learned_from_five_boxes_each():
    detector = Detector().fit(load_dataset(DATA / "scenes/shapes/few5.json"))
    assert evaluate(detector, load_dataset(DATA / "scenes/shapes/test.json")).ap50 > 0.87


def test_a_released_model_keeps_its_accuracy():
    detector = Detector.load(DATA / "released/boards-default-v2.sightword")
    assert evaluate(detector, load_dataset(DATA / "scenes/boards/test.json")).ap50 >= 0.89


@pytest.mark.parametrize(("case", "period"), [("clips", 360), ("phone", 360), ("leds", 180)])
def test_one_picture_each_gives_every_copy_its_place_and_angle(case, period):
    folder = DATA / "cases" / case
    detector = Detector().fit(load_dataset(folder / "teach"))
    for scene, expected in json.loads((folder / "expected.json").read_text()).items():
        found = detector.detect(folder / scene)
        found = found[~found.cut]  # the labels leave those out
        assert found.counts() == expected["counts"], scene
        for copy in expected["objects"]:
            centre = np.array([copy["centre"]])
            there = found[(found.names == copy["name"]) & boxes.contain(found.xyxy, centre)[:, 0]]
            assert len(there), (scene, copy)
            angle = there.angles[np.linalg.norm(there.centres - centre, axis=1).argmin()]
            # The labels are good to about a degree.
            turn = (angle - copy["angle"] + period / 2) % period - period / 2
            assert abs(turn) < 2, (scene, copy)
