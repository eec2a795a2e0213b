"""One rule: a hypothesis is only as likely as it is that no better one owns its pixels.

A pose explains the blocks of its view that were seen there, so long, touching and nested things
take nothing from each other. Without a pose to trust, a hypothesis claims its whole box.
"""

from dataclasses import replace

import numpy as np

from sightword.boxes import pair_iou
from sightword.compute.jit import borrowing, kernel
from sightword.compute.ramp import ramp
from sightword.compute.scratch import flat
from sightword.compute.selection import largest_at
from sightword.hypotheses import BLOCKS, Hypotheses
from sightword.overlaps import Overlaps
from sightword.teaching.exemplars import SIDE, Exemplars

# The shares of common pixels over which a contest goes from nothing to all.
_COPIES, _RIVALS = (0.3, 0.5), (0.6, 0.85)
_DOUBT = 0.7  # of a rival's probability: the names at one place are not judged independently
_TRUSTED = 0.65  # the agreement of edges from which a pose says which pixels it explains
_INSIDE = 0.6  # the share from which one copy lies in another, as no true one does
_OPEN_END = 0.5  # from which a fit that runs on is no thing of its own inside another
_SAME_COPY = 0.64  # the share from which a row is only another guess at a better one's copy
_SAME_BOX = 0.5  # the overlap from which a guess has a say in its leader's box
_POSED_BOX = 20  # a trusted pose is exact, so its box counts for that many guesses
_PATCHES = 0.05  # in the choice of a pose: four agreeing patches count as 0.1 of edges' match
_OF_POSE = "edges", "agreeing", "patches"
_SAMPLES = 2 * BLOCKS  # across a view, to compare two poses


def suppressed(found: Hypotheses, exemplars: Exemplars, *, rivalry: bool) -> Hypotheses:
    """One row per copy and object, best first, with the box of all the guesses at that copy.

    It takes the pose that fits best among them, with its evidence as ``pose_edges`` and so on.
    """
    found = found[np.argsort(-found.log_odds, kind="stable")]
    posed = found.column("edges") > _TRUSTED
    shapes = found.views, found.poses, found.explained, exemplars.sizes, exemplars.templates
    scores = found.scores.astype(np.float64)
    # A copy goes if its best guess is rejected, or most of its guesses are. Other objects stay.
    wanted = found.column("rejected") == 0
    weights, xyxy = scores * np.where(posed, _POSED_BOX, 1), found.boxes
    rows = scores, wanted & rivalry, posed, found.column("runs_on") > _OPEN_END
    # Twice: the first guesses at two sides of a carton may only meet once their boxes are voted on.
    for _ in range(2):
        final, leaders = _compete(Overlaps.of(xyxy, found.objects), *rows, shapes)
        xyxy = _voted_boxes(found.boxes, leaders, weights)
    wanted &= np.bincount(leaders, np.where(wanted, weights, -weights), len(found)) >= 0
    kept = np.flatnonzero(wanted & (leaders == np.arange(len(found))))
    kept = kept[np.argsort(-final[kept], kind="stable")]
    log_odds = np.log(final + 1e-12) - np.log1p(-final.clip(None, 1 - 1e-7))
    merit = found.column("match") + _PATCHES * np.sqrt(found.column("patches"))
    by_match = np.argsort(merit, kind="stable")
    best = np.arange(len(found))
    best[leaders[by_match]] = by_match  # the last write wins
    pose = {name: getattr(found, name)[best] for name in ("views", "poses", "explained")}
    found = replace(found, boxes=xyxy, log_odds=log_odds.astype(np.float32), **pose)
    return found.with_evidence(**{f"pose_{name}": found.column(name)[best] for name in _OF_POSE})[
        kept
    ]


@kernel
def _compete(
    near: Overlaps,
    scores: np.ndarray,
    rivalry: np.ndarray,
    posed: np.ndarray,
    partial: np.ndarray,
    shapes: tuple,
) -> tuple[np.ndarray, np.ndarray]:
    """Rows come best first. Returns each one's probability, and the row that leads its copy.

    A winner inherits what its rivals lose, since one of the look-alikes is surely there.
    """
    left, leaders, inherited = scores.copy(), np.arange(len(scores)), np.zeros(len(scores))
    for i in range(len(scores)):
        strongest, winner, lost = 0.0, i, 0.0
        for at in range(near.starts[i], near.starts[i + 1]):
            j, own, other = near.others[at], float(near.inside[at]), float(near.held[at])
            if j > i or leaders[j] != j or not (rivalry[j] or near.same[at]):
                continue
            if posed[i] and posed[j]:
                own, other = _share_explained(i, j, *shapes), _share_explained(j, i, *shapes)
            if near.same[at]:
                mutual = np.sqrt(own * other)
                if mutual > max(_SAME_COPY, strongest):
                    strongest, leaders[i] = mutual, j
                contest = 1.0 if max(own, other) > _INSIDE else ramp(mutual, _COPIES)
            else:
                contest = ramp(own, _COPIES) if partial[i] else ramp(np.sqrt(own * other), _RIVALS)
                contest *= _DOUBT
                if contest * left[j] > lost:
                    lost, winner = contest * left[j], j
            left[i] *= 1 - contest * left[j]
        if leaders[i] == i and winner != i:
            inherited[winner] += scores[i] * lost / left[winner]
    return left + (1 - left) * np.minimum(inherited, left), leaders


@borrowing
def _share_explained(
    i: int,
    j: int,
    views: np.ndarray,
    poses: np.ndarray,
    explained: np.ndarray,
    sizes: np.ndarray,
    templates: np.ndarray,
) -> float:
    """The share of the pixels that pose i explains which pose j explains too."""
    (a, b, x0), (c, d, y0) = poses[j, 0], poses[j, 1]
    across = SIDE / ((a * d - b * c) * sizes[views[j], 0])
    down = SIDE / ((a * d - b * c) * sizes[views[j], 1])
    own, shared = 1e-6, 0.0
    gain = _most(explained[i]) / _most(explained[j])
    for row in range(SIDE // _SAMPLES // 2, SIDE, SIDE // _SAMPLES):
        v = ((row + 0.5) / SIDE - 0.5) * sizes[views[i], 1]
        for column in range(SIDE // _SAMPLES // 2, SIDE, SIDE // _SAMPLES):
            weight = _explained_at(templates[views[i]], explained[i], row, column)
            u = ((column + 0.5) / SIDE - 0.5) * sizes[views[i], 0]
            x = poses[i, 0, 0] * u + poses[i, 0, 1] * v + poses[i, 0, 2] - x0
            y = poses[i, 1, 0] * u + poses[i, 1, 1] * v + poses[i, 1, 2] - y0
            x, y = (d * x - b * y) * across + SIDE / 2, (a * y - c * x) * down + SIDE / 2
            own += weight
            if weight and 0 <= x < SIDE and 0 <= y < SIDE:
                other = _explained_at(templates[views[j]], explained[j], int(y), int(x))
                shared += min(weight, other * gain)
    return shared / own


@borrowing
def _most(explained: np.ndarray) -> float:
    return flat(explained)[largest_at(explained)]


@borrowing
def _explained_at(template: np.ndarray, explained: np.ndarray, row: int, column: int) -> float:
    return explained[row * BLOCKS // SIDE, column * BLOCKS // SIDE] * template[row, column, 3] / 255


@kernel
def _voted_boxes(xyxy: np.ndarray, leaders: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A row that leads no copy keeps its box."""
    sums, totals = 1e-30 * xyxy.astype(np.float64), np.full((len(xyxy), 1), 1e-30)
    for i, leader in enumerate(leaders):
        if i == leader or pair_iou(xyxy[i], xyxy[leader]) > _SAME_BOX:
            totals[leader, 0] += weights[i]
            for side in range(4):
                sums[leader, side] += weights[i] * xyxy[i, side]
    return (sums / totals).astype(np.float32)
