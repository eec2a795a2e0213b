"""The first stages of EfficientNet-Lite0: their layers, their weights, and their ONNX graph."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from sightword.extras import require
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
CHANNELS = sum(stage[-1] for stage in _STAGES[_FIRST_OUTPUT:])

_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


@dataclass(frozen=True)
class _Layer:
    name: str  # the convolution's, and then its batch norm's, in the published weights
    norm: str
    shape: tuple[int, int, int, int]
    stride: int = 1
    groups: int = 1
    rectified: bool = True


def _blocks() -> Iterator[tuple[int, bool, list[_Layer]]]:
    """Each block's stage (-1 for the stem), whether its input is added back, and its layers."""
    yield -1, False, [_Layer("conv_stem", "bn1", (32, 3, 3, 3), 2)]
    inputs = 32
    for stage, (count, side, stride, expansion, outputs) in enumerate(_STAGES):
        for index in range(count):
            at, wide, step = f"blocks.{stage}.{index}.", inputs * expansion, 1 if index else stride
            steps: list[Any] = [
                ("conv_pw", (wide, inputs, 1, 1), 1, 1, True),
                ("conv_dw", (wide, 1, side, side), step, wide, True),
                ("conv_pwl" if expansion > 1 else "conv_pw", (outputs, wide, 1, 1), 1, 1, False),
            ][expansion == 1 :]
            yield (
                stage,
                index > 0,
                [
                    _Layer(at + name, f"{at}bn{i}", *rest)
                    for i, (name, *rest) in enumerate(steps, 1)
                ],
            )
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


def checked_weights(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Folded weights from a model file, which can choose their values but not the graph."""
    return {
        name: checked(arrays, name, np.float32, shape, -1e6, 1e6)
        for *_, layers in _blocks()
        for layer in layers
        for name, shape in (
            (f"{layer.name}.weight", layer.shape),
            (f"{layer.name}.bias", layer.shape[:1]),
        )
    }


def graph(weights: Mapping[str, np.ndarray]) -> bytes:
    """An ONNX model from uint8 RGB, shape (1, h, w, 3), to each output stage, channels last."""
    onnx = require("onnx", "learned")
    constants = {
        **weights,
        "mean": np.float32(255 * _MEAN).reshape(3, 1, 1),
        "gain": np.float32(1 / (255 * _DEVIATION)).reshape(3, 1, 1),
        "zero": np.zeros((), np.float32),
        "six": np.full((), 6, np.float32),
    }
    nodes: list[Any] = []

    def node(operator: str, *inputs: str, **attributes: object) -> str:
        nodes.append(onnx.helper.make_node(operator, inputs, [f"n{len(nodes)}"], **attributes))
        return f"n{len(nodes) - 1}"

    x = node("Cast", node("Transpose", "rgb", perm=[0, 3, 1, 2]), to=onnx.TensorProto.FLOAT)
    x, ends = node("Mul", node("Sub", x, "mean"), "gain"), {}
    for stage, residual, layers in _blocks():
        start = x
        for layer in layers:
            shape = {"pads": [layer.shape[2] // 2] * 4, "strides": [layer.stride] * 2}
            x = node(
                "Conv", x, f"{layer.name}.weight", f"{layer.name}.bias", group=layer.groups, **shape
            )
            x = node("Clip", x, "zero", "six") if layer.rectified else x
        x = ends[stage] = node("Add", x, start) if residual else x
    outputs = [
        node("Transpose", ends[s], perm=[0, 2, 3, 1]) for s in range(_FIRST_OUTPUT, len(_STAGES))
    ]
    value = onnx.helper.make_tensor_value_info
    network = onnx.helper.make_graph(
        nodes,
        "efficientnet_lite0",
        [value("rgb", onnx.TensorProto.UINT8, [1, "height", "width", 3])],
        [value(name, onnx.TensorProto.FLOAT, None) for name in outputs],
        [onnx.numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    versions = {"ir_version": 8, "opset_imports": [onnx.helper.make_opsetid("", 13)]}
    return onnx.helper.make_model(network, **versions).SerializeToString()
