"""GrabCut, and the plain geometry that starts and checks it."""

import cv2
import numpy as np

SIDE = 72
"""A box's longer side while it is segmented; GrabCut is slow."""

_ROUNDS, _SETTLED = 3, 0.02  # at most, until a smaller share of the pixels changes
_FEWEST = 8  # pixels of either kind that it can learn from
ALL_THE_WAY, _THIN = 0.9, 0.03  # shares of a box's sides, and of its area


def grab_cut(colours: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The bool foreground, from OpenCV's ``GC_`` labels, which are overwritten."""
    if min((labels % 2).sum(), (labels % 2 == 0).sum()) < _FEWEST:
        return labels % 2 > 0
    cv2.setRNGSeed(0)  # its k-means draws from this thread's generator
    models = np.zeros((1, 65)), np.zeros((1, 65))
    for later in range(_ROUNDS):
        before, mode = labels.copy(), cv2.GC_EVAL if later else cv2.GC_INIT_WITH_MASK
        cv2.grabCut(colours, labels, (0, 0, 1, 1), *models, 1, mode)
        if (labels != before).mean() < _SETTLED:
            break
    return labels % 2 > 0


def largest_piece(solid: np.ndarray) -> np.ndarray:
    """With its holes filled."""
    pieces, _ = cv2.findContours(solid.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    mask = np.zeros(solid.shape, np.uint8)
    if pieces:
        cv2.drawContours(mask, [max(pieces, key=cv2.contourArea)], 0, 1, -1)
    return mask > 0


def convex(solid: np.ndarray) -> np.ndarray:
    """All its pieces, and what lies between them."""
    mask = np.zeros(solid.shape, np.uint8)
    if solid.any():
        cv2.fillConvexPoly(mask, cv2.convexHull(cv2.findNonZero(solid.view(np.uint8))), 1)
    return mask > 0


def about_box(box: np.ndarray, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each pixel is in a box, and its radius, which is 1 on the oval that fills the box."""
    (x0, y0, x1, y1), (y, x) = box, (np.arange(side) + 0.5 for side in image.shape[:2])
    u, v = np.abs(2 * x - x0 - x1) / (x1 - x0), np.abs(2 * y[:, None] - y0 - y1) / (y1 - y0)
    return (u < 1) & (v < 1), np.sqrt(u * u + v * v)


def reach(mask: np.ndarray, inside: np.ndarray) -> float:
    """The share of its box that a mask reaches across, the way that is less."""
    return float(min(mask.any(axis).sum() / max(inside.any(axis).sum(), 1) for axis in (0, 1)))


def spans(mask: np.ndarray, inside: np.ndarray) -> bool:
    """Whether a mask reaches most of the way across its box, as the true one must. A thin
    thing that lies from corner to corner covers little of it."""
    across = reach(mask, inside)
    least = _THIN if across > ALL_THE_WAY else 0.2
    return bool(across > 0.7 and mask.sum() > least * inside.sum())
