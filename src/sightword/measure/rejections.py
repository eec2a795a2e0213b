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

_SAME_PLACE = 0.55


def measure_rejections(found: Hypotheses, search: Search) -> Hypotheses:
    """Adds ``rejected``, 1 or 0, if the model has any rejections."""
    model = search.model
    rows = np.flatnonzero(np.isin(found.objects, model.lessons.objects[model.lessons.rejected]))
    if not len(rows):
        return found
    own, rejected = found[rows], np.zeros(len(found))
    blank = Hypotheses.of(own.objects, own.boxes)
    choices = model.rejections[own.objects]
    marks = compared(blank, search.pixels, model.exemplars, choices, colour=search.colour)
    marks = marks[resemblance(marks) > SAME_THING]
    # The rejection is found once, and then speaks for every row at its place.
    there = boxes.iou(own.boxes, model.exemplars.boxes(marks.views, marks.poses)) > _SAME_PLACE
    closer = resemblance(marks) > resemblance(own)[:, None]
    rejected[rows] = (there & closer & (own.objects[:, None] == marks.objects)).any(1)
    return found.with_evidence(rejected=rejected)


def compared(
    found: Hypotheses, image: Packed, exemplars: Exemplars, choices: np.ndarray, *, colour: bool
) -> Hypotheses:
    """Each box, aligned with the best of its row of ``choices`` and verified."""
    found = replace(found, views=np.full(len(found), -1))
    found = aligned(found, image, exemplars, choices, np.arange(len(found)))
    return verified(found, image, exemplars, colour=colour)


def resemblance(found: Hypotheses) -> np.ndarray:
    """Nearly 1 where the image shows the view itself: its edges, its pixels and its colour."""
    edges, residual, hue_gap = (found.evidence[n] for n in ("edges", "residual", "hue_gap"))
    return np.minimum(edges / 0.8, 1) - 0.5 * residual - hue_gap
