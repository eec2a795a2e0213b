"""A model: its lessons, and all that is derived from them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from sightword import boxes
from sightword.compute.table import new_numbers, spread_rows
from sightword.errors import ModelError
from sightword.io.model_file import prefixed, section
from sightword.model.tables import Calibration, Checkpoints, Registration, Traits
from sightword.plan.lighting import TaughtLight
from sightword.plan.windows import TaughtSizes
from sightword.presets import Preset
from sightword.propose.hough.spaces import HoughSpaces
from sightword.propose.hough.voter import HoughVoter
from sightword.propose.pose.voter import PoseVoter
from sightword.propose.protocol import Proposer
from sightword.propose.region.voter import RegionVoter
from sightword.settings import FewShotSettings, HoughSettings, Settings
from sightword.teaching.exemplars import Exemplars
from sightword.teaching.grain import most_grain
from sightword.teaching.lessons import Lessons
from sightword.teaching.palettes import Palettes
from sightword.teaching.proportions import Proportions, length_of
from sightword.teaching.views import View

_FAIRLY_RIGID = 0.65  # what a single view is taken to be
# A region is compared with this many views of its object: fewer, the better they fit each other.
_RIGIDITIES, _MOST_ALIGNED = (0.45, 0.8), (10, 3)
_MOST_SPREAD = 10
_ANY_SPREAD = 0.25  # of sizes, in octaves, where teaching showed none


@dataclass(frozen=True, eq=False)
class Model:
    """Never changed once made, so that detection can go on while a successor is learned.

    ``exemplars`` and ``registration`` have a row for each of the ``lessons``, of which the
    ``paper`` preset keeps none.
    """

    preset: Preset
    settings: Settings
    names: tuple[str, ...]
    proposers: Mapping[str, Proposer]
    lessons: Lessons
    exemplars: Exemplars
    registration: Registration
    calibration: Calibration
    checkpoints: Checkpoints

    @classmethod
    def empty(cls, preset: Preset, settings: Settings, **proposers: Proposer) -> Model:
        nothing = (
            Lessons.none(),
            Exemplars.of([]),
            Registration.apart(np.arange(0)),
            Calibration.blank(0),
            Checkpoints.none(),
        )
        return cls(preset, settings, (), proposers, *nothing)

    @property
    def poses(self) -> PoseVoter:
        return cast(PoseVoter, self.proposers["pose"])

    @property
    def regions(self) -> RegionVoter:
        return cast(RegionVoter, self.proposers["region"])

    @property
    def hough(self) -> HoughVoter:
        return cast(HoughVoter, self.proposers["hough"])

    @property
    def spaces(self) -> list[HoughSpaces]:
        """The ``paper`` preset's Hough spaces, one for each bin size."""
        return self.hough.spaces

    def keeping(self, objects: np.ndarray, lessons: np.ndarray | bool = True) -> Model:
        """Only the objects and lessons that these boolean arrays mark."""
        kept, numbers = objects[self.lessons.objects] & lessons, new_numbers(objects)
        owners, calibration = numbers[self.lessons.objects[kept]], self.calibration[objects]
        registration = self.registration[kept]
        references = new_numbers(kept)[registration.references]
        references = np.where(references < 0, np.arange(len(references)), references)
        return replace(
            self,
            names=tuple(name for name, keep in zip(self.names, objects, strict=True) if keep),
            proposers={key: part.keeping(objects, kept) for key, part in self.proposers.items()},
            lessons=replace(self.lessons[kept], objects=owners),
            exemplars=replace(self.exemplars[kept], objects=owners),
            registration=replace(registration, references=references),
            calibration=replace(
                calibration,
                rivals=numbers[calibration.rivals],
                look_alikes=numbers[calibration.look_alikes],
            ),
            checkpoints=self.checkpoints.keeping(kept),
        )

    def renamed(self, old: str, new: str) -> Model:
        settings = self.settings
        if isinstance(settings, HoughSettings):
            sizes = {new if key == old else key: size for key, size in settings.bin_sizes.items()}
            settings = settings.changed({"bin_sizes": sizes})
        names = tuple(new if name == old else name for name in self.names)
        return replace(self, names=names, settings=settings)

    def with_lessons(self, lessons: Lessons, views: Sequence[View]) -> Model:
        """More lessons, which are not yet registered, and which no proposer has learned."""
        apart = Registration.apart(len(self.lessons) + np.arange(len(lessons)))
        return replace(
            self,
            lessons=self.lessons.followed_by(lessons),
            exemplars=Exemplars.joined([self.exemplars, Exemplars.of(views, lessons.places)]),
            registration=Registration.joined([self.registration, apart]),
        )

    def with_names(self, names: tuple[str, ...]) -> Model:
        """These names, of which the first are its own. The others are not yet rated."""
        blank = Calibration.blank(len(names) - len(self.names))
        return replace(self, names=names, calibration=Calibration.joined([self.calibration, blank]))

    def with_proposers(self, **proposers: Proposer) -> Model:
        return replace(self, proposers={**self.proposers, **proposers})

    @cached_property
    def views_of(self) -> list[np.ndarray]:
        """For each object, the rows of its lessons that are views."""
        rows = np.flatnonzero(~self.lessons.rejected)
        return _by_object(rows, self.lessons.objects[rows], len(self.names))

    @cached_property
    def aligned_views(self) -> np.ndarray:
        """For each object, a few of its views that are spread over all; then -1s."""
        most = np.interp(self.calibration.rigidity, _RIGIDITIES, _MOST_ALIGNED).astype(int)
        sides = [len(np.unique(self.registration.references[rows])) for rows in self.views_of]
        most = np.maximum(most, np.minimum(sides, _MOST_ALIGNED[0]))
        return _padded([r[spread_rows(0 * r, n)] for r, n in zip(self.views_of, most, strict=True)])

    @cached_property
    def spread_views(self) -> np.ndarray:
        """The same with more views, for a comparison that is cheap."""
        return _padded([rows[spread_rows(0 * rows, _MOST_SPREAD)] for rows in self.views_of])

    @cached_property
    def rigid(self) -> np.ndarray:
        """Whether each object's views have shown that a true copy fits exactly."""
        return self.calibration.rigidity > _RIGIDITIES[1]

    @cached_property
    def rejections(self) -> np.ndarray:
        """For each object, the rows of its rejections; then -1s."""
        rows = np.flatnonzero(self.lessons.rejected)
        return _padded(_by_object(rows, self.lessons.objects[rows], len(self.names)))

    @cached_property
    def in_grey(self) -> Model:
        """The model to search with where colours are lost, or were never wanted."""
        grey = self.with_proposers(pose=self.poses.in_grey())
        preset = replace(self.preset, scorer="grey")
        return replace(grey, preset=preset, exemplars=self.exemplars.in_grey())

    @cached_property
    def palettes(self) -> Palettes:
        return Palettes.of(self.lessons.objects, self.exemplars.templates, ~self.lessons.rejected)

    @cached_property
    def grains(self) -> np.ndarray:
        views = self.exemplars[~self.lessons.rejected]
        return most_grain(views.objects, views.templates, len(self.names))

    @cached_property
    def taught_sizes(self) -> TaughtSizes:
        views = self.lessons[~self.lessons.rejected]
        return TaughtSizes.of(views.objects, boxes.sides(views.places), views.photo_sides)

    @cached_property
    def proportions(self) -> Proportions:
        rows = ~self.lessons.rejected
        lengths = (self.exemplars.sides * length_of(self.exemplars.hulls))[rows]
        objects, photos = self.lessons.objects[rows], self.lessons.photos[rows]
        return Proportions.of(objects, photos, lengths, len(self.names))

    @cached_property
    def taught_light(self) -> TaughtLight:
        views = self.lessons[~self.lessons.rejected]
        return TaughtLight.of(views.lights, views.photo_sides == 0)

    @cached_property
    def size_ranges(self) -> np.ndarray:
        """Per object: its least and greatest side in octaves, the longer side of those photos, and
        the spread of its sizes. Portraits count only where there is nothing else."""
        sides, photos = np.log2(boxes.sides(self.lessons.places)), self.lessons.photo_sides
        spans = sides + np.log2(self.exemplars.pitches)  # of the object itself, whatever its turn
        ranges = []
        for rows in self.views_of:
            rows = rows[photos[rows] > 0] if photos[rows].any() else rows
            spread = spans[rows].std(ddof=1) if len(rows) > 1 else np.nan
            ranges.append((sides[rows].min(), sides[rows].max(), np.median(photos[rows]), spread))
        table = np.array(ranges, np.float32)
        known = table[np.isfinite(table[:, 3]), 3]
        # One camera takes them all, so the other objects' spreads say as much as its own few views.
        table[:, 3] = np.median(known) if len(known) else _ANY_SPREAD
        return table

    @cached_property
    def traits(self) -> Traits:
        printed = [self.exemplars.printed[rows].mean() for rows in self.views_of]
        portraits = [not self.lessons.photo_sides[rows].any() for rows in self.views_of]
        single = self.calibration.rigidity < 0
        rigidity = np.where(single, _FAIRLY_RIGID, self.calibration.rigidity)
        return Traits(np.array(printed), rigidity, np.array(portraits, bool), single | portraits)

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays: dict[str, np.ndarray] = {}
        for proposer in self.proposers.values():
            arrays |= proposer.to_arrays()
        if isinstance(self.settings, FewShotSettings):
            arrays |= prefixed("lessons", self.lessons.to_arrays())
            arrays |= prefixed("exemplars", self.exemplars.to_arrays())
            arrays |= prefixed("registration", self.registration.columns())
            arrays |= prefixed("calibration", self.calibration.columns())
        if len(self.checkpoints):
            arrays |= prefixed("checkpoints", self.checkpoints.columns())
        return arrays

    @classmethod
    def from_arrays(
        cls,
        arrays: Mapping[str, np.ndarray],
        preset: Preset,
        settings: Settings,
        names: tuple[str, ...],
    ) -> Model:
        """Rebuild a model, checking everything that a kernel will trust."""
        if isinstance(settings, HoughSettings):
            model = cls.empty(
                preset, settings, hough=HoughVoter.from_arrays(arrays, names, settings)
            )
            return replace(model, names=names, calibration=Calibration.blank(len(names)))
        assert isinstance(settings, FewShotSettings)
        lessons = Lessons.from_arrays(section("lessons", arrays), len(names))
        if len(np.unique(lessons.objects[~lessons.rejected])) < len(names):
            raise ModelError("an object has no view")
        proposers: dict[str, Proposer] = {
            "pose": PoseVoter.from_arrays(arrays, len(lessons), colour=settings.colour),
            "region": RegionVoter.from_arrays(arrays, len(names), settings),
        }
        exemplars = Exemplars.from_arrays(section("exemplars", arrays), lessons.objects)
        calibration = Calibration.from_arrays(section("calibration", arrays), len(names))
        registration = Registration.from_arrays(section("registration", arrays), len(lessons))
        checkpoints = Checkpoints.from_arrays(section("checkpoints", arrays), len(lessons))
        tables = lessons, exemplars, registration, calibration, checkpoints
        return cls(preset, settings, names, proposers, *tables)


def _by_object(rows: np.ndarray, objects: np.ndarray, count: int) -> list[np.ndarray]:
    ends = np.bincount(objects, minlength=count).cumsum()
    return np.split(rows[np.argsort(objects, kind="stable")], ends)[:count]


def _padded(lists: list[np.ndarray]) -> np.ndarray:
    table = np.full((len(lists), max(map(len, lists), default=0)), -1)
    for row, values in zip(table, lists, strict=True):
        row[: len(values)] = values
    return table
