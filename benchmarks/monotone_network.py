"""Fitting the scorer's network, so that no input can count against its known direction."""

import json
from pathlib import Path

import numpy as np

from sightword.score.fitted import Weights
from sightword.score.inputs import DIRECTIONS, INPUTS

_UNITS, _BATCH, _RATE, _DECAY = 48, 1024, 0.01, 6e-5
_FITS = 3


def fitted(inputs: np.ndarray, right: np.ndarray, importance: np.ndarray, steps: int) -> Weights:
    """The mean of a few fits, as one network. A single fit is erratic where the rows are few."""
    fits = [_fitted(inputs, right, importance, steps, seed) for seed in range(_FITS)]
    doubtful = fits[0].doubtful
    return Weights(
        doubtful,
        np.mean([fit.direct for fit in fits], 0),
        np.hstack([fit.hidden for fit in fits]),
        np.hstack([fit.biases + (doubtful - fit.doubtful) @ fit.hidden for fit in fits]),
        np.hstack([fit.outputs for fit in fits]) / _FITS,
        float(np.mean([fit.bias + (doubtful - fit.doubtful) @ fit.direct for fit in fits])),
    )


def _fitted(
    inputs: np.ndarray, right: np.ndarray, importance: np.ndarray, steps: int, seed: int
) -> Weights:
    """Logistic loss, by Adam. Half the units add to the log-odds and half take from them, and after
    each step a weight of the wrong sign is set to zero."""
    rng, mean = np.random.default_rng(seed), inputs[right > 0].mean(0)
    spread = inputs.std(0) + 1e-6
    white, signs = (inputs - mean) / spread, np.resize(np.float32([1, -1]), _UNITS)
    hidden = np.float32(DIRECTIONS[:, None] * signs * rng.exponential(1, (len(mean), _UNITS)) ** 2)
    hidden /= (white[right > 0] @ hidden).std(0)
    # Each unit starts with its bend among the true copies, where the decisions are.
    biases = -(white[rng.choice(np.flatnonzero(right), _UNITS)] * hidden.T).sum(1)
    direct, bias = np.zeros(len(mean), np.float32), np.zeros(1, np.float32)
    outputs = 0.1 * signs
    weights = hidden, biases, outputs, direct, bias
    moments = [np.zeros((2, *part.shape), np.float32) for part in weights]
    batches = rng.choice(len(white), (steps, _BATCH), p=importance / importance.sum())
    for step, rows in enumerate(batches):
        x = white[rows]
        units = (x @ hidden + biases).clip(0)
        log_odds = (units @ outputs + x @ direct + bias).clip(-30, 30)
        errors = (1 / (1 + np.exp(-log_odds)) - right[rows]) / _BATCH
        back = np.outer(errors, outputs) * (units > 0)
        slopes = (
            x.T @ back + _DECAY * hidden,
            back.sum(0),
            errors @ units + _DECAY * outputs,
            errors @ x + _DECAY * direct,
            errors.sum(),
        )
        rate = _RATE * min(1, 1.5 * (1 - step / steps))
        for part, slope, (first, second) in zip(weights, slopes, moments, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope * slope - second)
            part -= rate * first / (np.sqrt(second / (1 - 0.99 ** (step + 1))) + 1e-6)
        hidden[DIRECTIONS[:, None] * signs * hidden < 0] = 0
        direct[DIRECTIONS * direct < 0] = 0
        outputs[signs * outputs < 0] = 0

    near = np.abs((white @ hidden + biases).clip(0) @ outputs + white @ direct + bias) < 1
    doubtful = np.average(inputs[near], 0, importance[near])
    moved, used = (doubtful - mean) / spread, np.abs(outputs) * np.abs(hidden).sum(0) > 1e-3
    return Weights(
        doubtful,
        direct / spread,
        hidden[:, used] / spread[:, None],
        (biases + moved @ hidden)[used],
        outputs[used],
        float(bias[0] + moved @ direct),
    )


def write(weights: Weights, path: Path) -> None:
    """One line for each input: its doubtful value, its direct weight, and its units' weights."""

    def short(values: np.ndarray) -> str:
        return json.dumps([float(f"{value:.4g}") if abs(value) > 1e-4 else 0 for value in values])

    rows = np.column_stack([weights.doubtful, weights.direct, weights.hidden])
    lines = ",\n".join(f'  "{name}": {short(row)}' for name, row in zip(INPUTS, rows, strict=True))
    path.write_text(
        f'{{\n"inputs": {{\n{lines}\n}},\n"biases": {short(weights.biases)},\n'
        f'"outputs": {short(weights.outputs)},\n"bias": {weights.bias:.4g},\n'
        f'"bar": {weights.bar:.3g},\n"leniency": {short(weights.leniency)}\n}}\n'
    )
