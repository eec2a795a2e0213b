"""Detections in supervision, and in ROS 2 messages."""

import runpy
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from sightword import Detections, SightwordError

FOUND = replace(
    Detections.of([[2, 4, 12, 10], [20, 5, 30, 25]], [0.75, 0.5], ["pen", "mug"], (40, 30)),
    angles=np.array([10, np.nan], np.float32),
    tracks=np.array([7, 9]),
)


def test_supervision():
    import supervision

    converted = FOUND.to_supervision(["cup", "mug", "pen"])
    assert converted.xyxy.tolist() == FOUND.xyxy.tolist()
    assert (converted.class_id.tolist(), converted.tracker_id.tolist()) == ([2, 1], [7, 9])
    assert converted[converted.confidence > 0.6]["class_name"].tolist() == ["pen"]
    assert supervision.BoxAnnotator().annotate(np.zeros((30, 40, 3), np.uint8), converted).any()
    assert len(FOUND[:0].to_supervision()) == 0
    with pytest.raises(SightwordError, match="lacks pen"):
        FOUND.to_supervision(["mug"])


def message(**fields):
    """A class that, like those that ROS generates, takes only its own fields and their types."""

    class Message:
        def __init__(self, **values):
            for name, kind in fields.items():
                setattr(self, name, values.pop(name, kind()))
            assert not values

        def __setattr__(self, name, value):
            assert type(value) is fields[name]
            super().__setattr__(name, value)

    return Message


def test_the_ros_example(monkeypatch):
    header = message(frame_id=str)  # the fields below are those of vision_msgs 4
    centre = message(position=message(x=float, y=float), theta=float)
    box = message(center=centre, size_x=float, size_y=float)
    module = SimpleNamespace(
        Detection2D=message(header=header, results=list, bbox=box, id=str),
        Detection2DArray=message(header=header, detections=list),
        ObjectHypothesisWithPose=message(
            hypothesis=message(class_id=str, score=float), pose=object
        ),
    )
    monkeypatch.setitem(sys.modules, "vision_msgs.msg", module)
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "ros2_detections.py"))
    pen, mug = example["to_message"](FOUND, header(frame_id="camera")).detections
    assert vars(pen.results[0].hypothesis) == {"class_id": "pen", "score": 0.75}
    assert vars(pen.bbox.center.position) == {"x": 7, "y": 7}
    assert (pen.bbox.size_x, pen.bbox.size_y, mug.id, mug.header.frame_id) == (10, 6, "9", "camera")
    assert example["to_message"](replace(FOUND, tracks=None), header()).detections[0].id == ""
