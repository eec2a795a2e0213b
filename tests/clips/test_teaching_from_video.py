"""Following a drawn carton that a hand turns round, and teaching from what is kept."""

from itertools import islice, product

import cv2
import numpy as np
import pytest

import sightword
from sightword import boxes
from sightword.clips.graph_cut import _LEAST_COST, _SMOOTHNESS, graph_cut
from sightword.demo.scenes import compose_scene
from sightword.demo.turning import SIZE, turning_carton
from sightword.errors import DataError, SettingError


def box_of(mask):
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return np.array([x, y, x + width, y + height], float)


def collected(frames, mask, **options):
    collector = sightword.ViewCollector("carton", frames[0], box_of(mask), **options)
    return collector, [collector.update(frame) for frame in frames[1:]]


def written(path, frames):
    with sightword.VideoWriter(path) as writer:
        for frame in frames:
            writer.write(frame)
    return path


@pytest.fixture(scope="module")
def shots():
    return list(turning_carton(60, np.random.default_rng(0)))


@pytest.fixture(scope="module")
def frames(shots):
    return [frame for frame, _ in shots]


@pytest.fixture(scope="module")
def first(shots):
    return shots[0][1]


@pytest.fixture(scope="module")
def table():
    return compose_scene({}, [], np.random.default_rng(0), size=SIZE).image


def test_views_are_few_spread_round_the_turn_and_without_hand_or_table(shots, frames, first):
    collector, _ = collected(frames, first, most_views=10)
    numbers = collector.frame_numbers
    assert not collector.lost and len(numbers) == 10 and numbers[0] == 0
    assert np.diff([*numbers, len(frames)]).max() <= len(frames) / 4
    covered = []
    for number, sample in zip(numbers, collector.dataset(), strict=True):
        truth, drawn = shots[number][1], np.zeros(SIZE[::-1], np.uint8)
        cv2.fillPoly(drawn, [part.astype(np.int32) for part in sample.polygons[0]], 1)
        assert boxes.iou(sample.xyxy, box_of(truth)[None]) > 0.85
        assert truth[drawn > 0].mean() > 0.9
        covered.append(drawn[truth].mean())
    assert np.mean(covered) > 0.85


def test_steps_too_small_to_take_add_up():
    shots = list(islice(turning_carton(600, np.random.default_rng(0)), 80))
    collector, _ = collected([frame for frame, _ in shots], shots[0][1])
    assert len(collector.samples) > 2
    assert boxes.iou(collector.xyxy[None], box_of(shots[-1][1])[None]) > 0.85


def test_a_still_or_blurred_frame_is_not_kept(frames, first):
    assert not any(collected([frames[0]] * 4, first)[1])
    assert all(collected(frames[:7:2], first)[1])
    shaken = [*frames[:5:2], cv2.blur(frames[6], (11, 1))]
    collector, kept = collected(shaken, first)
    assert not kept[-1] and collector.last_seen == 3


@pytest.mark.parametrize("seed", [0, 1], ids=["taken away", "cut to another table"])
def test_it_stops_where_the_object_is_lost(frames, first, seed):
    empty = compose_scene({}, [], np.random.default_rng(seed), size=SIZE).image
    collector, kept = collected([*frames[:4], *[empty] * 5, *frames[4:6]], first)
    assert collector.lost and collector.last_seen == 3 and not any(kept[3:])


def test_a_moment_without_the_object_is_passed_over(frames, first, table):
    collector, _ = collected([*frames[:2], table, table, *frames[2:4]], first)
    assert not collector.lost and collector.last_seen == 5


def test_no_view_is_cut_by_the_edge_of_the_frame(frames, first):
    leaving = [np.roll(frames[i], 20 * i, 1)[:, 150:] for i in range(14)]
    collector, _ = collected(leaving, first[:, 150:])
    assert len(collector.samples) > 2
    assert all(sample.xyxy[0, 2] < leaving[0].shape[1] - 1 for sample in collector.samples)


def test_other_boxed_objects_are_never_background(frames, first, table, tmp_path):
    pairs = [np.hstack([f, f if i < 3 else table]) for i, f in enumerate(frames[:9])]
    left, right = box_of(first), box_of(np.hstack([first & False, first]))
    data = sightword.load_clip(written(tmp_path / "two.mp4", pairs), {"a": left, "b": right})
    own = [sample for sample in data if sample.names == ("a",)]
    assert np.array_equal(own[0].ignore, [right])
    assert own[-1].image_id > 2 and own[-1].ignore.tolist() == [[0, 0, 2 * SIZE[0], SIZE[1]]]
    assert "lost" not in data.notices[0] and "lost after frame 2" in data.notices[1]


@pytest.mark.parametrize(
    "box", [(500, 10, 600, 90), (10, 10, 13, 90), (90, 10, 10, 90), (0, 0, np.nan, 9), (1, 2), ()]
)
def test_a_bad_box_is_refused(frames, box):
    with pytest.raises(DataError):
        sightword.ViewCollector("carton", frames[0], box)


def test_odd_input(frames, first):
    with pytest.raises(SettingError, match="most_views"):
        collected(frames, first, most_views=0)
    with pytest.raises(DataError, match="change size"):
        collected([frames[0], frames[1][:300]], first)
    assert collected(frames[:3], np.ones_like(first))[0].samples  # the box is the whole frame
    assert len(collected([np.zeros_like(frames[0])] * 3, first)[0].samples) == 1


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("clip.mp4", 2, "give --box"),
        ("clip.mp4 --box 1,2,30,40", 2, "no name"),
        ("clip.mp4 --box a=1,2,30", 2, "NAME=X0"),
        ("clip.mp4 --box a=50,50,20,90", 2, "top left"),
        ("clip.mp4 other.mp4 --box a=1,2,30,40", 2, "one video"),
        ("a.jpg b.jpg --box a=1,2,30,40", 2, "one photo"),
        ("a.jpg --box a=1,2,30,40", 1, "no such file"),
        ("labels.json --views v.png", 2, "needs --box"),
        ("other.mp4 --box a=1,2,30,40", 1, "no such video"),
        ("clip.mp4 --box a=900,2,990,40", 1, "480 x 360"),
    ],
)
def test_the_command_explains_wrong_use(run, frames, tmp_path, words, status, message):
    written(tmp_path / "clip.mp4", frames[:1])
    result = run("train", *words.split(), "-o", "m.sightword")
    assert result.status == status and message in result.err


def test_add_takes_a_video_and_rename_a_typing_error(run, trained, frames, first, tmp_path):
    model = tmp_path / "m.sightword"
    model.write_bytes(trained("default").read_bytes())
    box = ",".join(map(str, box_of(first)))
    assert not run(
        "add", model, written(tmp_path / "c.mp4", frames[:2]), "--box", f"b={box}"
    ).status
    assert run("rename", model, "b", "book").status == 1
    assert not run("rename", model, "b", "carton").status
    assert sightword.Detector.load(model).detect(frames[2]).names.tolist() == ["carton"]


def test_the_cut_is_the_cheapest_of_all_masks(rng):
    odds, colours = rng.normal(0, 5, (3, 4)).round(), rng.uniform(0, 60, (3, 4, 3))
    steps = [(np.diff(colours, axis=axis) ** 2).sum(2) for axis in (0, 1)]
    usual = np.concatenate([step.ravel() for step in steps]).mean() + 1
    masks = np.array(list(product([False, True], repeat=odds.size))).reshape(-1, *odds.shape)
    costs = -(masks * odds).sum((1, 2))
    for axis, step in enumerate(steps, 1):
        parting = _SMOOTHNESS * (_LEAST_COST + np.exp(-step / usual))
        costs += (np.diff(masks, axis=axis) * parting).sum((1, 2))
    assert np.array_equal(graph_cut(odds, colours), masks[costs.argmin()])
