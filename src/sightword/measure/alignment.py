"""Finding the pose at which a view's edges best fit a box, or mending a pose that nearly does."""

import numpy as np

from sightword.compute.copying import copy_into
from sightword.compute.jit import borrowing, kernel
from sightword.compute.scratch import scratch
from sightword.features.packed import Packed
from sightword.measure.edge_fit import (
    AFFINE,
    SHIFT,
    agreement,
    fit_once,
    point_agreements,
    print_of,
    step_of,
    worst_outline,
)
from sightword.measure.turns import best_turns

COLUMNS = (
    "edges",
    "outline",
    "edge_colours",
    "edges_exact",
    "stretch",
    "other_print",
    "match",
    "worst_outline",
)

_TRIES = 3  # turns of views that are fitted roughly, before the best is finished
_COLOURS = 0.3  # their share in the match
_HALF, _CLEARLY = 0.25, 0.05  # a merit, and a gain in it
_THUMBNAIL = 0.2  # the weight of a turn's score there, beside its merit
_MOST_MENDED = 2
_EXACTLY, _LOOSE = 0.95, 0.35  # a match, and how far the size of a voted box may be out
_WHOLE_PIXEL = 0.3  # a shift that is this near to whole pixels is taken to be just that
_LONG = 1.5  # times its width; a shorter thing is only turned end for end
_ASTRAY, _AS_TAUGHT = 0.4, 0.25  # an outline that is on the thing; a change of size
_NEARLY, _DONE = 0.6, 0.85  # an outline that fits; colours that leave nothing to mend
# (size, shift along the longest axis as a share of it). A size of -1 turns it end for end.
_NUDGES = np.array(
    [
        (-1, 0),
        (1, 0),
        (1, 0.07),
        (1, -0.07),
        (1.12, 0.06),
        (1.12, -0.06),
        (0.89, 0.055),
        (0.89, -0.055),
    ],
    np.float32,
)


@kernel
def align(
    image: Packed,
    rows: np.ndarray,
    xyxy: np.ndarray,
    choices: np.ndarray,
    rigid: np.ndarray,
    taught: tuple,
    views: np.ndarray,
    poses: np.ndarray,
    evidence: np.ndarray,
) -> None:
    """Write these rows' ``views``, ``poses`` and ``evidence``, which has a row for each column."""
    hulls, pitches, edges, _, sides = taught
    found = np.empty(len(evidence), np.float32)
    for row in rows:
        pose, view, merit = np.zeros((3, 3), np.float32), views[row], -np.inf
        if view >= 0:
            copy_into(pose, poses[row])
            pose[2, 2] = 1
            merit = _roughly(image, edges[view], pitches[view], pose)
        # A pose from a few patches may be turned well out. If it half fits, search its box too.
        if view < 0 or _HALF < merit < _NEARLY:
            tried = choices[row] if view < 0 else views[row : row + 1]
            likely, starts, scores = best_turns(image, xyxy[row], tried, taught, _TRIES)
            best, chosen, to_beat = -np.inf, -1, merit + _CLEARLY
            for i, other in enumerate(likely):
                fit = _roughly(image, edges[other], pitches[other], starts[i])
                if fit + _THUMBNAIL * scores[i] > best:
                    best, chosen, merit = fit + _THUMBNAIL * scores[i], i, fit
            if chosen >= 0 and merit > to_beat:
                view = views[row] = likely[chosen]
                copy_into(pose, starts[chosen])
        if view < 0:
            continue
        for mended in range(_MOST_MENDED + 1):
            _finish(image, edges[view], pitches[view], pose, found)
            if mended == _MOST_MENDED or min(found[0], found[2]) > _DONE:
                break
            start = pose.copy()
            astray = rigid[row] and _ASTRAY < found[1] < _DONE and _as_taught(start, sides[view])
            if not (astray or found[1] > _NEARLY):
                break
            if not _mend(image, hulls[view], edges[view], pitches[view], start, pose):
                break
        if found[6] < _EXACTLY:
            own = hulls[view], edges[view], pitches[view], sides[view]
            _try_unmoved(image, xyxy[row], *own, pose, found)
        copy_into(poses[row], pose[:2])
        for k in range(len(found)):
            evidence[k, row] = found[k]


@borrowing
def _try_unmoved(
    image: Packed,
    box: np.ndarray,
    hull: np.ndarray,
    edges: np.ndarray,
    pitch: float,
    side: float,
    pose: np.ndarray,
    found: np.ndarray,
) -> None:
    """On a screen or in a jig, a copy is only shifted. A free fit of fine lines easily misses that,
    so it is tried in any box of about the taught size, and is preferred if it fits as exactly."""
    trial, other = scratch((3, 3), np.float32), scratch(len(found), np.float32)
    trial[:] = 0
    trial[2, 2], halves = 1, (side * hull[0, 0], side * hull[len(hull) // 4, 1])
    for k in range(2):
        if not abs((box[k + 2] - box[k]) / (2 * halves[k]) - 1) < _LOOSE:
            return
        trial[k, k], trial[k, 2] = side, (box[k] + box[k + 2]) / 2
    room, step = scratch(edges.shape, np.float32), step_of(trial, pitch)
    fit_once(image, edges[:48], trial, np.float32(2) * step, 3, SHIFT)
    inner = room[: print_of(edges, room)]  # an outline may as well catch a frame's other edge
    printed = 4 * len(inner) > len(edges)
    for reach in (2, 1):
        fit_once(image, inner if printed else edges, trial, step, reach, SHIFT)
    for k in range(2):
        stray = trial[k, 2] + halves[k] - np.rint(trial[k, 2] + halves[k])
        trial[k, 2] -= stray * (abs(stray) < _WHOLE_PIXEL)
    _measure(image, edges, trial, step, other)
    if other[6] > found[6] or (printed and other[2] > max(found[2] - _CLEARLY / 2, _DONE)):
        copy_into(pose, trial)
        other[3] = fit_once(image, edges, trial, step, 1, SHIFT)
        copy_into(found, other)


@borrowing
def _as_taught(pose: np.ndarray, side: float) -> bool:
    """A fit stretches to catch the wrong ribs or threads. Many cameras are fixed, so a pose that
    has nearly the taught size is given just that, and no stretch."""
    cos, sin = (pose[0, 0] + pose[1, 1]) / 2, (pose[1, 0] - pose[0, 1]) / 2
    change = side / np.hypot(cos, sin)
    nearly = abs(change - 1) < _AS_TAUGHT
    if nearly:
        pose[0, 0] = pose[1, 1] = change * cos
        pose[0, 1], pose[1, 0] = -change * sin, change * sin
    return nearly


@borrowing
def _mend(
    image: Packed,
    hull: np.ndarray,
    edges: np.ndarray,
    pitch: float,
    start: np.ndarray,
    pose: np.ndarray,
) -> bool:
    """A long or ribbed thing also fits when slid along itself. Try moves too large for the fit."""
    half, u, v, du, dv, width = len(hull) // 2, 0.0, 0.0, 0.0, 0.0, np.inf
    for k in range(half):
        x, y = hull[k, 0] - hull[k + half, 0], hull[k, 1] - hull[k + half, 1]
        width = min(width, np.hypot(x, y))
        if np.hypot(x, y) > np.hypot(du, dv):
            u, v, du, dv = hull[k, 0] - x / 2, hull[k, 1] - y / 2, x, y
    coarser = min(max(np.hypot(du, dv) / pitch / 90, 1), 2)  # to reach from one nudge to the next
    trial = scratch((3, 3), np.float32)
    copy_into(trial, pose)
    best = first = _merit(image, edges, pitch, pose) + 0.015
    for nudge in range(len(_NUDGES) if np.hypot(du, dv) > _LONG * width else 1):
        size, shift = _NUDGES[nudge, 0], _NUDGES[nudge, 1]
        for k in range(2):
            trial[k, 0], trial[k, 1] = size * start[k, 0], size * start[k, 1]
            trial[k, 2] = start[k, 2] + start[k, 0] * ((1 - size) * u + shift * du)
            trial[k, 2] += start[k, 1] * ((1 - size) * v + shift * dv)
        step = step_of(trial, pitch)
        fit_once(image, edges[:32], trial, np.float32(coarser) * step, 3, AFFINE)
        fit_once(image, edges[:48], trial, step, 2, AFFINE)
        merit = _merit(image, edges, pitch, trial)
        if merit > best:
            best = merit
            copy_into(pose, trial)
    return best > first


@borrowing
def _roughly(image: Packed, edges: np.ndarray, pitch: float, pose: np.ndarray) -> float:
    """Returns the merit."""
    for coarser in (2.0, 1.4):
        fit_once(image, edges[:32], pose, np.float32(coarser) * step_of(pose, pitch), 2, AFFINE)
    return _merit(image, edges, pitch, pose)


@borrowing
def _merit(image: Packed, edges: np.ndarray, pitch: float, pose: np.ndarray) -> float:
    edges, points = edges[:64], scratch((3, 64), np.float32)
    point_agreements(image, edges, pose, step_of(pose, pitch), points)
    overall, _, colours = agreement(points, edges)
    return overall + _COLOURS * (colours - overall)


@borrowing
def _finish(
    image: Packed, edges: np.ndarray, pitch: float, pose: np.ndarray, out: np.ndarray
) -> None:
    step = step_of(pose, pitch)
    fit_once(image, edges[:48], pose, step, 3, AFFINE)
    out[3] = fit_once(image, edges, pose, step, 1, AFFINE)
    _measure(image, edges, pose, step, out)


@borrowing
def _measure(
    image: Packed, edges: np.ndarray, pose: np.ndarray, step: np.float32, out: np.ndarray
) -> None:
    """Write the `COLUMNS`, but for the one that a fit gives."""
    points = scratch((3, len(edges)), np.float32)
    point_agreements(image, edges, pose, step, points)
    out[0], out[1], out[2] = overall, outline, colours = agreement(points, edges)
    similar = np.hypot(pose[0, 0] + pose[1, 1], pose[1, 0] - pose[0, 1])
    out[4] = np.hypot(pose[0, 0] - pose[1, 1], pose[1, 0] + pose[0, 1]) / (similar + 1e-6)
    out[5] = (outline - colours) * min(max((outline - 0.7) / 0.25, 0), 1)  # only its outline fits
    out[6] = overall + _COLOURS * (colours - overall)
    out[7] = worst_outline(points, edges, outline)
