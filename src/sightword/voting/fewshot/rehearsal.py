"""Trying a new model on synthetic scenes that it has not seen: thresholds, and how it did."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sightword import boxes
from sightword.compute.parallel import stream
from sightword.progress import Progress, tracked
from sightword.teaching.canvas import UNSURE, Scene
from sightword.teaching.scenes import Composer
from sightword.voting.candidates import Candidates

_FEWEST_SCENES = 48
_QUIET = -2.2  # chance candidates below this in synthetic clutter stay below 0 in real photos
_SILENT = -3.3  # below this the votes are faint for everything, and the threshold can drop
_NONE = -6.0


@dataclass(frozen=True)
class Rehearsal:
    """Per taught object: the offset that puts its threshold at log-odds 0, the share of its
    copies found, and the object it was often taken for (-1 for none)."""

    offsets: np.ndarray
    found: np.ndarray
    rivals: np.ndarray


def rehearse(
    find: Callable[[np.ndarray], Candidates],
    composer: Composer,
    taught: np.ndarray,
    progress: Progress,
) -> Rehearsal:
    """``find`` gives log-odds, with no offset for the taught objects."""

    def attempt(index: int) -> tuple[Scene, Candidates]:
        scene = composer.compose(index, rehearsal=True)
        return scene, find(scene.rgb)

    count = _FEWEST_SCENES + 2 * len(taught)
    columns = {number: column for column, number in enumerate(taught.tolist())}
    chance = np.full((count, len(taught)), _NONE)
    copies: list[list[tuple[float, int]]] = [[] for _ in taught]
    attempts = tracked(stream(attempt, range(count)), "Learning thresholds", count, progress)
    for row, (scene, found) in enumerate(attempts):
        x, y = boxes.centres(found.boxes).astype(int).clip(0, len(scene.owners) - 1).T
        touching = (
            boxes.intersections(found.boxes, scene.boxes) > 0.2 * boxes.areas(found.boxes)[:, None]
        )
        false = ~touching.any(1) & (scene.owners[y, x] != UNSURE)
        for number, score in zip(found.objects[false].tolist(), found.scores[false], strict=True):
            if number in columns:
                chance[row, columns[number]] = max(chance[row, columns[number]], score)
        for number, box in zip(
            scene.objects[scene.clear].tolist(), scene.boxes[scene.clear], strict=True
        ):
            if number in columns and boxes.sizes(box).min() > 20:
                copies[columns[number]].append(_outcome(found, number, box))

    loudest = np.quantile(chance, 0.95, axis=0)
    offsets = 0.7 * ((loudest - _QUIET).clip(-0.3, 3) + (loudest - _SILENT).clip(-2, 0))
    shares, rivals = np.zeros(len(taught)), np.full(len(taught), -1)
    for column, outcomes in enumerate(copies):
        if outcomes:
            scores, winners = np.array(outcomes).T
            shares[column] = (scores > offsets[column]).mean()
            rival, times = Counter([-1, *winners[winners >= 0]]).most_common(1)[0]
            rivals[column] = rival if times >= max(2, 0.12 * len(outcomes)) else -1
    return Rehearsal(offsets, shares, rivals)


def _outcome(found: Candidates, number: int, box: np.ndarray) -> tuple[float, int]:
    """A copy's score, and the object that was reported in its place."""
    here = found[boxes.iou(found.boxes, box[None])[:, 0] > 0.5]
    own = here[here.objects == number]
    mistaken = len(here) and here.objects[0] != number and here.scores[0] > -1
    return own.scores[0] if len(own) else _NONE, int(here.objects[0]) if mistaken else -1
