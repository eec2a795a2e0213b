"""Detections in supervision."""

from dataclasses import replace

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
