"""One real use of each dependency. CI also runs this with their lowest and newest releases."""

import json
import os
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import numpy as np
import pytest

import sightword
from sightword.cli.console import progress_bars
from sightword.features.pretrained.download import FILE, REPOSITORY


@pytest.fixture
def model(trained, tmp_path):
    return shutil.copy(trained("default"), tmp_path / "m.sightword")


def test_training_and_measuring(run, model, unseen_path, set_threads):
    """NumPy, Numba, OpenCV, Pillow, safetensors, pycocotools, threadpoolctl and Typer."""
    result = run("eval", model, unseen_path, "--json", "--report", "r.html", "--threads", 2)
    assert json.loads(result.out)["ap50"] > 0.7 and "<svg" in Path("r.html").read_text("utf-8")


def test_classifying(rng):
    """SciPy and scikit-learn."""
    stripes = [np.tile(rng.integers(0, 255, 96, np.uint8), (96, 1)) for _ in range(8)]
    images, labels = [*stripes, *(image.T for image in stripes)], ["upright"] * 8 + ["level"] * 8
    classifier = sightword.HMAXClassifier(n_patches=16, random_state=0)
    assert classifier.fit(images[::2], labels[::2]).score(images[1::2], labels[1::2]) == 1


def test_progress_on_a_terminal(capsys, monkeypatch):
    """Rich."""
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress_bars() as progress:
        progress("Counting", 1, 2)
    assert "Counting" in capsys.readouterr().err


def test_the_studio_answers_an_upload(model, unseen):
    """FastAPI, python-multipart and Uvicorn."""
    command = [sys.executable, "-m", "sightword", "studio", model, "--port", "0"]
    part = b'--x\r\nContent-Disposition: form-data; name="image"; filename="a.jpg"\r\n\r\n'
    body = part + unseen[0].path.read_bytes() + b"\r\n--x--\r\n"
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as studio:
        try:
            address = next(line for line in studio.stderr if "http://" in line).split()[-1]
            headers = {"Content-Type": "multipart/form-data; boundary=x"}
            request = urllib.request.Request(f"{address.rstrip('/')}/api/detect", body, headers)
            with urllib.request.urlopen(request, timeout=300) as response:
                found = json.load(response)["detections"]
        finally:
            studio.kill()
    assert found and found == sightword.Detector.load(model).detect(unseen[0].path).to_dicts()


def test_a_cluster_gives_what_one_process_does(run, model, unseen):
    distributed = pytest.importorskip("distributed")
    command = "detect", model, unseen[0].path, unseen[1].path
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
        shared = run(*command, "--scheduler", cluster.scheduler_address)
    assert (shared.status, shared.out) == (0, run(*command).out)


def test_weights_are_found_in_the_hubs_cache(tmp_path):
    home = tmp_path / f"models--{REPOSITORY.replace('/', '--')}"
    for path in (home / "refs/main", weights := home / "snapshots/abc" / FILE):
        path.parent.mkdir(parents=True)
        path.write_text("abc")
    script = "from sightword.features.pretrained.download import _downloaded; print(_downloaded())"
    env = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    found = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
    assert Path(found.strip()) == weights


def test_the_lock_that_windows_uses(tmp_path, monkeypatch):
    from filelock import FileLock, Timeout

    from sightword.io import atomic

    monkeypatch.setattr(atomic, "sys", type("sys", (), {"platform": "win32"}))
    with atomic.locked(tmp_path / "m"), pytest.raises(Timeout):
        FileLock(tmp_path / ".m.lock").acquire(timeout=0)
