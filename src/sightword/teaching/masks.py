"""Telling an object from the background inside its box."""

import cv2
import numpy as np

from sightword import boxes
from sightword.features.frame import resized

_SIDE = 72  # the box's longer side while it is segmented; GrabCut is slow


def estimate_mask(rgb: np.ndarray, box: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A uint8 mask (0 or 255) of the object that a box holds, by GrabCut from its surroundings.

    ``others`` are the boxes of neighbours, which may look like it and are no background.
    """
    small = resized(rgb, min(1.0, _SIDE / (box[2:] - box[:2]).max()))
    zoom = np.divide(small.shape[1::-1], rgb.shape[1::-1])
    (x0, y0), (x1, y1) = box[:2] * zoom, box[2:] * zoom
    y, x = np.indices(small.shape[:2]) + 0.5
    u, v = np.abs(2 * x - x0 - x1) / (x1 - x0), np.abs(2 * y - y0 - y1) / (y1 - y0)
    inside, radius = (u < 1) & (v < 1), np.hypot(u, v)
    labels = np.where(inside, cv2.GC_PR_FGD, cv2.GC_BGD).astype(np.uint8)
    pixels = np.stack([x, y], -1).reshape(-1, 2) / zoom
    crowded = boxes.contain(others, pixels).any(0).reshape(x.shape) & ~inside
    ground = ~inside & ~crowded
    if crowded.any() and ground.any():
        small = small.copy()
        small[crowded] = np.resize(small[ground], (crowded.sum(), 3))
    if ground.sum() < 0.1 * inside.sum():  # a tight crop: only its corners may be background
        mask = _without_corners(small, inside, radius)
    else:
        labels[radius < 0.2] = cv2.GC_FGD
        mask = _cut(small, labels)
        if not _spans(mask, inside):
            mask |= radius < 0.8
    smooth = cv2.resize(255 * (mask | mask[inside].all()).astype(np.uint8), rgb.shape[1::-1])
    y, x = np.indices(rgb.shape[:2]) + 0.5
    inside = (x > box[0]) & (x < box[2]) & (y > box[1]) & (y < box[3])
    return 255 * ((smooth > 127) & inside).astype(np.uint8)


def _without_corners(rgb: np.ndarray, inside: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """Cut away a backdrop only if the corners agree on its colour."""
    corners = inside & (radius > 1.25)
    if (
        corners.sum() < 8
        or np.median(np.abs(rgb[corners] - np.median(rgb[corners], 0)).max(1)) > 14
    ):
        return inside
    labels = np.where(corners | ~inside, cv2.GC_BGD, cv2.GC_PR_FGD).astype(np.uint8)
    labels[radius < 0.1] = cv2.GC_FGD
    mask = _cut(rgb, labels)
    return mask if mask.sum() > 0.15 * inside.sum() else inside


def _cut(rgb: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The largest piece that GrabCut keeps, with its holes filled."""
    if min((labels % 2).sum(), (labels % 2 == 0).sum()) < 8:
        return labels % 2 > 0
    cv2.setRNGSeed(0)  # its k-means draws from this thread's generator
    models = np.zeros((1, 65)), np.zeros((1, 65))
    cv2.grabCut(rgb, labels, (0, 0, 1, 1), *models, 3, cv2.GC_INIT_WITH_MASK)
    pieces, _ = cv2.findContours(labels % 2, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    mask = np.zeros_like(labels)
    if pieces:
        cv2.drawContours(mask, [max(pieces, key=cv2.contourArea)], 0, 1, -1)
    return mask > 0


def _spans(mask: np.ndarray, inside: np.ndarray) -> bool:
    """Whether a mask reaches most of the way across its box, as the true one must."""
    reach = min(mask.any(axis).sum() / max(inside.any(axis).sum(), 1) for axis in (0, 1))
    return bool(reach > 0.7 and mask.sum() > 0.2 * inside.sum())
