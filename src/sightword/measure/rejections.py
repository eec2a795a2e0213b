"""Whether a hypothesis looks more like something that the user rejected than like its object."""

from dataclasses import replace

import numpy as np

from sightword import boxes
from sightword.features.packed import Packed
from sightword.hypotheses import Hypotheses
from sightword.measure.edges import aligned
from sightword.measure.search import Search
from sightword.measure.verification import verified
from sightword.teaching.exemplars import Exemplars

SAME_THING = 0.8
"""The `resemblance` from which two pictures show one thing, and not just two that are alike."""

_LEADS = (0.8, 0.9), (0.5, 0.02)  # by resemblance to a rejection: its least lead over a view
_SAME_PLACE = 0.65


def measure_rejections(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds ``rejected``, 1 or 0, if the model has any rejections."""
    model = search.model
    if not len(marked := np.flatnonzero(model.lessons.rejected)):
        return found
    rows = np.flatnonzero(np.isin(found.objects, model.lessons.objects[marked]))
    if not len(rows):
        return found
    own, rejected = found[rows], np.zeros(len(found))
    posed = own[own.views >= 0]
    blank, choices = Hypotheses.of(posed.objects, posed.boxes), model.rejections[posed.objects]
    moved = compared(blank, search.pixels, model.exemplars, choices)
    marks = Hypotheses.joined([moved, _where_marked(marked, own, search)])
    if not len(marks):
        return found
    marks = marks[resemblance(marks) > SAME_THING]
    # The rejection is found once, and then speaks for every row at its place.
    there = boxes.iou(own.boxes, model.exemplars.boxes(marks.views, marks.poses)) > _SAME_PLACE
    lead = resemblance(marks) - resemblance(own)[:, None]
    closer = lead > np.interp(resemblance(marks), *_LEADS)
    rejected[rows] = (there & closer & (own.objects[:, None] == marks.objects)).any(1)
    return found.with_evidence(rejected=rejected)


def _where_marked(marked: np.ndarray, found: Hypotheses, search: Search) -> Hypotheses:
    """A fixed camera sees a false alarm where it was marked, even if it has no edges to align."""
    lessons = search.model.lessons
    marked = marked[(boxes.iou(lessons.places[marked], found.boxes) > _SAME_PLACE).any(1)]
    places = lessons.places[marked]
    marks = replace(Hypotheses.of(lessons.objects[marked], places), views=marked)
    marks.poses[:, 0, 0] = marks.poses[:, 1, 1] = boxes.sides(places)
    marks.poses[:, :, 2] = boxes.centres(places)
    return verified(marks, search.pixels, search.model.exemplars)


def compared(
    found: Hypotheses, image: Packed, exemplars: Exemplars, choices: np.ndarray
) -> Hypotheses:
    """Each box, aligned with the best of its row of ``choices`` and verified."""
    found = replace(found, views=np.full(len(found), -1))
    found = aligned(found, image, exemplars, choices, np.arange(len(found)))
    return verified(found, image, exemplars)


def resemblance(found: Hypotheses) -> np.ndarray:
    """Nearly 1 where the image shows the view itself: its colour, and its edges or its pixels."""
    edges, residual, hue_gap = map(found.column, ("edges", "residual", "hue_gap"))
    return np.maximum(np.minimum(edges / 0.8, 1), 1 - residual / 3) - 0.5 * residual - hue_gap
