"""EXIF orientation: from stored pixels and points to upright ones."""

import numpy as np

# Per orientation: swap the axes, then mirror x, then mirror y.
_STEPS = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}
ORIENTATIONS = tuple(_STEPS)


def swaps_axes(orientation: int) -> bool:
    """Whether the stored width is the upright height."""
    return _STEPS[orientation][0]


def upright_pixels(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Turn an array of shape (height, width, ...) upright; the result is C-contiguous."""
    swap, mirror_x, mirror_y = _STEPS[orientation]
    if swap:
        pixels = pixels.swapaxes(0, 1)
    return np.ascontiguousarray(pixels[:: -1 if mirror_y else 1, :: -1 if mirror_x else 1])


def upright_points(points: np.ndarray, orientation: int, size: tuple[int, int]) -> np.ndarray:
    """Move (x, y) points, shape (..., 2), to the upright image of ``size`` (width, height)."""
    swap, mirror_x, mirror_y = _STEPS[orientation]
    if swap:
        points = points[..., ::-1]
    return np.where((mirror_x, mirror_y), np.subtract(size, points), points)


def upright_boxes(xyxy: np.ndarray, orientation: int, size: tuple[int, int]) -> np.ndarray:
    """Move boxes, shape (n, 4), to the upright image of ``size`` (width, height)."""
    corners = upright_points(xyxy.reshape(-1, 2, 2), orientation, size)
    return np.sort(corners, axis=1).reshape(-1, 4)
