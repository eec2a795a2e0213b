"""Rejections: lessons that say what an object is not."""

import numpy as np

from sightword import boxes
from sightword.errors import DataError
from sightword.features.packed import Packed
from sightword.hypotheses import Hypotheses
from sightword.measure.rejections import compared, resemblance
from sightword.model import Model
from sightword.teaching.lessons import Lessons
from sightword.teaching.views import View

_SAME_BOX = 0.7
_IDENTICAL, _NO_MARK = 0.93, 0.3  # a resemblance and a worst block that leave nothing to tell by


def with_rejection(model: Model, rgb: np.ndarray, number: int, box: np.ndarray) -> Model:
    """Refuses one that a view of the object contradicts."""
    view = View.cut(number, rgb, None, box, (), box[None])
    lesson = Lessons.of([view], rgb, box, rejected=True)
    if lesson.repeats(model.lessons)[0]:
        return model
    if (row := _contradicted(model, lesson, rgb)) is not None:
        raise DataError(
            f"that box shows what was taught as {model.names[number]!r} in lesson "
            f"{model.lessons.id_of(row)}; if that lesson is wrong, forget it"
        )
    return model.with_lessons(lesson, [view])


def _contradicted(model: Model, rejection: Lessons, rgb: np.ndarray) -> int | None:
    rows = model.views_of[rejection.objects[0]]
    there = boxes.iou(model.lessons.places[rows], rejection.places)[:, 0] > _SAME_BOX
    there &= model.lessons.photos[rows] == rejection.photos[0]
    if there.any():
        return int(rows[there][0])
    marked = Hypotheses.of(rejection.objects, rejection.places)
    marked = compared(
        marked, Packed.of(rgb), model.exemplars, rows[None], colour=model.poses.colour
    )
    same = resemblance(marked)[0] > _IDENTICAL and marked.evidence["worst_block"][0] < _NO_MARK
    return int(marked.views[0]) if same else None
