"""Print in strong perspective, where an affine pose is right only in one part of the view."""

import cv2
import numpy as np

from sightword import boxes
from sightword.measure.edge_fit import step_of
from sightword.teaching.views import View

_ROUNDS = 3
_POINTS, _FEWEST = 150, 12
_SLIP = 3  # pixels; a page is seldom quite flat, and the fit should be to all of it
_AGREEING = 0.6  # the share of points that one homography must explain
_CENTRES = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])  # from OpenCV's pixels to ours


def flowed_pose(view: View, image: np.ndarray, pose: np.ndarray) -> np.ndarray | None:
    """Warp the image back onto the view, follow the view's corners into it, and fit again."""
    taught, within = _detail(view.rgb), np.zeros_like(view.mask)
    x0, y0, x1, y1 = view.box.astype(int)
    within[y0:y1, x0:x1] = 1
    points = cv2.goodFeaturesToTrack(taught, _POINTS, 0.02, 6, mask=within)
    if points is None or len(points) < _FEWEST:
        return None
    from_pixels = np.linalg.inv(view.from_units) @ _CENTRES
    zoom = min(1.0, 1.5 / step_of(pose.astype(np.float32), 1 / float(boxes.sides(view.box))))
    small = (
        cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        if zoom < 1
        else image
    )
    to_small = np.linalg.inv(_CENTRES) @ np.diag([zoom, zoom, 1])
    for _ in range(_ROUNDS):
        back = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        seen = cv2.warpPerspective(
            small,
            to_small @ pose @ from_pixels,
            taught.shape[::-1],
            None,
            back,
            cv2.BORDER_REPLICATE,
        )
        moved = cv2.calcOpticalFlowPyrLK(
            taught, _detail(seen), points, points.copy(), winSize=(15, 15), maxLevel=2
        )[0]
        # At a slant, one pixel of the image is several of the view, and flow is only that exact.
        slip = _SLIP * max(1.0, boxes.sides(view.box) / np.linalg.norm(linear_part(pose), -2))
        change, agreeing = cv2.findHomography(points, moved, cv2.RANSAC, slip, maxIters=300)
        if change is None or agreeing.sum() < _FEWEST:
            return None
        pose = pose @ from_pixels @ change @ np.linalg.inv(from_pixels)
    return (pose / pose[2, 2]).astype(np.float32) if agreeing.mean() > _AGREEING else None


def linear_part(pose: np.ndarray) -> np.ndarray:
    """A homography's linear part at the view's centre, or those of several."""
    depth = pose[..., 2:, 2:]
    return (pose[..., :2, :2] - pose[..., :2, 2:] * pose[..., 2:, :2] / depth) / depth


def _detail(rgb: np.ndarray) -> np.ndarray:
    """Grey, less its local mean, since flow takes brightness to be constant."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    return cv2.addWeighted(grey, 1.5, cv2.blur(grey, (21, 21)), -1.5, 128)
