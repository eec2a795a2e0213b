import random
from pathlib import Path

import pytest

from sightword.errors import ImageError, OutputError
from sightword.io.outputs import refuse_overwrite
from sightword.io.sources import expand_sources, picture_paths


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ["a/1.jpg", "a/notes.txt", "a/deep/2.PNG", "b/1.jpg", "c [1].jpg", "empty/x.txt"]:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        (["a"], ["a/1.jpg", "a/deep/2.PNG"]),
        (["a/*.*"], ["a/1.jpg"]),
        (["**/1.jpg"], ["a/1.jpg", "b/1.jpg"]),
        (["gone.jpg", "c [1].jpg", "b", "b/1.jpg"], ["gone.jpg", "c [1].jpg", "b/1.jpg"]),
    ],
)
def test_expansion(sources, expected):
    assert expand_sources(sources) == list(map(Path, expected))


@pytest.mark.parametrize("source", ["empty", "a/*.webp"])
def test_a_source_without_images(source):
    with pytest.raises(ImageError, match="no images"):
        expand_sources([source])


def test_picture_names():
    inputs = list(map(Path, ["a/1.jpg", "b/1.jpg", "x.heic", "out/y.png"]))
    names = ["a-1.jpg", "b-1.jpg", "x.jpg", "y-found.png"]
    assert picture_paths(inputs, "out") == [Path("out", name) for name in names]


def test_pictures_never_meet_an_input_or_each_other():
    rng = random.Random(0)
    Path("link").symlink_to("a")
    names = ["1.jpg", "1.JPG", "1.heic", "a-1.jpg", "1-found.jpg", "a-1-found.jpg"]
    everything = [Path(folder, name) for folder in ("a", "b", "b/a") for name in names]
    for _ in range(50):
        inputs = rng.sample(everything, rng.randint(1, 12))
        outputs = {str(path.resolve()).lower() for path in picture_paths(inputs, "link")}
        assert len(outputs) == len(inputs)
        assert not outputs & {str(path.resolve()).lower() for path in inputs}


def test_an_output_may_not_be_an_input():
    refuse_overwrite("new.csv", ["a/1.jpg", "gone.jpg"])
    with pytest.raises(OutputError, match="also an input"):
        refuse_overwrite("b/../a/1.jpg", ["a/1.jpg"])
