"""Products of int8 rows with floats that change between calls, as in a step of training."""

import numpy as np

from sightword.compute.jit import kernel
from sightword.compute.products import LOWEST
from sightword.compute.short_products import MOST, ShortLinear, map_rows
from sightword.compute.vectors import WIDTH

_MOST_SUM = 2.0**31 / 130  # of one column's weights, times bytes, with room for their rounding


@kernel
def rounded(weights: np.ndarray, unit: float) -> ShortLinear:
    """The map ``(bytes * unit) @ weights``, to about 14 bits of the largest weight."""
    rows, columns = weights.shape
    flat, largest = weights.reshape(-1).view(np.int32), np.int32(0)
    for i in range(len(flat)):  # as whole numbers, magnitudes keep their order, and vectorise
        largest = max(largest, np.int32(flat[i] & 0x7FFFFFFF))
    limit = min(MOST, _MOST_SUM / max(rows, 1))
    gain = np.float32(limit / (np.int32(largest).view(np.float32) + 1e-20))
    count, pairs = -(-columns // WIDTH), (rows + 1) // 2
    panels = np.empty((count, pairs, WIDTH, 2), np.int16)
    words, line = panels.reshape(-1).view(np.int32), np.zeros(count * WIDTH, np.int32)
    for pair in range(pairs):
        even, odd = weights[2 * pair], weights[min(2 * pair + 1, rows - 1)]
        odd_gain = gain * np.float32(2 * pair + 1 < rows)
        for k in range(columns):
            low, high = np.int32(np.rint(even[k] * gain)), np.int32(np.rint(odd[k] * odd_gain))
            line[k] = (low & 0xFFFF) | (high << 16)
        for panel in range(count):
            source, target = line[panel * WIDTH :], words[(panel * pairs + pair) * WIDTH :]
            for k in range(WIDTH):
                target[k] = source[k]
    gains = np.full(len(line), np.float32(unit) / gain, np.float32)
    return ShortLinear(panels, gains, np.zeros_like(gains), LOWEST)


@kernel
def rows_times(small: np.ndarray, rows: np.ndarray, linear: ShortLinear) -> np.ndarray:
    """``small[rows]`` through a `rounded` map. The result has `whole_lanes` of columns."""
    x = np.zeros((len(rows), 2 * linear.panels.shape[1]), np.int16)
    for i, row in enumerate(rows):
        for k in range(small.shape[1]):
            x[i, k] = small[row, k]
    out = np.empty((len(rows), len(linear.bias)), np.float32)
    map_rows(linear, x.reshape(-1), (x.shape[1], 2), len(rows), out.reshape(-1))
    return out


@kernel
def columns_times(small: np.ndarray, rows: np.ndarray, linear: ShortLinear) -> np.ndarray:
    """The same for ``small[rows].T``."""
    width = small.shape[1]
    x = np.empty((linear.panels.shape[1], 2 * width), np.int16)
    for pair in range(len(x)):
        even, odd = small[rows[2 * pair]], small[rows[min(2 * pair + 1, len(rows) - 1)]]
        for k in range(width):
            x[pair, 2 * k], x[pair, 2 * k + 1] = even[k], odd[k]
    out = np.empty((width, len(linear.bias)), np.float32)
    map_rows(linear, x.reshape(-1), (2, 2 * width), width, out.reshape(-1))
    return out
