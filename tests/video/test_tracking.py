from dataclasses import replace

import numpy as np
import pytest

from sightword import Detections, SightwordError, Tracker, boxes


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


def belt(starts, travel, size=(60, 60), hidden=(0, 0), lanes=0, seed=0):
    """For each frame, the numbers and detections of the copies in a view 640 pixels wide."""
    rng = np.random.default_rng(seed)
    ys = 200 + rng.uniform(-lanes, lanes, len(starts))
    for moved in travel:
        xs = starts + moved
        shown = np.flatnonzero((xs > 0) & (xs < 640) & ~((xs > hidden[0]) & (xs < hidden[1])))
        xyxy = boxes.around(np.c_[xs + 500, ys][shown], np.array(size))
        yield shown, detections(xyxy + rng.normal(0, 1, xyxy.shape))


def mistakes(frames, times=None):
    """The ids that a copy got beyond its first, and the copies that an id got beyond its first."""
    tracker, pairs = Tracker(), set()
    for i, (shown, found) in enumerate(frames):
        tracks = tracker.update(found, None if times is None else times[i]).tracks
        pairs |= set(zip(shown.tolist(), tracks.tolist(), strict=True))
    assert pairs
    return sum(len(pairs) - len(set(column)) for column in zip(*pairs, strict=True))


def stop_and_go(step, frames=70):
    return np.cumsum(step * (np.arange(frames) % 23 < 16))


@pytest.mark.parametrize("size", [(60, 60), (200, 20)])
@pytest.mark.parametrize("spacing", [1.02, 1.3, 2, 4])
def test_evenly_spaced_copies_that_move_half_their_length_keep_their_ids(size, spacing):
    starts = -spacing * size[0] * np.arange(1, 30)
    assert mistakes(belt(starts, stop_and_go(size[0] / 2), size)) == 0


def test_rods_that_roll_past_their_neighbours_places_keep_their_ids(rng):
    starts = 600 - np.cumsum(rng.uniform(30, 90, 60))
    assert mistakes(belt(starts, 60 * np.arange(30), (20, 120), lanes=15)) == 0


@pytest.mark.parametrize("seed", range(4))
def test_a_hidden_copy_stops_and_starts_with_the_belt(seed):
    starts = -np.cumsum(np.random.default_rng(seed).uniform(75, 100, 20))
    assert mistakes(belt(starts, stop_and_go(28), hidden=(300, 420), lanes=20, seed=seed)) == 0


def test_a_lone_copy_may_stop_while_it_is_hidden():
    travel = np.cumsum([20] * 16 + [0] * 15 + [20] * 12)
    assert mistakes(belt(np.zeros(1), travel, hidden=(290, 370))) == 0


def test_a_hidden_copy_that_stands_is_not_lost_to_one_that_moves():
    tracker = Tracker()
    for step in range(30):
        moving = square(300 + 20 * max(0, step - 6), 300)
        found = tracker.update(detections([moving] if 4 < step < 25 else [moving, square(9, 9)]))
    assert found.tracks.tolist() == [1, 2]


@pytest.mark.parametrize("paused", [False, True])
def test_ids_outlast_dropped_frames_and_an_outage(rng, paused):
    starts = -np.cumsum(rng.uniform(80, 130, 20))
    times = np.cumsum([1] * 30 + [1, 3, 2] * 10) / 30
    outage = np.arange(len(times)) >= 45
    travel = 360 * (times + 0.5 * outage * (not paused))
    assert mistakes(belt(starts, travel, lanes=20), times + 0.5 * outage) == 0


def test_a_copy_keeps_its_id_when_it_is_taken_for_a_look_alike():
    tracker = Tracker()
    names = ["mug", "mug", "cup", "mug", "cup", "cup"]
    assert {tracker.update(detections(square(9, 9), [name])).tracks[0] for name in names} == {1}


def test_a_weak_detection_does_not_take_a_sure_one_s_id():
    tracker = Tracker()
    tracker.update(detections(square(100, 100)))
    found = Detections.of([square(120, 100), square(100, 100)], [0.9, 0.3], ["mug"] * 2, (900, 900))
    assert tracker.update(found).tracks.tolist() == [1, 2]


def test_a_time_must_be_a_number():
    with pytest.raises(SightwordError, match="seconds"):
        Tracker().update(detections([]), float("nan"))


@pytest.mark.parametrize("others", [0, 1, 3])
def test_a_partial_box_at_a_post_does_not_slow_the_hidden_copy(others):
    tracker = Tracker()
    for step in range(12):
        own = [] if 6 < step < 11 else [square(28 * step - 18 * (step == 6), 100)]
        found = tracker.update(
            detections(own + [square(28 * step, 300 + 99 * lane) for lane in range(others)])
        )
    assert found.tracks[0] == 1


def test_a_fast_belt_s_small_errors_do_not_pass_for_a_jump_by_one_copy():
    tracker = Tracker()
    for step in range(12):
        tracker.update(detections([square(36 * step + x, 100) for x in (0, 80, 148)]))
    # The last copy is hidden, and the others, a little out, are now as far apart as it was behind.
    found = tracker.update(detections([square(36 * 12 + x, 100) for x in (74, 154)]))
    assert found.tracks.tolist() == [2, 3]


def test_a_copy_that_has_left_the_frame_does_not_turn_the_belt_back():
    """As one leaves, the next is a little off its place, and a third comes out of hiding."""
    leaving = [square(505 + 38 * i, 100) for i in range(3)]
    following = [square(x, 100) for x in (402, 440, 478, 528)]
    frames = [*zip(leaving, following[:3], strict=True), (square(425, 100), following[3])]
    tracker = Tracker()
    ids = [tracker.update(replace(detections(f), image_size=(625, 480))).tracks for f in frames]
    assert ids[-1].tolist() == [3, 2]
