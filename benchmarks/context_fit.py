"""Fitting where an image's threshold lies: the height of the bar, and the leniency."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from sightword.hypotheses import Hypotheses
from sightword.score.context import most_gain

_SOFTNESS = 0.4  # log-odds over which a row goes from unreported to reported, so that F1 has slopes


class Decided(NamedTuple):
    """One job's distinct rows, how many copies it has, and how much it counts."""

    log_odds: np.ndarray
    most_gains: np.ndarray
    signs: np.ndarray
    hits: np.ndarray
    copies: int
    importance: float


def fitted_bar(empty: Sequence[tuple[Hypotheses, int]], false_photos: float) -> float:
    """The lowest that keeps detections out of all but this share of empty photos, by halving.
    Each comes as its distinct rows and the number of objects that were sought."""
    low, high = 0.0, 8.0
    while high - low > 0.01:
        bar = (low + high) / 2
        alarms = sum((found.log_odds + most_gain(found, n, bar) >= 0).any() for found, n in empty)
        low, high = (bar, high) if alarms > false_photos * len(empty) else (low, bar)
    return high


def fitted_leniency(jobs: Sequence[Decided]) -> np.ndarray:
    """The weights that give the jobs their best mean F1."""

    def loss(leniency: np.ndarray) -> float:
        return -np.average([_f1(job, leniency) for job in jobs], weights=importances)

    importances = [job.importance for job in jobs]
    return minimize(loss, np.zeros(jobs[0].signs.shape[1])).x


def _f1(job: Decided, leniency: np.ndarray) -> float:
    reported = expit((job.log_odds + np.minimum(job.most_gains, job.signs @ leniency)) / _SOFTNESS)
    return 2 * reported[job.hits].sum() / (reported.sum() + job.copies)
