"""The paper's classifier: two layers of tanh units, trained by backpropagation."""

import numpy as np
from scipy.optimize import minimize

from sightword.hmax.readout import Layer, Readout, calibrate, targets

_OMEGA = 6  # the paper allows 5 to 7
_DECAY = 3.0
_STEPS = 300


def hidden_units(inputs: int, outputs: int) -> int:
    """Equation 5."""
    return round(_OMEGA * (inputs + outputs + 12.35) ** 0.5)


def fit_network(
    features: np.ndarray, labels: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> Readout:
    """The paper names no loss or optimiser: this is cross-entropy with weight decay, by L-BFGS."""
    mean, spread = features.mean(0, np.float64), features.std(0, np.float64)
    spread[spread < 1e-7] = 1
    x, wanted = ((features - mean) / spread).astype(np.float32), targets(labels).astype(np.float32)
    inputs, outputs = x.shape[1], wanted.shape[1]
    hidden = hidden_units(inputs, outputs)
    start = np.concatenate(
        [
            rng.normal(0, inputs**-0.5, inputs * hidden),
            np.zeros(hidden),
            rng.normal(0, hidden**-0.5, hidden * outputs),
            np.arctanh(np.average(wanted, axis=0, weights=weights)),
        ]
    )
    arguments = (x, wanted, weights.astype(np.float32)[:, None])
    found = minimize(loss, start, arguments, "L-BFGS-B", jac=True, options={"maxiter": _STEPS})
    (first, bias), last = _layers(found.x.astype(np.float32), inputs, outputs)
    # The scaling of the inputs becomes part of the first layer.
    scaled = (first / spread[:, None]).astype(np.float32)
    layers = ((scaled, (bias - mean @ scaled).astype(np.float32)), last)
    sharpness, _ = calibrate(Readout(layers, 1).outputs(features), labels, weights)
    return Readout(layers, sharpness)


def loss(
    parameters: np.ndarray, x: np.ndarray, wanted: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """The loss and its gradient, reading (1 + output) / 2 as the probability of +1."""
    (w0, b0), (w1, b1) = _layers(parameters.astype(x.dtype), x.shape[1], wanted.shape[1])
    hidden = np.tanh(x @ w0 + b0)
    sums = hidden @ w1 + b1
    entropy = np.log1p(np.exp(-2 * abs(sums))) + abs(sums) - wanted * sums
    value = (weights * entropy).sum(dtype=np.float64) + _DECAY / 2 * ((w0**2).sum() + (w1**2).sum())
    late = weights * (np.tanh(sums) - wanted)
    early = late @ w1.T * (1 - hidden**2)
    parts = [x.T @ early + _DECAY * w0, early.sum(0), hidden.T @ late + _DECAY * w1, late.sum(0)]
    return float(value), np.concatenate([part.ravel() for part in parts], dtype=np.float64)


def _layers(parameters: np.ndarray, inputs: int, outputs: int) -> tuple[Layer, Layer]:
    hidden = hidden_units(inputs, outputs)
    w0, b0, w1, b1 = np.split(parameters, np.cumsum([inputs * hidden, hidden, hidden * outputs]))
    return (w0.reshape(inputs, hidden), b0), (w1.reshape(hidden, outputs), b1)
