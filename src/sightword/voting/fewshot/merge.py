"""One score per candidate from both voters' evidence, and competition between candidates.

The weights are rounded from a logistic fit on development photos, and serve every data set.
"""

import numpy as np

from sightword import boxes
from sightword.boxes import pair_iou
from sightword.compute.jit import kernel
from sightword.voting.candidates import Candidates
from sightword.voting.fewshot.proposals import Proposals
from sightword.voting.fewshot.shelves import vouched

_SAME_COPY = 0.36  # the overlap above which two boxes of one object are one copy
_SURE_POSE = -1.0  # the log-odds from which a pose is reported
_RIVAL = 2.5  # log-odds lost to a better candidate at the same place
_IN_OTHER, _IN_COPIES = 1.3, 4.0  # and for lying inside another object, or copies of its own
_VETOED = -8.0


def merged(
    proposals: Proposals, side_ranges: np.ndarray, offsets: np.ndarray, opposed: np.ndarray
) -> Candidates:
    """Distinct candidates, best first, scored in log-odds less `Records.voter_offsets`.

    ``side_ranges`` is each object's smallest and largest expected side, shape (n_objects, 2).
    ``opposed`` is `opposed_objects`; impostors are left out of the result.
    """
    every, poses = proposals.candidates, proposals.poses
    pose, pose_weight, region = _support(
        every.boxes,
        every.objects,
        every.scores,
        _pose_quality(poses.candidates.scores, poses.evidence),
    )
    judged, log_region = proposals.judgements.clip(-10, 6), np.log(region + 0.02)
    _, correlation, agreeing, colour_gap, inside = np.vstack([poses.evidence, np.zeros(5)])[pose].T
    by_pose = (
        1.4 * np.log1p(pose_weight / 0.2)
        + 2.9 * correlation
        + 2.7 * agreeing
        - 1.3 * colour_gap
        - 20 * (colour_gap - 0.17).clip(0)
        + 2 * inside
        + 0.07 * judged
        + 0.3 * log_region
        - 8.6
    )
    by_pose[pose < 0] = -30
    sides = np.sqrt(boxes.areas(every.boxes)).clip(1)
    smallest, largest = side_ranges[every.objects].T
    octaves_out = np.log2(np.maximum(np.maximum(smallest / sides, sides / largest), 1))
    by_region = (
        0.4 * judged
        + 1.7 * log_region
        - 1.7 * (octaves_out - 0.4).clip(0, 0.9)
        - 0.4 * np.log2(64 / sides).clip(0)  # small things are mistaken more easily
        + 0.6
    )
    pose_offset, region_offset = offsets[every.objects].T
    log_odds = np.logaddexp(by_pose - pose_offset, by_region - region_offset)

    kept = boxes.nms(every.boxes, log_odds, every.objects, _SAME_COPY)
    impostors, kept = (
        kept[opposed[every.objects[kept]] >= 0],
        kept[opposed[every.objects[kept]] < 0],
    )
    if len(impostors):
        against = every.objects[kept, None] == opposed[every.objects[impostors]]
        near = boxes.iou(every.boxes[kept], every.boxes[impostors]) > _SAME_COPY
        as_good = log_odds[impostors] > np.maximum(log_odds[kept, None] - 1, -1)
        vetoed = (against & near & as_good).any(1)
        log_odds[kept[vetoed]] = _VETOED
        kept = np.concatenate([kept[~vetoed], kept[vetoed]])
    exactness = np.zeros(len(every))
    exactness[: len(poses.evidence)] = 4 * (poses.evidence[:, 2] - 0.5).clip(0)
    placed = _averaged(every.boxes, every.objects, log_odds + exactness, kept)
    # A pose claims only where its voters lie: a repeated pattern proposes shifted copies.
    claims = placed.copy()
    led = kept < len(poses.evidence)
    claims[led] = poses.voter_bounds[kept[led]]
    scores = _after_competition(placed, claims, every.objects[kept], log_odds[kept])
    source = np.where(by_pose[kept] > _SURE_POSE, pose[kept], -1)
    angles = np.append(poses.candidates.angles, np.nan)[source].astype(np.float32)
    outlines = np.concatenate([poses.candidates.outlines, np.full((1, 4, 2), np.nan, np.float32)])
    found = Candidates(every.objects[kept], scores, placed, angles, outlines[source])
    found = vouched(found, proposals.pixels)
    return found[np.argsort(-found.scores, kind="stable")]


def _pose_quality(weights: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    return np.log(weights + 0.02) + 4 * evidence[:, 1] - 4 * evidence[:, 3]


@kernel
def _support(
    xyxy: np.ndarray, objects: np.ndarray, scores: np.ndarray, quality: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per candidate, among those of its object at its place: the best pose (-1 for none), the
    votes of all poses, and the best region score. The first ``len(quality)`` are poses."""
    pose, weight, region = np.full(len(xyxy), -1), np.zeros(len(xyxy)), np.zeros(len(xyxy))
    for i in range(len(xyxy)):
        for j in range(len(xyxy)):
            if objects[i] != objects[j]:
                continue
            shared = 1.0 if i == j else pair_iou(xyxy[i], xyxy[j])
            if j < len(quality) and shared > 0.5:
                weight[i] += scores[j]
                pose[i] = j if pose[i] < 0 or quality[j] > quality[pose[i]] else pose[i]
            elif j >= len(quality) and shared > 0.45:
                region[i] = max(region[i], scores[j])
        if i < len(quality):
            pose[i] = i
        else:
            region[i] = scores[i]
    return pose, weight, region


@kernel
def _averaged(
    xyxy: np.ndarray, objects: np.ndarray, log_weights: np.ndarray, kept: np.ndarray
) -> np.ndarray:
    """Each kept box, averaged with the others of its copy."""
    out = np.zeros((len(kept), 4), np.float32)
    for row, i in enumerate(kept):
        total = 0.0
        for j in range(len(xyxy)):
            if i == j or (objects[i] == objects[j] and pair_iou(xyxy[i], xyxy[j]) > 0.5):
                weight = np.exp(min(log_weights[j] - log_weights[i], 20))
                total += weight
                for side in range(4):
                    out[row, side] += weight * xyxy[j, side]
        for side in range(4):
            out[row, side] /= total
    return out


@kernel
def _after_competition(
    xyxy: np.ndarray, claims: np.ndarray, objects: np.ndarray, log_odds: np.ndarray
) -> np.ndarray:
    """Lower a candidate where a better one has its place or centre, or holds its claim."""
    out = log_odds.astype(np.float32)
    for i in range(len(xyxy)):
        x0, y0, x1, y1 = claims[i]
        rival, in_other, in_copies = 0.0, 0.0, 0.0
        for j in range(i):
            lead = max(log_odds[j] - log_odds[i], 0)
            belief = 1 / (1 + np.exp(-log_odds[j] - 1))
            shared = _ramp(pair_iou(xyxy[i], xyxy[j]), 0.4, 0.7)
            ousted = shared * max(log_odds[i], 0) * _ramp(lead, 0, 0.25)  # one place, one name
            rival = max(rival, belief * shared * (_RIVAL * _ramp(lead, 0, 2) + ousted))
            width = max(min(x1, xyxy[j, 2]) - max(x0, xyxy[j, 0]), 0)
            height = max(min(y1, xyxy[j, 3]) - max(y0, xyxy[j, 1]), 0)
            held = width * height / max((x1 - x0) * (y1 - y0), 1)
            if objects[i] == objects[j]:
                in_copies += belief * held * _ramp(lead, 0, 1)
            else:
                in_other = max(in_other, belief * _ramp(held, 0.6, 0.9) * _ramp(lead, 0, 1))
                if _frames(xyxy[i], xyxy[j]):
                    rival = max(rival, belief * _RIVAL * _ramp(lead, 0, 2))
        out[i] -= rival + max(_IN_OTHER * in_other, _IN_COPIES * _ramp(in_copies, 0.5, 0.85))
    return out


@kernel
def _frames(outer: np.ndarray, inner: np.ndarray) -> bool:
    """Whether a box holds another at its centre, as a sheet of paper does a thing laid on it."""
    x, y = (outer[0] + outer[2]) / 2, (outer[1] + outer[3]) / 2
    across = outer[0] < inner[0] < x < inner[2] < outer[2]
    return across and outer[1] < inner[1] < y < inner[3] < outer[3]


@kernel
def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)
