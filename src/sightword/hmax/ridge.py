"""A ridge classifier that chooses its penalty, and calibrates itself, by leave-one-out."""

import numpy as np
from scipy.linalg import eigh

from sightword.hmax.readout import Readout, calibrate, targets

_PENALTIES = np.logspace(-3, 1, 9)  # in units of a centred image's mean squared norm


def fit_ridge(
    features: np.ndarray, labels: np.ndarray, weights: np.ndarray, standardise: bool
) -> Readout:
    """One eigendecomposition, of the smaller Gram matrix, serves every penalty."""
    wanted, roots = targets(labels), np.sqrt(weights)[:, None]
    mean = (weights.astype(np.float32) @ features) / np.float32(weights.sum())
    offset = np.average(wanted, axis=0, weights=weights)
    x = features - mean
    scale = _spread(x) if standardise else np.ones_like(mean)
    x /= scale
    x *= roots.astype(np.float32)
    y = roots * (wanted - offset)

    dual = len(x) <= x.shape[1]
    values, vectors = eigh((x @ x.T if dual else x.T @ x).astype(np.float64), driver="evd")
    unit = max(values.sum() / len(x), 1e-12)
    kept = values > 1e-6 * max(values[-1], 1e-12)  # the rest is float32's rounding
    values, vectors = values[kept], vectors[:, kept]
    left = vectors if dual else x @ vectors / np.sqrt(values)
    projected, squares = left.T @ y, left**2

    trials = []
    for penalty in unit * _PENALTIES:
        shrink = values / (values + penalty)
        leverage = squares @ shrink + weights / weights.sum()  # the second term is the offset's
        errors = (y - left @ (shrink[:, None] * projected)) / roots
        left_out = wanted - errors / np.maximum(1 - leverage, 1e-9)[:, None]
        sharpness, loss = calibrate(left_out, labels, weights)
        trials.append((loss, penalty, sharpness))
    _, penalty, sharpness = min(trials)

    per_image = left @ (projected / (values + penalty)[:, None])
    coefficients = x.T @ per_image.astype(np.float32) / scale[:, None]
    return Readout(((coefficients, (offset - mean @ coefficients).astype(np.float32)),), sharpness)


def _spread(centred: np.ndarray) -> np.ndarray:
    deviations = centred.std(0)
    return np.where(deviations > 1e-7, deviations, np.float32(1))
