"""Geometry of x0, y0, x1, y1 boxes."""

import numpy as np

from sightword.compute.jit import borrowing, kernel


def centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def sizes(boxes: np.ndarray) -> np.ndarray:
    return boxes[..., 2:] - boxes[..., :2]


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def around(centre: np.ndarray, size: np.ndarray) -> np.ndarray:
    return np.concatenate([centre - size / 2, centre + size / 2], -1)


def clipped(boxes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Cut boxes to an image of this (width, height)."""
    return np.minimum(np.maximum(boxes, 0), np.array(size * 2, boxes.dtype))


def contain(boxes: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Whether each box holds each (x, y) point, shape (n_boxes, n_points)."""
    (x, y), (x0, y0, x1, y1) = points.T, boxes.T[..., None]
    return (x >= x0) & (x < x1) & (y >= y0) & (y < y1)


def intersections(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Shared areas, shape (len(a), len(b))."""
    extent = np.minimum(a[:, None, 2:], b[:, 2:]) - np.maximum(a[:, None, :2], b[:, :2])
    return extent.clip(0).prod(-1)


def iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Intersection over union, shape (len(a), len(b))."""
    shared = intersections(a, b)
    return shared / np.maximum(areas(a)[:, None] + areas(b) - shared, 1e-9)


def nms(boxes: np.ndarray, scores: np.ndarray, objects: np.ndarray, limit: float) -> np.ndarray:
    """Indices, best first, of boxes that no better box of the same object overlaps past limit."""
    order = np.argsort(-scores, kind="stable")
    return order[_unsuppressed(boxes[order].astype(np.float32), objects[order].astype(int), limit)]


@borrowing
def pair_iou(a: np.ndarray, b: np.ndarray) -> float:
    """Intersection over union of two boxes, for use inside kernels."""
    width = max(min(a[2], b[2]) - max(a[0], b[0]), 0.0)
    shared = width * max(min(a[3], b[3]) - max(a[1], b[1]), 0.0)
    both = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1])
    return shared / max(both - shared, 1e-9)


@kernel
def _unsuppressed(boxes: np.ndarray, objects: np.ndarray, limit: float) -> np.ndarray:
    keep = np.ones(len(boxes), np.bool_)
    for i in range(len(boxes)):
        if keep[i]:
            for j in range(i + 1, len(boxes)):
                if objects[i] == objects[j] and pair_iou(boxes[i], boxes[j]) > limit:
                    keep[j] = False
    return keep


def corners(boxes: np.ndarray) -> np.ndarray:
    """Clockwise from the top left: shape (..., 4, 2)."""
    return boxes[..., [[0, 1], [2, 1], [2, 3], [0, 3]]]


def bounds(points: np.ndarray) -> np.ndarray:
    """The box around points of shape (..., n, 2)."""
    return np.concatenate([points.min(-2), points.max(-2)], -1)


def sides(boxes: np.ndarray) -> np.ndarray:
    """The root of each box's area."""
    return np.sqrt(areas(boxes))


def carried(points: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """Points, shape (n, k, 2), each row under its own affine pose, shape (n, 2, 3)."""
    return points @ poses[:, :, :2].transpose(0, 2, 1) + poses[:, None, :, 2]
