"""The examples of docs/counting.md, docs/screen.md and docs/robots.md."""

import json
import re
import runpy
import shutil
import socket
import subprocess
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import mss
import numpy as np
import pytest

import sightword
from sightword import boxes

ROOT = Path(__file__).parents[2]


def example(name):
    return runpy.run_path(str(ROOT / "examples" / name))["main"]


@pytest.fixture
def belt(compose, tmp_path):
    """A book that rides to the right over x = 320."""
    scene = compose(["book"], 5)
    wide = np.pad(scene.image, ((0, 0), (0, 320), (0, 0)), "edge")
    with sightword.VideoWriter(tmp_path / "belt.mp4", 10) as writer:
        for x in range(200, 440, 30):
            writer.write(np.roll(wide, x - int(boxes.centres(scene.xyxy)[0, 0]), 1))
    return str(tmp_path / "belt.mp4")


def test_counting_on_a_belt(trained, belt, run, capfd):
    example("count_on_belt.py")(trained("default"), belt, "320,0,320,240")
    crossing, totals = capfd.readouterr().out.splitlines()
    assert crossing.split()[1:3] == ["s", "book"]
    command = run("count", trained("default"), belt, "--line", "320,0,320,240", "--json")
    assert str(json.loads(command.out)) == totals and "'forward': {'book': 1}" in totals


def test_finding_on_a_second_monitor_of_double_density(trained, compose, monkeypatch, capfd):
    scene = compose(["book"], 5)
    monitor = {"left": 1000, "top": 50, "width": 160, "height": 120}
    bgra = bytearray(scene.image[..., [2, 1, 0, 0]].tobytes())
    shot = mss.ScreenShot.from_size(bgra, 320, 240)
    screen = SimpleNamespace(monitors=[None, monitor], grab=lambda monitor: shot)
    monkeypatch.setattr(mss, "MSS", lambda: nullcontext(screen))
    example("find_on_screen.py")(trained("default"))
    name, x, y, _ = capfd.readouterr().out.split()
    expected = boxes.centres(scene.xyxy)[0] / 2 + (1000, 50)
    assert name == "book" and [int(x), int(y)] == pytest.approx(expected, abs=3)


def test_events_reach_an_mqtt_subscriber(trained, belt, run, tmp_path):
    server = shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin")
    if not (server and shutil.which("mosquitto_pub")):
        pytest.skip("needs mosquitto and mosquitto-clients")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    (tmp_path / "conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
    publish = re.search(r"\| (mosquitto_pub .*)", (ROOT / "docs/robots.md").read_text("utf-8"))[1]
    lines = run("count", trained("default"), belt, "--line", "320,0,320,240", "--events").out
    here, piped = ["-h", "127.0.0.1", "-p", port], {"stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([server, "-c", "conf"], **piped) as broker:
        try:
            next(line for line in broker.stderr if "running" in line)
            # A lasting session, so that the broker keeps the messages until they are fetched.
            subscribe = ["mosquitto_sub", *here, "-t", "belt/#", "-q", "1", "-c", "-i", "test"]
            subprocess.run([*subscribe, "-E"], check=True, timeout=60)
            subprocess.run([*publish.split(), *here], input=lines, check=True, timeout=60, **piped)
            received = subprocess.check_output([*subscribe, "-C", "3"], text=True, timeout=60)
        finally:
            broker.kill()
    assert received == lines
