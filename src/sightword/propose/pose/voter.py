"""Finding poses in a window: match its patches, vote, and fit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from sightword import boxes
from sightword.boxes import pair_iou
from sightword.compute.jit import kernel
from sightword.compute.ordering import counted_order
from sightword.compute.parallel import each
from sightword.compute.stopwatch import stage
from sightword.features.steered import Patches
from sightword.hypotheses import Ballots, Hypotheses
from sightword.io.model_file import prefixed, section
from sightword.plan.windows import Window
from sightword.propose.pose import votes
from sightword.propose.pose.patches import frame_patches
from sightword.propose.pose.shard import Shard
from sightword.teaching.exemplars import Exemplars

SECTIONS = "pose", "later_pose"
"""The shards' names in a model file. A third shard would cost another search per frame."""

NEIGHBOURS = 7
_VIEWS_PER_PLACE = 2
_WEAK_FITTED, _WEAK_KEPT = 90, 24  # per VGA frame, besides every strong pose
_RANKS = 200  # in each unit of support; counting those is quicker than sorting
_CROWD = 16  # strong poses of one object, from which its weak ones are probably copies too
_SAME_POSE = 0.12  # the distance between the centres of two poses, in the view's shorter sides


@dataclass(frozen=True, eq=False)
class PoseVoter:
    """A `Proposer` for print. Its evidence is the ``pose_weight`` and number of ``patches``."""

    shards: tuple[Shard, ...]
    colour: bool

    def propose(self, window: Window, exemplars: Exemplars, min_score: float) -> Hypotheses:
        return Hypotheses.joined([found for found, _ in self._search(window, exemplars)])

    def ballots(self, window: Window, exemplars: Exemplars) -> Ballots:
        parts = [Ballots.none()]
        for found, (matches, rows) in self._search(window, exemplars):
            matches, rows = matches[rows >= 0], rows[rows >= 0]
            points, centres = matches[:, votes.X : votes.Y + 1], boxes.centres(found.boxes[rows])
            weights, kinds = matches[:, votes.WEIGHT], np.full(len(rows), "pose")
            parts.append(Ballots(points, centres, found.objects[rows], weights, kinds))
        return Ballots.joined(parts)

    def _search(self, window: Window, exemplars: Exemplars) -> list[tuple[Hypotheses, tuple]]:
        with stage("steered jets"):
            patches = frame_patches(window.pyramid, colour=self.colour)
        return each(lambda shard: _poses(shard, patches, exemplars, window.effort), self.shards)

    def in_grey(self) -> PoseVoter:
        return PoseVoter(tuple(s.in_grey() for s in self.shards), False) if self.colour else self

    def keeping(self, objects: np.ndarray, lessons: np.ndarray) -> PoseVoter:
        shards = [shard.keeping(lessons) for shard in self.shards]
        return replace(self, shards=tuple([s for s in shards if len(s.views)] or shards[:1]))

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays: dict[str, np.ndarray] = {}
        for name, shard in zip(SECTIONS, self.shards, strict=False):
            arrays |= prefixed(name, shard.to_arrays())
        return arrays

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], n_lessons: int, *, colour: bool
    ) -> PoseVoter:
        first, later = (section(name, arrays) for name in SECTIONS)
        parts = [first, later] if later else [first]
        return cls(tuple(Shard.from_arrays(part, n_lessons) for part in parts), colour)


def _poses(
    shard: Shard, patches: Patches, exemplars: Exemplars, effort: float
) -> tuple[Hypotheses, tuple[np.ndarray, np.ndarray]]:
    """The poses; and the matches, with the row that each one agrees with or -1."""
    with stage("nearest patches"):
        neighbours, distances = shard.nearest(patches.descriptors, NEIGHBOURS)
    with stage("pose votes"):
        matches, views, sources = votes.weighted_matches(
            patches.frames, neighbours, distances, shard.placed, exemplars.objects
        )
        promise = votes.hough_support(matches, views) + matches[:, votes.WEIGHT] * 0.1
        seeds = counted_order(((promise.max(initial=0) - promise) * _RANKS).astype(np.int32))
        for more in (effort, 5 * effort):
            fitted = votes.fit_poses(matches, views, sources, seeds, round(_WEAK_FITTED * more))
            poses, shown, totals, agreeing = fitted
            objects, xyxy = exemplars.objects[shown], exemplars.boxes(shown, poses)
            reach = _SAME_POSE * exemplars.sizes[shown].min(1) * boxes.sides(xyxy)
            ranks, weak = np.argsort(-totals[:, 0], kind="stable"), round(_WEAK_KEPT * more)
            kept = _distinct(ranks, xyxy, objects, shown, totals, reach, weak)
            strong = objects[kept[totals[kept, 1] >= votes.STRONG]]
            if np.bincount(strong).max(initial=0) < _CROWD * effort:
                break
        found = Hypotheses.of(objects, xyxy, pose_weight=totals[:, 0], patches=totals[:, 1])
        rows = np.full(len(poses) + 1, -1)
        rows[kept] = np.arange(len(kept))
        found = replace(found, views=shown.astype(np.int64), poses=poses)[kept]
    return found, (matches, rows[agreeing])


@kernel
def _distinct(
    ranks: np.ndarray,
    xyxy: np.ndarray,
    objects: np.ndarray,
    views: np.ndarray,
    totals: np.ndarray,
    reach: np.ndarray,
    weak: int,
) -> np.ndarray:
    """The best few views of an object at each place: all the strong poses, and some weak."""
    kept, count = np.empty(len(objects), np.int64), 0
    for i in ranks:
        views_here = 0
        for j in kept[:count]:
            if objects[i] != objects[j] or pair_iou(xyxy[i], xyxy[j]) < 0.6:
                continue
            if views[i] != views[j]:
                views_here += 1
                continue
            gap = 0.0
            for side in range(4):
                gap = max(gap, abs(xyxy[i, side] - xyxy[j, side]))
            views_here += _VIEWS_PER_PLACE * (gap < reach[i])  # long things overlap, yet lie apart
        if views_here < _VIEWS_PER_PLACE and (totals[i, 1] >= votes.STRONG or weak > 0):
            weak -= 1
            kept[count] = i
            count += 1
    return kept[:count]
