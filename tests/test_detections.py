import json

import numpy as np
import pytest

from sightword import Detections


@pytest.fixture
def found():
    outlines = np.full((3, 4, 2), np.nan, np.float32)
    outlines[0] = 1.26
    return Detections(
        np.arange(12, dtype=np.float32).reshape(3, 4) + 0.12,
        np.array([0.9, 0.7, 0.2], np.float32),
        np.array(["mug", "duck", "mug"]),
        np.array([12.54, np.nan, np.nan], np.float32),
        outlines,
        (64, 48),
    )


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
    assert posed["angle"] == 12.5 and posed["outline"] == [[1.3, 1.3]] * 4
    assert plain == {"name": "duck", "score": 0.7, "xyxy": [4.1, 5.1, 6.1, 7.1], "angle": None}
