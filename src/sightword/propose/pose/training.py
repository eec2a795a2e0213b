"""Choosing what the pose voter remembers of new views, and of the background around them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sightword import boxes
from sightword.compute.parallel import stream
from sightword.compute.table import spread_rows
from sightword.features.pyramid import Pyramid
from sightword.features.steered import Patches
from sightword.progress import Progress, tracked
from sightword.propose.pose.patches import frame_patches, joined, view_patches
from sightword.propose.pose.shard import BACKGROUND, Shard
from sightword.propose.pose.voter import SECTIONS, PoseVoter
from sightword.teaching.photos import Photo
from sightword.teaching.views import View

_CROWDED = 60_000  # patches, among which a newcomer's few nearest neighbours would be lost
_SET = 3  # objects
_BUDGET = 300_000  # patches; past it the search outgrows the caches
_FEWEST_PATCHES, _MOST_PATCHES = 500, 20_000  # of one object
_PATCHES_PER_TILT = 650  # about what a view gives, upright or at each tilt
_MOST_VIEWS = 48  # of one object at a time
_NEW_BACKGROUND, _MOST_BACKGROUND = 8000, 40_000


def train_poses(
    known: PoseVoter,
    views: Sequence[View],
    objects: np.ndarray,
    photos: Sequence[Photo],
    grounds: np.ndarray,
    rng: np.random.Generator,
    progress: Progress,
) -> PoseVoter:
    """``objects`` has every lesson's object, and ``views`` are the last of those lessons.

    An object's views stay in one shard. A whole set of new objects brings its own background, and
    starts another shard if the first is crowded. A smaller change adds nothing but its own patches,
    so it costs little time, and can be taken back.
    """
    shards, first = list(known.shards), len(objects) - len(views)
    sizes = [len(shard.entries) for shard in shards]
    is_set = len(np.setdiff1d(objects[first:], objects[:first])) >= _SET
    if not shards or (is_set and len(shards) < len(SECTIONS) and min(sizes) >= _CROWDED):
        shards.append(Shard.empty())
        sizes.append(0)
    homes = np.full(objects.max() + 1, np.argmin(sizes))
    for number, shard in enumerate(shards):
        homes[objects[shard.views]] = number
    new = first + spread_rows(objects[first:], _MOST_VIEWS)
    for number, shard in enumerate(shards):
        if not len(rows := new[homes[objects[new]] == number]):
            continue
        counts = np.bincount(objects[[*shard.views, *rows]])
        allowance = np.clip(_BUDGET / (counts > 0).sum(), _FEWEST_PATCHES, _MOST_PATCHES)
        tasks = [(views[row - first], allowance / counts[objects[row]]) for row in rows]
        described = stream(lambda task: _thinned(*task, colour=known.colour), tasks)
        parts = list(tracked(described, "Learning views", len(rows), progress))
        have = int((shard.entries.views == BACKGROUND).sum())
        room = np.clip(_MOST_BACKGROUND - have, 0, _NEW_BACKGROUND)
        room *= not have or (is_set and bool(photos))
        parts.append(_background(photos, grounds, room, rng, colour=known.colour))
        owners = np.repeat([*rows, BACKGROUND], [len(part.frames) for part in parts])
        shards[number] = shard.with_more(joined(parts), owners, rng)
    return replace(known, shards=tuple([s for s in shards if len(s.entries)] or shards[:1]))


def _thinned(view: View, share: float, *, colour: bool) -> Patches:
    """About this many patches of a view, at as many tilts as that allows."""
    found = view_patches(view, int(np.clip(share // _PATCHES_PER_TILT - 1, 0, 3)), colour=colour)
    count = len(found.frames)
    kept = np.linspace(0, count - 1, min(count, max(round(share), 200))).round().astype(int)
    return Patches(found.frames[kept], found.descriptors[kept])


def _background(
    photos: Sequence[Photo],
    grounds: np.ndarray,
    count: int,
    rng: np.random.Generator,
    *,
    colour: bool,
) -> Patches:
    """Patches of no object. Matches are weighed against them, so commonplace ones count little."""

    def describe(photo: Photo) -> Patches:
        found = frame_patches(Pyramid(photo.rgb), colour=colour)
        taken = boxes.contain(np.vstack([photo.boxes, photo.ignore]), found.frames[:, :2]).any(0)
        return Patches(found.frames[~taken], found.descriptors[~taken])

    if not count:
        return joined([])
    parts = list(stream(describe, [photos[i] for i in rng.permutation(len(photos))[:20]]))
    parts += stream(lambda ground: frame_patches(Pyramid(ground), colour=colour), grounds[:8])
    descriptors = rng.permutation(joined(parts).descriptors)[:count]
    return Patches(np.ones((len(descriptors), 4), np.float32), descriptors)
