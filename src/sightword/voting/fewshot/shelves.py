"""Packed copies hide each other's outlines and score less than one alone, so sure ones vouch."""

from dataclasses import replace

import cv2
import numpy as np

from sightword import boxes
from sightword.voting.candidates import Candidates

_NEIGHBOURS = 3
_QUORUM = 2.0  # the summed probability of an object's likely copies, from which they vouch
_DOUBTFUL = -3.0  # the log-odds above which a candidate can be a twin
_TWIN = 0.7  # the share of a sure copy's variance that its twin repeats
_SIDE = 20  # of a copy, in the pixels that are compared
_CORE = 0.65  # the part of its side that is compared, since a loose box holds its neighbours too
_SLACK = 0.2  # of its side, by which a twin's box may be misplaced


def vouched(found: Candidates, image: np.ndarray) -> Candidates:
    """Raise the log-odds of candidates that touch sure copies, or that repeat their pixels."""
    scores, sure = found.scores.copy(), found.scores > 0
    belief = (scores > -1) / (1 + np.exp(-scores.clip(-1)))
    crowds = np.flatnonzero(np.bincount(found.objects, belief) > _QUORUM)
    for number in set(crowds) & set(found.objects[sure]):
        own = np.flatnonzero((found.objects == number) & (scores > _DOUBTFUL))
        xyxy, log_odds = found.boxes[own], found.scores[own]
        scores[own] += (log_odds > -1) & (_neighbours(xyxy, xyxy[sure[own]]) >= _NEIGHBOURS)
        unclaimed = boxes.iou(xyxy, found.boxes[sure]).max(1) < 0.25
        if unclaimed.any():
            twins = _twins(image, xyxy, log_odds)
            if belief[own[twins]].sum() > _QUORUM:
                raised = own[twins[unclaimed[twins]]]
                # Just past the threshold, and in the order that they had.
                scores[raised] = np.maximum(scores[raised], 0.5 + 0.1 * found.scores[raised])
    return replace(found, scores=scores)


def _neighbours(xyxy: np.ndarray, sure: np.ndarray) -> np.ndarray:
    """How many sure boxes of about its own size each box touches."""
    reach = boxes.around(boxes.centres(xyxy), 1.3 * boxes.sizes(xyxy))
    beside = (boxes.intersections(reach, sure) > 0) & (boxes.iou(xyxy, sure) < 0.25)
    return (beside & _same_size(xyxy, sure)).sum(1)


def _same_size(xyxy: np.ndarray, others: np.ndarray, factor: float = 1.6) -> np.ndarray:
    ratio = boxes.areas(xyxy)[:, None] / boxes.areas(others).clip(1)
    return (ratio > 1 / factor) & (ratio < factor)


def _twins(image: np.ndarray, xyxy: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """The rows whose pixels repeat those of the most typical sure copy, itself included."""
    sure = np.flatnonzero(log_odds > 0)
    model = sure[(_same_size(xyxy, xyxy[sure]).sum(0) + 0.01 * log_odds[sure]).argmax()]
    zoom = min(1.0, _SIDE / np.sqrt(boxes.areas(xyxy[model])))
    small = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (0, 0), 0.8)  # copies lie at different fractions of a pixel
    inner = boxes.around(boxes.centres(xyxy[model]), _CORE * boxes.sizes(xyxy[model]))
    x0, y0, x1, y1 = np.rint(inner * zoom).astype(int).clip(0, np.tile(small.shape[1::-1], 2) - 1)
    pattern = small[y0 : y1 + 1, x0 : x1 + 1]
    cosines = cv2.matchTemplate(small, pattern, cv2.TM_CCORR_NORMED)  # so that light may vary
    errors = (1 - cosines**2) * np.square(pattern, dtype=np.float32).mean()
    errors = cv2.erode(errors, np.ones((2 * round(_SLACK * _SIDE) + 1,) * 2, np.uint8))
    corners = (boxes.centres(xyxy) - boxes.centres(xyxy[model])) * zoom + (x0, y0)
    x, y = np.rint(corners).astype(int).clip(0, np.subtract(errors.shape[::-1], 1)).T
    repeats = errors[y, x] < (1 - _TWIN) * pattern.var((0, 1)).mean()
    rows = np.flatnonzero(repeats & _same_size(xyxy, xyxy[model, None], 2.5)[:, 0])
    return rows[boxes.nms(xyxy[rows], log_odds[rows], np.zeros_like(rows), 0.25)]
