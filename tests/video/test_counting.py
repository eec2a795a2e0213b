"""The counter, on planted detections."""

import json
import pickle

import numpy as np
import pytest

from sightword import Counter, Detections, SightwordError, Tracker

DOWN = 300, 0, 300, 400
SQUARE = 200, 100, 400, 100, 400, 300, 200, 300


def at(*centres, name="mug"):
    xyxy = [[x - 30, y - 30, x + 30, y + 30] for x, y in centres]
    return Detections.of(xyxy, np.ones(len(xyxy)), [name] * len(xyxy), (640, 400))


def walk(counter, xs, y=200):
    """One copy, at ten frames a second; None hides it. Gives the events."""
    frames = (at() if x is None else at((x, y)) for x in xs)
    return [event for i, found in enumerate(frames) for event in counter.update(found, i / 10)]


def steps(start, stop):
    return list(range(start, stop, 20 if stop > start else -20))


@pytest.mark.parametrize(
    ("xs", "ways"),
    [
        (steps(100, 500), ["forward"]),
        (steps(500, 100), ["back"]),
        (steps(100, 400) + steps(400, 100), ["forward", "back"]),
        (steps(100, 300) + [315, 285] * 20 + steps(300, 500), ["forward"]),
        (steps(100, 300) + [301, 299] * 20, ["forward"]),
        ([301, 299] * 20, []),
        (steps(290, 500), ["forward"]),
        (steps(100, 260) + [None] * 5 + steps(360, 500), ["forward"]),
        (steps(100, 290) + steps(290, 100), []),
    ],
    ids=["on", "back", "both", "wobbles", "stops", "parked", "starts near", "hidden", "turns"],
)
def test_each_crossing_counts_once(xs, ways):
    counter = Counter([DOWN])
    assert [event.event for event in walk(counter, xs)] == ["seen", *ways]
    crossings = {way: {"mug": 1} if way in ways else {} for way in ("forward", "back")}
    assert counter.totals() == {"seen": {"mug": 1}, "lines": [crossings], "zones": []}


def test_a_line_has_a_direction_and_ends():
    counter = Counter([(300, 400, 300, 0), (300, 0, 300, 150), (200, 0, 400, 400)])
    events = walk(counter, steps(100, 500))
    assert {(event.line, event.event) for event in events[1:]} == {(0, "back"), (2, "forward")}


def test_a_false_alarm_is_not_counted_and_an_early_crossing_is():
    assert walk(Counter([DOWN]), [260, 310] + [None, None, None, 310] * 20) == []
    events = walk(Counter([DOWN]), [260, 310, 360])
    assert [event.to_dict() for event in events] == [
        {"event": "seen", "name": "mug", "track": 1, "time": 0.0},
        {"event": "forward", "name": "mug", "track": 1, "time": 0.1, "line": 0},
    ]
    assert len(walk(Counter(min_frames=1), [260])) == 1


def test_weak_detections_carry_a_copy_over_a_line_but_never_count_alone():
    counter = Counter([DOWN], min_score=0.5)
    for i, x in enumerate(steps(200, 500)):
        found = at((x, 100), (x, 300))
        found.scores[:] = 0.9 if x > 400 else 0.3, 0.3
        counter.update(found, i / 10)
    assert counter.totals()["seen"] == counter.totals()["lines"][0]["forward"] == {"mug": 1}


def test_a_copy_counts_under_the_name_that_it_mostly_had():
    counter = Counter([DOWN])
    for i, x in enumerate(steps(100, 500)):
        counter.update(at((x, 200), name="cup" if i % 3 == 2 else "mug"), i / 10)
    assert counter.totals()["seen"] == counter.totals()["lines"][0]["forward"] == {"mug": 1}


def test_a_zone_knows_who_is_inside_and_for_how_long():
    counter = Counter(zones=[SQUARE])
    events = walk(counter, steps(110, 410) + [405, 395] * 5 + steps(410, 500))
    assert [event.event for event in events] == ["seen", "enter", "leave"]
    assert events[-1].seconds == pytest.approx(1.9)
    for i in range(6):
        counter.update(at((250, 120)), 5 + i / 10)
    assert json.loads(json.dumps(counter.totals()))["zones"] == [
        {
            "inside": {"mug": 1},
            "entered": {"mug": 2},
            "seconds": {"mug": {"mean": 1.2, "longest": 1.9}},
        }
    ]


def test_a_zone_may_be_concave_and_repeat_its_first_corner():
    (zone,) = Counter(zones=["0,0,90,0,90,30,30,30,30,90,0,90,0,0"]).zones
    assert zone.depth(np.array([60.0, 60])) < 0 < zone.depth(np.array([10.0, 60]))


def test_a_copy_that_is_taken_from_a_zone_leaves_it():
    counter = Counter(zones=[np.reshape(SQUARE, (4, 2))], patience=4)
    events = walk(counter, [300] * 6 + [None] * 5)
    assert (events[-1].event, events[-1].seconds) == ("leave", 0.5)
    assert counter.totals()["zones"][0]["inside"] == {}


def test_ids_of_the_caller_s_tracker_are_kept():
    tracker, counter = Tracker(), Counter(min_frames=1)
    tracker.update(at((50, 50)))
    assert counter.update(tracker.update(at((500, 300))), 0)[0].track == 2
    assert counter.tracked.tracks.tolist() == [2]


def test_nothing_is_kept_of_copies_that_have_passed():
    counter, sizes = Counter([DOWN], [SQUARE], patience=3), []
    for frame in range(400):
        counter.update(at(*((x, 200) for x in range(40 + frame % 5 * 30, 600, 150))), frame / 10)
        sizes.append(len(pickle.dumps(counter)))
    assert counter.totals()["lines"] == [{"forward": {"mug": 80}, "back": {}}]
    assert max(sizes[300:]) < 1.05 * max(sizes[:100])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lines": [(5, 5, 5, 5)]}, "5,5,5,5 has no length"),
        ({"lines": [(700, 0, 700, 400)]}, "outside the frame of 640x400"),
        ({"lines": [(0, 0, 0, 400)]}, "outside the frame"),
        ({"lines": [(1, 2, 3)]}, "four numbers"),
        ({"lines": DOWN}, "four numbers"),
        ({"lines": [(1, 2, 3, np.nan)]}, "four numbers"),
        ({"zones": [DOWN]}, "three or more corners"),
        ({"zones": [(0, 0, 5, 5, 9, 9)]}, "no area"),
        ({"zones": [(0, 0, 100, 0, 20, 90, 60, 90)]}, "crosses itself"),
        ({"zones": [(700, 0, 800, 0, 800, 90)]}, "outside the frame"),
        ({"min_frames": 0}, "min_frames"),
    ],
)
def test_what_cannot_be_counted_at_is_refused(options, message):
    with pytest.raises(SightwordError, match=message):
        Counter(**options).update(at(), 0)
