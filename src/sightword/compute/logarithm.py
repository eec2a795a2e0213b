"""A logarithm for inner loops."""

import numpy as np

from sightword.compute.jit import borrowing


@borrowing
def quick_log2(value: np.float32) -> np.float32:
    """Within 0.008, from the float's own bits. Unlike the exact one, it vectorises."""
    octaves = np.float32(np.float32(value).view(np.int32)) * np.float32(2**-23) - np.float32(127)
    part = octaves - np.floor(octaves)
    return octaves + np.float32(0.346) * part * (np.float32(1) - part)
