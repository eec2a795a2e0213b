"""The region voter: one network for the cells that vote, and one that judges whole boxes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sightword.features.maps import Maps, box_dimensions, cell_dimensions
from sightword.features.protocol import MapType
from sightword.io.model_file import prefixed, section
from sightword.voting.region.lessons import corrected
from sightword.voting.region.network import Network


@dataclass(frozen=True)
class RegionVoter:
    types: Sequence[MapType]
    cells: Network
    boxes: Network

    @classmethod
    def empty(cls, types: Sequence[MapType]) -> RegionVoter:
        return cls(
            types, Network.empty(cell_dimensions(types)), Network.empty(box_dimensions(types))
        )

    def judge(
        self, maps: Maps, xyxy: np.ndarray, objects: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The log-odds that each box holds its object, and a box that fits it better."""
        words, rows = self.boxes.words(maps.boxes(xyxy)), np.arange(len(xyxy))
        better = corrected(xyxy, self.boxes.place(words, rows, objects))
        return self.boxes.log_odds(words)[rows, objects], better

    def keeping(self, objects: np.ndarray) -> RegionVoter:
        return RegionVoter(self.types, self.cells.keeping(objects), self.boxes.keeping(objects))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return prefixed("cells", self.cells.to_arrays()) | prefixed("boxes", self.boxes.to_arrays())

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], types: Sequence[MapType], n_objects: int
    ) -> RegionVoter:
        return cls(
            types,
            Network.from_arrays(section("cells", arrays), cell_dimensions(types), n_objects),
            Network.from_arrays(section("boxes", arrays), box_dimensions(types), n_objects),
        )
