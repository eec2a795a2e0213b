"""SIFT matching as a practitioner would set it up, with the detector's `fit` and `detect`.

Every labelled box is a view. A frame's features are matched to each view with Lowe's ratio test,
and RANSAC takes one copy after another out of the matches.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

import sightword
from sightword import boxes
from sightword.features.frame import Frame
from sightword.hypotheses import THRESHOLD
from sightword.io.images import ImageLike

_RESOLUTION = 640
_RATIO = 0.8
_TOLERANCE = 5.0  # of RANSAC, in pixels
_FEWEST, _SURE = 3, 8  # agreeing matches: for a candidate, and for a score of 0.5
_ENOUGH_FOR_TILT = 10
_SAME_COPY, _SAME_PLACE = 0.4, 0.4  # the overlaps at which boxes of one object, or two, compete


@dataclass(frozen=True)
class Features:
    """Rows of x, y, size and angle in degrees, and their RootSIFT descriptors."""

    frames: np.ndarray
    descriptors: np.ndarray

    @classmethod
    def of(cls, frame: Frame) -> Self:
        points, found = cv2.SIFT_create().detectAndCompute(frame.grey, None)
        frames = np.array([(*p.pt, p.size, p.angle) for p in points], np.float32).reshape(-1, 4)
        found = found if points else np.zeros((0, 128), np.float32)
        return cls(frames, np.sqrt(found / found.sum(1, keepdims=True).clip(1)))


@dataclass(frozen=True)
class View:
    number: int
    box: np.ndarray
    features: Features


class SiftPeer:
    def __init__(self) -> None:
        self.names: list[str] = []
        self._views: list[View] = []

    def fit(self, data: sightword.Dataset) -> Self:
        self.names, self._views = data.names, []
        for sample in data:
            frame = Frame.within(sightword.read_image(sample.path), _RESOLUTION)
            every = Features.of(frame)
            for name, box in zip(sample.names, frame.boxes_from_input(sample.xyxy), strict=True):
                inside = boxes.contain(box[None], every.frames[:, :2])[0]
                if inside.sum() >= _FEWEST:
                    own = Features(every.frames[inside], every.descriptors[inside])
                    self._views.append(View(self.names.index(name), box, own))
        return self

    def detect(
        self, image: ImageLike, min_score: float | None = None, *, resolution: int | None = None
    ) -> sightword.Detections:
        frame = Frame.within(sightword.read_image(image), resolution or _RESOLUTION)
        seen = Features.of(frame)
        rows = [(view.number, *copy) for view in self._views for copy in _copies(view, seen)]
        table = np.array(rows, np.float32).reshape(-1, 7)
        objects, votes, angles = table[:, 0].astype(int), table[:, 1], table[:, 2]
        kept, xyxy, votes = _merged(boxes.clipped(table[:, 3:], frame.size), objects, votes)
        names, scores = np.array(self.names, str)[objects[kept]], votes / (votes + _SURE)
        every = sightword.Detections.of(frame.boxes_to_input(xyxy), scores, names, frame.input_size)
        every.angles[:] = angles[kept]
        every = every[np.argsort(-every.scores, kind="stable")]
        wanted = every.scores >= (THRESHOLD if min_score is None else min_score)
        return every[wanted & (boxes.areas(every.xyxy) > 0)]


def _matches(view: Features, seen: Features) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of frames. The frame's features ask, so that two copies do not spoil the ratio test."""
    similarity = seen.descriptors @ view.descriptors.T
    rows, nearest = np.arange(len(similarity)), similarity.argmax(1)
    first = 1 - similarity[rows, nearest]  # half the squared distance
    similarity[rows, nearest] = -1
    passed = first < _RATIO**2 * (1 - similarity.max(1))
    return view.frames[nearest[passed]], seen.frames[passed]


def _copies(view: View, seen: Features) -> Iterator[tuple[float, ...]]:
    """The votes, angle and box of each copy of a view."""
    source, target = _matches(view.features, seen)
    misses = 0
    while len(source) >= _FEWEST and misses < 2:
        pair = source[:, :2].copy(), target[:, :2].copy()
        pose, inliers = cv2.estimateAffinePartial2D(*pair, ransacReprojThreshold=_TOLERANCE)
        if pose is None or not inliers.any():
            return
        used = inliers.ravel() > 0
        scale = np.hypot(*pose[:, 0])
        angle = np.degrees(np.arctan2(pose[1, 0], pose[0, 0]))
        # As in Lowe's paper, a match must also agree with the pose in its own turn and size.
        turned = np.abs((target[:, 3] - source[:, 3] - angle + 180) % 360 - 180) < 30
        sized = np.abs(np.log2(target[:, 2] / source[:, 2] / max(scale, 1e-3))) < 1
        if _places(source, target, used & turned & sized) >= _ENOUGH_FOR_TILT:
            pose, used = _tilted(pose, used, *pair)
        votes = _places(source, target, used & turned & sized)
        if votes >= _FEWEST and 0.1 < scale < 10:
            yield votes, angle, *_placed(view.box, pose)
        else:
            misses += 1
        source, target = source[~used], target[~used]


def _places(source: np.ndarray, target: np.ndarray, rows: np.ndarray) -> int:
    """SIFT repeats a point for each of its orientations; it should vote once."""
    return min(len(np.unique(frames[rows, :2].round(), axis=0)) for frames in (source, target))


def _tilted(
    pose: np.ndarray, used: np.ndarray, source: np.ndarray, target: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A full affine pose from the matches near a similarity, if it is a plausible one."""
    points = np.c_[source, np.ones(len(source))]
    near = np.linalg.norm(points @ pose.T - target, axis=1) < 4 * _TOLERANCE
    affine, _ = cv2.estimateAffine2D(source[near], target[near], ransacReprojThreshold=_TOLERANCE)
    if affine is None or np.linalg.det(affine[:, :2]) <= 0 or np.linalg.cond(affine[:, :2]) > 2:
        return pose, used
    return affine, used | (np.linalg.norm(points @ affine.T - target, axis=1) < _TOLERANCE)


def _placed(box: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """Objects seldom fill their box's corners, so turn the ellipse inside it instead."""
    size = np.linalg.norm(pose[:, :2] * boxes.sizes(box), axis=1)
    return boxes.around(pose @ [*boxes.centres(box), 1], size)


def _merged(
    xyxy: np.ndarray, objects: np.ndarray, votes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One row per copy, with its box and votes: other views back it, and rivals weaken it."""
    kept = boxes.nms(xyxy, votes, objects, _SAME_COPY)
    backing = votes * (boxes.iou(xyxy[kept], xyxy) > 0.5) * (objects[kept, None] == objects)
    backing[np.arange(len(kept)), kept] = votes[kept]
    placed = backing**2 @ xyxy / (backing**2).sum(1, keepdims=True)
    totals = votes[kept] + np.sqrt(backing.sum(1) - votes[kept])
    rivals = (totals * (boxes.iou(placed, placed) > _SAME_PLACE)).max(1, initial=0)
    return kept, placed, np.where(rivals > totals, _FEWEST * totals / rivals.clip(1), totals)
