"""How common each colour is in a region, as a smooth histogram over Lab."""

import numpy as np
from scipy import ndimage

_BIN = np.array([12, 5, 5], np.float32)  # lightness changes most as a thing turns
_LOWEST, _SHAPE = np.array([0, 38, 38], np.float32), (22, 38, 38)  # what cameras give
_SPREAD = 0.7  # bins
WEIGHTS = np.array([0.5, 1, 1], np.float32)  # lightness is also the noisiest channel


def bins_of(lab: np.ndarray) -> np.ndarray:
    """Each pixel's place in a `histogram`."""
    cells = ((lab - _LOWEST) / _BIN).astype(np.intp)
    return np.ravel_multi_index(tuple(np.moveaxis(cells, -1, 0)), _SHAPE, mode="clip")


def histogram(bins: np.ndarray) -> np.ndarray:
    """The share of these pixels at each colour."""
    counts = np.bincount(bins, minlength=np.prod(_SHAPE)).astype(np.float32).reshape(_SHAPE)
    return ndimage.gaussian_filter(counts, _SPREAD, radius=2).ravel() / max(len(bins), 1)


def gaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The distance between two Lab pictures at each pixel."""
    return np.sqrt((first - second) ** 2 @ WEIGHTS**2)
