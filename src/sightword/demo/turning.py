"""A clip to teach from: a hand turns a drawn carton round, over a cluttered table."""

from collections.abc import Iterator

import cv2
import numpy as np

from sightword.demo.canvas import Canvas
from sightword.demo.packages import generated_object
from sightword.demo.scenes import compose_scene

SIZE = 480, 360
_HALF = np.array([45, 55, 32])  # of the carton's width, height and depth, in pixels
_TILT = np.radians(20)  # by which the camera looks down
_LID, _SKIN = (214, 200, 170), "#d9a27e"
_FACES = 3, 8, 14, 21  # the seeds of its four prints


def turning_carton(
    frames: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each RGB frame of one whole turn, and the mask of what it shows of the carton."""
    table = compose_scene({}, [], rng, size=SIZE).image
    prints = [generated_object(seed)[6:-6, 6:-6, :3] for seed in _FACES]  # without round corners
    hand = _hand()
    for turn in np.linspace(0, 2 * np.pi, frames, endpoint=False):
        image, mask = table.copy(), np.zeros(SIZE[::-1], np.uint8)
        centre = np.array([240 + 70 * np.sin(turn), 150 + 15 * np.sin(2 * turn)])
        top, bottom = (_rim(turn, height) + centre for height in (-_HALF[1], _HALF[1]))
        cv2.fillConvexPoly(image, np.rint(top).astype(np.int32), _LID, cv2.LINE_AA)
        cv2.fillConvexPoly(mask, np.rint(top).astype(np.int32), 255)
        for side, face in enumerate(prints):
            corners = np.array([top[side], top[(side + 1) % 4], bottom[side]], np.float32)
            if corners[1, 0] - corners[0, 0] > 1:  # it faces the camera
                _paint(image, mask, face, corners, 0.8 + 0.2 * np.cos(turn + side * np.pi / 2))
        shift = np.column_stack([np.eye(2), centre + np.array([-hand.shape[1] / 2, 48])])
        layer = cv2.warpAffine(hand, shift, SIZE)
        covered = layer[..., 3] > 127
        image[covered], mask[covered] = layer[covered, :3], 0
        yield image, mask > 0


def _rim(turn: float, height: float) -> np.ndarray:
    """The carton's four corners at one height, as the camera sees them."""
    plan = np.array([-1, 1, 1, -1]) * _HALF[0] + np.array([1j, 1j, -1j, -1j]) * _HALF[2]
    plan *= np.exp(-1j * turn)
    return np.column_stack([plan.real, height * np.cos(_TILT) + plan.imag * np.sin(_TILT)])


def _paint(
    image: np.ndarray, mask: np.ndarray, face: np.ndarray, corners: np.ndarray, light: float
) -> None:
    width, height = np.ceil(np.linalg.norm(corners[1:] - corners[0], axis=1)).astype(int).tolist()
    small = cv2.resize(face, (width, height), interpolation=cv2.INTER_AREA)
    own = np.array([[0, 0], [width, 0], [0, height]], np.float32)
    matrix = cv2.getAffineTransform(own, corners)
    inside = cv2.warpAffine(np.ones((height, width), np.float32), matrix, SIZE) > 0.1
    placed = cv2.warpAffine(small, matrix, SIZE, borderMode=cv2.BORDER_REPLICATE)
    image[inside], mask[inside] = light * placed[inside], 255


def _hand() -> np.ndarray:
    c = Canvas(90, 200, 2)
    c.rect((20, 50, 72, 240), _SKIN, 20)
    c.oval((10, 24, 80, 90), _SKIN)
    for x, top in ((12, 10), (29, 2), (46, 2), (63, 10)):
        c.rect((x, top, x + 15, 60), _SKIN, 7)
    return c.finish(relief=3)
