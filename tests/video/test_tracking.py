import numpy as np

from sightword import Detections, Tracker, boxes


def detections(xyxy, names=None):
    xyxy = np.array(xyxy, np.float32).reshape(-1, 4)
    return Detections.of(xyxy, np.ones(len(xyxy)), names or ["mug"] * len(xyxy), (2000, 2000))


def square(x, y):
    return np.array([x, y, x + 60, y + 60], float)


def test_copies_that_cross_keep_their_ids(rng):
    tracker = Tracker()
    tracker.update(detections([square(0, 100), square(400, 110)]))
    for step in range(1, 40):
        truth = np.array([square(10 * step, 100), square(400 - 10 * step, 110)])
        order = rng.permutation(2)
        found = tracker.update(detections((truth + rng.normal(0, 1, (2, 4)))[order]))
        assert found.tracks.tolist() == (order + 1).tolist()


def test_a_moving_box_is_steadied_without_lag(rng):
    tracker = Tracker()
    truth = np.array([square(50 + 6 * step, 100) for step in range(200)])
    noisy = truth + rng.normal(0, 2, truth.shape)
    results = [tracker.update(detections(box)) for box in noisy]
    errors = np.vstack([found.xyxy for found in results]) - truth
    assert errors.std() < 0.7 * (noisy - truth).std() and np.abs(errors.mean(0)).max() < 1
    assert np.allclose(results[-1].centres, boxes.centres(results[-1].xyxy))


def test_a_pose_stays_as_it_was_measured(rng):
    tracker = Tracker()
    for _ in range(9):
        found = detections(square(50, 100) + rng.normal(0, 2, 4))
        found.angles[:], found.outlines[:] = rng.normal(), boxes.corners(found.xyxy)
        tracked = tracker.update(found)
        for name in ("angles", "outlines", "centres"):
            assert (getattr(tracked, name) == getattr(found, name)).all()
    assert (tracked.xyxy != found.xyxy).all()


def test_an_id_outlasts_a_short_gap_only():
    tracker, ids = Tracker(patience=3), []
    for gap in (0, 3, 4):
        for _ in range(gap):
            assert len(tracker.update(detections([])).tracks) == 0
        ids += tracker.update(detections(square(9, 9))).tracks.tolist()
    assert ids == [1, 1, 2]


def test_another_object_or_a_far_copy_gets_a_new_id():
    tracker = Tracker()
    tracker.update(detections(square(9, 9)))
    found = tracker.update(detections([square(9, 9), square(500, 9)], ["cup", "mug"]))
    assert found.tracks.tolist() == [2, 3] and found[1].to_dicts()[0]["track"] == 3
