"""A threshold without a step, for kernels."""

from sightword.compute.jit import borrowing


@borrowing
def ramp(value: float, ends: tuple[float, float]) -> float:
    """From 0 at the first of the ``ends`` to 1 at the second."""
    return min(max((value - ends[0]) / (ends[1] - ends[0]), 0.0), 1.0)
