"""Figures for cases that are small enough to work out by hand."""

import json

import pytest
from pytest import approx

from sightword import Dataset, Detections, Sample
from sightword.evaluation.metrics import Evaluation

HERE, THERE, FAR = [0, 0, 10, 10], [20, 20, 30, 30], [50, 50, 60, 60]


def measured(*images, known=("a",), ignore=()):
    """Each image is a list of (name, box) labels and a list of (name, score, box) detections."""
    samples, results = [], []
    for labels, found in images:
        names, xyxy = zip(*labels, strict=True) if labels else ((), ())
        samples.append(Sample("unread.png", names, xyxy, ignore=ignore))
        names, scores, xyxy = zip(*found, strict=True) if found else ((), (), ())
        results.append(Detections.of(xyxy, scores, names, (99, 99)))
    return Evaluation(Dataset(samples), results, known)


def test_a_perfect_detector():
    result = measured(([("a", HERE)], [("a", 0.9, HERE)]), ([], []))
    assert [result.ap50, result.ap, result.precision, result.recall, result.f1] == approx([1] * 5)
    (row,) = result.objects
    assert (row.detection_rate, row.false_positive_rate, row.roc_area) == (1, 0, 1)


def test_a_detector_that_finds_nothing():
    result = measured(([("a", HERE)], []), ([], []))
    assert [result.ap50, result.ap, result.precision, result.recall, result.f1] == [0] * 5
    assert result.objects[0].roc_area == 0.5 and result.count_error == 0.5


def test_right_wrong_and_weak_detections():
    result = measured(
        ([("a", HERE)], [("a", 0.9, HERE)]),
        ([], [("a", 0.8, HERE)]),
        ([("a", HERE)], [("a", 0.4, HERE)]),
        ([], [("a", 0.1, HERE)]),
    )
    # Precision is 1 at the 51 recalls up to a half, and 2/3 at the other 50.
    assert result.ap50 == approx((51 + 50 * 2 / 3) / 101)
    assert (result.precision, result.recall, result.f1, result.count_error) == (0.5,) * 4
    (row,) = result.objects
    assert (row.detection_rate, row.false_positive_rate, row.roc_area) == (0.5, 0.5, 0.75)
    assert [hits.tolist() for hits in result.hits] == [[1], [0], [1], [0]]
    assert [missed.tolist() for missed in result.missed] == [[False], [], [True], []]


@pytest.mark.parametrize(("height", "ap50", "ap"), [(4.9, 0, 0), (5.2, 1, 0.1), (7.2, 1, 0.5)])
def test_ap_counts_the_overlaps_that_a_box_reaches(height, ap50, ap):
    result = measured(([("a", HERE)], [("a", 0.9, [0, 0, 10, height])]))
    assert (result.ap50, result.ap) == approx((ap50, ap))


def test_a_label_matches_only_once():
    result = measured(([("a", HERE)], [("a", 0.9, HERE), ("a", 0.8, HERE)]))
    assert result.hits[0].tolist() == [1, 0]
    assert (result.precision, result.recall, result.count_error) == (0.5, 1, 1)


def test_the_detection_rate_is_about_presence_not_place():
    result = measured(([("a", HERE)], [("a", 0.9, FAR)]))
    assert (result.objects[0].detection_rate, result.recall) == (1, 0)


def test_detections_in_ignored_regions_count_for_nothing():
    result = measured(
        ([("a", HERE)], [("a", 0.9, FAR), ("a", 0.8, HERE)]),
        ([], [("a", 0.9, FAR)]),
        ignore=[[40, 40, 90, 90]],
    )
    assert result.hits[0].tolist() == [-1, 1]
    assert (result.ap50, result.precision) == approx((1, 1))
    assert result.objects[0].false_positive_rate == 0


def test_unknown_objects_are_missed_and_unlabelled_ones_have_no_ap():
    result = measured(([("a", HERE), ("new", THERE)], [("a", 0.9, HERE)]), known=("a", "spare"))
    assert result.unknown == ["new"] and result.ap50 == approx(0.5)
    a, new, spare = json.loads(json.dumps(result.to_dict(), allow_nan=False))["objects"]
    assert a["false_positive_rate"] is a["roc_area"] is None
    assert new["ap50"] == 0
    assert spare["ap50"] is spare["detection_rate"] is None


def test_more_than_a_hundred_copies_can_all_be_found():
    row = [[20 * i, 0, 20 * i + 10, 10] for i in range(120)]
    assert measured(([("a", box) for box in row], [("a", 0.9, box) for box in row])).recall == 1
