"""A calibrated camera: from pixels to rays and back, through its lens's distortion."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from sightword.errors import ImageError, SettingError
from sightword.io.calibration import read_calibration

_PINHOLE_TERMS, _FISHEYE_TERMS = (4, 5, 8, 12, 14), (4,)
_OFF_CENTRE = 0.15  # of the image's side; a principal point further out belongs to another size
_HALF_PIXEL = 0.5  # OpenCV counts from the first pixel's centre, and Sightword from its corner
_UNTIL_EXACT = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-8)


@dataclass(frozen=True, init=False)
class Camera:
    """What ``cv2.calibrateCamera`` gives, or with ``fisheye``, ``cv2.fisheye.calibrate``.

    ``image_size`` is the (width, height) that it was calibrated at.
    """

    matrix: tuple[tuple[float, ...], ...]
    distortion: tuple[float, ...]
    image_size: tuple[int, int] | None
    fisheye: bool

    def __init__(
        self,
        matrix: ArrayLike,
        distortion: ArrayLike = (),
        image_size: tuple[int, int] | None = None,
        fisheye: bool = False,
    ) -> None:
        try:
            rows, terms = np.array(matrix, float).reshape(3, 3), np.array(distortion, float).ravel()
        except (TypeError, ValueError) as error:
            raise SettingError("a camera needs a 3 x 3 matrix and a list of numbers") from error
        if not np.isfinite([*rows.flat, *terms]).all():
            raise SettingError("a camera's numbers must be finite")
        if min(rows[0, 0], rows[1, 1]) <= 0 or rows[2].tolist() != [0, 0, 1]:
            raise SettingError(
                "the camera matrix must be fx 0 cx, 0 fy cy, 0 0 1; is it calibrated?"
            )
        allowed = _FISHEYE_TERMS if fisheye else _PINHOLE_TERMS
        if len(terms) and len(terms) not in allowed:
            counts = " or ".join(map(str, allowed))
            raise SettingError(f"expected {counts} distortion coefficients, not {len(terms)}")
        vars(self).update(
            matrix=tuple(map(tuple, rows.tolist())),
            distortion=tuple(terms.tolist()) or (0.0,) * 4,
            image_size=None if image_size is None else tuple(image_size),
            fisheye=fisheye,
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Camera:
        """Read a calibration file of OpenCV (YAML, XML or JSON) or of ROS."""
        try:
            return cls(**read_calibration(Path(path)))
        except SettingError as error:
            raise SettingError(f"{path}: {error}") from error

    def check(self, size: tuple[int, int]) -> None:
        """Raise `ImageError` unless the calibration is for images of this (width, height)."""
        principal = np.array(self.matrix)[:2, 2]
        if self.image_size not in (None, size):
            own = "is for {} x {}".format(*self.image_size or ())
        elif self.image_size is None and np.abs(principal / size - 0.5).max() > _OFF_CENTRE:
            own = "states no size, and has its centre at {:.0f}, {:.0f}".format(*principal)
        else:
            return
        raise ImageError(f"the image is {size[0]} x {size[1]}, but the calibration {own}")

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """The (x / z, y / z) that each (x, y) in the image looks along."""
        points = pixels.astype(float)[:, None] - _HALF_PIXEL
        lens = np.array(self.matrix), np.array(self.distortion)
        if self.fisheye:
            return cv2.fisheye.undistortPoints(points, *lens)[:, 0]
        ideal = cv2.undistortImagePoints(points, *lens, None, _UNTIL_EXACT)[:, 0]
        return (ideal - lens[0][:2, 2]) / lens[0].diagonal()[:2]

    def project(self, points: np.ndarray) -> np.ndarray:
        """Where each (x, y, z) of the camera's frame lies in the image."""
        project = cv2.fisheye.projectPoints if self.fisheye else cv2.projectPoints
        still, lens = np.zeros(3), (np.array(self.matrix), np.array(self.distortion))
        return project(points.astype(float)[:, None], still, still, *lens)[0][:, 0] + _HALF_PIXEL
