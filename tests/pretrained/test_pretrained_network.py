"""The accurate preset's network: its conversion, its weights, and what happens without them."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import sightword
from sightword.errors import ModelError, SetupError
from sightword.features.pretrained import download, network_map
from sightword.features.pretrained.blocks import STEP, Block
from sightword.features.pretrained.efficientnet import (
    CHANNELS,
    EfficientNet,
    checked_weights,
    folded,
    pruned,
)


def test_the_network_agrees_with_timm(published):
    rgb = np.random.default_rng(0).integers(0, 256, (75, 101, 3), np.uint8)
    stages = EfficientNet(folded(published)).stages(rgb)
    reference = json.loads(Path(__file__).with_name("reference.json").read_text())
    for stage, channels, expected in zip(stages, CHANNELS, reference, strict=True):
        found = STEP * stage[..., :channels].reshape(-1)[::53]
        assert_allclose(found, expected, atol=0.015 * np.std(expected))  # of 16-bit arithmetic


def test_pruning_constant_channels_changes_nothing(published, unseen):
    gain, bias = (published[f"blocks.2.1.bn2.{part}"].copy() for part in ("weight", "bias"))
    gain[::5], bias[::5] = 0, np.linspace(-1, 7, 48)  # some beyond each end of ReLU6
    changed = published | {"blocks.2.1.bn2.weight": gain, "blocks.2.1.bn2.bias": bias}
    whole, rgb = folded(changed), sightword.read_image(unseen[0].path)
    block = {k: a for k, a in pruned(changed, 1e-9).items() if k.startswith("blocks.2.1.")}
    assert len(block["blocks.2.1.conv_dw.bias"]) == 240 - 48
    stages = (EfficientNet(weights).stages(rgb) for weights in (whole | block, whole))
    for found, expected in zip(*stages, strict=True):
        assert_allclose(found, expected, atol=0.03 * expected.std())


def test_the_pruned_network_is_smaller_and_sees_much_the_same(published, unseen):
    both, rgb = (pruned(published), folded(published)), sightword.read_image(unseen[0].path)
    narrow, whole = (sum(array.size for array in weights.values()) for weights in both)
    assert narrow < 0.85 * whole
    for found, expected in zip(*(EfficientNet(w).stages(rgb) for w in both), strict=True):
        assert np.corrcoef(found.ravel(), expected.ravel())[0, 1] > 0.75


@pytest.mark.parametrize("width", [0, 40, 256])
def test_a_saved_block_has_whole_lanes_and_no_more_than_published(published, width):
    weights = folded(published) | {"blocks.2.1.conv_dw.bias": np.zeros(width, np.float32)}
    with pytest.raises(ModelError, match=f"cannot have {width} channels"):
        checked_weights(weights)


@pytest.mark.parametrize("size", [(1, 1), (7, 5), (64, 9)])
@pytest.mark.parametrize(
    ("side", "stride", "residual"), [(3, 1, True), (3, 2, False), (5, 2, False), (5, 1, True)]
)
def test_a_block_matches_its_formula(rng, set_threads, size, side, stride, residual):
    expand, spatial, project = (
        (rng.normal(0, 0.3, shape), rng.normal(0, 1, shape[-1]))
        for shape in ((24, 48), (side, side, 48), (48, 24))
    )
    x = np.pad(rng.integers(-500, 500, (*size, 24), np.int16), ((0, 0), (0, 0), (0, 8)))
    wide = (x[..., :24] * STEP @ expand[0] + expand[1]).clip(0, 6)
    planes = [
        ndimage.correlate(wide[..., k], spatial[0][..., k], mode="constant") for k in range(48)
    ]
    filtered = (np.dstack(planes)[::stride, ::stride] + spatial[1]).clip(0, 6)
    expected = filtered @ project[0] + project[1] + (x[..., :24] * STEP if residual else 0)
    results = []
    for threads in (1, 2):
        set_threads(threads)
        results.append(Block.of(expand, spatial, project, stride, residual)(x, size[1]))
    assert_allclose(results[0][..., :24] * STEP, expected, atol=0.03)
    assert_array_equal(*results)


def test_doubling_a_stage(rng):
    stage, out = rng.integers(-32768, 32768, (4, 5, 3), np.int16), np.zeros((8, 9, 5), np.int16)
    network_map._double_into(stage, out, 2)
    y, x, channel = np.indices((8, 9, 3))
    expected = ndimage.map_coordinates(stage, [y / 2, x / 2, channel], float, 1, "nearest")
    assert_allclose(out, np.dstack([np.zeros((8, 9, 2)), expected]), atol=0.5)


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
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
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


def test_threads_can_share_it_and_change_nothing(published, trained, unseen, set_threads):
    detector, paths = sightword.Detector.load(trained("accurate")), [s.path for s in unseen]
    set_threads(2)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda path: detector.detect(path, 0).to_dicts(), paths))
    set_threads(1)
    assert together == [detector.detect(path, 0).to_dicts() for path in paths]


def test_adding_removing_angles_and_explaining(published, trained, tea_path, compose):
    detector = sightword.Detector.load(trained("accurate"))
    scene = compose(["green tea", "book"], 11)
    assert detector.detect(scene.image).counts() == {"book": 1}
    detector.add(sightword.Dataset(sightword.load_dataset(tea_path)[:1])).remove("book")
    found = detector.detect(np.rot90(scene.image, -1))
    assert found.counts() == {"green tea": 1}
    assert found.angles[0] == pytest.approx(90, abs=12)  # the scenes are upright within 5 degrees
    assert detector.explain(scene.image).shape[2] == 3
