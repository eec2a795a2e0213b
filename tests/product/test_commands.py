import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import sightword

# These commands treat `accurate` as they do `default`, and it is slow to train.
quick_presets = pytest.mark.parametrize("preset", ["default", "paper"], indirect=True)


@pytest.fixture
def model(model_path, tmp_path):
    return shutil.copy(model_path, tmp_path / "model.sightword")


@quick_presets
def test_train_writes_what_the_library_writes(run, preset, hasty, few_path, learned, tmp_path):
    options = [word for name, value in hasty.items() for word in (f"--{name}", value)]
    result = run("train", few_path, "-o", "new/a", "--preset", preset, "--seed", 7, *options)
    assert (result.status, result.out) == (0, "") and "2 object(s)" in result.err
    learned.save("b")
    assert (tmp_path / "new/a").read_bytes() == (tmp_path / "b").read_bytes()
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["a"]

    heading, *lines = result.err.splitlines()[1:]
    facts = learned.info()["objects"]
    assert heading.split() == list(facts[0])
    for row, line in zip(facts, lines, strict=False):
        assert line.split()[:2] == [row["name"], "4"] and row.get("advice", "") in line
    assert all(("photos left out" in line) == ("found" in heading) for line in lines)


def test_the_papers_options_reach_the_model(run, few_path, tea_path):
    options = "--preset paper --bin-size 12 --bin-size book=20 --scales 0.8,1 --resolution 300"
    assert run("train", few_path, "-o", "m", "--vocabulary", tea_path, *options.split()).status == 0
    settings = json.loads(run("info", "m", "--json").out)["settings"]
    wanted = {"bin_size": 12, "bin_sizes": {"book": 20}, "scales": [0.8, 1], "resolution": 300}
    assert settings | wanted == settings


@quick_presets
def test_add_remove_and_info(run, learned, few, tea_path):
    learned.save(model := "model")

    def names():
        return [row["name"] for row in json.loads(run("info", model, "--json").out)["objects"]]

    results = run("add", model, tea_path), run("remove", model, *few.names)
    assert [(result.status, result.out) for result in results] == [(0, "")] * 2
    assert "\ngreen tea " in results[0].err and "book" not in results[0].err
    assert names() == ["green tea"] and "green tea" in run("info", model).out
    assert run("remove", model, "green tea").status == 0
    assert names() == [] and run("info", model).out.startswith("0 object(s)")


def test_detect_prints_only_results(run, model, detector, unseen):
    result = run("detect", model, unseen[0].path.parent, "--format", "jsonl")
    assert (result.status, result.err) == (0, "")
    common = {"frame": None, "width": 320, "height": 240}
    assert list(map(json.loads, result.out.splitlines())) == [
        {"source": str(s.path), **common, "detections": detector.detect(s.path).to_dicts()}
        for s in unseen
    ]


def test_detect_writes_a_file_and_pictures(run, model, unseen, tmp_path):
    path = unseen[0].path
    result = run("detect", model, path, "--format", "csv", "-o", "found.csv", "--draw", "out")
    assert (result.status, result.out) == (0, "")
    rows = csv.DictReader((tmp_path / "found.csv").read_text().splitlines())
    assert sorted(row["name"] for row in rows) == sorted(unseen[0].names)
    drawn, plain = (sightword.read_image(p).astype(int) for p in (f"out/{path.name}", path))
    assert (abs(drawn - plain) > 60).any(2).mean() > 0.01


def test_one_bad_image_does_not_stop_the_others(run, model, unseen, tmp_path):
    (tmp_path / "bad.jpg").write_text("not a picture")
    result = run("detect", model, "bad.jpg", unseen[0].path, "absent.jpg", "--format", "jsonl")
    assert result.status == 1 and json.loads(result.out)["source"] == str(unseen[0].path)
    assert [line.split(": ")[1] for line in result.err.splitlines()] == ["bad.jpg", "absent.jpg"]


def test_eval_agrees_with_pycocotools_on_the_output_of_detect(run, model, unseen_path, unseen):
    figures = json.loads(run("eval", model, unseen_path, "--json").out)
    options = "--format", "coco", "--min-score", 0, "--ids-from", unseen_path, "-o", "found.json"
    assert run("detect", model, unseen[0].path.parent, *options).status == 0
    truth = COCO(unseen_path)
    truth.dataset.setdefault("info", {})  # some releases of pycocotools insist on it
    reference = COCOeval(truth, truth.loadRes("found.json"), "bbox")
    reference.evaluate()
    reference.accumulate()
    reference.summarize()
    # The file's numbers are rounded, which may move one box across one of AP's ten overlaps.
    assert figures["ap"] == pytest.approx(reference.stats[0], abs=5e-3)
    assert figures["ap50"] == pytest.approx(reference.stats[1], abs=2e-3)


def test_eval_prints_a_table_and_notes_unknown_objects(run, model, tea_path):
    result = run("eval", model, tea_path)
    assert result.status == 0 and "does not know green tea" in result.err
    for text in ("AP50", "detection rate", "false-positive rate", "ROC area", "book"):
        assert text in result.out


@pytest.mark.parametrize(
    ("command", "culprit"),
    [
        ("info absent", "absent"),
        ("info junk.json", "junk.json"),
        ("info cut.sightword", "cut.sightword"),
        ("info empty", "empty"),
        ("detect {image} {model}", ".jpg"),
        ("detect {model} *.png", "*.png"),
        ("detect {model} empty", "empty"),
        ("detect {model} {image} -o {model}", "model.sightword"),
        ("detect {model} {image} -o junk.json/out", "junk.json"),
        ("detect {model} {image} {image2} --draw junk.json", "junk.json"),
        ("train absent.json -o new --preset {preset}", "absent.json"),
        ("train junk.json -o new --preset {preset}", "junk.json"),
        ("train empty -o new --preset {preset}", "empty"),
        ("train {data} -o empty --preset {preset}", "empty"),
        ("train {data} -o {data} --preset {preset}", "labels.json"),
        ("add absent {data}", "absent"),
        ("remove {model} teapot", "teapot"),
        ("eval {model} junk.json", "junk.json"),
        ("explain {model} absent.jpg -o new.png", "absent.jpg"),
        ("explain {model} {image} -o new", "new"),
        ("explain {model} {image} -o {image}", "also an input"),
        ("explain {model} {image} -o new.png --object teapot", "teapot"),
        ("demo -o junk.json --preset {preset}", "junk.json"),
    ],
)
def test_bad_input_gets_one_line(run, model, preset, few_path, few, tmp_path, command, culprit):
    (tmp_path / "empty").mkdir()
    (tmp_path / "junk.json").write_text("{oops")
    (tmp_path / "cut.sightword").write_bytes(before := model.read_bytes()[:-100])
    values = {"model": model, "data": few_path, "image": few[0].path, "image2": few[1].path}
    result = run(*(word.format(preset=preset, **values) for word in command.split()))
    assert (result.status, result.out) == (1, "")
    line = result.err.splitlines()[-1]
    assert line.startswith("error: ") and culprit in line and result.err.count("error") == 1
    assert model.read_bytes()[:-100] == before and not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    "command",
    [
        "learn",
        "train {data}",
        "train {data} -o new --preset best",
        "train {data} -o new --seed -1",
        "train {data} -o new --preset paper --bin-size big",
        "train {data} -o new --preset paper --bin-size teapot=8",
        "train {data} -o new --preset paper --scales 0,1",
        "train {data} -o new --effort 0",
        "train {data} -o new --preset paper --effort 2",
        "train {data} -o new --preset paper --no-color",
        "explain {model} {image}",
        "detect {model}",
        "detect {model} {image} --format xml",
        "detect {model} {image} --min-score 50",
        "detect {model} {image} --format csv --min-score nan",
        "detect {model} {image} --format csv --resolution 1",
        "detect {model} {image} --format coco --count",
        "detect {model} {image} --threads 0",
        "eval {model} {data} --resolution 1",
    ],
)
def test_wrong_usage_exits_with_2(run, model, few_path, few, command):
    values = {"model": model, "data": few_path, "image": few[0].path}
    result = run(*(word.format(**values) for word in command.split()))
    assert (result.status, result.out) == (2, "") and "error" in result.err.lower()


def test_a_real_process_shows_no_traceback(tmp_path):
    command = [sys.executable, "-m", "sightword", "info", "absent"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "error: absent: no such file\n")


def test_a_path_that_the_system_refuses_gets_one_line(run, preset, few_path):
    name = "a" * 300
    result = run("train", few_path, "-o", name, "--preset", preset)
    assert result.status == 1 and name in result.err and result.err.count("\n") == 1


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_gets_one_line(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "sightword", "--version"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "error: No space left on device\n")


@quick_presets
def test_the_demo_finds_its_objects(run, demo, preset):
    result = demo(preset)
    folder = result.folder
    assert result.status == 0 and "demo.jpg" in result.out
    assert sightword.read_image(folder / "demo.jpg").shape[1] > 1000
    figures = json.loads(run("eval", folder / "demo.sightword", folder / "test.json", "--json").out)
    assert figures["ap50"] > 0.7


def test_the_demo_spares_files_that_are_not_its_own(run, preset, tmp_path):
    (tmp_path / "train.json").write_text("mine")
    assert run("demo", "-o", ".", "--preset", preset).status == 1
    assert (tmp_path / "train.json").read_text() == "mine"
