"""Why something was found or missed, in plain words."""

import cv2
import numpy as np

from sightword.detector import Detector
from sightword.drawing import colour_of
from sightword.explaining import contributions, voters_of
from sightword.pipeline import find
from sightword.refine import refined
from sightword.score.topics import reasons
from sightword.studio import pictures
from sightword.studio.schemas import Verdict

_MOST_FOUND, _MOST_MISSED = 30, 3
_FAINTEST_MISS = 0.05  # a score
_SIDE, _MOST_DOTS = 320, 150


def verdicts(detector: Detector, rgb: np.ndarray, min_score: float) -> list[Verdict]:
    """On what was found, best first, and then on the nearest misses."""
    every, job = find(detector.model, rgb, 0)
    count = int((every.scores >= min_score).sum())
    missed = np.flatnonzero(every.scores >= _FAINTEST_MISS)[count : count + _MOST_MISSED]
    chosen = every[np.append(np.arange(min(count, _MOST_FOUND)), missed)]
    if not len(chosen):
        return []
    shares, ballots = contributions(job.model, chosen), job.ballots()
    result = []
    for row, record in enumerate(refined(chosen, job.model, job.pixels, job.size).to_dicts()):
        xyxy, name = np.array(record["xyxy"]), record["name"]
        voters = np.flatnonzero(voters_of(ballots, chosen.objects[row, None], xyxy[None]))
        points = ballots.points[voters[np.argsort(-ballots.weights[voters])[:_MOST_DOTS]]]
        result.append(
            Verdict(
                name=name,
                score=record["score"],
                xyxy=record["xyxy"],
                found=bool(chosen.scores[row] >= min_score),
                reasons_for=list(reasons(shares, row, 1)),
                reasons_against=list(reasons(shares, row, -1)),
                picture=pictures.data_address(_dotted(rgb, xyxy, points, name)),
            )
        )
    return result


def _dotted(rgb: np.ndarray, xyxy: np.ndarray, points: np.ndarray, name: str) -> bytes:
    x0, y0, x1, y1 = pictures.surroundings(xyxy, rgb.shape[1::-1])
    zoom = _SIDE / max(x1 - x0, y1 - y0)
    size = max(1, round((x1 - x0) * zoom)), max(1, round((y1 - y0) * zoom))
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
    canvas = cv2.resize(rgb[y0:y1, x0:x1], size, interpolation=method)
    for point in np.rint((points - (x0, y0)) * zoom).astype(int).tolist():
        cv2.circle(canvas, point, 4, (0, 0, 0), -1, cv2.LINE_AA)
        cv2.circle(canvas, point, 3, colour_of(name), -1, cv2.LINE_AA)
    return pictures.jpeg(canvas)
