"""Carry detections by optical flow over the frames between two that were searched."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from sightword import boxes
from sightword.detections import Detections

_MOST_COPIES = 8  # following more would cost about as much as searching
_SAME_PLACE = 0.5  # the overlap of a copy's first and last box; a faster one is searched for
_MARGIN = 0.3  # of its side, around those two boxes: the window that it is followed in
_SIDE = 112  # pixels that a larger copy is reduced to
_POINTS, _FEWEST_POINTS, _SPACING = 32, 10, 7
_SLIP = 3.0  # pixels of the window by which a point may leave the affine motion, as solids turn
_AGREEING = 0.6  # the share of points that must not slip, in every frame
_ARRIVED = 0.6  # the overlap of where flow ends and where the search finds the copy
_DRIFT = 0.12  # of its side: how far the corners of the same pose may then be apart


def followed(
    images: Sequence[np.ndarray], first: Detections, last: Detections
) -> list[Detections] | None:
    """The detections of ``images[1:-1]``, or None unless flow leads from each first to a last."""
    if len(first) != len(last) or len(first) > _MOST_COPIES:
        return None
    if not len(first):
        return [first] * (len(images) - 2)
    overlaps = boxes.iou(first.xyxy, last.xyxy) * (first.names[:, None] == last.names)
    partners = overlaps.argmax(1)
    last = last[partners]
    if overlaps.max(1).min() < _SAME_PLACE or len(set(partners.tolist())) < len(first):
        return None
    paths = []
    for row in range(len(first)):
        if (path := _motions(images, first.xyxy[row], last.xyxy[row])) is None:
            return None
        paths.append(path)
    *motions, whole = np.stack(paths, 1)
    arrived = boxes.bounds(_moved(boxes.corners(first.xyxy), whole))
    if boxes.iou(boxes.clipped(arrived, first.image_size), last.xyxy).diagonal().min() < _ARRIVED:
        return None
    start, end = _landmarks(first), _landmarks(last)
    # A pose that is not the same at both ends has no average, and comes from the nearer one.
    drift = np.abs(_moved(start, whole) - end).max(2) / boxes.sides(last.xyxy)[:, None]
    gap = drift[:, 4:].max(1)  # NaN unless both have a pose
    same_pose = (gap < _DRIFT) & (first.references == last.references)
    # Where two poses put the centre apart, one is wrong, and must not be spread over its frames.
    if (np.isfinite(gap) & (drift[:, 8] > _DRIFT)).any():
        return None
    results, back = [], np.linalg.inv(whole)
    for motion, share in zip(motions, np.linspace(0, 1, len(images))[1:-1], strict=True):
        nearer, own = (first, motion) if share < 0.5 else (last, motion @ back)
        points = _moved(_landmarks(nearer), own)
        blend = (1 - share) * _moved(start, motion) + share * _moved(end, motion @ back)
        points[:, :4], points[same_pose] = blend[:, :4], blend[same_pose]
        xyxy = boxes.clipped(boxes.bounds(points[:, :4]), first.image_size)
        posed = np.isfinite(points).all((1, 2))
        found = replace(
            nearer,
            xyxy=xyxy,
            outlines=points[:, 4:8],
            centres=np.where(posed[:, None], points[:, 8], boxes.centres(xyxy)),
            angles=(nearer.angles + _degrees(own) + 180) % 360 - 180,
            scores=(first.scores + share * (last.scores - first.scores)).astype(np.float32),
        )
        results.append(found[np.argsort(-found.scores, kind="stable")])
    return results


def _moved(points: np.ndarray, motions: np.ndarray) -> np.ndarray:
    return boxes.carried(points, motions[:, :2]).astype(np.float32)


def _degrees(motions: np.ndarray) -> np.ndarray:
    """The clockwise turn that is nearest to each."""
    sin, cos = motions[:, 1, 0] - motions[:, 0, 1], motions[:, 0, 0] + motions[:, 1, 1]
    return np.degrees(np.arctan2(sin, cos)).astype(np.float32)


def _landmarks(found: Detections) -> np.ndarray:
    """Shape (n, 9, 2): the box's corners, the outline and the centre."""
    return np.hstack([boxes.corners(found.xyxy), found.outlines, found.centres[:, None]])


def _motions(
    images: Sequence[np.ndarray], first: np.ndarray, last: np.ndarray
) -> np.ndarray | None:
    """One copy's affine motion from the first image to each later one, shape (n - 1, 3, 3)."""
    side = float(boxes.sides(first))
    window = boxes.bounds(np.reshape([first, last], (4, 2))) + _MARGIN * side * np.repeat(
        [-1, 1], 2
    )
    x0, y0, x1, y1 = boxes.clipped(window, images[0].shape[1::-1]).astype(int).tolist()
    step = max(1, round(side / _SIDE))  # a whole number, for which reducing is quick
    width, height = (x1 - x0) // step, (y1 - y0) // step
    if min(width, height) < 2 * _SPACING:
        return None

    def seen(image: np.ndarray) -> np.ndarray:
        part = image[y0 : y0 + step * height, x0 : x0 + step * width]
        grey = cv2.cvtColor(part, cv2.COLOR_RGB2GRAY)
        return cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA)

    before, within = seen(images[0]), np.zeros((height, width), np.uint8)
    left, top, right, bottom = ((first - (x0, y0, x0, y0)) // step).astype(int)
    within[top:bottom, left:right] = 1
    origins = cv2.goodFeaturesToTrack(before, _POINTS, 0.02, _SPACING, mask=within)
    if origins is None or len(origins) < _FEWEST_POINTS:
        return None
    to_image = np.array([[step, 0, x0 + step / 2], [0, step, y0 + step / 2], [0, 0, 1]])
    from_image, points, motions = np.linalg.inv(to_image), origins, []
    for image in images[1:]:
        now = seen(image)
        points, kept, _ = cv2.calcOpticalFlowPyrLK(
            before, now, points, points.copy(), winSize=(11, 11), maxLevel=2
        )
        motion, agreeing = cv2.estimateAffine2D(
            origins, points, ransacReprojThreshold=_SLIP, maxIters=50
        )
        if motion is None or np.logical_and(agreeing, kept).mean() < _AGREEING:
            return None
        motions.append(to_image @ np.vstack([motion, (0, 0, 1)]) @ from_image)
        before = now
    return np.array(motions)
