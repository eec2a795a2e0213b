"""Models that an earlier release wrote, and what keeps a model file whole."""

import json
import random
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Barrier, BrokenBarrierError

import numpy as np
import pytest
from released import FIXTURES, SCENE, parts_of

import sightword
from sightword import boxes
from sightword.cli import teach
from sightword.drawing import colour_of
from sightword.errors import ModelError
from sightword.io.model_file import read_model, write_model

WITH_LESSONS = sorted(path.stem for path in FIXTURES.glob("*-v?.sightword"))


@pytest.mark.parametrize("name", ["default", "default-added", "accurate", "paper", *WITH_LESSONS])
def test_detectors_give_the_recorded_results(name, request, tmp_path):
    path = FIXTURES / f"{name}.sightword"
    if name == "accurate":
        path = tmp_path / path.name
        write_model(path, "detector", *parts_of(name, request))
    detector = sightword.Detector.load(path)
    if name in WITH_LESSONS:
        assert detector.model.lessons.rejected.sum() == 1
    found = detector.detect(SCENE, min_score=0.2)
    recorded = json.loads((FIXTURES / f"{name}.json").read_text())
    assert (found.scores > 0.35).sum() <= len(recorded) > 0
    for old in recorded:
        if name == "paper":  # other processors round sums differently
            same = (found.names == old["name"]) & (np.abs(found.scores - old["score"]) < 0.05)
            assert (np.abs(found.xyxy[same] - old["xyxy"]).max(axis=1) < 2).any(), old
        else:  # the scorer is no part of the file, and boxes now follow edges
            (one,) = found[(found.names == old["name"]) & (found.scores > 0.5)]
            assert boxes.iou(one.xyxy, np.array([old["xyxy"]])) > 0.85


@pytest.mark.parametrize("name", ["default", "default-added", "default-v3", "default-v4"])
def test_an_old_model_is_saved_in_the_new_form_with_the_same_results(name, tmp_path):
    old = sightword.Detector.load(FIXTURES / f"{name}.sightword")
    old.save(tmp_path / "m")
    new = sightword.Detector.load(tmp_path / "m")
    assert {"region.priors", "exemplars.details"} < set(read_model(tmp_path / "m", "detector")[1])
    assert new.info() == old.info()
    assert new.detect(SCENE, 0).to_dicts() == old.detect(SCENE, 0).to_dicts()


def test_a_kept_checkpoint_is_returned_to():
    detector = sightword.Detector.load(FIXTURES / "default-v4.sightword")
    kept = detector.model.checkpoints
    detector.forget(detector.lessons[kept.lessons[0]].id)
    assert np.array_equal(detector.model.regions.heads(np.array([0])), kept.heads)
    assert detector.detect(SCENE).counts() == {"book": 1, "sardines": 1}


def test_an_old_rejection_becomes_a_lesson_of_its_object(request, tmp_path):
    metadata, arrays = parts_of("default", request)
    write_model(tmp_path / "m", "detector", metadata | {"names": ["book", "\0book"]}, arrays)
    detector = sightword.Detector.load(tmp_path / "m")
    assert detector.names == ["book"] and detector.model.lessons.rejected.any()
    assert detector.detect(SCENE).counts() == {"book": 1}


def test_an_old_model_learns_more(tea_path, compose):
    detector = sightword.Detector.load(FIXTURES / "default.sightword")
    detector.add(sightword.Dataset(sightword.load_dataset(tea_path)[:1]))
    assert "green tea" in detector.detect(compose(["green tea"], seed=9).image).names
    assert detector.detect(SCENE).counts() == {"book": 1, "sardines": 1}


@pytest.mark.parametrize("name", ["hmax-default", "hmax-paper", "hmax-serre", "hmax-patches"])
def test_cortex_models_give_the_recorded_results(name):
    path, recorded = (
        FIXTURES / f"{name}.sightword",
        json.loads((FIXTURES / f"{name}.json").read_text()),
    )
    if "classes" in recorded:
        model = sightword.HMAXClassifier.load(path)
        assert model.classes_.tolist() == recorded["classes"]
        assert model.predict_proba([SCENE])[0] == pytest.approx(recorded["probabilities"], abs=0.02)
    hmax = model.hmax_ if "classes" in recorded else sightword.HMAX.load(path)
    assert hmax.transform([SCENE])[0] == pytest.approx(recorded["features"], rel=0.01, abs=2e-3)


def test_any_changed_byte_or_cut_is_refused(tmp_path):
    rng, content = random.Random(0), (FIXTURES / "hmax-patches.sightword").read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    for trial in range(150):
        at, changed = rng.randrange(start if trial % 2 else len(content)), bytearray(content)
        changed[at] ^= 0x40
        for damaged in (changed, content[:at]):
            (tmp_path / "m").write_bytes(damaged)
            with pytest.raises(ModelError, match=r"^\S+m: .+$"):
                sightword.HMAX.load(tmp_path / "m")


@pytest.fixture
def model(tmp_path):
    return Path(shutil.copy(FIXTURES / "paper.sightword", tmp_path / "m.sightword"))


def test_two_writers_lose_no_update(model, monkeypatch):
    meeting, save = Barrier(2), sightword.Detector.save

    def save_together(detector, path):
        with suppress(BrokenBarrierError):  # they meet only if both have read the old model
            meeting.wait(0.5)
        save(detector, path)

    monkeypatch.setattr(sightword.Detector, "save", save_together)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda name: teach.remove(model, [name]), ["book", "sardines"]))
    assert sightword.Detector.load(model).names == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
@pytest.mark.parametrize("failure", ["kill", "full"])
def test_a_failed_save_leaves_the_old_model(model, failure, run):
    before = model.read_bytes()
    fault = {
        "kill": "os.fsync = lambda _: os.kill(os.getpid(), 9)",
        "full": "resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))",
    }[failure]
    script = f"import os, resource; from sightword.cli import main; {fault}; main()"
    command = [sys.executable, "-B", "-c", script, "remove", model, "book"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == (-signal.SIGKILL if failure == "kill" else 1)
    assert failure == "kill" or "m.sightword: cannot write" in done.stderr
    assert model.read_bytes() == before
    assert run("remove", model, "book").status == 0  # no lock outlives its holder


@pytest.mark.parametrize("target", ["found.json", "found"])
def test_detections_become_labels_that_info_shows(model, tmp_path, run, target):
    labels, sheet = tmp_path / target, tmp_path / "sheet.png"
    assert run("detect", model, SCENE, "--labels", labels, "--min-score", 0.3).status == 0
    found = sightword.Detector.load(model).detect(SCENE, 0.3)
    (sample,) = sightword.load_dataset(labels)
    assert sample.names == tuple(found.names) and np.allclose(sample.xyxy, found.xyxy, atol=0.01)
    again = run("detect", model, SCENE, "--labels", labels)
    assert again.status == 1 and "never overwritten" in again.err
    assert json.loads(run("info", labels, "--json", "--sheet", sheet).out)["boxes"] == len(found)
    assert (sightword.read_image(sheet) == colour_of(sample.names[0])).all(axis=2).sum() > 200
