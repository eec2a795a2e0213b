"""Harris interest points, spread over the image so that clutter cannot starve an object."""

import cv2
import numpy as np

from sightword.compute.jit import kernel

_HARRIS_K = np.float32(0.04)
_FAINTEST = 1e-3  # in (grey levels per pixel)^4: below the rounding of a JPEG


def harris(grey: np.ndarray) -> np.ndarray:
    """Harris's response, from Sobel gradients and a 3x3 window; zero within 2 px of the edge."""
    return _harris(grey)


def spread_corners(grey: np.ndarray, spacing: int, faintest: float = _FAINTEST) -> np.ndarray:
    """The strongest corner of each square of ``spacing`` px: int32 (x, y), shape (n, 2)."""
    if min(grey.shape) < 5:
        return np.zeros((0, 2), np.int32)
    response = harris(grey)
    dilated = cv2.dilate(response, np.ones((3, 3), np.uint8))
    return _best_per_square(response, dilated, spacing, np.float32(faintest))


@kernel
def _harris(grey: np.ndarray) -> np.ndarray:
    height, width = grey.shape
    response = np.zeros((height, width), np.float32)
    products = np.zeros((3, 3, width), np.float32)  # xx, xy and yy of the last three rows
    sums = np.zeros((3, width), np.float32)
    for y in range(1, height - 1):
        up, mid, down = grey[y - 1], grey[y], grey[y + 1]
        xx, xy, yy = products[y % 3, 0], products[y % 3, 1], products[y % 3, 2]
        for x in range(width - 2):
            falling = np.float32(down[x + 2]) - np.float32(up[x])
            rising = np.float32(up[x + 2]) - np.float32(down[x])
            across = np.float32(mid[x + 2]) - np.float32(mid[x])
            along = np.float32(down[x + 1]) - np.float32(up[x + 1])
            dx = (falling + rising + across + across) * np.float32(0.125)
            dy = (falling - rising + along + along) * np.float32(0.125)
            xx[x], xy[x], yy[x] = dx * dx, dx * dy, dy * dy
        if y < 3:
            continue
        for k in range(3):
            first, second, third, total = products[0, k], products[1, k], products[2, k], sums[k]
            for x in range(width):
                total[x] = (first[x] + second[x] + third[x]) * np.float32(1 / 9)
        xx, xy, yy, out = sums[0], sums[1], sums[2], response[y - 1]
        for x in range(width - 4):
            a = xx[x] + xx[x + 1] + xx[x + 2]
            b = xy[x] + xy[x + 1] + xy[x + 2]
            c = yy[x] + yy[x + 1] + yy[x + 2]
            out[x + 2] = a * c - b * b - _HARRIS_K * (a + c) * (a + c)
    return response


@kernel
def _best_per_square(
    response: np.ndarray, dilated: np.ndarray, spacing: int, faintest: np.float32
) -> np.ndarray:
    height, width = response.shape
    points = np.empty(((height // spacing + 1) * (width // spacing + 1), 2), np.int32)
    best = np.empty(width, np.float32)
    best_y = np.zeros(width, np.int32)
    count = 0
    for top in range(0, height, spacing):
        best[:] = faintest
        for y in range(top, min(top + spacing, height)):
            row, ceiling = response[y], dilated[y]
            for x in range(width):
                better = (row[x] >= ceiling[x]) & (row[x] > best[x])
                best[x] = row[x] if better else best[x]
                best_y[x] = np.int32(y) if better else best_y[x]
        for left in range(0, width, spacing):
            value, at = faintest, -1
            for x in range(left, min(left + spacing, width)):
                at = x if best[x] > value else at
                value = max(value, best[x])
            if at >= 0:
                points[count, 0], points[count, 1] = at, best_y[at]
                count += 1
    return points[:count]
