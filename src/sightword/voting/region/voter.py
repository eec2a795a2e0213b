"""The region voter: one network for the cells that vote, and one that judges whole boxes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sightword.compute.parallel import each, shares
from sightword.features.maps import Maps, box_units, cell_units
from sightword.features.protocol import MapType
from sightword.io.model_file import prefixed, section
from sightword.voting.candidates import Candidates
from sightword.voting.region.lessons import corrected
from sightword.voting.region.network import Network, Reader

_FEWEST_PRODUCTS = 8_000_000  # that are worth waking another thread for


@dataclass(frozen=True)
class RegionVoter:
    types: Sequence[MapType]
    cells: Network
    boxes: Network

    @classmethod
    def empty(cls, types: Sequence[MapType]) -> RegionVoter:
        cells, boxes = (Network.empty(len(units(types).steps)) for units in (cell_units, box_units))
        return cls(types, cells, boxes)

    @cached_property
    def cell_reader(self) -> Reader:
        return Reader(self.cells, cell_units(self.types))

    @cached_property
    def _box_reader(self) -> Reader:
        return Reader(self.boxes, box_units(self.types))

    def judge(self, maps: Maps, candidates: Candidates) -> tuple[np.ndarray, np.ndarray]:
        """The log-odds that each box holds its object, and a box that fits it better."""
        reader, xyxy, objects = self._box_reader, candidates.boxes, candidates.objects
        parts = shares(len(xyxy), _FEWEST_PRODUCTS // (1 + self.boxes.vocabulary.size) + 1)
        words = np.concatenate(each(lambda part: reader.words(maps.boxes(xyxy[part])), parts))
        rows = np.arange(len(xyxy))
        better = corrected(xyxy, reader.place(words, rows, objects))
        return reader.log_odds(words)[rows, objects], better

    def keeping(self, objects: np.ndarray) -> RegionVoter:
        return RegionVoter(self.types, self.cells.keeping(objects), self.boxes.keeping(objects))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return prefixed("cells", self.cells.to_arrays()) | prefixed("boxes", self.boxes.to_arrays())

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], types: Sequence[MapType], n_objects: int
    ) -> RegionVoter:
        cells, boxes = (
            Network.from_arrays(section(name, arrays), len(units(types).steps), n_objects)
            for name, units in (("cells", cell_units), ("boxes", box_units))
        )
        return cls(types, cells, boxes)
