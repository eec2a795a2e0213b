"""Square windows of C1, which patches are cut from and compared with."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def windows(band: np.ndarray, n: int) -> np.ndarray:
    """A view of shape (rows, columns, n, n, channels), empty where the band is too small."""
    if min(band.shape[:2]) < n:
        rows, columns = (max(0, side - n + 1) for side in band.shape[:2])
        return np.empty((rows, columns, n, n, band.shape[2]), band.dtype)
    return sliding_window_view(band, (n, n, band.shape[2]))[:, :, 0]


def with_room(bands: Sequence[np.ndarray], n: int) -> list[np.ndarray]:
    """The bands, the finest extended with silent cells if an n x n window would not fit it."""
    short = [(0, max(0, n - side)) for side in bands[0].shape[:2]]
    return [np.pad(bands[0], [*short, (0, 0)]), *bands[1:]]


def random_windows(
    layers: Sequence[Sequence[np.ndarray]], n: int, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Shape (count, n, n, channels). Every image is as likely, then every window of it."""
    drawn = []
    for bands, share in zip(layers, rng.multinomial(count, _even(len(layers))), strict=True):
        if not share:
            continue
        views = [windows(band, n) for band in with_room(bands, n)]
        areas = np.array([view.shape[0] * view.shape[1] for view in views])
        shares = rng.multinomial(share, areas / areas.sum())
        for view, wanted in zip(views, shares, strict=True):
            if wanted:
                drawn.append(view[tuple(rng.integers(view.shape[:2], size=(wanted, 2)).T)])
    return rng.permutation(np.concatenate(drawn))


def _even(count: int) -> np.ndarray:
    return np.full(count, 1 / count)
