"""Trying a model on pictures that it has not learned from, through the pipeline that detects."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sightword import boxes
from sightword.compute.parallel import stream
from sightword.hypotheses import THRESHOLD
from sightword.io.dataset import Dataset
from sightword.model import Calibration, Model
from sightword.pipeline import find
from sightword.teaching.photos import Reading
from sightword.teaching.scenes import SIDE, Composer

_COPIES = 4  # of each object in real photos, past which no more photos are left out for it
_MOST_LEFT_OUT = 1 / 3  # of its photos, unless another object in them would go untried
_SCENES_PER_OBJECT, _FEWEST_SCENES = 5, 3
_HIDING = 0.15  # the overlap from which one copy may hide much of another
_OFTEN = 0.2  # of its copies, taken for one rival


@dataclass(frozen=True)
class Trial:
    """A picture and the copies to find in it. A synthetic one is searched at its own size."""

    rgb: np.ndarray
    objects: np.ndarray
    boxes: np.ndarray
    resolution: int | None = None


def left_out(readings: Sequence[Reading], known: int, rng: np.random.Generator) -> list[int]:
    """Photos whose objects can all be learned without them, or are among the ``known`` first."""
    shown = [reading.lessons.objects.tolist() for reading in readings]
    first = {int(r.lessons.photos[0]): i for i, r in enumerate(readings) if len(r.lessons)}
    photos = Counter(number for row in first.values() for number in set(shown[row]))
    repeats = Counter(int(r.lessons.photos[0]) for r in readings if len(r.lessons))
    rows = rng.permutation([row for photo, row in first.items() if repeats[photo] == 1]).tolist()
    chosen, copies, gone = list[int](), Counter[int](), Counter[int]()
    for enough, share in ((1, 1), (_COPIES, _MOST_LEFT_OUT)):  # first, one copy of every object
        for row in rows:
            spare = (
                n < known or gone[n] < min(photos[n] - 1, share * photos[n]) for n in shown[row]
            )
            if row not in chosen and min(copies[n] for n in shown[row]) < enough and all(spare):
                chosen.append(row)
                copies.update(shown[row])
                gone.update(set(shown[row]))
    return chosen


def real_trials(
    data: Dataset, readings: Sequence[Reading], rows: Sequence[int], seed: int, *, colour: bool
) -> Iterator[Trial]:
    """These photos. A portrait shows no surroundings, so it is pasted into some."""
    for row in rows:
        if not data[row].portrait:
            yield Trial(
                data[row].read(), readings[row].lessons.objects, readings[row].lessons.places
            )
    if views := [view for row in rows if data[row].portrait for view in readings[row].views]:
        objects = sorted({view.number for view in views})
        yield from synthetic_trials(Composer(views, [], objects, seed, colour=colour), objects)


def synthetic_trials(composer: Composer, objects: Sequence[int]) -> Iterator[Trial]:
    composer = composer.focused(objects)
    for index in range(_FEWEST_SCENES + _SCENES_PER_OBJECT * len(objects)):
        scene = composer.compose(index, calibration=True)
        wanted = scene.clear & np.isin(scene.objects, objects) & (boxes.sides(scene.boxes) > 32)
        inside = (scene.boxes.min(1) > 0) & (scene.boxes.max(1) < SIDE)
        wanted &= inside & ((boxes.iou(scene.boxes, scene.boxes) > _HIDING).sum(1) == 1)
        yield Trial(scene.rgb, scene.objects[wanted], scene.boxes[wanted], SIDE)


def outcomes(model: Model, trials: Iterable[Trial]) -> Iterator[np.ndarray]:
    """Per trial, shape (copies, 2): each one's object, and the one reported there, or -1."""

    def attempt(trial: Trial) -> np.ndarray:
        found = find(model, trial.rgb, THRESHOLD, trial.resolution)[0]
        there = boxes.iou(trial.boxes, found.boxes) > 0.5
        right = (there & (trial.objects[:, None] == found.objects)).any(1)
        first = np.column_stack([there, np.ones(len(there), bool)]).argmax(1)
        reported = np.where(right, trial.objects, np.append(found.objects, -1)[first])
        return np.column_stack([trial.objects, reported])

    return stream(attempt, trials)


def rated(
    calibration: Calibration,
    results: Iterable[np.ndarray],
    *,
    real: bool,
    earlier: np.ndarray | None = None,
) -> Calibration:
    """Note how the objects in these `outcomes` did. A rating that came from real photos still
    counts, for as many copies as its object had ``earlier`` views."""
    true, reported = np.concatenate([np.zeros((0, 2), int), *results]).T
    found, rivals = calibration.found.copy(), calibration.rivals.copy()
    from_photos = calibration.real.copy()
    for number in np.unique(true):
        answers = reported[true == number]
        wrong = answers[(answers >= 0) & (answers != number)]
        rival, times = Counter([-1, *wrong]).most_common(1)[0]
        old = 0 if earlier is None else earlier[number] * from_photos[number]
        found[number] = ((answers == number).sum() + old * found[number]) / (len(answers) + old)
        from_photos[number] = real
        rivals[number] = rival if times >= _OFTEN * (len(answers) + old) else -1
    return replace(calibration, found=found, real=from_photos, rivals=rivals)
