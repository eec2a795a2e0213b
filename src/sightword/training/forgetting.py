"""Taking lessons back, and making one object of two."""

from dataclasses import replace

import numpy as np

from sightword.compute.table import new_numbers
from sightword.model import Model
from sightword.progress import Progress
from sightword.teaching.lessons import Lessons
from sightword.training.practice import practised, with_checkpoints
from sightword.training.registration import registered, with_look_alikes
from sightword.training.rejecting import contradicting


def without_lessons(model: Model, gone: np.ndarray, seed: int, progress: Progress) -> Model:
    """Forget the lessons that a boolean array marks. An object goes with its last view.

    One that keeps some goes back to how it was before the forgotten ones, and then practises on
    those that it has been taught since, if any.
    """
    views, objects = ~model.lessons.rejected, model.lessons.objects
    kept = np.isin(np.arange(len(model.names)), objects[views & ~gone])
    changed, unlearned = np.unique(objects[views & gone & kept[objects]]), []
    for number in changed:
        rows = model.views_of[number]
        model, since = _rolled_back(model, number, rows[gone[rows]][0])
        if len(later := rows[(rows >= since) & ~gone[rows]]):
            model = with_checkpoints(model, later[:1]) if since else model
            unlearned.append(number)
    model, numbers = model.keeping(kept, ~gone), new_numbers(kept)
    if unlearned:
        rng = np.random.default_rng([seed, len(model.lessons)])
        model = practised(model, numbers[unlearned], rng, progress)
    restored = np.setdiff1d(changed, unlearned)  # practice has registered the others
    return with_look_alikes(registered(model, numbers[restored])) if len(restored) else model


def _rolled_back(model: Model, number: int, row: int) -> tuple[Model, int]:
    """The object as it was before this lesson, and the first lesson that it had not seen then."""
    points, own = model.checkpoints, np.array([number])
    its = model.lessons.objects[points.lessons] == number
    since = points.lessons[its & (points.lessons <= row)].max(initial=0)
    model = replace(model, checkpoints=points[~its | (points.lessons < since)])
    if not since:
        return model.with_proposers(region=model.regions.blanked(own)), 0
    point = points[np.flatnonzero(points.lessons == since)]
    found, real = model.calibration.found.copy(), model.calibration.real.copy()
    found[own], real[own] = point.found, point.real
    model = replace(model, calibration=replace(model.calibration, found=found, real=real))
    return model.with_proposers(region=model.regions.with_heads(own, point.heads)), since


def merged(model: Model, old: int, new: int, seed: int, progress: Progress) -> Model:
    """Every lesson of the object ``old`` becomes one of ``new``. What is then taught twice is kept
    once, and a rejection of what is now a view goes."""
    objects = np.where(model.lessons.objects == old, new, model.lessons.objects)
    stronger = max(new, old, key=lambda number: len(model.views_of[number]))
    regions = model.regions.with_heads(np.array([new]), model.regions.heads(np.array([stronger])))
    model = replace(
        model.with_proposers(region=regions),
        lessons=replace(model.lessons, objects=objects),
        exemplars=replace(model.exemplars, objects=objects),
        checkpoints=model.checkpoints[objects[model.checkpoints.lessons] != new],
    )
    gone = model.lessons.repeats(Lessons.none())
    for row in model.rejections[new][model.rejections[new] >= 0]:
        gone[row] |= contradicting(model, model.lessons[[row]]) is not None
    kept = np.arange(len(model.names)) != old
    rng = np.random.default_rng([seed, len(model.lessons)])
    return practised(model.keeping(kept, ~gone), new_numbers(kept)[[new]], rng, progress)
