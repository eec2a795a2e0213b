import numpy as np
import pytest
from numpy.testing import assert_allclose

from sightword import boxes
from sightword.overlaps import Overlaps


@pytest.mark.parametrize("count", [0, 1, 80])
def test_the_sweep_agrees_with_comparing_all_pairs(rng, count):
    xyxy = boxes.around(rng.uniform(0, 100, (count, 2)), rng.uniform(5, 60, (count, 2)))
    xyxy, objects = np.float32(xyxy.round()), rng.integers(3, size=count)  # some only touch
    near, shared = Overlaps.of(xyxy, objects), boxes.intersections(xyxy, xyxy)
    pairs = near.rows, near.others
    meets = (shared > 0) & ~np.eye(count, dtype=bool)
    assert sorted(np.transpose(pairs).tolist()) == np.argwhere(meets).tolist()
    assert near.rows.tolist() == np.arange(count).repeat(np.diff(near.starts)).tolist()
    assert_allclose(near.iou, boxes.iou(xyxy, xyxy)[pairs], 1e-5)
    assert_allclose(near.inside, shared[pairs] / boxes.areas(xyxy)[near.rows], 1e-5)
    assert_allclose(near.held, shared[pairs] / boxes.areas(xyxy)[near.others], 1e-5)
    assert near.same.tolist() == (objects[near.rows] == objects[near.others]).tolist()


def test_a_box_hears_only_from_the_marked_neighbours():
    xyxy = np.float32([[0, 0, 9, 9], [1, 0, 10, 9], [2, 0, 11, 9], [3, 0, 12, 9], [50, 0, 59, 9]])
    near, values = Overlaps.of(xyxy, np.array([0, 0, 0, 1, 0])), np.array([1.0, 2, 4, 8, 16])
    assert near.most(values, near.same).tolist() == [4, 4, 4, 8, 16]
    assert near.total(values, near.same).tolist() == [6, 5, 3, 0, 0]
    assert near.any(near.same).tolist() == [True, True, True, False, False]
