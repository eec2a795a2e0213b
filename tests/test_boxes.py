import numpy as np
import pytest
from numpy.testing import assert_allclose
from pycocotools import mask

from sightword import boxes


@pytest.fixture
def crowd(rng):
    return boxes.around(rng.uniform(0, 100, (80, 2)), rng.uniform(5, 60, (80, 2)))


def test_iou_matches_pycocotools(crowd):
    xywh = np.hstack([crowd[:, :2], boxes.sizes(crowd)])
    expected = mask.iou(xywh, xywh, [0] * len(crowd))
    assert_allclose(boxes.iou(crowd, crowd), expected, atol=1e-9)
    assert_allclose([[boxes.pair_iou(a, b) for b in crowd] for a in crowd], expected, atol=1e-9)


def test_boxes_without_area_overlap_nothing():
    flat = np.array([[5.0, 5, 5, 9]])
    assert boxes.iou(flat, flat)[0, 0] == boxes.pair_iou(flat[0], flat[0]) == 0


def test_a_box_holds_its_first_edges_but_not_its_last():
    points = np.array([[1, 2], [2, 4], [3, 2], [1, 5], [0, 2]])
    held = boxes.contain(np.array([[1, 2, 3, 5]]), points)
    assert held.tolist() == [[True, True, False, False, False]]


def test_clipping_takes_width_then_height():
    assert boxes.clipped(np.array([[-5.0, -5, 50, 50]]), (40, 30)).tolist() == [[0, 0, 40, 30]]


@pytest.mark.parametrize("limit", [0.0, 0.3, 1.0])
def test_suppression_is_greedy_and_per_object(rng, crowd, limit):
    scores, objects = rng.random(len(crowd)), rng.integers(3, size=len(crowd))
    clash = (boxes.iou(crowd, crowd) > limit) & (objects[:, None] == objects)
    kept = []
    for i in np.argsort(-scores):
        if not clash[i, kept].any():
            kept.append(i)
    assert boxes.nms(crowd, scores, objects, limit).tolist() == kept


def test_suppression_of_nothing():
    assert boxes.nms(np.zeros((0, 4)), np.zeros(0), np.zeros(0, int), 0.3).tolist() == []
