"""What the classifiers have in common once trained: layers of weights, and a temperature."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from sightword.io.model_file import checked

Layer = tuple[np.ndarray, np.ndarray]
"""float32 weights, shape (inputs, outputs), and biases."""

_LIMIT = 1e12


@dataclass(frozen=True, eq=False)
class Readout:
    """One linear layer, or two with tanh after each.

    There is an output per category, with targets -1 and +1; two categories share one output.
    """

    layers: tuple[Layer, ...]
    sharpness: float

    def outputs(self, features: np.ndarray) -> np.ndarray:
        for weights, bias in self.layers:
            features = features @ weights + bias
            if len(self.layers) > 1:
                features = np.tanh(features)
        return features

    def probabilities(self, outputs: np.ndarray) -> np.ndarray:
        return softmax(self.sharpness * per_category(outputs).astype(np.float64), axis=1)

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = {"sharpness": np.array([self.sharpness])}
        for i, (weights, bias) in enumerate(self.layers):
            arrays |= {f"weights.{i}": weights, f"bias.{i}": bias}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], inputs: int, categories: int) -> Self:
        widths: list[int | None] = [None] if "weights.1" in arrays else []
        layers = []
        for i, width in enumerate([*widths, 1 if categories == 2 else categories]):
            weights = checked(arrays, f"weights.{i}", "f4", (inputs, width), -_LIMIT, _LIMIT)
            inputs = weights.shape[1]
            layers.append((weights, checked(arrays, f"bias.{i}", "f4", [inputs], -_LIMIT, _LIMIT)))
        return cls(tuple(layers), float(checked(arrays, "sharpness", "f8", [1], 1e-3, 1e3)[0]))


def targets(labels: np.ndarray) -> np.ndarray:
    """The wanted outputs for the category numbers 0, 1, ..., all of which occur."""
    signs = np.where(labels[:, None] == np.arange(labels.max() + 1), 1.0, -1.0)
    return signs[:, 1:] if signs.shape[1] == 2 else signs


def per_category(outputs: np.ndarray) -> np.ndarray:
    return np.hstack([-outputs, outputs]) if outputs.shape[1] == 1 else outputs


def calibrate(outputs: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The factor that makes a softmax of the outputs likeliest, and the loss that remains."""
    scores = per_category(outputs)
    # As in Platt's method: a few images, all named rightly, do not justify certainty.
    doubt = 1 / (len(labels) + 2)

    def loss(log_factor: float) -> float:
        logs = log_softmax(np.exp(log_factor) * scores, axis=1)
        each = (1 - doubt) * logs[np.arange(len(labels)), labels] + doubt * logs.mean(1)
        return -float(np.average(each, weights=weights))

    best = minimize_scalar(loss, bounds=(-1, 6), method="bounded", options={"xatol": 0.02})
    return float(np.exp(best.x)), float(best.fun)
