"""What a synthetic scene teaches: the cells that should vote, and the boxes that are right."""

import numpy as np

from sightword import boxes
from sightword.features.maps import Maps
from sightword.hypotheses import Hypotheses
from sightword.propose.region.trainer import Targets
from sightword.propose.region.votes import Votes, box_numbers
from sightword.teaching.canvas import NOBODY, Scene
from sightword.teaching.scenes import LARGEST, SMALLEST

_PER_OBJECT, _BACKGROUND = 10, 150  # cells; those of one object say much the same


def cell_targets(
    scene: Scene, maps: Maps, votes: Votes | None, rng: np.random.Generator
) -> Targets:
    """Cells on each object, background cells, and those of ``votes`` that were wrong."""
    side = len(scene.owners)
    sides = boxes.sides(scene.boxes)
    teachable = scene.clear & (sides > 0.7 * SMALLEST) & (sides < 1.4 * LARGEST)
    wanted = np.flatnonzero(teachable)
    inside = scene.boxes[wanted, None]
    tries = inside[..., :2] + rng.random((len(wanted), 2 * _PER_OBJECT, 2)) * boxes.sizes(inside)
    tries = _on_places(tries, side)
    hits = scene.owners[tries[..., 1], tries[..., 0]] == wanted[:, None]
    positives = tries[hits & (hits.cumsum(1) <= _PER_OBJECT)]

    others = _on_places(rng.uniform(0, side, (_BACKGROUND, 2)), side)
    if votes is not None:
        voters = _on_places(votes.points, side)
        owners = scene.owners[voters[:, 1], voters[:, 0]]
        wrong = np.append(scene.objects, [-1, -1])[owners] != votes.objects
        chosen = np.argsort(-votes.weights * wrong * rng.random(len(wrong)))[: _BACKGROUND * 2 // 3]
        others = np.concatenate([others[: _BACKGROUND // 2], voters[chosen[wrong[chosen]]]])
    points = np.concatenate([positives, others])
    owners = scene.owners[points[:, 1], points[:, 0]]
    # A much larger object is a higher level's to find. Index -2 is UNSURE, and -1 NOBODY.
    is_positive = np.append(teachable, [False, False])[owners]
    is_negative = np.append(sides > 2 * LARGEST, [False, True])[owners]
    kept = is_positive | is_negative
    points, owners = points[kept].astype(np.float32), np.where(is_positive, owners, NOBODY)[kept]
    targets = np.vstack([scene.boxes, [0, 0, 1, 1]])[owners]
    return Targets(
        maps.cells(0, points),
        np.append(scene.objects, -1)[owners],
        np.ones(len(points), np.float32),
        box_numbers(points, targets).astype(np.float32),
    )


def _on_places(points: np.ndarray, side: int) -> np.ndarray:
    """Snap to where cells lie, since a map is read without interpolation."""
    return points.clip(0, side - 1).astype(int) // 8 * 8 + 5


def box_targets(
    scene: Scene, maps: Maps, proposed: Hypotheses, rng: np.random.Generator
) -> Targets:
    """The voter's own proposals and boxes near each object, judged by how well they fit."""
    side = len(scene.owners)
    truths = np.repeat(scene.boxes[scene.clear], 5, 0)
    slack = rng.uniform(0.02, 0.22, (len(truths), 1))
    shifts = rng.normal(0, 1, (len(truths), 4)) * slack
    zoom = np.exp(shifts[:, 2:] + rng.normal(0, 1, slack.shape) * slack)
    near = boxes.around(
        boxes.centres(truths) + shifts[:, :2] * boxes.sizes(truths), boxes.sizes(truths) * zoom
    )
    best = proposed.boxes[np.argsort(-proposed.evidence["region_share"])[:24]]
    anywhere = boxes.around(rng.uniform(0, side, (4, 2)), rng.uniform(SMALLEST, LARGEST, (4, 2)))
    xyxy = boxes.clipped(np.concatenate([near, best, anywhere]).astype(np.float32), (side, side))
    xyxy = xyxy[boxes.sizes(xyxy).min(1) > 2]

    fits = np.hstack([boxes.iou(xyxy, scene.boxes), np.full((len(xyxy), 1), 0.3)])
    owners, fit = fits.argmax(1), fits.max(1)
    x, y = boxes.centres(xyxy).astype(int).clip(0, side - 1).T
    shown = owners < len(scene.boxes)
    kept = np.where(shown, np.append(scene.clear, False)[owners], scene.owners[y, x] >= NOBODY)
    xyxy, owners, fit = xyxy[kept], owners[kept], fit[kept]
    targets = np.vstack([scene.boxes, [0, 0, 1, 1]])[owners]
    return Targets(
        maps.boxes(xyxy),
        np.append(scene.objects, -1)[owners],
        ((fit - 0.4) / 0.25).clip(0, 1).astype(np.float32),
        corrections(xyxy, targets).astype(np.float32),
    )


def corrections(xyxy: np.ndarray, targets: np.ndarray) -> np.ndarray:
    sizes = boxes.sizes(xyxy)
    shifts = (boxes.centres(targets) - boxes.centres(xyxy)) / sizes
    return 2 * np.hstack([2 * shifts, np.log(boxes.sizes(targets).clip(1) / sizes)])


def corrected(xyxy: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    sizes, numbers = boxes.sizes(xyxy), (numbers / 2).clip(-1, 1)
    return boxes.around(
        boxes.centres(xyxy) + numbers[:, :2] / 2 * sizes, sizes * np.exp(numbers[:, 2:])
    )
