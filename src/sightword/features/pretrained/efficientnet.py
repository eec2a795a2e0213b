"""The first stages of EfficientNet-Lite0: their layers, their weights, and running them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from sightword.compute.jit import kernel
from sightword.compute.vectors import WIDTH
from sightword.errors import ModelError
from sightword.features.pretrained.blocks import STEP, Block
from sightword.io.model_file import checked

# Per stage: blocks, kernel side, stride, expansion, channels.
_STAGES = (
    (1, 3, 1, 1, 16),
    (2, 3, 2, 6, 24),
    (2, 5, 2, 6, 40),
    (3, 3, 2, 6, 80),
    (3, 5, 1, 6, 112),
)
_FIRST_OUTPUT = 2  # the stage at stride 8
CHANNELS = tuple(stage[-1] for stage in _STAGES[_FIRST_OUTPUT:])

_PARTS = "weight", "bias"

_PER_LEVEL = round(1 / STEP)
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


@dataclass(frozen=True)
class _Layer:
    name: str  # the convolution's, and then its batch norm's, in the published weights
    norm: str
    shape: tuple[int, int, int, int]
    stride: int = 1


def _blocks() -> Iterator[tuple[int, bool, list[_Layer]]]:
    """Each block's stage, whether its input is added back, and its three layers."""
    stem = _Layer("conv_stem", "bn1", (32, 3, 3, 3))  # it serves as the first block's expansion
    inputs = 32
    for stage, (count, side, stride, expansion, outputs) in enumerate(_STAGES):
        for index in range(count):
            at, wide = f"blocks.{stage}.{index}.", inputs * expansion
            steps: list[Any] = [
                ("conv_pw", (wide, inputs, 1, 1)),
                ("conv_dw", (wide, 1, side, side), 1 if index else stride),
                ("conv_pwl" if stage else "conv_pw", (outputs, wide, 1, 1)),
            ][not stage :]
            layers = [
                _Layer(at + name, f"{at}bn{i}", *rest) for i, (name, *rest) in enumerate(steps, 1)
            ]
            yield stage, index > 0, layers if stage else [stem, *layers]
            inputs = outputs


def folded(published: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A weight and a bias per layer, with batch norm folded in."""
    weights = {}
    for layer in (layer for *_, layers in _blocks() for layer in layers):
        gain, bias, mean, variance = (
            published[f"{layer.norm}.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        gain = gain / np.sqrt(variance + np.float32(1e-5))
        weights[f"{layer.name}.weight"] = (
            published[f"{layer.name}.weight"] * gain[:, None, None, None]
        )
        weights[f"{layer.name}.bias"] = bias - mean * gain
    return weights


def pruned(published: Mapping[str, np.ndarray], share: float = 0.05) -> dict[str, np.ndarray]:
    """`folded` weights, with each block's quietest channels replaced by their mean.

    Those channels together carry less than ``share`` of the variance that the block puts out.
    No images are needed: batch norm states each channel's mean and deviation before its ReLU6.
    """
    weights = folded(published)
    draws = np.linspace(-4, 4, 161)[:, None]
    chances = np.exp(-(draws**2) / 2) / np.exp(-(draws**2) / 2).sum()
    for *_, (expand, spatial, project) in _blocks():
        deviation, centre = (published[f"{spatial.norm}.{part}"] for part in _PARTS)
        values = (centre + deviation * draws).clip(0, 6)
        means, matrix = (chances * values).sum(0), weights[f"{project.name}.weight"][..., 0, 0]
        loudness = (chances * (values - means) ** 2).sum(0) * (matrix**2).sum(0)
        order = np.argsort(loudness, kind="stable")
        count = (loudness[order].cumsum() < share * loudness.sum()).sum() // WIDTH * WIDTH
        quiet, kept = order[:count], np.sort(order[count:])
        weights[f"{project.name}.bias"] += (matrix[:, quiet] * means[quiet]).sum(1)
        weights[f"{project.name}.weight"] = weights[f"{project.name}.weight"].take(kept, 1)
        for name in (f"{one.name}.{part}" for one in (expand, spatial) for part in _PARTS):
            weights[name] = weights[name][kept]
    return weights


def checked_weights(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Folded weights from a model file, which can choose their values and narrow a block."""
    weights = {}
    for *_, (expand, spatial, project) in _blocks():
        wide = len(checked(arrays, f"{spatial.name}.bias", np.float32, (None,)))
        if wide not in range(WIDTH, spatial.shape[0] + 1, WIDTH):
            raise ModelError(f"layer {spatial.name!r} cannot have {wide} channels")
        for layer, shape in (
            (expand, (wide, *expand.shape[1:])),
            (spatial, (wide, *spatial.shape[1:])),
            (project, (project.shape[0], wide, 1, 1)),
        ):
            for part, own in zip(_PARTS, (shape, shape[:1]), strict=True):
                name = f"{layer.name}.{part}"
                weights[name] = checked(arrays, name, np.float32, own, -1e6, 1e6)
    return weights


class EfficientNet:
    """The network, from folded weights."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._blocks = []
        for stage, residual, layers in _blocks():
            expand, spatial, project = (weights[f"{layer.name}.weight"].T for layer in layers)
            if not stage:  # the order of `_stem_inputs`, in which pixels are not yet scaled
                expand = expand / (255 * _DEVIATION[:, None])
            matrices = (
                expand.reshape(-1, expand.shape[-1]),
                spatial[:, :, 0].transpose(1, 0, 2),
                project[0, 0],
            )
            pairs = [
                (matrix, weights[f"{layer.name}.bias"])
                for matrix, layer in zip(matrices, layers, strict=True)
            ]
            block = Block.of(pairs[0], pairs[1], pairs[2], layers[1].stride, residual)
            self._blocks.append((stage, block))

    def stages(self, rgb: np.ndarray) -> list[np.ndarray]:
        """Each output stage for uint8 RGB: int16 in units of `STEP`, shape (rows, columns, n).

        The first `CHANNELS` of the n are used.
        """
        x, ends = _stem_inputs(rgb, np.rint(255 * _MEAN / STEP).astype(np.int16)), {}
        columns = (rgb.shape[1] + 1) // 2
        for stage, block in self._blocks:
            x = ends[stage] = block(x, columns)
            columns = x.shape[1]
        return list(ends.values())[_FIRST_OUTPUT:]


@kernel
def _stem_inputs(rgb: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Centred pixels by (column, row, colour), so that each 3x3 window at stride 2 is one run."""
    height, width = rgb.shape[:2]
    out = np.zeros(((height + 1) // 2, (width + 1) // 2 + 1, 2 * 9), np.int16)
    red, green, blue = mean
    for y in range(len(out)):
        for down in range(max(0, 1 - 2 * y), min(3, height + 1 - 2 * y)):
            line, row = rgb[2 * y + down - 1].reshape(-1), out[y].reshape(-1)[9 + 3 * down :]
            for x in range(width):
                row[9 * x] = line[3 * x] * _PER_LEVEL - red
                row[9 * x + 1] = line[3 * x + 1] * _PER_LEVEL - green
                row[9 * x + 2] = line[3 * x + 2] * _PER_LEVEL - blue
    return out
