"""Copying inside kernels."""

import numpy as np

from sightword.compute.jit import kernel


@kernel
def copy_into(target: np.ndarray, source: np.ndarray) -> None:
    """``target[: len(source)] = source`` of contiguous arrays, which is slow to compile."""
    into, values = target.reshape(-1), source.reshape(-1)
    for i in range(len(values)):
        into[i] = values[i]
