"""What pose accuracy is compared with: a rotated template matcher, and SIFT with a homography."""

import cv2
import numpy as np

_COARSE, _STEP = 0.25, 5  # the zoom and the degrees of the first search
_THRESHOLD = 0.6


def _matched(grey: np.ndarray, template: np.ndarray, angle: float) -> np.ndarray:
    """Correlation by the template's top left, with the image turned back by ``angle``."""
    side = int(np.hypot(*grey.shape)) + 1
    upright = cv2.warpAffine(
        grey, _turn(grey.shape, side, angle), (side, side), borderMode=cv2.BORDER_REPLICATE
    )
    return cv2.matchTemplate(upright, template, cv2.TM_CCOEFF_NORMED)


def _turn(shape: tuple[int, ...], side: int, angle: float) -> np.ndarray:
    middle = (np.array(shape[::-1]) - 1) / 2
    matrix = cv2.getRotationMatrix2D(middle.tolist(), angle, 1)
    matrix[:, 2] += (side - 1) / 2 - middle
    return matrix


def _peak(before: float, at: float, after: float) -> float:
    return float(np.clip(0.5 * (before - after) / (before + after - 2 * at - 1e-9), -1, 1))


def match_template(rgb: np.ndarray, taught: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centres and angles, by normalised correlation: every turn on a small image, then ever finer
    turns around each peak, with parabolas through the best place and turn."""
    grey, template = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (rgb, taught))
    small, little = (
        cv2.resize(a, None, fx=_COARSE, fy=_COARSE, interpolation=cv2.INTER_AREA)
        for a in (grey, template)
    )
    peaks, side = [], int(np.hypot(*small.shape)) + 1
    for angle in range(0, 360, _STEP):
        scores = _matched(small, little, angle)
        back = cv2.invertAffineTransform(_turn(small.shape, side, angle))
        for y, x in np.argwhere(
            (scores > _THRESHOLD) & (scores == cv2.dilate(scores, np.ones((5, 5))))
        ):
            middle = np.array([x, y]) + (np.array(little.shape[::-1]) - 1) / 2
            peaks.append((scores[y, x], angle, (back @ (*middle, 1) + 0.5) / _COARSE))
    centres, angles = [], []
    for _, angle, centre in sorted(peaks, key=lambda peak: -peak[0]):
        if all(np.linalg.norm(centre - other) > min(template.shape) / 2 for other in centres):
            for step in (3, 1.5, 0.5, 0.25):
                tries = [
                    _around(grey, template, centre, angle + turn * step) for turn in (-1, 0, 1)
                ]
                angle += (
                    step * _peak(*(score for score, _ in tries))
                    if tries[1][0] >= max(tries[0][0], tries[2][0])
                    else step * np.sign(tries[2][0] - tries[0][0])
                )
                centre = _around(grey, template, centre, angle)[1]
            centres.append(centre)
            angles.append(angle)
    return np.reshape(centres, (-1, 2)), np.array(angles)


def _around(
    grey: np.ndarray, template: np.ndarray, centre: np.ndarray, angle: float
) -> tuple[float, np.ndarray]:
    """The best correlation within a few pixels of a centre, and the centre that gives it."""
    size = np.array(template.shape[::-1]) + 12
    matrix = cv2.getRotationMatrix2D((centre - 0.5).tolist(), float(angle), 1)
    matrix[:, 2] += (size - 1) / 2 - (centre - 0.5)
    upright = cv2.warpAffine(grey, matrix, size.tolist(), borderMode=cv2.BORDER_REPLICATE)
    scores = cv2.matchTemplate(upright, template, cv2.TM_CCOEFF_NORMED)
    y, x = np.add(np.unravel_index(scores[1:-1, 1:-1].argmax(), (11, 11)), 1)
    shift = np.array(
        [x - 6 + _peak(*scores[y, x - 1 : x + 2]), y - 6 + _peak(*scores[y - 1 : y + 2, x])]
    )
    return float(scores[y, x]), centre + shift @ matrix[:, :2]


def sift_homography(rgb: np.ndarray, taught: np.ndarray, box: np.ndarray) -> np.ndarray | None:
    """From the taught photo to the image, by the features in a box."""
    sift, mask = cv2.SIFT_create(), np.zeros(taught.shape[:2], np.uint8)
    x0, y0, x1, y1 = box.astype(int)
    mask[y0:y1, x0:x1] = 1
    (own, these), (seen, those) = (
        sift.detectAndCompute(taught, mask),
        sift.detectAndCompute(rgb, None),
    )
    good = [
        a for a, b in cv2.BFMatcher().knnMatch(these, those, 2) if a.distance < 0.8 * b.distance
    ]
    if len(good) < 4:
        return None
    pairs = np.float32([(own[match.queryIdx].pt, seen[match.trainIdx].pt) for match in good]) + 0.5
    return cv2.findHomography(pairs[:, 0], pairs[:, 1], cv2.USAC_MAGSAC, 3.0)[0]
