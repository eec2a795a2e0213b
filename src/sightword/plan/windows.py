"""The scales and regions to search, from the sizes that were taught and the image's own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from sightword import boxes
from sightword.compute.stopwatch import stage
from sightword.features.frame import Frame
from sightword.features.maps import Maps
from sightword.features.protocol import MapType
from sightword.features.pyramid import Pyramid
from sightword.hypotheses import Ballots, Hypotheses

VGA = 640 * 480
TINY = 14  # pixels; at the most zoom, this is the least that the networks learn
_WANTED_SIDE = 44  # working pixels: well inside the range of a level
_COARSEST = 0.75  # of the usual zoom, since a copy may be much further off than it was taught
_MOST_ZOOM = 2.0
_WORTHWHILE = 1.15  # a smaller change of the usual zoom is not worth making
_MOST_REDUCTION = 3  # of a large photo, whose detail is there for a reason
_ONE_WINDOW = 1_700_000  # working pixels; more are searched in tiles, so that memory stays flat
_TILE, _MARGIN, _TILE_LEVELS = 1024, 112, 2  # two levels find objects of up to twice the margin


class Tile(NamedTuple):
    """A part of the input to search at one zoom, on so many levels of its pyramid (None for all).

    It answers for the hypotheses that are centred in its ``core``, or for all if it has none.
    """

    zoom: float
    bounds: tuple[int, int, int, int]
    core: tuple[float, float, float, float] | None = None
    levels: int | None = None


class TaughtSizes(NamedTuple):
    """The side of the smallest object's smaller views: in pixels, and as a share of its photo."""

    pixels: float
    share: float

    @classmethod
    def of(cls, objects: np.ndarray, sides: np.ndarray, photo_sides: np.ndarray) -> TaughtSizes:
        """``photo_sides`` is 0 where unknown. Quartiles pass over the odd half-hidden view."""
        shares = np.where(photo_sides > 0, sides / photo_sides.clip(1), 1)
        own = [objects == number for number in np.unique(objects)]
        # A speck would be missed anyway, and would make every search four times as dear.
        own = [rows for rows in own if sides[rows].max() >= TINY] or own
        lows = [[np.quantile(column[rows], 0.25) for column in (sides, shares)] for rows in own]
        return cls(*np.min([(np.inf, np.inf), *lows], 0))

    def zoom(self, longest: int, resolution: int, *, thrifty: bool = False) -> float:
        """For an image with this longer side. An object may keep its pixels, or its share. If
        ``thrifty``, large objects are sought at less than the resolution."""
        usual = usual_zoom(longest, max(resolution, longest / _MOST_REDUCTION))
        needed = min(_WANTED_SIDE / min(self.pixels, self.share * longest), _MOST_ZOOM)
        zoom = max(needed, _COARSEST * usual if thrifty else usual)
        return zoom if max(zoom / usual, usual / zoom) > _WORTHWHILE else usual


def usual_zoom(longest: int, resolution: float) -> float:
    """Reduce to the resolution, or enlarge towards it."""
    return min(resolution / longest, _MOST_ZOOM * max(1, resolution / 640))


def tiles(size: tuple[int, int], zoom: float) -> list[Tile]:
    """Cover an image of this (width, height) at every scale from ``zoom`` down."""
    if size[0] * size[1] * zoom**2 <= _ONE_WINDOW:
        return [Tile(zoom, (0, 0, *size))]
    spans = []
    for side in size:
        cuts = np.linspace(0, side, 1 + int(np.ceil(side * zoom / _TILE)))
        cuts[[0, -1]] = -np.inf, np.inf
        spans.append(list(pairwise(cuts)))
    found = []
    for (x0, x1), (y0, y1) in product(*spans):
        reach = np.array([x0, y0, x1, y1]) + _MARGIN / zoom * np.array([-1, -1, 1, 1])
        left, top, right, bottom = np.clip(reach, 0, size * 2).round().astype(int).tolist()
        found.append(Tile(zoom, (left, top, right, bottom), (x0, y0, x1, y1), _TILE_LEVELS))
    return [*found, *tiles(size, zoom / 2**_TILE_LEVELS)]


class Window:
    """A tile's pixels at working size, what is computed from them, and the way back."""

    def __init__(self, image: np.ndarray, tile: Tile) -> None:
        x0, y0, x1, y1 = tile.bounds
        with stage("pyramid"):
            self.tile = tile
            self.frame = Frame(np.ascontiguousarray(image[y0:y1, x0:x1]), tile.zoom)
            self.pyramid = Pyramid(self.frame.rgb, tile.levels)
        self._maps: Maps | None = None

    def maps(self, types: Sequence[MapType]) -> Maps:
        """Computed once, for the region voter and then the box head."""
        if self._maps is None:
            with stage("feature maps"):
                self._maps = Maps(self.pyramid, types, self.pyramid.useful_levels)
        return self._maps

    @property
    def effort(self) -> float:
        """How many times more weak hypotheses it is worth checking than in a VGA frame."""
        return max(1.0, self.frame.size[0] * self.frame.size[1] / VGA)

    def points_to_input(self, points: np.ndarray) -> np.ndarray:
        return points / self.frame.zoom + np.array(self.tile.bounds[:2], np.float32)

    def boxes_from_input(self, xyxy: np.ndarray) -> np.ndarray:
        return self.frame.boxes_from_input(xyxy - np.array(self.tile.bounds[:2] * 2, np.float32))

    def to_input(self, found: Hypotheses) -> Hypotheses:
        """Move a proposer's rows to the input's pixels."""
        xyxy = boxes.clipped(found.boxes, self.frame.size)
        poses = found.poses / self.frame.zoom[:, None]
        poses[:, :, 2] += self.tile.bounds[:2]
        xyxy = self.points_to_input(xyxy.reshape(-1, 2)).reshape(-1, 4)
        return replace(found, boxes=xyxy, poses=poses)[boxes.sizes(xyxy).min(1) > 0]

    def ballots_to_input(self, votes: Ballots) -> Ballots:
        points, centres = map(self.points_to_input, (votes.points, votes.centres))
        return replace(votes, points=points, centres=centres)[self.owns(centres)]

    def touches(self, xyxy: np.ndarray) -> np.ndarray:
        """Which boxes reach into the core. The others have no say in it, and are not measured."""
        return boxes.intersections(xyxy, np.array([self.tile.core]))[:, 0] > 0

    def owns(self, points: np.ndarray) -> np.ndarray:
        core = self.tile.core or (-np.inf, -np.inf, np.inf, np.inf)
        return boxes.contain(np.array([core]), points)[0]
