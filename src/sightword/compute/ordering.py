"""Sorting small whole numbers in linear time."""

import numpy as np

from sightword.compute.jit import kernel


@kernel
def counted_order(keys: np.ndarray) -> np.ndarray:
    """The stable order of keys that are zero or more."""
    largest = 0
    for key in keys:
        largest = max(largest, key)
    starts, order = np.zeros(largest + 2, np.int64), np.empty(len(keys), np.int64)
    for key in keys:
        starts[key + 1] += 1
    for key in range(largest):
        starts[key + 1] += starts[key]
    for i, key in enumerate(keys):
        order[starts[key]] = i
        starts[key] += 1
    return order
