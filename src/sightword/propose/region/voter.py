"""The region voter: one network for the cells that vote, and a box head for whole boxes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sightword import boxes
from sightword.compute.parallel import each, shares
from sightword.compute.stopwatch import stage
from sightword.compute.table import widened
from sightword.features import map_types
from sightword.features.maps import Maps, box_scales, cell_scales
from sightword.features.pretrained.efficientnet import checked_weights
from sightword.features.protocol import MapType
from sightword.hypotheses import Ballots, Hypotheses
from sightword.io.model_file import checked, prefixed, section
from sightword.plan.windows import Window
from sightword.propose.region.network import RARE, Network, Reader
from sightword.propose.region.targets import corrected
from sightword.propose.region.votes import Votes, cast_votes, group_votes
from sightword.settings import FewShotSettings
from sightword.teaching.exemplars import Exemplars

_FEWEST_PRODUCTS = 8_000_000  # that are worth waking another thread for
_WEAK_KEPT = 40  # per VGA frame, besides every strong region and as many more, for a crowd
_STRONG = 0.25
_SAME_REGION = 0.6
_OVERLOOKED = 3  # so that the first few objects that are added leave the known ones as they are
NEVER = -12.0
"""The least log-odds that the box head gives."""


class Verdict(NamedTuple):
    """The box head's log-odds that each box holds each object, and its corrections."""

    log_odds: np.ndarray
    corrections: np.ndarray

    def moved(self, xyxy: np.ndarray, share: np.ndarray | float = 1.0) -> np.ndarray:
        """Those boxes, in any frame, moved half way: a whole step often goes too far."""
        return xyxy + share / 2 * (corrected(xyxy, self.corrections) - xyxy)


@dataclass(frozen=True, eq=False)
class RegionVoter:
    """A `Proposer` for shape and colour.

    Its evidence is the ``region_share`` of cells that voted.

    ``backbone`` is the weights of the pretrained network among its ``types``, if there is one.
    ``priors`` is each object's share of those in the scenes that it first practised in.
    """

    backbone: Mapping[str, np.ndarray]
    types: Sequence[MapType]
    cells: Network
    boxes: Network
    priors: np.ndarray

    @classmethod
    def empty(cls, backbone: Mapping[str, np.ndarray], *, colour: bool) -> RegionVoter:
        types = map_types(backbone, colour=colour)
        cells, head = (Network.empty(len(of(types).steps)) for of in (cell_scales, box_scales))
        return cls(backbone, types, cells, head, np.zeros(0))

    def propose(self, window: Window, exemplars: Exemplars, min_score: float) -> Hypotheses:
        votes = self._votes(window)
        with stage("group regions"):
            found = group_votes(votes, window.frame.size)
            share = found.evidence["region_share"]
            most = 2 * (share > _STRONG).sum() + round(_WEAK_KEPT * window.effort)
            best = np.argsort(-share, kind="stable")[: 2 * most]
            distinct = boxes.nms(found.boxes[best], share[best], found.objects[best], _SAME_REGION)
            found = found[best[distinct[:most]]]
        with stage("box head"):
            verdict = self.box_head(window.maps(self.types), found.boxes, found.objects)
        return replace(found, boxes=verdict.moved(found.boxes))

    def ballots(self, window: Window, exemplars: Exemplars) -> Ballots:
        votes = self._votes(window)
        kinds = np.full(len(votes.points), "region")
        centres = boxes.centres(votes.boxes)
        return Ballots(votes.points, centres, votes.objects, votes.weights, kinds)

    def _votes(self, window: Window) -> Votes:
        maps = window.maps(self.types)
        with stage("region votes"):
            return cast_votes(self._cell_reader, maps, maps.levels)

    def box_head(self, maps: Maps, xyxy: np.ndarray, objects: np.ndarray) -> Verdict:
        """Each box is corrected as one of its object."""
        reader = self._box_reader
        parts = shares(len(xyxy), _FEWEST_PRODUCTS // (1 + self.boxes.hidden.size) + 1)
        units = np.concatenate(each(lambda part: reader.units(maps.boxes(xyxy[part])), parts))
        log_odds = np.maximum(reader.log_odds(units)[:, : len(self.priors)], NEVER)
        return Verdict(log_odds, reader.place(units, np.arange(len(xyxy)), objects))

    @property
    def _excess(self) -> np.ndarray:
        """An object that practised alone expects to see itself far more often than one of many
        does. Bayes's rule takes that out of its log-odds, once it is too much to overlook."""
        ratios = self.priors * len(self.priors)
        return np.minimum(np.log(ratios), 2 * np.log(ratios / _OVERLOOKED)).clip(0)

    @cached_property
    def _cell_reader(self) -> Reader:
        return Reader(self.cells.shifted(-self._excess), cell_scales(self.types))

    @cached_property
    def _box_reader(self) -> Reader:
        return Reader(self.boxes.shifted(-self._excess), box_scales(self.types))

    def heads(self, objects: np.ndarray) -> np.ndarray:
        """These objects' `Network.heads` in both networks: shape (n, 2, 5, 1 + units)."""
        width = 1 + max(self.cells.n_units, self.boxes.n_units)
        return np.stack([widened(n.heads(objects), width) for n in (self.cells, self.boxes)], 1)

    def with_heads(self, objects: np.ndarray, heads: np.ndarray) -> RegionVoter:
        cells = self.cells.with_heads(objects, heads[:, 0])
        return replace(self, cells=cells, boxes=self.boxes.with_heads(objects, heads[:, 1]))

    def blanked(self, objects: np.ndarray) -> RegionVoter:
        """As if nothing had been learned about these objects."""
        heads = np.zeros((len(objects), 2, 5, 1), np.float32)
        heads[:, :, 0] = RARE
        return self.with_heads(objects, heads)

    def keeping(self, objects: np.ndarray, lessons: np.ndarray) -> RegionVoter:
        kept = np.flatnonzero(objects)
        cells, head = self.cells.keeping(kept), self.boxes.keeping(kept)
        return replace(self, cells=cells, boxes=head, priors=self.priors[kept])

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            **prefixed("backbone", self.backbone),
            **prefixed("region.cells", self.cells.to_arrays()),
            **prefixed("region.boxes", self.boxes.to_arrays()),
            "region.priors": self.priors,
        }

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], n_objects: int, settings: FewShotSettings
    ) -> RegionVoter:
        backbone = checked_weights(section("backbone", arrays)) if settings.pretrained else {}
        empty = cls.empty(backbone, colour=settings.colour)
        cells, head = (
            Network.from_arrays(section(name, arrays), len(blank.hidden) - 1, n_objects)
            for name, blank in (("region.cells", empty.cells), ("region.boxes", empty.boxes))
        )
        priors = checked(arrays, "region.priors", float, (n_objects,), 1e-9, 1)
        return replace(empty, cells=cells, boxes=head, priors=priors)
