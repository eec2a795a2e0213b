import pickle

import numpy as np
import pytest
import safetensors.numpy
from numpy.testing import assert_array_equal

from sightword.errors import ModelError
from sightword.io import model_file
from sightword.io.model_file import checked, read_model, write_model

METADATA = {"names": ["mug", "杯"], "bin": 16.5}
ARRAYS = {
    "strided": np.arange(12, dtype=np.float32).reshape(3, 4).T,
    "empty": np.zeros((0, 4), np.int16),
    "scalar": np.array(3),
    "flags": np.array([True, False]),
}


@pytest.fixture
def path(tmp_path):
    write_model(tmp_path / "m.sightword", "detector", METADATA, ARRAYS)
    return tmp_path / "m.sightword"


def test_round_trip(path):
    metadata, arrays = read_model(path, "detector")
    assert metadata == METADATA and arrays.keys() == ARRAYS.keys()
    for name, array in arrays.items():
        assert_array_equal(array, ARRAYS[name], strict=True)
        assert array.flags.writeable and array.flags.c_contiguous


def test_same_content_same_bytes(path):
    before = path.read_bytes()
    write_model(path, "detector", dict(reversed(METADATA.items())), dict(reversed(ARRAYS.items())))
    assert path.read_bytes() == before


def test_every_truncation_and_changed_byte_is_refused(path):
    content = path.read_bytes()
    rng = np.random.default_rng(0)
    for i in range(len(content)):
        changed = bytearray(content)
        changed[i] ^= 1 << int(rng.integers(8))
        for damaged in (content[:i], changed):
            path.write_bytes(damaged)
            with pytest.raises(ModelError, match=r"^\S+m\.sightword: .*$"):
                read_model(path, "detector")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[:-5], "truncated"),
        (lambda content: content.replace(b"mug", b"jug"), "checksum"),
        (lambda content: pickle.dumps(METADATA), "a pickle"),
        (lambda content: safetensors.numpy.save({"a": np.ones(1)}), "another program"),
        (lambda content: b"", "empty"),
    ],
)
def test_refusals_give_the_cause(path, damage, cause):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ModelError, match=f"m.sightword: .*{cause}"):
        read_model(path, "detector")


def test_other_kind_and_missing(path):
    with pytest.raises(ModelError, match="'detector', not 'hmax'"):
        read_model(path, "hmax")
    with pytest.raises(ModelError, match="no such file"):
        read_model(path.with_name("other"), "hmax")


def test_newer_format(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "FORMAT_VERSION", model_file.FORMAT_VERSION + 1)
        write_model(path, "detector", {}, {})
    with pytest.raises(ModelError, match="upgrade Sightword"):
        read_model(path, "detector")


def test_checked_bounds_are_inclusive():
    assert checked(ARRAYS, "strided", np.float32, (None, 3), 0, 11) is ARRAYS["strided"]
    assert checked(ARRAYS, "empty", np.int16, (0, 4), 0, -1) is ARRAYS["empty"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("absent", np.float32, (4, 3)), "missing"),
        (("strided", np.float64, (4, 3)), "type"),
        (("strided", np.float32, (None,)), "shape"),
        (("strided", np.float32, (None, 4)), "shape"),
        (("strided", np.float32, (4, 3), 1), "below"),
        (("strided", np.float32, (4, 3), 0, 10), "above"),
        (("nan", np.float64, (1,)), "not finite"),
    ],
)
def test_checked_refuses(arguments, cause):
    with pytest.raises(ModelError, match=cause):
        checked(ARRAYS | {"nan": np.array([np.nan])}, *arguments)
