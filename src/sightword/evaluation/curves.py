"""ROC curves of presence, which can be averaged over objects."""

import numpy as np
from sklearn.metrics import roc_curve

FALSE_RATES = np.linspace(0, 1, 501)


def detection_rates(
    present: np.ndarray, scores: np.ndarray, false_rates: np.ndarray = FALSE_RATES
) -> np.ndarray:
    """One object's ROC curve at these false-positive rates; the top of a step where it has one.

    Both arguments have one entry per image, and ``present`` needs some of each kind.
    """
    false, found, _ = roc_curve(present, scores)
    left = np.searchsorted(false, false_rates + 1e-12, "right") - 1
    right = np.minimum(left + 1, len(false) - 1)
    # Tied scores make a slope, not a step.
    slope = (found[right] - found[left]) / np.maximum(false[right] - false[left], 1e-12)
    return found[left] + slope * (false_rates - false[left])
