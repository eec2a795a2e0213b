"""Choosing what the pose voter remembers of new views, and of the background around them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from sightword import boxes
from sightword.compute.parallel import stream
from sightword.features.pyramid import Pyramid
from sightword.features.steered import Patches
from sightword.progress import Progress, tracked
from sightword.teaching.album import spread_rows
from sightword.teaching.photos import Photo
from sightword.teaching.views import View
from sightword.voting.pose.entries import BACKGROUND, Memory, Shapes
from sightword.voting.pose.patches import frame_patches, joined, view_patches

_BUDGET = 300_000  # patches; past it the search outgrows the caches
_FEWEST_PATCHES, _MOST_PATCHES = 500, 20_000  # of one object
_PATCHES_PER_TILT = 650  # about what a view gives, upright or at each tilt
_MOST_VIEWS = 48  # of one object at a time
_NEW_BACKGROUND, _MOST_BACKGROUND = 8000, 40_000


def learn_views(
    known: Memory,
    views: Sequence[View],
    photos: Sequence[Photo],
    grounds: Sequence[np.ndarray],
    rng: np.random.Generator,
    progress: Progress,
    *,
    colour: bool,
) -> Memory:
    views = [views[row] for row in spread_rows(np.array([v.number for v in views]), _MOST_VIEWS)]
    counts = Counter([*known.shapes.objects.tolist(), *(view.number for view in views)])

    allowance = np.clip(_BUDGET / len(counts), _FEWEST_PATCHES, _MOST_PATCHES)

    def describe(view: View) -> Patches:
        share = allowance / counts[view.number]
        tilts = int(np.clip(share // _PATCHES_PER_TILT - 1, 0, 3))
        found = view_patches(view, tilts, colour=colour)
        count = len(found.frames)
        kept = np.linspace(0, count - 1, min(count, max(round(share), 200))).round().astype(int)
        return Patches(found.frames[kept], found.descriptors[kept])

    parts = list(tracked(stream(describe, views), "Learning views", len(views), progress))
    have = int((known.entries.views == BACKGROUND).sum())
    room = min(_NEW_BACKGROUND, max(_MOST_BACKGROUND - have, 0)) if photos or not have else 0
    parts.append(_background(photos, grounds, room, rng, colour=colour))
    owners = np.repeat([*range(len(views)), BACKGROUND], [len(part.frames) for part in parts])
    return known.with_more(Shapes.of(views), joined(parts), owners, rng)


def _background(
    photos: Sequence[Photo],
    grounds: Sequence[np.ndarray],
    count: int,
    rng: np.random.Generator,
    *,
    colour: bool,
) -> Patches:
    """Patches of no object. Matches are weighed against them, so commonplace ones count little."""

    def describe(photo: Photo) -> Patches:
        found = frame_patches(Pyramid(photo.layers[0]), colour=colour)
        taken = boxes.contain(np.vstack([photo.boxes, photo.ignore]), found.frames[:, :2]).any(0)
        return Patches(found.frames[~taken], found.descriptors[~taken])

    if not count:
        return joined([])
    parts = list(stream(describe, [photos[i] for i in rng.permutation(len(photos))[:20]]))
    parts += stream(lambda ground: frame_patches(Pyramid(ground), colour=colour), grounds[:8])
    descriptors = rng.permutation(joined(parts).descriptors)[:count]
    return Patches(np.ones((len(descriptors), 4), np.float32), descriptors)
