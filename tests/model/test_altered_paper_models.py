"""Anyone can recompute a checksum, so loading must check all that a kernel trusts."""

import numpy as np
import pytest

from sightword import Detector
from sightword.errors import ModelError
from sightword.io.model_file import read_model, write_model
from sightword.propose.hough import firings, spaces
from sightword.propose.hough.associations import MAX_OFFSET

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def parts(trained):
    return read_model(trained("paper"), "detector")


@pytest.fixture
def load(parts, tmp_path):
    """Loads ``parts`` as they now are, under a good checksum."""

    def load():
        write_model(tmp_path / "altered.sightword", "detector", *parts)
        return Detector.load(tmp_path / "altered.sightword")

    return load


def assert_refused(load):
    with pytest.raises(ModelError, match=r"altered\.sightword: the model is not valid: .+$"):
        load()


def test_an_unaltered_copy_loads(load, train):
    assert load().names == train.names


@pytest.mark.parametrize(
    ("name", "index", "value"),
    [
        ("bins16.links", (0, 0), -1),
        ("bins16.links", (-1, 0), 30_000),
        ("bins16.links", (0, 1), -1),
        ("bins16.links", (-1, 1), 4),
        ("bins16.links", (-1, 2), MAX_OFFSET + 1),
        ("bins16.links", (0, 3), -32_768),
        ("bins16.links", -1, 0),  # in range, but out of order
        ("bins16.counts", 0, 0),
        ("bins16.counts", 0, 2**31 - 1),
        ("bins16.copies", 0, 0),
        ("bins16.copies", 0, 2**62),
        ("bins16.word_counts", 0, -1),
        ("bins16.word_counts", 0, 2**63 - 1),
        ("bins16.word_counts", -1, 2**63 - 1),
        ("bins16.word_counts", -1, 0),
        ("bins16.log_sizes", 0, 60_000),
        ("words.jets", ..., 3e38),
        ("words.colour", ..., -1e20),
        ("words.colour", 0, np.nan),
        ("fits", 0, np.inf),
        ("fits", 0, 1e308),
    ],
)
def test_bad_values_are_refused(parts, load, name, index, value):
    parts[1][name][index] = value
    assert_refused(load)


@pytest.mark.parametrize(
    "change",
    [lambda a: a[:0], lambda a: a[1:], lambda a: a[..., None], lambda a: a.astype(bool), None],
    ids=["empty", "shorter", "deeper", "retyped", "missing"],
)
def test_any_array_of_the_wrong_form_is_refused(parts, load, change):
    arrays = parts[1]
    for name in list(arrays):
        original = arrays.pop(name)
        if change:
            arrays[name] = change(original)
        assert_refused(load)
        arrays[name] = original


def test_an_empty_vocabulary_is_refused_even_if_the_word_count_adds_up(parts, load):
    arrays = parts[1]
    spare = np.zeros((len(arrays["words.colour"]), 40), np.float32)
    arrays["words.jets"] = np.concatenate([arrays["words.jets"], spare])
    arrays["words.colour"] = arrays["words.colour"][:0]
    assert_refused(load)


@pytest.mark.parametrize(
    "changes",
    [
        {"names": ["a", "b", "c"]},
        {"names": ["a", "a", "b", "c"]},
        {"names": [1, 2, 3, 4]},
        {"names": None},
        {"preset": "unheard of"},
        {"settings": None},
        {"settings": {"spacing": 0}},
        {"settings": {"bin_size": 8}},
        {"settings": {"neighbours": {"jets": 0}}},
        {"settings": {"words": {"colour": 1, "jets": 1}}},
    ],
)
def test_metadata_that_does_not_fit_is_refused(parts, load, changes):
    parts[0].update(changes)
    assert_refused(load)


@pytest.mark.parametrize("shape", [(5, 5), (20, 70), (50, 33)])
def test_the_most_extreme_model_that_loads_stays_in_bounds(parts, load, monkeypatch, rng, shape):
    metadata, arrays = parts
    metadata["settings"]["neighbours"] = {"colour": 16, "jets": 16}  # more than there are words
    reach = (-MAX_OFFSET, 0, MAX_OFFSET)
    links = [(w, o, dx, dy) for w in range(3) for o in range(4) for dy in reach for dx in reach]
    arrays |= {
        "words.colour": np.full((1, 2), 1e6, np.float32),
        "words.jets": np.full((2, 40), -1e6, np.float32),
        "bins16.links": np.array(links, np.int16),
        "bins16.counts": np.ones(len(links), np.int32),
        "bins16.log_sizes": np.full((len(links), 2), 20, np.float16),
        "bins16.word_counts": np.array([0, 0, 0, 2**40]),
        "fits": np.zeros((4, 5)),
    }
    detector, image = load(), rng.integers(256, size=(*shape, 3), dtype=np.uint8)
    # Uncompiled, every index is checked by NumPy.
    for name in ("_cast", "_boxes"):
        monkeypatch.setattr(spaces, name, getattr(spaces, name).py_func)
    monkeypatch.setattr(firings, "_distinct_by_bin", firings._distinct_by_bin.py_func)
    checked = detector.detect(image, 0)
    monkeypatch.undo()
    assert len(checked) == 4 and checked.to_dicts() == detector.detect(image, 0).to_dicts()
