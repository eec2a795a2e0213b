import json

import numpy as np
import pytest

from sightword import Detections


@pytest.fixture
def found():
    xyxy = np.arange(12).reshape(3, 4) + 0.12
    found = Detections.of(xyxy, [0.9, 0.7, 0.2], ["mug", "duck", "mug"], (64, 48))
    found.angles[0], found.outlines[0], found.fits[0] = 12.543, 1.26, 0.876
    found.references[0] = "0123456789ab"
    return found


@pytest.mark.parametrize(
    ("index", "rows"),
    [(-1, [2]), (slice(2), [0, 1]), ([2, 0], [2, 0]), ([], []), ([True, False, True], [0, 2])],
)
def test_indexing_keeps_the_arrays_parallel(found, index, rows):
    part = found[index]
    assert len(part) == len(rows) and part.image_size == (64, 48)
    assert part.to_dicts() == [found.to_dicts()[row] for row in rows]


def test_iterating_and_counting(found):
    assert [one.names.tolist() for one in found] == [["mug"], ["duck"], ["mug"]]
    assert found.counts() == {"duck": 1, "mug": 2}


def test_records_are_strict_json(found):
    posed, plain, _ = json.loads(json.dumps(found.to_dicts(), allow_nan=False))
    assert posed["angle"] == 12.54 and posed["outline"] == [[1.26, 1.26]] * 4
    assert (posed["fit"], posed["reference"]) == (0.88, "0123456789ab")
    assert plain == {
        "name": "duck",
        "score": 0.7,
        "xyxy": [4.1, 5.1, 6.1, 7.1],
        "angle": None,
        "centre": [5.12, 6.12],
        "cut": False,
    }


def test_a_plain_box_is_cut_if_it_touches_any_edge():
    xyxy = [[0, 9, 20, 30], [9, 0, 20, 30], [9, 9, 64, 30], [9, 9, 20, 48], [2, 2, 62, 46]]
    assert Detections.of(xyxy, [1] * 5, ["a"] * 5, (64, 48)).cut.tolist() == [True] * 4 + [False]
