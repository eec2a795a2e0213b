"""The lines and zones that are counted at, in pixels of the frame."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from sightword import boxes
from sightword.errors import SettingError

_FARTHEST = 1e6  # pixels; beyond any frame, and within the whole numbers that OpenCV draws with


class Line:
    """A segment x0, y0, x1, y1. Drawn from top to bottom, its front is on the right."""

    def __init__(self, given: ArrayLike) -> None:
        self.points = _points(given)
        if len(self.points) != 2:
            raise SettingError(f"a line is four numbers, X0,Y0,X1,Y1, not {given!r:.60}")
        self._along = self.points[1] - self.points[0]
        self._length = float(np.hypot(*self._along))
        if self._length < 1:
            raise SettingError(f"{self} has no length")
        self.forward = np.array([self._along[1], -self._along[0]]) / self._length

    def __str__(self) -> str:
        return f"the line {_spelt(self.points)}"

    def offset(self, point: np.ndarray) -> float:
        """How far the point is in front of the line; negative behind it."""
        return float((point - self.points[0]) @ self.forward)

    def is_passed(self, start: np.ndarray, end: np.ndarray) -> bool:
        """Whether a step from one side to the other goes between the line's ends."""
        before, after = self.offset(start), self.offset(end)
        meeting = start + (end - start) * before / (before - after)
        return bool(0 <= (meeting - self.points[0]) @ self._along <= self._length**2)

    def clipped(self, size: tuple[int, ...]) -> np.ndarray:
        """The ends of the part within a frame, and not just along its edge; none if it has none."""
        start, end = self.points.round().astype(int).tolist()
        shows, *ends = cv2.clipLine((1, 1, size[0] - 1, size[1] - 1), start, end)
        return np.array(ends if shows else [], float).reshape(-1, 2)

    def is_in_frame(self, size: tuple[int, int]) -> bool:
        return len(self.clipped(size)) > 0


class Zone:
    """A polygon, given by its corners in order."""

    def __init__(self, given: ArrayLike) -> None:
        self.points = _points(given).astype(np.float32)
        if len(self.points) < 3:
            raise SettingError(
                f"a zone is three or more corners, X,Y,X,Y,X,Y..., not {given!r:.60}"
            )
        if cv2.contourArea(self.points) < 1:
            raise SettingError(f"{self} has no area; give its corners in order around it")
        if _crosses_itself(self.points.astype(float)):
            raise SettingError(f"{self} crosses itself; give its corners in order around it")

    def __str__(self) -> str:
        return f"the zone {_spelt(self.points)}"

    def depth(self, point: np.ndarray) -> float:
        """How far the point is inside the zone; negative outside it."""
        return cv2.pointPolygonTest(self.points, point.tolist(), True)

    def is_in_frame(self, size: tuple[int, int]) -> bool:
        frame = boxes.corners(np.array([0, 0, *size], np.float32))
        return cv2.intersectConvexConvex(cv2.convexHull(self.points), frame)[0] > 0


def _crosses_itself(corners: np.ndarray) -> bool:
    """Two edges cross if each has its ends on different sides of the other."""
    edges, offsets = np.roll(corners, -1, 0) - corners, corners - corners[:, None]
    sides = edges[:, :1] * offsets[..., 1] - edges[:, 1:] * offsets[..., 0]
    straddles = sides * np.roll(sides, -1, 1) < 0
    return bool((straddles & straddles.T).any())


def _points(given: ArrayLike) -> np.ndarray:
    """Shape (n, 2), or no points at all if these are not pairs of sensible numbers."""
    try:
        numbers = given.split(",") if isinstance(given, str) else given
        points = np.array(numbers, float).reshape(-1, 2)
    except (TypeError, ValueError):
        return np.empty((0, 2))
    return points if (np.abs(points) <= _FARTHEST).all() else points[:0]


def _spelt(points: np.ndarray) -> str:
    return ",".join(f"{value:g}" for value in points.ravel())
