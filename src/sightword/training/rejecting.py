"""Rejections: lessons that say what an object is not."""

import logging
from collections.abc import Sequence

import numpy as np

from sightword import boxes
from sightword.errors import DataError
from sightword.features.light import greyed
from sightword.features.packed import Packed
from sightword.hypotheses import THRESHOLD, Hypotheses
from sightword.io.dataset import Sample
from sightword.measure.rejections import SAME_THING, compared, resemblance
from sightword.measure.verification import as_seen
from sightword.model import Model
from sightword.pipeline import find
from sightword.progress import Progress, tracked
from sightword.teaching.lessons import Lessons
from sightword.teaching.views import View

_log = logging.getLogger("sightword")
_SAME_BOX = 0.7
_IDENTICAL, _NO_MARK = 0.93, 0.3  # a resemblance and a worst block that leave nothing to tell by
_A_COPY, _SMALL_MARK = 0.85, 0.6  # the same, for a true copy in another photo
_NEARLY = 0.7 * THRESHOLD  # a score that another photo of the place could lift over the threshold
_ROUNDS = 3  # since a rejected name may leave its place to another
_MOST_PER_PHOTO = 20


def with_rejection(
    model: Model, rgb: np.ndarray, number: int, box: np.ndarray, *, unlike: bool = False
) -> Model:
    """Refuses one that a view of the object contradicts. Finding that out takes a search of the
    photo, unless the box is known to be ``unlike`` every view."""
    view = View.cut(number, rgb, None, box, (), box[None])
    lesson = Lessons.of([view], rgb, box, rejected=True)
    if lesson.repeats(model.lessons)[0]:
        return model
    corrected, row = model.with_lessons(lesson, [view]), contradicting(model, lesson)
    # Fine print depends on how it is sampled, and the marked box must look just like itself.
    corrected.exemplars.templates[-1, ..., :3] = as_seen(Packed.of(rgb), box)
    if row is None and not unlike:
        row = _overruling(corrected, rgb, number, box)
    if row is not None:
        raise DataError(
            f"that box shows what was taught as {model.names[number]!r} in lesson "
            f"{model.lessons.id_of(row)}; if that lesson is wrong, forget it"
        )
    return corrected


def _overruling(model: Model, rgb: np.ndarray, number: int, box: np.ndarray) -> int | None:
    """The view, if any, that a rejected box is as like as it is like its own rejection."""
    found = find(model, rgb, THRESHOLD)[0]
    there = (found.objects == number) & (boxes.iou(found.boxes, box[None])[:, 0] > _SAME_BOX)
    views = found.views[there & (found.views >= 0) & (resemblance(found) > SAME_THING)]
    return int(views[0]) if len(views) else None


def with_backgrounds(
    model: Model, photos: Sequence[Sample], absent: Sequence[str], progress: Progress
) -> Model:
    """Reject whatever these photos are reported to hold of the objects that are ``absent``."""
    numbers = [model.names.index(name) for name in absent]
    for photo in tracked(photos, "Searching backgrounds", len(photos), progress):
        rgb, room, spared = photo.read(), _MOST_PER_PHOTO, set[int]()
        for _ in range(_ROUNDS):
            found, known = find(model, rgb, _NEARLY)[0], len(model.lessons)
            ignored = boxes.contain(photo.ignore, boxes.centres(found.boxes)).any(0)
            found = found[np.isin(found.objects, numbers) & ~ignored]
            # No one has marked these, so one that is much like a view is more likely an oversight.
            copies = (resemblance(found) > _A_COPY) & (found.column("worst_block") < _SMALL_MARK)
            spared |= set(found.objects[copies].tolist())
            found = found[~copies][:room]
            inside = boxes.clipped(found.boxes, rgb.shape[1::-1])
            marks = found.objects.tolist(), inside, resemblance(found) <= SAME_THING
            for number, box, unlike in zip(*marks, strict=True):
                try:
                    model = with_rejection(model, rgb, number, box, unlike=unlike)
                except DataError:
                    spared.add(number)
            room -= len(found)
            if len(model.lessons) == known:
                break
        for number in sorted(spared):
            message = "note: %s is no background: it shows %r as taught, so that still counts"
            _log.warning(message, photo.title, model.names[number])
    return model


def contradicting(model: Model, rejection: Lessons) -> int | None:
    """The view, if any, that shows the very thing that one rejection does."""
    rows = model.views_of[rejection.objects[0]]
    there = boxes.iou(model.lessons.places[rows], rejection.places)[:, 0] > _SAME_BOX
    there &= model.lessons.photos[rows] == rejection.photos[0]
    if there.any():
        return int(rows[there][0])
    view = rejection.view(0)
    marked = Hypotheses.of(rejection.objects, view.box[None])
    colour = model.poses.colour
    rgb, seeing = (view.rgb, model) if colour else (greyed(view.rgb), model.in_grey)
    marked = compared(marked, Packed.of(rgb), seeing.exemplars, rows[None])
    same = resemblance(marked)[0] > _IDENTICAL and marked.evidence["worst_block"][0] < _NO_MARK
    return int(marked.views[0]) if same else None
