"""What an exact fit suggests: that it may be a look-alike, and that more copies lie beside it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from sightword import boxes
from sightword.compute.copying import copy_into
from sightword.compute.jit import borrowing, kernel
from sightword.compute.selection import largest_at
from sightword.features.packed import Packed
from sightword.features.pyramid import ring
from sightword.hypotheses import Hypotheses
from sightword.measure.edge_fit import step_of
from sightword.measure.edges import EXACT, fitted
from sightword.measure.search import Search
from sightword.measure.thumbnails import SHIFTS, colour_score, edge_scores, thumbnail
from sightword.model import Model
from sightword.overlaps import Overlaps
from sightword.teaching.exemplars import N_HULL
from sightword.teaching.proportions import length_of

_NEARLY, _HOPELESS = 0.06, 0.5  # in the agreement of edges
_LONGER, _MOST_STEPS = (1.1, 1.8), 3
_DIRECTIONS = ring(1, N_HULL)
_COARSER = 3.5  # than the pixels in which edges were found
_REACH = 24  # of those coarser pixels each way: nearly twice the root of the object's area
_LONGEST = 96
_AS_GOOD = 0.7  # of the known copy's own score
_MOST_COPIES, _MOST_ROUNDS = 8, 12  # a copy on a shelf has eight neighbours
_MOST_TRIED = 150  # per VGA frame
_SLENDER, _HALF_FIT = 6, 0.45  # in a bundle of such things, a first fit often lies between two
_SAME_SIZE = 0.12
_NOTHING = Hypotheses.none()
_SMALLEST = 18  # pixels of the window, below which any blob fits


def add_look_alikes(found: Hypotheses, search: Search) -> Hypotheses:
    """Votes split between look-alikes, and may miss the right one. So all are tried at a fit, and
    a longer one is also tried as continuing it at either end, step by step through a series."""
    model, likely = search.model, (found.column("match") > EXACT) | (found.column("box_head") > 0)
    if not (model.calibration.look_alikes[found.objects[likely]] >= 0).any():
        return found
    sure, others = _with_look_alikes(found, search)
    seeds = [Hypotheses.of(others, sure.boxes, match=sure.column("match"))]
    seeds += [_at_misfits(found, model), *_continuations(sure, others, model)]
    for _ in range(_MOST_STEPS):
        tried = fitted(Hypotheses.joined([_unknown(new, found, search) for new in seeds]), search)
        found = Hypotheses.joined([found, tried[tried.column("edges") > _HOPELESS]])
        if not (tried.column("match") > EXACT).any():
            break
        seeds = list(_continuations(*_with_look_alikes(tried, search), model))
    return found


def _with_look_alikes(found: Hypotheses, search: Search) -> tuple[Hypotheses, np.ndarray]:
    """Each sure fit, once for each of its look-alikes; and those."""
    sure, alike = _sure(found, search), search.model.calibration.look_alikes
    rows, columns = np.nonzero(alike[sure.objects] >= 0)
    return sure[rows], alike[sure.objects[rows], columns]


def _continuations(sure: Hypotheses, others: np.ndarray, model: Model) -> Iterator[Hypotheses]:
    """Those ``others`` that are longer, laid along each fit from either end, either way round."""
    taught, views = model.exemplars, model.aligned_views[others, 0]
    own, other = taught.ends[sure.views], taught.ends[views]
    lengths = length_of(own), length_of(other)
    longer = lengths[1] * taught.sides[views] / (lengths[0] * taught.sides[sure.views] + 1e-6)
    rows = (longer > _LONGER[0]) & (longer < _LONGER[1])
    # As complex numbers, a product turns and scales.
    tips = (boxes.carried(own, sure.poses) * (1, 1j)).sum(2)[rows].T
    ends = (other * (1, 1j)).sum(2)[rows].T
    for (start, stop), (first, last) in product((tips, tips[::-1]), (ends, ends[::-1])):
        turn = longer[rows] * (stop - start) / (last - first)
        columns = np.stack([turn, 1j * turn, start - turn * first], 1)
        poses = np.stack([columns.real, columns.imag], 1).astype(np.float32)
        xyxy = taught.boxes(views[rows], poses)
        seeds = Hypotheses.of(others[rows], xyxy, match=sure.column("match")[rows])
        yield replace(seeds, views=views[rows], poses=poses)


def _at_misfits(found: Hypotheses, model: Model) -> Hypotheses:
    """Look-alikes, where one of a rigid family has the votes but nothing fits."""
    exact = found.boxes[found.column("match") > EXACT]
    rigid = model.rigid | np.append(model.rigid, False)[model.calibration.look_alikes].any(1)
    voted = found[rigid[found.objects] & (found.column("box_head") > 0)]
    voted = voted[(boxes.iou(voted.boxes, exact) < 0.4).all(1)]
    others = model.calibration.look_alikes[voted.objects]
    rows, columns = np.nonzero(others >= 0)
    return Hypotheses.of(others[rows, columns], voted.boxes[rows], match=np.ones(len(rows)))


def add_copies(found: Hypotheses, search: Search) -> Hypotheses:
    """Packed copies hide each other's outlines from the voters. Each fit is slid over its own
    surroundings, and so is each new fit that this finds."""
    exemplars = search.model.exemplars
    least = np.where(exemplars.aspects[found.views] > _SLENDER, _HALF_FIT, EXACT)
    taught, fresh = exemplars.for_kernels(), _sure(found, search, least)
    budget = round(_MOST_TRIED * search.window.effort)
    for _ in range(_MOST_ROUNDS):
        rows, shifts = _slid(search.pixels, fresh.boxes, fresh.views, fresh.poses, taught)
        if not len(rows):
            break
        new = Hypotheses.of(fresh.objects[rows], fresh.boxes[rows] + np.tile(shifts, 2))
        new = replace(new, views=fresh.views[rows], poses=fresh.poses[rows])
        new.poses[:, :, 2] += shifts
        new = new.with_evidence(match=fresh.evidence["match"][rows])
        new = new[boxes.contain(np.array([search.window.tile.bounds]), boxes.centres(new.boxes))[0]]
        new = _unknown(new, found, search)[:budget]
        budget, sides, new = budget - len(new), boxes.sides(new.boxes), fitted(new, search)
        same_size = np.abs(boxes.sides(new.boxes) / sides - 1) < _SAME_SIZE
        new = new[same_size & (new.column("edges") > _HOPELESS)]
        new = _unknown(new[np.argsort(-new.column("match"), kind="stable")], found, search)
        found, fresh = Hypotheses.joined([found, new]), new[new.column("match") > EXACT]
    return found


def _sure(found: Hypotheses, search: Search, least: np.ndarray | float = EXACT) -> Hypotheses:
    """The best fit of each copy, if its match is more than the ``least``."""
    match = found.column("match")
    large = boxes.sides(found.boxes) * search.window.tile.zoom > _SMALLEST
    rows = np.flatnonzero(large & (match > least))
    sure = found[rows[np.argsort(-match[rows], kind="stable")]]
    return _unknown(sure, _NOTHING, search) if len(sure) > 1 else sure


def _unknown(new: Hypotheses, known: Hypotheses, search: Search) -> Hypotheses:
    """Without the rows that a known or an earlier one has found, with about as good a match."""
    if not len(new):
        return new
    columns = ((h.objects, h.boxes, h.views, h.poses, h.column("match")) for h in (known, new))
    objects, xyxy, *rest = map(np.concatenate, zip(*columns, strict=True))
    near, hulls = Overlaps.of(xyxy, objects), search.model.exemplars.hulls
    return new[~_repeats(len(known), near, boxes.centres(xyxy), *rest, hulls)[len(known) :]]


@kernel
def _repeats(
    first: int,
    near: Overlaps,
    centres: np.ndarray,
    views: np.ndarray,
    poses: np.ndarray,
    match: np.ndarray,
    hulls: np.ndarray,
) -> np.ndarray:
    repeated = np.zeros(len(views), np.bool_)
    for k in range(near.starts[first], len(near.rows)):
        i, j = near.rows[k], near.others[k]
        earlier = j < i and near.same[k] and near.iou[k] > 0.4 and not repeated[j]
        if earlier and match[j] > match[i] - _NEARLY:
            dx, dy = centres[i, 0] - centres[j, 0], centres[i, 1] - centres[j, 1]
            repeated[i] |= views[j] < 0 or _shift_in_widths(hulls[views[j]], poses[j], dx, dy) < 0.5
    return repeated


@borrowing
def _shift_in_widths(hull: np.ndarray, pose: np.ndarray, dx: float, dy: float) -> float:
    """How far a shift moves a posed view off itself: from 1 on, the two do not overlap."""
    area = pose[0, 0] * pose[1, 1] - pose[0, 1] * pose[1, 0]
    u, v = (pose[1, 1] * dx - pose[0, 1] * dy) / area, (pose[0, 0] * dy - pose[1, 0] * dx) / area
    most, half = 0.0, len(hull) // 2
    for k in range(half):  # a hull's point k lies furthest in direction k
        x, y = _DIRECTIONS[k]
        width = (hull[k, 0] - hull[k + half, 0]) * x + (hull[k, 1] - hull[k + half, 1]) * y
        most = max(most, abs(u * x + v * y) / max(width, 1e-6))
    return most


@kernel
def _slid(
    image: Packed, xyxy: np.ndarray, views: np.ndarray, poses: np.ndarray, taught: tuple
) -> tuple[np.ndarray, np.ndarray]:
    """The row and (dx, dy) of each shift at which a pose fits nearly as well as where it is."""
    (hulls, pitches, _, probes, _), room = taught, _MOST_COPIES * len(xyxy)
    rows, shifts, count = np.empty(room, np.int64), np.empty((room, 2), np.float32), 0
    scores, block = (
        np.empty((2 * _REACH, 2 * _REACH), np.float32),
        np.empty((SHIFTS, SHIFTS), np.float32),
    )
    for row in range(len(xyxy)):
        (x0, y0, x1, y1), pose, view = xyxy[row], np.zeros((3, 3), np.float32), views[row]
        copy_into(pose, poses[row])
        pose[2, 2] = 1
        pitch = max(_COARSER * step_of(pose, pitches[view]), max(x1 - x0, y1 - y0) / _LONGEST)
        width, height = (
            int((x1 - x0) / pitch) + 2 * _REACH + 5,
            int((y1 - y0) / pitch) + 2 * _REACH + 5,
        )
        planes = thumbnail(image, (x0 + x1) / 2, (y0 + y1) / 2, width, height, pitch)
        cos = np.float32((pose[0, 0] + pose[1, 1]) / 2 / pitch)
        sin = np.float32((pose[1, 0] - pose[0, 1]) / 2 / pitch)
        left = np.float32(width / 2 + (pose[0, 2] - (x0 + x1) / 2) / pitch - _REACH)
        top = np.float32(height / 2 + (pose[1, 2] - (y0 + y1) / 2) / pitch - _REACH)
        for y in range(0, 2 * _REACH, SHIFTS):
            for x in range(0, 2 * _REACH, SHIFTS):
                placing = cos, sin, left + np.float32(x), top + np.float32(y)
                edge_scores(planes, probes[view], placing, block)
                for down in range(SHIFTS):
                    copy_into(scores[y + down, x:], block[down])
        own = max(scores[_REACH, _REACH], np.float32(0.2))
        colour = colour_score(
            planes, probes[view], (cos, sin, left + np.float32(_REACH), top + np.float32(_REACH))
        )
        most = count + _MOST_COPIES
        for _ in range(4 * _MOST_COPIES):
            y, x = divmod(largest_at(scores), 2 * _REACH)
            if count == most or not scores[y, x] > _AS_GOOD * own:
                break
            # A long thing's edges fit all along itself, so its colours say where on that ridge.
            best, hue, shift = -np.inf, colour, (0.0, 0.0)
            for down in range(2 * _REACH):
                for across in range(2 * _REACH):
                    dx, dy, fit = (across - x) * pitch, (down - y) * pitch, scores[down, across]
                    if not fit > _AS_GOOD * own or (
                        max(abs(across - x), abs(down - y)) > 2
                        and _shift_in_widths(hulls[view], pose, dx, dy) > 0.5
                    ):
                        continue
                    placing = cos, sin, left + np.float32(across), top + np.float32(down)
                    here, scores[down, across] = colour_score(planes, probes[view], placing), 0
                    if fit + 0.5 * here > best:
                        best, hue = fit + 0.5 * here, here
                        shift = (across - _REACH) * pitch, (down - _REACH) * pitch
            if _shift_in_widths(hulls[view], pose, *shift) > 0.6 and hue > colour - 0.4:
                rows[count], shifts[count, 0], shifts[count, 1] = row, shift[0], shift[1]
                count += 1
    return rows[:count], shifts[:count]
