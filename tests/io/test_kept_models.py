"""Models that an earlier release wrote, as they are and as anyone could alter them."""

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

import sightword
from sightword.cli import teach
from sightword.drawing import colour_of
from sightword.errors import ModelError
from sightword.features.pretrained.efficientnet import folded
from sightword.io.model_file import prefixed, read_model, write_model

FIXTURES = Path(__file__).parents[1] / "fixtures"
SCENE = FIXTURES / "scene.png"


def parts_of(name, request):
    metadata, arrays = read_model(FIXTURES / f"{name}.sightword", "detector")
    if name == "accurate":
        arrays |= prefixed("backbone", folded(request.getfixturevalue("published")))
    return metadata, arrays


@pytest.mark.parametrize("name", ["default", "default-added", "accurate", "paper"])
def test_detectors_give_the_recorded_results(name, request, tmp_path):
    path = FIXTURES / f"{name}.sightword"
    if name == "accurate":
        path = tmp_path / path.name
        write_model(path, "detector", *parts_of(name, request))
    detector = sightword.Detector.load(path)
    found = detector.detect(SCENE, min_score=0.2)
    recorded = json.loads((FIXTURES / f"{name}.json").read_text())
    assert (found.scores > 0.35).sum() <= len(recorded) > 0
    for old in recorded:  # other processors round sums differently
        same = (found.names == old["name"]) & (np.abs(found.scores - old["score"]) < 0.05)
        assert (np.abs(found.xyxy[same] - old["xyxy"]).max(axis=1) < 2).any(), old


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


def misshapen(array):
    yield array.astype(np.float16)
    yield array[..., None]
    for axis in range(array.ndim):
        yield np.delete(array, 0, axis)
    if array.dtype.itemsize > 1:
        for value in (np.nan, np.inf) if array.dtype.kind == "f" else (-9,):
            yield np.full_like(array, value)


@pytest.mark.parametrize("name", ["default-added", "accurate"])
def test_a_good_checksum_does_not_pass_bad_arrays(name, request):
    metadata, arrays = parts_of(name, request)
    model = sightword.Detector.load(FIXTURES / "default.sightword").model
    settings = model.settings.changed(metadata["settings"])
    keys = [key for key in arrays if not key.startswith("backbone.")]
    if name == "accurate":  # what differs from the default preset
        keys = [min(set(arrays) - set(keys)), "region.cells.vocabulary"]
    for key in keys:
        wrong = [arrays | {key: array} for array in misshapen(arrays[key])]
        wrong.append({other: array for other, array in arrays.items() if other != key})
        if key.endswith(("objects", "words", "rivals", "pose.views")):
            wrong.append(arrays | {key: np.full_like(arrays[key], 10**6)})
        for altered in wrong:
            if key.endswith("pose.vocabulary") and altered.get(key, arrays[key]).shape == (
                len(arrays[key]) - 1,
                arrays[key].shape[1],
            ):
                continue  # valid, unless an entry uses the last word
            with pytest.raises(ModelError):
                type(model).from_arrays(altered, tuple(metadata["names"]), settings)


def extremes(arrays):
    """Changes that go to the ends of what loading allows."""
    for key, values in {
        "pose.frames": (1e4, 2e-4),
        "pose.extents": (1e4, 2e-4),
        "pose.hulls": (-1e4, 0),
        "pose.vocabulary": (10,),
        "pose.descriptors": (-128,),
        "pose.words": (0,),
        "pose.views": (-1, 0),
        "pose.templates": (0,),
    }.items():
        yield from ({key: np.full_like(arrays[key], value)} for value in values)
    for factor in ((1, 1, 1, 1e4), (1e4, 1e4, 1, 1), (1, 1, 1e-2, 1), (1, 1, 1e2, 1)):
        yield {"pose.frames": (arrays["pose.frames"] * np.float32(factor)).clip(-1e4, 1e4)}
    yield {
        f"pose.{k}": arrays[f"pose.{k}"][:0] for k in ("descriptors", "frames", "views", "words")
    }
    yield from region_extremes(arrays)


def region_extremes(arrays):
    for net in ("region.cells", "region.boxes"):
        keys = [f"{net}.{name}" for name in ("vocabulary", "presence", "placement")]
        for value in (1e6, -1e6):
            yield {key: np.full_like(arrays[key], value) for key in keys}
            yield {keys[2]: np.full_like(arrays[keys[2]], value)}
        for n in (0, 1, 7):
            cut = arrays[keys[0]][:, :n], arrays[keys[1]][: n + 1], arrays[keys[2]][..., : n + 1]
            yield dict(zip(keys, cut, strict=True))


@pytest.mark.parametrize("name", ["default", "accurate"])
def test_extreme_models_are_refused_or_give_sound_results(name, request, tmp_path):
    """Run it with NUMBA_BOUNDSCHECK=1 and an empty NUMBA_CACHE_DIR to check every index too."""
    metadata, arrays = parts_of(name, request)
    image, ran = sightword.read_image(SCENE)[100:, 100:], 0
    changes = extremes(arrays)
    if name == "accurate":
        network = {k: np.full_like(a, 1e6) for k, a in arrays.items() if k.startswith("backbone.")}
        changes = [network, next(region_extremes(arrays))]
    for change in changes:
        write_model(tmp_path / "m", "detector", metadata, arrays | change)
        with suppress(ModelError):
            found = sightword.Detector.load(tmp_path / "m").detect(image, 0, resolution=160)
            assert np.isfinite(found.xyxy).all() and (np.abs(found.scores - 0.5) <= 0.5).all()
            ran += 1
    assert ran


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
