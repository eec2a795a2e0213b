"""Points and pictures under a homography."""

import cv2
import numpy as np

from sightword.features.frame import resized


def mapped(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Apply a 3x3 homography to (n, 2) points, or each of several to its own."""
    moved = points @ matrix[..., :2].swapaxes(-1, -2) + matrix[..., None, :, 2]
    return moved[..., :2] / np.maximum(moved[..., 2:], 0.05)


def warped(
    layers: list[np.ndarray],
    matrix: np.ndarray,
    scale: float,
    window: np.ndarray,
    border: int = cv2.BORDER_CONSTANT,
) -> np.ndarray:
    """The (x0, y0, x1, y1) window of an image under a homography that scales by about ``scale``."""
    level = int(np.clip(np.log2(1.25 / scale), 0, len(layers) - 1))
    step = 2**level
    from_layer = np.array([[step, 0, step / 2], [0, step, step / 2], [0, 0, 1]])
    to_window = np.array([[1, 0, -window[0] - 0.5], [0, 1, -window[1] - 0.5], [0, 0, 1]])
    size = int(window[2] - window[0]), int(window[3] - window[1])
    return cv2.warpPerspective(
        layers[level], to_window @ matrix @ from_layer, size, borderMode=border
    )


def halvings(image: np.ndarray) -> list[np.ndarray]:
    layers = [image]
    while min(layers[-1].shape[:2]) >= 32:
        last = layers[-1]
        even = last[: len(last) // 2 * 2, : last.shape[1] // 2 * 2]
        layers.append(resized(even, 0.5))
    return layers
