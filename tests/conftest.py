"""Generated scenes, and models that are trained once for the whole run."""

import functools
import io
import os
from contextlib import redirect_stdout
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import sightword
from sightword.cli import main
from sightword.compute.parallel import thread_count
from sightword.demo.objects import draw_objects
from sightword.demo.run import write_scenes
from sightword.demo.scenes import compose_scene
from sightword.errors import SetupError
from sightword.features.pretrained.download import published_weights

KNOWN = ("book", "circuit board", "playing card", "sardines")


@pytest.fixture(scope="session", params=["default", "paper", "accurate"])
def preset(request):
    """Every test that asks for a preset runs once for each one listed here."""
    if request.param == "accurate":
        request.getfixturevalue("published")
    return request.param


@pytest.fixture(scope="session")
def hasty(preset):
    """The settings that train a preset fastest, where accuracy does not matter."""
    return {} if preset == "paper" else {"effort": 0.05}


@pytest.fixture(scope="session")
def compose():
    """Makes a small scene of the named demo objects, all near one size and upright."""
    objects = draw_objects()

    def compose(names, seed, size=(320, 240)):
        rng = np.random.default_rng(seed)
        return compose_scene(objects, names, rng, size=size, max_turn=5, scales=(0.55, 0.6))

    return compose


@pytest.fixture(scope="session")
def labelled(compose, tmp_path_factory):
    """Writes a COCO file with one scene for each list of names, and returns its path."""

    def labelled(contents, seed):
        path = tmp_path_factory.mktemp("scenes") / "labels.json"
        write_scenes((compose(names, [seed, i]) for i, names in enumerate(contents)), path)
        return path

    return labelled


def _pairs(count):
    return [(KNOWN[i % 4], KNOWN[(i + 1 + i // 4 % 3) % 4]) for i in range(count)]


@pytest.fixture(scope="session")
def train_path(labelled):
    return labelled(_pairs(36), seed=1)


@pytest.fixture(scope="session")
def unseen_path(labelled):
    return labelled(_pairs(8), seed=2)


@pytest.fixture(scope="session")
def few_path(labelled):
    """Enough to train on quickly, where accuracy does not matter."""
    return labelled([("book", "sardines")] * 4, seed=3)


@pytest.fixture(scope="session")
def tea_path(labelled):
    """An object that the shared models do not know."""
    return labelled([("green tea",)] * 12, seed=4)


@pytest.fixture(scope="session")
def train(train_path):
    return sightword.load_dataset(train_path)


@pytest.fixture(scope="session")
def unseen(unseen_path):
    return sightword.load_dataset(unseen_path)


@pytest.fixture(scope="session")
def few(few_path):
    return sightword.load_dataset(few_path)


@pytest.fixture(scope="session")
def trained(train, tmp_path_factory):
    """Gives the model file of a preset, trained on first request. Copy it before changing it."""

    @functools.cache
    def trained(preset):
        path = tmp_path_factory.mktemp("models") / f"{preset}.sightword"
        if preset == "paper":
            detector = sightword.Detector(preset).fit(train)
        else:  # three boxes of each object
            effort = 0.3 if preset == "default" else 0.1  # a pretrained network needs less
            detector = sightword.Detector(preset, effort=effort).fit(sightword.Dataset(train[:6]))
        detector.save(path)
        return path

    return trained


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """Gives the folder, exit status and output of a preset's demo, run on first request."""

    @functools.cache
    def demo(preset):
        folder = tmp_path_factory.mktemp("demo")
        with redirect_stdout(io.StringIO()) as out, pytest.raises(SystemExit) as stop:
            main(["demo", "-o", str(folder), "--preset", preset])
        return SimpleNamespace(folder=folder, status=stop.value.code, out=out.getvalue())

    return demo


@pytest.fixture
def run(capfd, monkeypatch, tmp_path):
    """Runs a command in an empty folder. An exception that would be a traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        out, err = capfd.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return run


@pytest.fixture
def model_path(trained, preset):
    return trained(preset)


@pytest.fixture
def detector(model_path):
    """The test's own copy of the shared model."""
    return sightword.Detector.load(model_path)


@pytest.fixture
def paper(trained):
    """The same, for tests of the paper's method itself."""
    return sightword.Detector.load(trained("paper"))


@pytest.fixture
def set_threads():
    """`sightword.set_threads`, undone after the test."""
    ours, opencv = thread_count(), cv2.getNumThreads()
    with threadpool_limits():
        yield sightword.set_threads
        sightword.set_threads(ours)
    cv2.setNumThreads(opencv)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def published():
    """The pretrained weights. Tests that need them skip offline, but never in CI."""
    try:
        return published_weights(None)
    except SetupError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
