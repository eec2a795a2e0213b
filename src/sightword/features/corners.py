"""Harris interest points, spread over the image so that clutter cannot starve an object."""

import numpy as np

from sightword.compute.jit import borrowing, kernel

_HARRIS_K = np.float32(0.04)
_FAINTEST = 1e-3  # in (grey levels per pixel)^4: below the rounding of a JPEG


def spread_corners(grey: np.ndarray, spacing: int, faintest: float = _FAINTEST) -> np.ndarray:
    """The strongest corner of each square of ``spacing`` px: int32 (x, y), shape (n, 2)."""
    return corners_in(grey, spacing, np.float32(faintest))


@kernel
def corners_in(grey: np.ndarray, spacing: int, faintest: np.float32) -> np.ndarray:
    """Row by row, so that Harris's response, which is zero within 2 px of the edge, stays small."""
    height, width = grey.shape
    if min(height, width) < 5:
        return np.empty((0, 2), np.int32)
    points = np.empty(((height // spacing + 1) * (width // spacing + 1), 2), np.int32)
    products = np.zeros((3, 3, width), np.float32)  # xx, xy and yy of the last three rows
    sums, responses = np.zeros((3, width), np.float32), np.zeros((3, width), np.float32)
    best = np.full(width, faintest), np.zeros(width, np.int32)
    return points[: _find(grey, spacing, faintest, (products, sums, responses, *best), points)]


@borrowing
def _find(
    grey: np.ndarray, spacing: int, faintest: np.float32, room: tuple, points: np.ndarray
) -> int:
    """Returns how many ``points`` it wrote."""
    (height, width), (products, sums, responses, best, best_y), count = grey.shape, room, 0
    for y in range(-1, height):
        if y + 2 < height - 1:
            _gradient_products(grey[y + 1], grey[y + 2], grey[y + 3], products[(y + 2) % 3])
        if 2 <= y + 1 < height - 2:
            _harris(products, sums, responses[(y + 1) % 3])
        else:
            responses[(y + 1) % 3] = 0
        if y >= 2:
            _keep_peaks(responses, y, sums[0], best, best_y)
        if y >= 0 and ((y + 1) % spacing == 0 or y + 1 == height):
            for left in range(0, width, spacing):
                value, at = faintest, -1
                for x in range(left, min(left + spacing, width)):
                    at = x if best[x] > value else at
                    value = max(value, best[x])
                if at >= 0:
                    points[count, 0], points[count, 1] = at, best_y[at]
                    count += 1
            best[:] = faintest
    return count


@borrowing
def _gradient_products(up: np.ndarray, mid: np.ndarray, down: np.ndarray, out: np.ndarray) -> None:
    """Of Sobel's gradients; entry x is for pixel x + 1."""
    xx, xy, yy = out[0], out[1], out[2]
    for x in range(len(mid) - 2):
        falling = np.float32(down[x + 2]) - np.float32(up[x])
        rising = np.float32(up[x + 2]) - np.float32(down[x])
        across = np.float32(mid[x + 2]) - np.float32(mid[x])
        along = np.float32(down[x + 1]) - np.float32(up[x + 1])
        dx, dy = falling + rising + across + across, falling - rising + along + along
        xx[x], xy[x], yy[x] = dx * dx, dx * dy, dy * dy


@borrowing
def _harris(products: np.ndarray, sums: np.ndarray, out: np.ndarray) -> None:
    """The response over a 3x3 window, for the middle one of three rows."""
    for k in range(3):
        first, second, third, total = products[0, k], products[1, k], products[2, k], sums[k]
        for x in range(len(out)):
            total[x] = (first[x] + second[x] + third[x]) * np.float32(1 / (9 * 8**2))
    xx, xy, yy = sums[0], sums[1], sums[2]
    for x in range(len(out) - 4):
        a = xx[x] + xx[x + 1] + xx[x + 2]
        b = xy[x] + xy[x + 1] + xy[x + 2]
        c = yy[x] + yy[x + 1] + yy[x + 2]
        out[x + 2] = a * c - b * b - _HARRIS_K * (a + c) * (a + c)


@borrowing
def _keep_peaks(
    responses: np.ndarray, y: int, tops: np.ndarray, best: np.ndarray, best_y: np.ndarray
) -> None:
    """Note the local maxima of row y that are the best of their column so far."""
    row = responses[y % 3]
    for x in range(len(row)):
        tops[x] = max(responses[0, x], responses[1, x], responses[2, x])
    for x in range(len(row) - 2):
        value, known, known_y = row[x + 1], best[x + 1], best_y[x + 1]
        better = (value >= max(tops[x], tops[x + 1], tops[x + 2])) & (value > known)
        best[x + 1], best_y[x + 1] = (value, np.int32(y)) if better else (known, known_y)
