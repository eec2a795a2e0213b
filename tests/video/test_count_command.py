import json
import signal
from pathlib import Path

import numpy as np
import pytest

import sightword

ZONE = "20,10,44,10,44,40,20,40"


@pytest.fixture
def model(trained):
    return trained("paper")


@pytest.fixture
def planted(monkeypatch):
    """Finds a mug as far to the right as the frame is bright. Its ``after`` is told how far."""

    def detect(self, image, *arguments, **options):
        x = image.mean() / 4
        detect.after(x)
        return sightword.Detections.of([x - 6, 18, x + 6, 30], [0.9], ["mug"], (64, 48))

    detect.after = lambda x: None
    monkeypatch.setattr(sightword.Detector, "detect", detect)
    return detect


@pytest.fixture
def clip(tmp_path):
    with sightword.VideoWriter(tmp_path / "clip.mp4", 10) as writer:
        for shade in range(30, 230, 10):
            writer.write(np.full((48, 64, 3), shade, np.uint8))
    return "clip.mp4"


def test_a_file_gives_its_totals(run, model, planted, clip):
    command = "count", model, clip, "--line", "32,0,32,48", "--zone", ZONE
    result = run(*command, "--json")
    totals = json.loads(result.out)
    assert (result.status, result.err) == (0, "")
    assert totals["lines"] == [{"forward": {"mug": 1}, "back": {}}]
    assert totals["zones"][0]["seconds"]["mug"]["mean"] == pytest.approx(0.9, abs=0.11)
    assert ["line", "0", "forward", "1"] in map(str.split, run(*command).out.splitlines())
    *events, last = map(json.loads, run(*command, "--events").out.splitlines())
    assert [event["event"] for event in events] == ["seen", "enter", "forward", "leave"]
    assert last == totals


def test_the_drawing_shows_the_line(run, model, planted, clip):
    assert run("count", model, clip, "--line", "60,0,60,999", "--draw", "out").status == 0
    drawn = list(sightword.Video("out/clip.mp4"))
    assert len(drawn) == 20 and np.ptp(drawn[0].image.astype(int), axis=2).max() > 100


def test_a_stream_counts_once_over_a_reconnection_and_ends_on_ctrl_c(run, model, planted, camera):
    def after(x):
        if x > 36 and camera.connections == 1 and not after.dropped:
            after.dropped = True
            camera.drop.set()
        elif x > 54:
            signal.raise_signal(signal.SIGINT)
        elif x < 36 or camera.connections > 1:
            camera.shade = round(4 * x) + 8

    after.dropped, planted.after = False, after
    result = run("count", model, camera.address, "--line", "32,0,32,48")
    *events, totals = map(json.loads, result.out.splitlines())
    assert result.status == 130 and "connected again" in result.err and "hunter" not in result.err
    assert [(event["event"], event["track"]) for event in events] == [("seen", 1), ("forward", 1)]
    assert totals["seen"] == totals["lines"][0]["forward"] == {"mug": 1}


def test_a_lost_stream_still_gives_its_totals(run, model, planted, camera):
    planted.after = lambda x: setattr(camera, "down", True)
    result = run("count", model, camera.address, "--reconnect", 0, "--min-frames", 1)
    assert result.status == 1 and "lost" in result.err
    assert json.loads(result.out.splitlines()[-1])["seen"] == {"mug": 1}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["clip.mp4", "--line", "90,0,90,48"], 2, "outside the frame of 64x48"),
        (["clip.mp4", "--line", "9,9,9,9"], 2, "no length"),
        (["clip.mp4", "--line", "left,right"], 2, "four numbers"),
        (["clip.mp4", "--zone", "1,1,9,9,5"], 2, "three or more corners"),
        (["photo.jpg"], 2, "detect --count"),
        (["*.mp4"], 2, "one at a time"),
        (["junk.mp4"], 1, "junk.mp4"),
    ],
)
def test_bad_input_gets_one_clear_line(run, model, planted, clip, arguments, status, message):
    Path("junk.mp4").write_text("not a video")
    result = run("count", model, *arguments)
    assert (result.status, result.out) == (status, "")
    assert message in result.err and len(result.err.splitlines()) == 1
