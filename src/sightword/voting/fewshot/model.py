"""The model behind the ``default`` and ``accurate`` presets."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from sightword import boxes
from sightword.compute.stopwatch import stage
from sightword.errors import SettingError
from sightword.features import map_types
from sightword.features.frame import Frame
from sightword.features.pretrained.download import published_weights
from sightword.features.pretrained.efficientnet import checked_weights, pruned
from sightword.io.dataset import Dataset
from sightword.io.model_file import prefixed, section
from sightword.progress import Progress
from sightword.settings import FewShotSettings
from sightword.teaching.album import Album
from sightword.teaching.photos import read_photos
from sightword.teaching.scenes import Composer
from sightword.teaching.views import View
from sightword.voting.candidates import THRESHOLD, Candidates
from sightword.voting.fewshot.merge import merged
from sightword.voting.fewshot.proposals import Proposals, propose
from sightword.voting.fewshot.records import Records
from sightword.voting.fewshot.rehearsal import rehearse
from sightword.voting.impostors import opposed_objects
from sightword.voting.pose.library import Library
from sightword.voting.pose.training import learn_views
from sightword.voting.protocol import Ballots
from sightword.voting.region.training import train_regions
from sightword.voting.region.voter import RegionVoter

_MOST_ENLARGEMENT = 2
_MOST_REPLAYED = 300  # kept views of other objects, shown as negatives while adding


@dataclass(frozen=True, eq=False)
class FewShotModel:
    """A `Model` with a pose voter's library and a region voter."""

    names: tuple[str, ...]
    settings: FewShotSettings
    backbone: Mapping[str, np.ndarray]
    library: Library
    regions: RegionVoter
    records: Records
    album: Album

    @classmethod
    def learn(
        cls,
        data: Dataset,
        vocabulary: Dataset,
        settings: FewShotSettings,
        seed: int,
        progress: Progress,
        weights: Path | None,
    ) -> FewShotModel:
        if vocabulary is not data:
            raise SettingError("only the paper preset takes a separate set for its vocabulary")
        backbone = pruned(published_weights(weights)) if settings.pretrained else {}
        regions = RegionVoter.empty(map_types(backbone, colour=settings.colour))
        empty = cls((), settings, backbone, Library(), regions, Records.blank(0), Album.of([]))
        return empty.extended(data, seed, progress)

    def extended(self, data: Dataset, seed: int, progress: Progress) -> FewShotModel:
        names = tuple(dict.fromkeys([*self.names, *data.names]))
        numbers = {name: number for number, name in enumerate(names)}
        taught = np.array([numbers[name] for name in data.names])
        rng = np.random.default_rng([seed, int(self.records.views.sum())])
        resolution, colour = self.settings.resolution, self.settings.colour
        views, photos = read_photos(
            data,
            numbers,
            lambda image: self.frame(image, resolution),
            self._known_boxes,
            resolution,
            rng,
            progress,
        )
        shown = [*views, *self._replayed(taught, rng)]
        composer = Composer(
            shown, photos, taught.tolist(), int(rng.integers(1 << 32)), colour=colour
        )
        learn = partial(
            learn_views,
            photos=photos,
            grounds=composer.grounds,
            rng=rng,
            progress=progress,
            colour=colour,
        )
        library = self.library.with_views(views, opposed_objects(names), learn)
        scenes = self._scene_count(len(taught), len(views))
        model = FewShotModel(
            names,
            self.settings,
            self.backbone,
            library,
            train_regions(self.regions, composer, taught, len(names), scenes, rng, progress),
            self.records.with_views(views, len(names)),
            self.album.with_more(views),
        )
        any_side = np.tile([1.0, np.inf], (len(names), 1))
        # An impostor that is being taught needs a threshold too, so it rehearses as an object.
        opposed = np.where(np.isin(np.arange(len(names)), taught), -1, model._opposed)
        offsets = model.records.voter_offsets(wary=False)
        trial = rehearse(
            lambda rgb: merged(model._propose(rgb), any_side, offsets, opposed),
            composer,
            taught,
            progress,
        )
        return replace(model, records=model.records.with_rehearsal(taught, trial))

    def without(self, names: set[str]) -> FewShotModel:
        kept = np.array([name not in names for name in self.names], bool)
        numbers = np.where(kept, kept.cumsum() - 1, -1)
        return FewShotModel(
            tuple(name for name in self.names if name not in names),
            self.settings,
            self.backbone,
            self.library.renumbered(numbers),
            self.regions.keeping(np.flatnonzero(kept)),
            self.records.renumbered(numbers),
            self.album.renumbered(numbers),
        )

    def renamed(self, names: tuple[str, ...]) -> FewShotModel:
        return replace(self, names=names)

    def frame(self, image: np.ndarray, resolution: int) -> Frame:
        most = _MOST_ENLARGEMENT * max(1, resolution / self.settings.resolution)
        return Frame(image, min(most, resolution / max(image.shape[:2])))

    def find(self, frame: Frame, min_score: float) -> Candidates:
        if not self.names or min(frame.size) < 8 or _is_blank(frame.rgb):
            return Candidates.upright(np.zeros(0, int), np.zeros(0), np.zeros((0, 4)))
        proposals = self._propose(frame.rgb)
        with stage("merge"):
            # In a frame of another size, an object may keep its share or its pixels.
            ratio = max(frame.size) / self.settings.resolution
            sides = self.records.sides * (min(ratio, 1), max(ratio, 1))
            offsets = self.records.voter_offsets(wary=self.settings.pretrained)
            found = merged(proposals, sides, offsets, self._opposed)
            found = replace(found, scores=1 / (1 + np.exp(-found.scores.clip(-30, 15))))
        return found[found.scores >= min_score]

    def ballots(self, frame: Frame) -> Ballots:
        proposals = self._propose(frame.rgb)
        votes, poses = proposals.votes, proposals.poses
        posed = poses.candidates[poses.voted_for]
        columns = (
            np.concatenate([votes.points, poses.voters]),
            boxes.centres(np.concatenate([votes.boxes, posed.boxes])),
            np.concatenate([votes.objects, posed.objects]),
            np.concatenate([votes.weights, poses.evidence[poses.voted_for, 2]]),
            np.repeat(["region", "pose"], [len(votes.points), len(posed)]),
        )
        return Ballots(*(column[self._opposed[columns[2]] < 0] for column in columns))

    def summary(self) -> list[dict[str, Any]]:
        return self.records.summary(self.names, self.settings)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            **prefixed("backbone", self.backbone),
            **self.library.to_arrays(),
            **prefixed("region", self.regions.to_arrays()),
            **prefixed("records", vars(self.records)),
            **prefixed("album", vars(self.album)),
        }

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], names: tuple[str, ...], settings: FewShotSettings
    ) -> FewShotModel:
        backbone = checked_weights(section("backbone", arrays)) if settings.pretrained else {}
        types, count = map_types(backbone, colour=settings.colour), len(names)
        return cls(
            names,
            settings,
            backbone,
            Library.from_arrays(arrays, count),
            RegionVoter.from_arrays(section("region", arrays), types, count),
            Records.from_arrays(section("records", arrays), count),
            Album.from_arrays(section("album", arrays), count),
        )

    @cached_property
    def _opposed(self) -> np.ndarray:
        return opposed_objects(self.names)

    def _propose(self, rgb: np.ndarray) -> Proposals:
        return propose(self.library, self.regions, rgb, colour=self.settings.colour)

    def _known_boxes(self, frame: Frame) -> np.ndarray:
        return self.find(frame, 0.6 * THRESHOLD).boxes

    def _replayed(self, taught: np.ndarray, rng: np.random.Generator) -> list[View]:
        """Every kept view of the taught objects, and some of the others."""
        own = np.isin(self.album.objects, taught)
        others = rng.permutation(np.flatnonzero(~own))[:_MOST_REPLAYED]
        return [self.album.view(row) for row in [*np.flatnonzero(own), *others]]

    def _scene_count(self, n_taught: int, n_views: int) -> int:
        """More objects and more views each repay more practice; a first model builds the words."""
        base = 900 * min(1, 0.25 * n_taught - 0.05 if self.names else 0.3 + 0.15 * n_taught)
        variety = np.clip(np.sqrt(n_views / n_taught / 8), 1, 2.5)
        variety *= np.clip(np.sqrt(n_taught / 20), 1, 1.6)
        return max(100, round(self.settings.effort * max(base * variety, 12 * n_taught)))


def _is_blank(rgb: np.ndarray) -> bool:
    """One flat colour has no outline, however well the colour matches."""
    return bool(cv2.meanStdDev(rgb)[1].max() < 0.5)
