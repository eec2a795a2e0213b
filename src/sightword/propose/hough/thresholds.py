"""The maximum a posteriori threshold between two Gaussians (the paper's equations 3 to 7)."""

import math


def map_threshold(m0: float, s0: float, m1: float, s1: float, prior: float) -> float:
    """The vote above which an object is more probably present than absent.

    ``m0, s0`` and ``m1, s1`` are the mean and deviation of the strongest vote when it is absent
    and present; ``prior`` is the probability that it is present. Equation 7 is misprinted in the
    paper: this solves equation 6 for the crossing at which "present" overtakes "absent".
    """
    least = 1e-3 * max(abs(m1 - m0), s0, s1, 1e-9)
    s0, s1 = max(s0, least), max(s1, least)
    prior = min(max(prior, 1e-3), 1 - 1e-3)
    hopeless = m0 + 3 * s0
    if m1 <= m0:
        return hopeless
    log_odds = math.log((1 - prior) * s1 / (prior * s0))
    a = s0**2 - s1**2
    b = 2 * (m0 * s1**2 - m1 * s0**2)
    c = m1**2 * s0**2 - m0**2 * s1**2 + 2 * s0**2 * s1**2 * log_odds
    discriminant = b * b - 4 * a * c
    if discriminant < 0:  # one density is above the other everywhere
        return m0 if s1 > s0 else hopeless
    root = math.sqrt(discriminant)
    # Two forms of (-b - root) / 2a. The first stays exact as a tends to 0, when s0 = s1.
    return 2 * c / (root - b) if b < 0 else (-b - root) / (2 * a)
