"""The directions in which data varies most."""

import threading

import numpy as np
from threadpoolctl import threadpool_limits

from sightword.compute.products import multiply

_ALONE = threading.Lock()  # the limit is the whole process's, and must be restored in order


def main_axes(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest variances of centred rows, and their directions as columns."""
    axes = np.random.default_rng(0).standard_normal((rows.shape[1], count), np.float32)
    with _ALONE, threadpool_limits(1):  # LAPACK's last bits depend on its threads
        for _ in range(3):
            axes = np.linalg.qr(multiply(rows, multiply(rows, axes), transposed=True))[0]
        projected = multiply(rows, axes)
        variances, turn = np.linalg.eigh(
            multiply(projected, projected, transposed=True) / len(rows)
        )
    return variances.clip(0), np.ascontiguousarray(multiply(axes, turn))
