"""Jobs of solid printed things: a carton is taught once, and then seen from other angles."""

from pathlib import Path

import common
import cv2
import numpy as np
from drawn_jobs import crop

import sightword
from sightword import boxes
from sightword.teaching.clutter import draw_clutter

_SIZE = 640, 480
_PRINT = 256
_DISTANCE = 4  # in the carton's longest sides
# The corners of the three faces that can be seen, clockwise from their prints' top left.
_FACES = 0.5 * np.array(
    [
        [(-1, -1, -1), (1, -1, -1), (1, 1, -1), (-1, 1, -1)],
        [(-1, 1, -1), (1, 1, -1), (1, 1, 1), (-1, 1, 1)],
        [(1, -1, -1), (1, -1, 1), (1, 1, 1), (1, 1, -1)],
    ]
)


def carton_job(
    data: Path, number: int, scenes: int
) -> tuple[sightword.Dataset, list[sightword.Sample]]:
    """What to teach, and the scenes to search. Development backgrounds serve as the prints."""
    rng = np.random.default_rng([10, number])
    paths = rng.permutation(common.backgrounds(data)[::4])[:9]
    prints = [cv2.resize(sightword.read_image(path), (_PRINT, _PRINT)) for path in paths]
    shape, tilt = np.array([1, rng.uniform(0.6, 1), rng.uniform(0.1, 0.5)]), rng.uniform(0, 0.7, 2)

    def photo(cartons: list[int], change: float) -> sightword.Sample:
        rgb = draw_clutter(_SIZE[0], prints[0][::16, ::16].reshape(-1, 3), rng)[: _SIZE[1]].copy()
        side, xyxy = rng.uniform(130, 280) / np.sqrt(len(cartons)), []
        for place, carton in enumerate(cartons):
            centre = np.array([(place + 0.5) / len(cartons), rng.uniform(0.35, 0.65)]) * _SIZE
            angles = np.append(tilt + change * rng.uniform(-1, 1, 2), rng.uniform(-3, 3))
            box = _draw(rgb, prints[3 * carton : 3 * carton + 3], shape, angles, side, centre, rng)
            xyxy += [box] * (carton == 0)
        rgb = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.4, 0.5 + 2 * change))
        rgb = cv2.LUT(rgb, np.uint8(255 * (np.arange(256) / 255) ** np.exp(rng.normal(0, 0.3))))
        return sightword.Sample(rgb, ["carton"] * len(xyxy), xyxy)

    lesson = photo([0], 0)
    shown = [photo(rng.permutation(3)[: rng.integers(1, 3)].tolist(), 0.55) for _ in range(scenes)]
    return sightword.Dataset([crop(lesson, 0) if number % 2 else lesson]), shown


def _draw(
    rgb: np.ndarray,
    prints: list[np.ndarray],
    shape: np.ndarray,
    angles: np.ndarray,
    side: float,
    centre: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Returns its box."""
    tilted = cv2.Rodrigues(np.array([-angles[0], angles[1], 0]))[0]
    points = _FACES * shape @ (cv2.Rodrigues(np.array([0, 0, angles[2]]))[0] @ tilted).T
    faces = np.float32(centre + side * points[..., :2] / (1 + points[..., 2:] / _DISTANCE))
    for corners, picture in zip(faces, prints, strict=True):
        if cv2.contourArea(corners, oriented=True) > 1:
            square = boxes.corners(np.float32([0, 0, _PRINT, _PRINT]))
            matrix = cv2.getPerspectiveTransform(square, corners)
            lit = cv2.convertScaleAbs(cv2.blur(picture, (2, 2)), alpha=rng.uniform(0.6, 1.2))
            cv2.warpPerspective(lit, matrix, _SIZE, rgb, borderMode=cv2.BORDER_TRANSPARENT)
    return boxes.clipped(boxes.bounds(faces.reshape(-1, 2)), _SIZE)
