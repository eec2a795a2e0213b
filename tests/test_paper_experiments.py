"""The shortcuts that the papers' experiments take must not change their figures."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import sightword
from sightword.features.frame import Frame
from sightword.io.images import write_image


@pytest.fixture(autouse=True)
def benchmarks(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")


def test_sliced_words_vote_as_a_model_trained_with_fewer(few, few_path, tmp_path):
    from papers.clutter_votes import Clutter, Variant

    folder = shutil.copytree(few_path.parent, tmp_path / "scenes")
    for name in "train", "test", "vocabulary":
        shutil.copy(few_path, folder / f"{name}.json")
    votes = Clutter(folder, None, 0).votes(Variant(bin_size=24, jets=3))

    model = sightword.Detector("paper", bin_size=24, neighbours={"jets": 3}).fit(few).model
    (spaces,) = model.spaces
    firings = model.hough.encoder(Frame(sightword.read_image(few[0].path)))
    expected = spaces.votes(firings.binned(24, spaces.n_words)).max((0, 1))
    np.testing.assert_allclose(votes[0], expected, rtol=1e-5)


def test_no_split_tests_an_image_that_gave_patches(tmp_path, rng):
    from papers.caltech import Caltech

    for name in "cup", "ketch":
        for i in range(8):
            write_image(tmp_path / name / f"{i}.png", rng.integers(0, 255, (16, 16, 3), np.uint8))
    data = Caltech(tmp_path, ["paper"], 3, 0)
    splits = [data.split({"cup": 1, "ketch": 5}, repeat) for repeat in range(3)]
    for train, test in splits:
        assert set(data.reserved) <= set(train) and sorted([*train, *test]) == list(range(16))
    assert len({frozenset(train) for train, _ in splits}) > 1
