import csv
import io
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import sightword
from sightword.io.results import ResultWriter

TIMES = [0, 0.1, 0.15, 0.4, 0.5, 0.6]
SECRETS = ("hunter", "k3y", "t0ken")


@pytest.fixture
def model(trained):
    return trained("paper")


@pytest.fixture
def clip(unseen, tmp_path):
    image = sightword.read_image(unseen[0].path)
    with sightword.VideoWriter(tmp_path / "clip.mp4", 10) as writer:
        for i, seconds in enumerate(TIMES):
            writer.write(np.roll(image, 2 * i, 1), seconds)
    return "clip.mp4"


def test_every_frame_is_tracked_and_drawn(run, model, clip, unseen):
    before = Path(clip).read_bytes()
    result = run("detect", model, clip, "--format", "jsonl", "--track", "--draw", ".")
    assert (result.status, result.err) == (0, "")
    lines = list(map(json.loads, result.out.splitlines()))
    assert [(line["frame"], line["time"]) for line in lines] == list(enumerate(TIMES))
    pairs = {(found["name"], found["track"]) for line in lines for found in line["detections"]}
    assert sorted(name for name, _ in pairs) == sorted(unseen[0].names)
    drawn = list(sightword.Video("clip-found.mp4"))
    assert [frame.time for frame in drawn] == pytest.approx(TIMES)
    changed = np.abs(drawn[0].image.astype(int) - next(sightword.Video(clip)).image) > 80
    assert changed.mean() > 0.005 and Path(clip).read_bytes() == before


def test_tracks_reach_the_other_formats(run, model, clip):
    out = {
        format: run("detect", model, clip, "--format", format, "--track").out
        for format in ("csv", "coco", "table")
    }
    ids = [int(row["track"]) for row in csv.DictReader(io.StringIO(out["csv"]))]
    assert set(ids) == {1, 2} and [row["track"] for row in json.loads(out["coco"])] == ids
    cells = [line.split()[-5] for line in out["table"].splitlines() if line.startswith(" ")]
    assert [int(cell) for cell in cells if cell != "track"] == ids


def test_bad_sources_are_reported_and_the_rest_processed(run, model, clip, camera, unseen):
    Path("junk.mp4").write_text("not a video")
    Path("empty").mkdir()
    wrong = camera.address.replace("hunter2", "hunter3")
    sources = [wrong, "junk.mp4", "gone.mov", "empty", "c*.mp4", unseen[0].path]
    result = run("detect", model, *sources, "--format", "jsonl", "--draw", "out")
    assert result.status == 1 and len(result.out.splitlines()) == len(TIMES) + 1
    named = [line.split(": ")[1] for line in result.err.splitlines()]
    assert named == ["empty", "junk.mp4", "gone.mov", camera.name]
    assert not any(secret in result.err for secret in SECRETS)
    assert {path.name for path in Path("out").iterdir()} == {clip, unseen[0].path.name}


def test_an_address_in_the_wrong_place_keeps_its_secrets(run, camera):
    for arguments in (["detect", camera.address, "m"], ["hmax", "features", camera.address, "-oa"]):
        result = run(*arguments)
        assert result.status and camera.name in result.err
        assert not any(secret in result.err for secret in SECRETS)


@pytest.mark.parametrize("format", ["table", "jsonl", "csv", "coco"])
def test_ctrl_c_while_writing_leaves_whole_frames(run, model, clip, format, monkeypatch):
    whole, write = run("detect", model, clip, "--format", format).out, ResultWriter.write

    def interrupted(self, source, found, frame, time):
        if frame == 2:
            signal.raise_signal(signal.SIGINT)
        write(self, source, found, frame, time)

    monkeypatch.setattr(ResultWriter, "write", interrupted)
    assert run("detect", model, clip, "--format", format, "-o", "r", "--draw", "d").status == 130
    text = Path("r").read_text()
    if format == "coco":
        assert json.loads(text) == [row for row in json.loads(whole) if row["frame"] < 3]
    else:
        assert text.endswith("\n") and whole.startswith(text)
        assert "0.15" in text and "3" in whole[len(text) :].splitlines()[0]
    assert len(list(sightword.Video("d/clip.mp4"))) == 3


def test_a_stream_is_followed_until_ctrl_c(model, camera, tmp_path):
    command = [sys.executable, "-m", "sightword", "detect", model, camera.address]
    command += ["--format", "jsonl", "-o", "r", "--draw", "d"]
    results = tmp_path / "r"
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (results.exists() and results.stat().st_size > 500):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("Stopped.\n", 130)
    lines = list(map(json.loads, results.read_text().splitlines()))
    assert {line["source"] for line in lines} == {camera.name}
    (drawn,) = (tmp_path / "d").iterdir()
    assert drawn.name == f"http-127-0-0-1-{camera.server_port}.mp4"
    assert len(list(sightword.Video(drawn))) == len(lines)


def test_images_need_neither_pyav_nor_dask(model, unseen):
    command = [sys.executable, "-X", "importtime", "-m", "sightword", "detect", model]
    done = subprocess.run([*command, unseen[0].path], capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "cv2" in imported and not imported & {"av", "dask", "distributed"}
