import csv
import json
import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import sightword
from sightword.drawing import colour_of
from sightword.hmax.confusion import Confusion
from sightword.hmax.feature_files import write_features
from sightword.hmax.pictures import draw_matches
from sightword.io.images import write_image


@pytest.fixture
def run(run, rng):
    """Runs `sightword hmax` beside a folder of two categories, one named like a formula."""
    for name, along in zip(("=level", "upright"), np.indices((72, 80)), strict=True):
        for i in range(3):
            grey = 128 + 90 * np.sin(along / 1.3 + i) + rng.normal(0, 5, along.shape)
            write_image(f"data/{name}/{i}.png", grey.astype(np.uint8))
    return lambda line: run("hmax", *line.split())


@pytest.fixture
def model(run):
    assert run("train data -o m --preset serre --n-patches 12").status == 0


def test_predict_ranks_names(run, model):
    best, second = json.loads(run("predict m data/upright/0.png --format jsonl").out)["predictions"]
    assert best["name"] == "upright" and best["score"] > second["score"]
    rows = list(csv.reader(run("predict m data --top 1 --format csv").out.splitlines()))
    assert [row[2] for row in rows] == ["name"] + 3 * ["'=level"] + 3 * ["upright"]
    assert len(run("predict m data").out.splitlines()) == 13


def test_eval_counts_confusions(run, model):
    Path("data/upright/0.png").rename("data/=level/misfiled.png")
    result = json.loads(run("eval m data --json --matrix c.csv").out)
    assert result["confusion"] == [[3, 1], [0, 2]] and result["balanced_accuracy"] == 0.875
    assert Path("c.csv").read_text().splitlines()[1] == "'=level,3,1"
    assert "accuracy 0.833" in run("eval m data").out
    assert Confusion(["a", "a"], ["a", "b"]).rates == {"a": 0.5}


def test_features_equal_the_librarys_and_patches_carry_over(run):
    assert run("features data -o a.npz --n-patches 8 --save-patches p").status == 0
    saved, hmax = np.load("a.npz"), sightword.HMAX.load("p")
    assert_array_equal(saved["features"], hmax.transform(saved["names"]))
    assert_array_equal(pickle.loads(pickle.dumps(hmax.c2))(saved["names"][0]), saved["features"][0])
    assert run("features data -o b.csv --model p").status == 0
    table = np.loadtxt("b.csv", np.float32, delimiter=",", skiprows=1, usecols=range(1, 169))
    assert_array_equal(table, saved["features"])
    assert "no classifier" in run("predict p data").err


def test_the_chosen_patch_is_outlined_where_it_matched(rng):
    image = np.zeros((540, 720), np.uint8)
    image[400:440, 500:540] = rng.integers(0, 256, (40, 40))
    patch = sightword.HMAX("paper").c1(image).bands[0][36:42, 45:51]
    hmax = sightword.HMAX("paper", patches=patch[None]).fit([image])
    ys, xs = np.nonzero((draw_matches(hmax, image, [0])[:, :740] == colour_of("0")).all(2))
    assert abs(xs.mean() - 540) < 20 and abs(ys.mean() - 470) < 20  # with the margin and title


def test_features_are_not_held_in_memory(tmp_path):
    tracemalloc.start()
    write_features(tmp_path / "f.npz", ((Path("a"), np.ones(10_000)) for _ in range(200)), 10_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e6 < np.load(tmp_path / "f.npz")["features"].nbytes


@pytest.mark.parametrize(
    ("line", "sign"),
    [
        ("train data -o n --n-patches 4", "from 6 images"),
        ("predict m data", "upright/2.png"),
        ("eval m data", "6 images"),
        ("features data -o f.npz --preset paper", "6 x 30"),
    ],
)
def test_a_bad_image_is_reported_once_and_the_rest_are_used(run, model, line, sign):
    Path("data/upright/1-bad.png").write_text("no picture")
    result = run(line)
    assert result.status == 1 and result.err.count("1-bad.png") == 1
    assert sign in result.out + result.err


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("train data -o data/upright/0.png", 1),
        ("train data -o m --preset serre --patches m", 1),
        ("train data -o n --patches m", 2),
        ("predict m data -o m", 1),
        ("eval m data --matrix m", 1),
        ("show m data/upright/0.png -o out --patch 12", 2),
        ("features data -o f.txt", 2),
        ("features data -o f.npz --save-patches f.npz", 2),
    ],
)
def test_refusals_take_one_line_and_change_nothing(run, model, line, status):
    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before, result = files(), run(line)
    assert (result.status, result.err.count("\n")) == (status, 1) and files() == before


@pytest.mark.parametrize("name", ["default", "paper", "serre"])
def test_show_draws_three_pictures_even_of_a_tiny_image(run, name):
    run(f"train data -o m --preset {name} --n-patches 8")
    write_image("tiny.png", np.zeros((2, 3), np.uint8))
    assert run("show m tiny.png -o out").status == 0
    assert [sightword.read_image(path).std() > 10 for path in Path("out").iterdir()] == [True] * 3
