"""The paper's network reading: shared hidden units, then weights from them to each object."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sightword.compute.jit import kernel
from sightword.compute.products import LOWEST
from sightword.compute.short_products import MOST, ShortLinear
from sightword.compute.table import widened
from sightword.features.maps import Scales
from sightword.io.model_file import checked

RARE = -4.0
"""The log-odds of an object that nothing has been learned about."""

UNIT_STEP = np.float32(1 / 256)  # a unit's activity stays far below 128


@dataclass(frozen=True, eq=False)
class Network:
    """Objects are independent given the units, so one can come or go and leave the rest exact.

    Attributes
    ----------
    hidden : shape (1 + inputs, units); a unit is a rectified projection of a descriptor.
    presence : shape (1 + units, n_objects); gives each object's log-odds.
    placement : shape (n_objects, 4, 1 + units); gives four numbers that describe its box.

    The first of each "1 +" is a bias.
    """

    hidden: np.ndarray
    presence: np.ndarray
    placement: np.ndarray

    @classmethod
    def empty(cls, inputs: int) -> Network:
        shapes = (1 + inputs, 0), (1, 0), (0, 4, 1)
        return cls(*(np.zeros(shape, np.float32) for shape in shapes))

    @property
    def n_units(self) -> int:
        return self.hidden.shape[1]

    def grown(self, n_units: int, n_objects: int) -> Network:
        """Room for more units and objects, with the same answers for the known ones."""
        units, objects = n_units - self.n_units, n_objects - len(self.placement)
        presence = np.pad(self.presence, ((0, units), (0, objects)))
        presence[0, len(self.placement) :] = RARE
        placement = np.pad(self.placement, ((0, objects), (0, 0), (0, units)))
        return Network(np.pad(self.hidden, ((0, 0), (0, units))), presence, placement)

    def heads(self, objects: np.ndarray) -> np.ndarray:
        """All that is these objects' own: shape (n, 5, 1 + units)."""
        return np.hstack([self.presence.T[objects, None], self.placement[objects]])

    def with_heads(self, objects: np.ndarray, heads: np.ndarray) -> Network:
        presence, placement = self.presence.copy(), self.placement.copy()
        heads = widened(heads, len(presence))
        presence.T[objects], placement[objects] = heads[:, 0], heads[:, 1:]
        return Network(self.hidden, presence, placement)

    def shifted(self, log_odds: np.ndarray) -> Network:
        """With this much added to each object's log-odds."""
        presence = self.presence.copy()
        presence[0, : len(log_odds)] += log_odds
        return Network(self.hidden, presence, self.placement)

    def keeping(self, objects: np.ndarray) -> Network:
        """Only these objects, and only the units that they read."""
        presence, placement = self.presence[:, objects], self.placement[objects]
        used = 1 + np.flatnonzero(presence[1:].any(1)).max(initial=-1)
        parts = self.hidden[:, :used], presence[: 1 + used], placement[..., : 1 + used]
        return Network(*map(np.ascontiguousarray, parts))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {name: getattr(self, name) for name in ("hidden", "presence", "placement")}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], inputs: int, n_objects: int) -> Network:
        hidden = checked(arrays, "hidden", np.float32, (1 + inputs, None), -1e6, 1e6)
        width = 1 + hidden.shape[1]
        presence = checked(arrays, "presence", np.float32, (width, n_objects), -1e6, 1e6)
        placement = checked(arrays, "placement", np.float32, (n_objects, 4, width), -1e6, 1e6)
        return cls(hidden, presence, placement)


class Reader:
    """A network in fixed point, for descriptors with these scales."""

    def __init__(self, network: Network, scales: Scales) -> None:
        hidden, presence = network.hidden / UNIT_STEP, network.presence
        weights = hidden[1:] * scales.steps[:, None]
        self.hidden = ShortLinear.of(weights, hidden[0], scales.ceilings, rectify=True)
        self.presence = ShortLinear.of(presence[1:] * UNIT_STEP, presence[0], MOST)
        self.placement = network.placement
        self.presence.bias[len(network.placement) :] = LOWEST

    def units(self, descriptors: np.ndarray) -> np.ndarray:
        return self.hidden(descriptors, np.int16)

    def log_odds(self, units: np.ndarray) -> np.ndarray:
        """Per row and object, in `whole_lanes` of columns; the spare ones are lower than any."""
        return self.presence(units)

    def place(self, units: np.ndarray, rows: np.ndarray, objects: np.ndarray) -> np.ndarray:
        """The box numbers that each of these rows of units gives for its object."""
        return place(units, rows, objects, self.placement)


@kernel
def place(
    units: np.ndarray,
    rows: np.ndarray,
    objects: np.ndarray,
    placement: np.ndarray,
) -> np.ndarray:
    out = np.empty((len(rows), 4), np.float32)
    for i in range(len(rows)):
        active, weights = units[rows[i]], placement[objects[i]]
        x = y = width = height = np.float32(0)
        for k in range(weights.shape[1] - 1):
            unit = np.float32(active[k])
            x, y = x + unit * weights[0, k + 1], y + unit * weights[1, k + 1]
            width, height = width + unit * weights[2, k + 1], height + unit * weights[3, k + 1]
        for side, total in enumerate((x, y, width, height)):
            out[i, side] = weights[side, 0] + UNIT_STEP * total
    return out
