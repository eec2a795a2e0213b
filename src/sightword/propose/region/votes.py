"""Casting region votes, and grouping them into candidates."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sightword import boxes
from sightword.compute.jit import kernel
from sightword.compute.ordering import counted_order
from sightword.compute.parallel import each
from sightword.compute.short_products import ShortLinear, map_rows
from sightword.compute.simd import greater_bits, load, repeat, trailing_zeros
from sightword.compute.table import Table
from sightword.compute.vectors import WIDTH
from sightword.features.maps import Maps, read_taps
from sightword.hypotheses import Hypotheses
from sightword.propose.region.network import Reader, place

CELL = 8
_UNIT = 56.0  # a typical object's side on the level that sees it best
_FAINTEST = -3.0  # log-odds below which a cell casts no vote
_WEAKEST_SEED = 0.1
_RANKS = 4096  # of weights; counting those is quicker than sorting
_MOST_LEVELS = 16
_WILD = np.float32(3)  # a log size that no vote goes past
_CHUNK = 816  # cells whose descriptors fit in the cache
_SAME_BOX = np.float32(0.45)


@dataclass(frozen=True)
class Votes(Table):
    """Per vote: its cell's (x, y) and its box, in pixels of level 0; its level, object, weight."""

    points: np.ndarray
    boxes: np.ndarray
    levels: np.ndarray
    objects: np.ndarray
    weights: np.ndarray


@lru_cache(32)
def cell_points(size: tuple[int, int]) -> np.ndarray:
    """Cell centres, float32 (x, y). Neighbours see much the same, so a chequerboard is enough."""
    y, x = np.indices([max(1, (side + CELL // 2) // CELL) for side in size[::-1]]).reshape(2, -1)
    kept = (x + y) % 2 == 0
    return (np.stack([x, y], 1)[kept] * CELL + (CELL // 2 + 1)).astype(np.float32)


def box_numbers(points: np.ndarray, xyxy: np.ndarray) -> np.ndarray:
    """How a cell names a box: the offset to its centre in box sides, and its log size."""
    sizes = boxes.sizes(xyxy)
    return np.hstack([2 * (boxes.centres(xyxy) - points) / sizes, np.log(sizes / _UNIT)])


def cast_votes(network: Reader, maps: Maps, levels: int) -> Votes:
    def cast(task: tuple[int, np.ndarray]) -> Votes:
        layers = network.hidden, network.presence, network.placement
        return Votes(*_cast(task[1], maps.source(task[0]), task[0], *layers))

    tasks = []
    for level in range(levels):
        points = cell_points(maps.sizes[level])
        tasks += [(level, points[i : i + _CHUNK]) for i in range(0, len(points), _CHUNK)]
    return Votes.joined(each(cast, tasks))


@kernel
def _cast(
    points: np.ndarray,
    source: tuple,
    level: int,
    hidden: ShortLinear,
    presence: ShortLinear,
    placement: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """The columns of these cells' `Votes`."""
    cells, count, zoom = read_taps(points, *source), len(points), 1 << level
    units = np.empty((count, len(hidden.bias)), np.int16)
    log_odds = np.empty((count, len(presence.bias)), np.float32)
    map_rows(hidden, cells.reshape(-1), (cells.shape[1], 2), count, units.reshape(-1))
    map_rows(presence, units.reshape(-1), (units.shape[1], 2), count, log_odds.reshape(-1))
    rows, objects, weights = _firing(log_odds)
    xyxy = place(units, rows, objects, placement)
    voters, levels = np.empty((len(rows), 2), np.float32), np.empty(len(rows), np.int64)
    for i, row in enumerate(rows):
        for k in range(2):  # the inverse of box_numbers
            half = np.float32(zoom * _UNIT / 2) * np.exp(min(max(xyxy[i, k + 2], -_WILD), _WILD))
            voters[i, k], levels[i] = points[row, k] * zoom, level
            centre = voters[i, k] + xyxy[i, k] * half
            xyxy[i, k], xyxy[i, k + 2] = centre - half, centre + half
    return voters, xyxy, levels, objects, weights


def group_votes(votes: Votes, size: tuple[int, int]) -> Hypotheses:
    """A hypothesis per cluster of boxes, with about the share of its box that voted."""
    groups = (votes.objects * _MOST_LEVELS + votes.levels).astype(np.int32)
    order = counted_order(((1 - votes.weights) * _RANKS).astype(np.int32))
    order = order[counted_order(groups[order])]
    seeds, found, totals = _clusters(
        groups[order], votes.boxes.take(order, 0), votes.weights[order]
    )
    seeds, found = order[seeds], boxes.clipped(found, size)
    cells = boxes.areas(found) / (CELL << votes.levels[seeds]) ** 2 / 2
    candidates = Hypotheses.of(votes.objects[seeds], found, region_share=totals / (cells + 4))
    return candidates[boxes.sizes(found).min(1) > 2]


@kernel
def _firing(log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, column and probability of each vote that is not too faint."""
    loud, count = np.empty(log_odds.size, np.int32), 0
    for at in range(0, log_odds.size, WIDTH):
        passing = greater_bits(load(log_odds, at), repeat(np.float32(_FAINTEST)))
        while passing:
            loud[count] = at + trailing_zeros(passing)
            passing &= passing - 1
            count += 1
    rows, columns = np.empty((2, count), np.int64)
    weights = np.empty(count, np.float32)
    for i in range(count):
        rows[i], columns[i] = divmod(loud[i], log_odds.shape[1])
        weights[i] = 1 / (1 + np.exp(-log_odds[rows[i], columns[i]]))
    return rows, columns, weights


@kernel
def _clusters(
    groups: np.ndarray, xyxy: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Mean shift in box space, from the strongest vote left. Votes come sorted by group."""
    free, edges = weights.copy(), np.ascontiguousarray(xyxy.T)  # a used vote's weight is zero
    seeds, totals = np.empty(len(groups), np.int64), np.empty(len(groups), np.float32)
    found, count, stop = np.empty((len(groups), 4), np.float32), 0, 0
    near, zero = np.empty_like(weights), np.float32(0)
    for seed in range(len(groups)):
        while stop < len(groups) and groups[stop] <= groups[seed]:
            stop += 1
        if free[seed] < _WEAKEST_SEED:
            continue
        x0, y0, x1, y1 = edges[0, seed], edges[1, seed], edges[2, seed], edges[3, seed]
        for _ in range(2):
            area = (x1 - x0) * (y1 - y0)
            for i in range(np.uint64(seed), np.uint64(stop)):
                width = max(min(x1, edges[2, i]) - max(x0, edges[0, i]), zero)
                shared = width * max(min(y1, edges[3, i]) - max(y0, edges[1, i]), zero)
                either = area + (edges[2, i] - edges[0, i]) * (edges[3, i] - edges[1, i]) - shared
                near[i] = free[i] * np.float32(shared > _SAME_BOX * either)
            near[seed] = free[seed]
            total, x0, y0, x1, y1 = zero, zero, zero, zero, zero
            for i in range(np.uint64(seed), np.uint64(stop)):
                total += near[i]
                x0, y0 = x0 + near[i] * edges[0, i], y0 + near[i] * edges[1, i]
                x1, y1 = x1 + near[i] * edges[2, i], y1 + near[i] * edges[3, i]
            x0, y0, x1, y1 = x0 / total, y0 / total, x1 / total, y1 / total
        for i in range(np.uint64(seed), np.uint64(stop)):
            free[i] -= near[i]
        seeds[count], totals[count] = seed, total
        found[count, 0], found[count, 1], found[count, 2], found[count, 3] = x0, y0, x1, y1
        count += 1
    return seeds[:count], found[:count], totals[:count]
