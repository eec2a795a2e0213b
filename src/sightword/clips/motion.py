"""How the object and its surroundings moved between two pictures of one window."""

import cv2
import numpy as np

_CORNERS, _FEWEST_CORNERS = 150, 12
_FIT = 1.0  # pixels by which a corner may miss the surroundings' common motion
_INERTIA = 0.02  # mean squared difference added per squared pixel from the expected shift


def ground_motion(before: np.ndarray, after: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """The 3 x 3 affine motion of the ``ground`` pixels; none, if they are too plain to tell."""
    first, second = (cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in (before, after))
    starts = cv2.goodFeaturesToTrack(first, _CORNERS, 0.01, 6, mask=ground.view(np.uint8))
    if starts is None or len(starts) < _FEWEST_CORNERS:
        return np.eye(3)
    ends = cv2.calcOpticalFlowPyrLK(first, second, starts, starts.copy(), winSize=(13, 13))[0]
    matrix, agree = cv2.estimateAffine2D(starts, ends, ransacReprojThreshold=_FIT)
    if matrix is None or agree.sum() < _FEWEST_CORNERS or np.linalg.det(matrix[:, :2]) < 0.5:
        return np.eye(3)
    return np.vstack([matrix, [0, 0, 1]])


def object_shift(
    before: np.ndarray, after: np.ndarray, mask: np.ndarray, expected: np.ndarray
) -> np.ndarray:
    """The 3 x 3 shift at which the masked pixels match best, near the (x, y) expected."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    part = np.s_[y : y + height, x : x + width]
    errors = cv2.matchTemplate(after, before[part], cv2.TM_SQDIFF, mask=mask[part].view(np.uint8))
    shifts = np.indices(errors.shape)[::-1].reshape(2, -1).T - (x, y)
    costs = errors.ravel() / mask.sum() + _INERTIA * ((shifts - expected) ** 2).sum(1)
    matrix = np.eye(3)
    matrix[:2, 2] = shifts[costs.argmin()]
    return matrix
