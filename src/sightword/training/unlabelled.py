"""Copies that a teaching photo shows without a box, and that must not be learned as background.

Who wants things counted boxes one or two, and leaves the rest. Who labels several photos of an
object has mostly boxed it all, and what resembles it there is the best of counter-examples.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from sightword import boxes
from sightword.hypotheses import THRESHOLD
from sightword.measure.peers import are_plain
from sightword.measure.rejections import SAME_THING, resemblance
from sightword.model import Model
from sightword.pipeline import find
from sightword.progress import Progress
from sightword.teaching.photos import Photo
from sightword.training.practice import DRAFT, Material, practice_for

_LIKELY = 0.6 * THRESHOLD
_OUTLINED = 0.55
_CLOSE_UP = 0.2  # of a photo; one that a box fills so far was taken of that copy alone
_APART = 0.3  # the overlap with every box, below which a find is another thing


def without_unlabelled(
    model: Model, material: Material, rng: np.random.Generator, progress: Progress
) -> Material:
    """Its photos pass over the copies that a quick draft, taught without them, finds of new objects
    that only one of them shows. ``model`` has the lessons, and has not learned the new ones yet."""
    shown = [_countable(photo) for photo in material.photos]
    counts = Counter(n for photo in material.photos for n in {view.number for view in photo.views})
    known = len(model.regions.priors)  # their copies were found when the photos were read
    once = sorted(n for n in set[int]().union(*shown) if counts[n] == 1 and n >= known)
    if not once:
        return material
    practice = practice_for(model, np.array(once), rng, material._replace(photos=()), DRAFT)
    draft = practice.done(progress)

    def cleared(photo: Photo, numbers: set[int]) -> Photo:
        if not (sought := list(numbers.intersection(once))):
            return photo
        found = find(draft, photo.rgb, _LIKELY)[0]
        apart = (boxes.iou(found.boxes, photo.boxes) < _APART).all(1)
        fits = np.where(
            are_plain(found), found.column("outline") > _OUTLINED, resemblance(found) > SAME_THING
        )
        copies = found.boxes[apart & fits & np.isin(found.objects, sought)]
        return replace(photo, ignore=np.vstack([photo.ignore, copies]))

    return material._replace(photos=list(map(cleared, material.photos, shown)))


def _countable(photo: Photo) -> set[int]:
    small = boxes.areas(photo.boxes) < _CLOSE_UP * photo.rgb[..., 0].size
    return {view.number for view, room in zip(photo.views, small, strict=True) if room}
