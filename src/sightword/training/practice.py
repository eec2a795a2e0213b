"""Practice: the region voter learns some objects in scenes that are composed from the lessons."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from sightword.compute.parallel import side_by_side, stream
from sightword.compute.table import spread_rows
from sightword.model import Model
from sightword.model.tables import Checkpoints
from sightword.progress import Progress
from sightword.propose.region.training import train_regions
from sightword.settings import FewShotSettings
from sightword.teaching.photos import Photo
from sightword.teaching.scenes import Composer
from sightword.teaching.views import PRINTED, View
from sightword.training.registration import registered, with_look_alikes

DRAFT = 0.2
"""The share of the usual practice that a quick model gets."""

_SCENES_PER_REPLAYED = 4  # views of other objects are shown as negatives
_SCENES, _FEWEST_SCENES = 800, 100
_PRETRAINED = 1.5  # times the scenes, since its many more inputs would learn a few by heart


class Material(NamedTuple):
    """What only the call that teaches has: views by their lessons' ids, and whole photos."""

    views: Mapping[int, View]
    photos: Sequence[Photo]


def practised(
    model: Model, focus: np.ndarray, rng: np.random.Generator, progress: Progress
) -> Model:
    """The model once the objects in ``focus`` have practised on their lessons."""
    return practice_for(model, focus, rng, Material({}, ())).done(progress)


class Practice(NamedTuple):
    model: Model
    focus: np.ndarray
    composer: Composer
    scenes: int
    rng: np.random.Generator

    def done(self, progress: Progress) -> Model:
        """The weights of objects that are not in ``focus`` stay as they are."""
        model, focus, composer, scenes, rng = self
        taught = model.regions, composer, focus, len(model.names), scenes, rng, progress
        regions, model = side_by_side(
            partial(train_regions, *taught), partial(registered, model, focus)
        )
        return with_look_alikes(model.with_proposers(region=regions))


def practice_for(
    model: Model,
    focus: np.ndarray,
    rng: np.random.Generator,
    material: Material,
    share: float = 1.0,
) -> Practice:
    """This share of the usual practice."""
    assert isinstance(model.settings, FewShotSettings)
    lessons, first = model.lessons, not model.regions.cells.n_units
    rows = np.flatnonzero(~lessons.rejected)
    own = np.isin(lessons.objects[rows], focus)
    fresh = rows[np.isin(lessons.ids[rows], list(material.views))]
    effort = share * model.settings.effort * (_PRETRAINED if model.settings.pretrained else 1)
    plain = np.mean(model.traits.printed[focus] < PRINTED)
    count = _scene_count(len(focus), len(fresh) or own.sum(), plain, effort, first=first)
    others, most = rows[~own], count // _SCENES_PER_REPLAYED
    each_object = max(1, most // max(1, len(model.names) - len(focus)))
    others = rng.permutation(others[spread_rows(lessons.objects[others], each_object)])[:most]

    def view_of(row: int) -> View:
        return material.views.get(lessons.ids[row]) or lessons.view(row)

    views, seed = list(stream(view_of, [*rows[own], *others])), int(rng.integers(1 << 32))
    # A new view is not to be lost among many old ones.
    every, new = (np.bincount(lessons.objects[r])[lessons.objects[fresh]] for r in (rows, fresh))
    views += map(view_of, fresh.repeat((every - new) // (2 * new)).tolist())
    composer = Composer(
        views, material.photos, focus.tolist(), seed, colour=model.poses.colour, scenes=count
    )
    return Practice(model, focus, composer, count, rng.spawn(1)[0])


def with_checkpoints(model: Model, rows: np.ndarray) -> Model:
    """Note how the objects of these lessons are, before they practise on them."""
    objects = model.lessons.objects[rows]
    rating = model.calibration[objects]
    later = Checkpoints(rows, model.regions.heads(objects), rating.found, rating.real)
    return replace(model, checkpoints=model.checkpoints.followed_by(later))


def _scene_count(n_objects: int, n_views: int, plain: float, effort: float, *, first: bool) -> int:
    """More objects and more views each repay more practice, and so does the share that are
    ``plain``, which have only region votes. A first model builds the units."""
    base = _SCENES * min(1, 0.3 + 0.15 * n_objects if first else 0.25 * n_objects - 0.09)
    variety = np.clip(np.sqrt(n_views / n_objects / 8), 1, 2.5)
    variety *= np.clip((n_objects / 20) ** 0.85, 1 + 0.8 * plain, 2.25)
    return max(_FEWEST_SCENES, round(effort * max(base * variety, 15 * n_objects)))
