"""Why something was found or missed, in plain words."""

from typing import NamedTuple

import cv2
import numpy as np

from sightword.detector import Detector
from sightword.drawing import colour_of
from sightword.explaining import contributions, voters_of
from sightword.pipeline import find
from sightword.refine import refined
from sightword.studio import pictures
from sightword.studio.schemas import Verdict

_MOST_FOUND, _MOST_MISSED, _MOST_REASONS = 30, 3, 3
_FAINTEST_MISS = 0.05  # a score
_LEAST_WEIGHT = 0.25  # in log-odds
_SIDE, _MOST_DOTS = 320, 150


class _Topic(NamedTuple):
    in_favour: str
    against: str
    evidence: str  # the scorer's columns


_TOPICS = (
    _Topic("Many small details match", "Few small details match", "pose_votes patches excess"),
    _Topic(
        "It looks right as a whole",
        "It does not look right as a whole",
        "region_votes any_votes box_head",
    ),
    _Topic(
        "Its edges fit a taught view",
        "Its edges fit no taught view well",
        "edges outline worst_outline edges_exact stretch",
    ),
    _Topic(
        "Its pattern matches",
        "Its pattern differs in places",
        "correlation agreeing likeness residual worst_block other_print texture busier detail",
    ),
    _Topic(
        "Its colours match",
        "Its colours or light differ",
        "edge_colours colour_gap hue_gap palette palette_expected",
    ),
    _Topic(
        "Its size is as taught",
        "Its size is unusual",
        "side size_gap size_surprise proportion",
    ),
    _Topic(
        "It stands out all round", "It runs on into its surroundings", "closure contrast runs_on"
    ),
    _Topic("It is all in the picture", "The picture's edge cuts it", "inside"),
    _Topic(
        "No other object fits as well",
        "Another object fits about as well",
        "box_head_lead region_behind pose_behind pixels_behind "
        "mark_behind size_behind palette_behind detail_lead",
    ),
    _Topic(
        "It stands on its own",
        "Other candidates lie in or around it",
        "held holds outfitted part_of",
    ),
    _Topic(
        "Nothing better claims its place",
        "A better match overlaps it, or it resembles a marked false alarm",
        "competition",
    ),
    _Topic(
        "The rest of the picture speaks for it",
        "Nothing here is sure, or others are far surer",
        "context",
    ),
    _Topic(
        "It is as clear as any copy here",
        "Other copies here are clearer",
        "peers behind_best outclassed region_lag pose_lag box_head_lag palette_lag",
    ),
)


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
        weights = {
            topic: sum(shares[column][row] for column in topic.evidence.split() if column in shares)
            for topic in _TOPICS
        }
        xyxy, name = np.array(record["xyxy"]), record["name"]
        voters = np.flatnonzero(voters_of(ballots, chosen.objects[row, None], xyxy[None]))
        points = ballots.points[voters[np.argsort(-ballots.weights[voters])[:_MOST_DOTS]]]
        result.append(
            Verdict(
                name=name,
                score=record["score"],
                xyxy=record["xyxy"],
                found=bool(chosen.scores[row] >= min_score),
                reasons_for=[topic.in_favour for topic in _weightiest(weights, 1)],
                reasons_against=[topic.against for topic in _weightiest(weights, -1)],
                picture=pictures.data_address(_dotted(rgb, xyxy, points, name)),
            )
        )
    return result


def _weightiest(weights: dict[_Topic, float], sign: int) -> list[_Topic]:
    ranked = sorted(weights, key=lambda topic: -sign * weights[topic])
    return [topic for topic in ranked[:_MOST_REASONS] if sign * weights[topic] >= _LEAST_WEIGHT]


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
