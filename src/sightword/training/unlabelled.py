"""Copies that a teaching photo shows without a box, and that must not be learned as background.

Who wants things counted boxes one or two, and leaves the rest. Who labels several photos of an
object has mostly boxed it all, and what resembles it there is the best of counter-examples.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from sightword import boxes
from sightword.hypotheses import THRESHOLD
from sightword.model import Model
from sightword.pipeline import find
from sightword.progress import Progress
from sightword.teaching.photos import Photo
from sightword.training.practice import Material, practice_for

_EFFORT = 0.2
_LIKELY = 0.6 * THRESHOLD
_APART = 0.3  # the overlap with every box, below which a find is another thing


def without_unlabelled(
    model: Model, material: Material, rng: np.random.Generator, progress: Progress
) -> Material:
    """Its photos pass over what a quick draft, taught without them, finds of the objects that only
    one of them shows. ``model`` has the lessons, and has not learned the new ones yet."""
    shown = [{view.number for view in photo.views} for photo in material.photos]
    counts = Counter(number for numbers in shown for number in numbers)
    once = sorted(number for number, count in counts.items() if count == 1)
    if not once:
        return material
    practice = practice_for(model, np.array(once), rng, material._replace(photos=()), _EFFORT)
    draft = practice.done(progress)

    def cleared(photo: Photo, numbers: set[int]) -> Photo:
        if not (sought := list(numbers.intersection(once))):
            return photo
        found = find(draft, photo.rgb, _LIKELY)[0]
        apart = (boxes.iou(found.boxes, photo.boxes) < _APART).all(1)
        copies = found.boxes[apart & np.isin(found.objects, sought)]
        return replace(photo, ignore=np.vstack([photo.ignore, copies]))

    return material._replace(photos=list(map(cleared, material.photos, shown)))
