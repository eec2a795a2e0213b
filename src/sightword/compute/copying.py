"""Copying inside kernels."""

import numpy as np

from sightword.compute.jit import kernel


@kernel
def copy_into(target: np.ndarray, source: np.ndarray) -> None:
    """``target[: len(source)] = source`` of contiguous arrays, which is slow to compile."""
    into, values = target.reshape(-1), source.reshape(-1)
    for i in range(len(values)):
        into[i] = values[i]


@kernel
def padded(image: np.ndarray, before: int, out: np.ndarray) -> np.ndarray:
    """Fill ``out`` with an image that starts so far down and in, and whose edges repeat. Both have
    the shape (rows, columns, channels)."""
    height, width, channels = image.shape
    for y in range(len(out)):
        line, row = out[y].reshape(-1), image[min(max(y - before, 0), height - 1)].reshape(-1)
        copy_into(line[before * channels :], row)
        for at in range(before * channels - 1, -1, -1):
            line[at] = line[at + channels]
        for at in range((before + width) * channels, len(line)):
            line[at] = line[at - channels]
    return out
