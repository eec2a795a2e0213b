"""The accurate preset's network: its conversion, its weights, and what happens without them."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage

import sightword
from sightword.errors import SetupError
from sightword.features.pretrained import download, network_map
from sightword.features.pretrained.efficientnet import folded


def test_the_graph_agrees_with_timm(published):
    rgb = np.random.default_rng(0).integers(0, 256, (75, 101, 3), np.uint8)
    stages = network_map.NetworkMap(folded(published), colour=True).stages(rgb)
    reference = json.loads(Path(__file__).with_name("reference.json").read_text())
    for stage, expected in zip(stages, reference, strict=True):
        assert_allclose(stage.reshape(-1)[::53], expected, atol=2e-3)


def test_enlarging_a_stage(rng):
    stage, out = rng.random((4, 5, 3), np.float32), np.zeros((8, 9, 5), np.float32)
    network_map._enlarge_into(stage, 2, out, 2)
    y, x, channel = np.indices((8, 9, 3))
    expected = ndimage.map_coordinates(stage, [y / 2, x / 2, channel], order=1, mode="nearest")
    assert_allclose(out, np.dstack([np.zeros((8, 9, 2)), expected]), atol=1e-6)


def test_weights_are_read_from_a_folder(published, tmp_path):
    (tmp_path / download.FILE).write_bytes(download._downloaded().read_bytes())
    assert download.published_weights(tmp_path).keys() == published.keys()


@pytest.mark.parametrize(("content", "cause"), [(None, "cannot read"), (b"other", "damaged")])
def test_missing_or_wrong_weights_are_refused(few, tmp_path, content, cause):
    if content:
        (tmp_path / download.FILE).write_bytes(content)
    detector = sightword.Detector("accurate")
    with pytest.raises(SetupError, match=f"{cause}.*--weights"):
        detector.fit(few, weights=tmp_path)
    assert detector.names == []


def test_a_failed_download_says_what_to_do(few, monkeypatch):
    hub = pytest.importorskip("huggingface_hub")

    def unreachable(*_):
        raise ConnectionError

    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(hub, "hf_hub_download", unreachable)
    with pytest.raises(SetupError, match=r"cannot download.*--weights"):
        sightword.Detector("accurate").fit(few)


def test_a_missing_extra_says_what_to_install(few, monkeypatch):
    for module in ("huggingface_hub", "onnx", "onnxruntime"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(SetupError, match=r'pip install "\.\[learned\]"'):
        sightword.Detector("accurate").fit(few)


def test_a_trained_model_needs_neither_the_hub_nor_the_weights(
    published, trained, unseen, monkeypatch
):
    path = trained("accurate")
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    assert sightword.Detector.load(path).detect(unseen[0].path).counts() == dict.fromkeys(
        unseen[0].names, 1
    )


def test_adding_removing_angles_and_explaining(published, trained, tea_path, compose):
    detector = sightword.Detector.load(trained("accurate"))
    scene = compose(["green tea", "book"], 11)
    assert detector.detect(scene.image).counts() == {"book": 1}
    detector.add(sightword.Dataset(sightword.load_dataset(tea_path)[:1])).remove("book")
    found = detector.detect(np.rot90(scene.image, -1))
    assert found.counts() == {"green tea": 1}
    assert found.angles[0] == pytest.approx(90, abs=12)  # the scenes are upright within 5 degrees
    assert detector.explain(scene.image).shape[2] == 3
