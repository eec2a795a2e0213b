"""What the shape and colour maps share: halving planes of values, a row at a time."""

import numpy as np

from sightword.compute.jit import borrowing
from sightword.compute.scratch import scratch
from sightword.features.pyramid import square

SURROUNDINGS = square(8), square(8), square(8)[1::2]
"""Taps that reach 8, 16 and 32 pixels from a cell."""

STEP, CEILING = 1 / 4096, 10_000
"""The unit of these maps, and a bound on their values in it."""


@borrowing
def pool_row(recent: np.ndarray, y: int, out: np.ndarray) -> None:
    """Row y of planes that are halved with the weights 1, 3, 3, 1 each way.

    The fine planes have a margin of one place, and their row r is at ``recent[r % 4]``, of shape
    (channels, fine columns). ``out`` has the shape (channels, columns).
    """
    line, first = scratch(recent.shape[2], np.float32), 2 * y % 4
    for k in range(len(out)):
        a, b = recent[first, k], recent[first + 1, k]
        c, d = recent[2 - first, k], recent[3 - first, k]
        for x in range(len(line)):
            line[x] = (a[x] + d[x] + np.float32(3) * (b[x] + c[x])) * np.float32(1 / 64)
        for x in range(out.shape[1]):
            inner = line[2 * x + 1] + line[2 * x + 2]
            out[k, x] = line[2 * x] + line[2 * x + 3] + np.float32(3) * inner


@borrowing
def store_roots(planes: np.ndarray, out: np.ndarray) -> None:
    """Write the square roots of (channels, columns) in `STEP`s, as (columns, channels)."""
    line = scratch(planes.shape[1], np.int16)
    for k in range(len(planes)):
        for x in range(len(line)):
            line[x] = np.int32(np.sqrt(planes[k, x]) * np.float32(1 / STEP) + np.float32(0.5))
        for x in range(len(line)):
            out[x, k] = line[x]
