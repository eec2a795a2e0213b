"""Finding the pose at which a view's edges best fit a box, or mending a pose that nearly does."""

import numpy as np

from sightword.compute.jit import kernel
from sightword.features.packed import Packed
from sightword.measure.edge_fit import AFFINE, agreement, fit_once, step_of
from sightword.measure.turns import best_turns

COLUMNS = (
    "edges",
    "outline",
    "inner_edges",
    "edge_colours",
    "edges_exact",
    "stretch",
    "other_print",
    "match",
)

_TRIES = 3  # turns of views that are fitted roughly, before the best is finished
_COLOURS = 0.3  # their share in the match
_HALF = 0.25
_NEARLY, _DONE = 0.6, 0.85  # an outline that fits; colours that leave nothing to mend
# (size, shift along the longest axis as a share of it). A size of -1 turns it end for end.
_NUDGES = np.array(
    [(-1, 0), (1, 0.07), (1, -0.07), (1.12, 0.06), (1.12, -0.06), (0.89, 0.055), (0.89, -0.055)],
    np.float32,
)


@kernel
def align(
    image: Packed,
    rows: np.ndarray,
    xyxy: np.ndarray,
    choices: np.ndarray,
    taught: tuple,
    views: np.ndarray,
    poses: np.ndarray,
    evidence: np.ndarray,
) -> None:
    """Write these rows' ``views``, ``poses`` and ``evidence``, which has a row for each column."""
    hulls, pitches, edges = taught[:3]
    for row in rows:
        pose = np.eye(3, dtype=np.float32)
        if views[row] >= 0:
            pose[:2] = poses[row]
            _improve(image, xyxy[row], views[row : row + 1], taught, pose)
        else:
            views[row] = _search(image, xyxy[row], choices[row], taught, pose)
        view = views[row]
        if view < 0:
            continue
        _finish(image, edges[view], pitches[view], pose, evidence[:, row])
        for _ in range(2):
            if evidence[1, row] < _NEARLY or min(evidence[0, row], evidence[3, row]) > _DONE:
                break
            if not _mend(image, hulls[view], edges[view], pitches[view], pose):
                break
            _finish(image, edges[view], pitches[view], pose, evidence[:, row])
        poses[row] = pose[:2]


@kernel
def _search(
    image: Packed, box: np.ndarray, choices: np.ndarray, taught: tuple, pose: np.ndarray
) -> int:
    """The best of the views up to a -1, whose pose is written."""
    pitches, edges, best, chosen = taught[1], taught[2], -np.inf, -1
    own = choices[choices >= 0]
    if not len(own):
        return chosen
    views, starts, scores = best_turns(image, box, own, taught, _TRIES)
    for i, view in enumerate(views):
        _roughly(image, edges[view], pitches[view], starts[i])
        score = _merit(image, edges[view], pitches[view], starts[i]) + 0.2 * scores[i]
        if score > best:
            best, chosen, pose[:] = score, view, starts[i]
    return chosen


@kernel
def _improve(
    image: Packed, box: np.ndarray, view: np.ndarray, taught: tuple, pose: np.ndarray
) -> None:
    """A pose from a few patches may be turned well out. If it half fits, search its box too."""
    edges, pitch, other = taught[2][view[0]], taught[1][view[0]], pose.copy()
    _roughly(image, edges, pitch, pose)
    merit = _merit(image, edges, pitch, pose)
    if _HALF < merit < _NEARLY:
        _search(image, box, view, taught, other)
        if _merit(image, edges, pitch, other) > merit + 0.05:
            pose[:] = other


@kernel
def _mend(
    image: Packed, hull: np.ndarray, edges: np.ndarray, pitch: float, pose: np.ndarray
) -> bool:
    """A long or ribbed thing also fits when slid along itself. Try moves too large for the fit."""
    half = len(hull) // 2
    far = ((hull[:half] - hull[half:]) ** 2).sum(1).argmax()
    (u, v), (du, dv) = (hull[far] + hull[far + half]) / 2, hull[far] - hull[far + half]
    coarser = min(max(np.hypot(du, dv) / pitch / 90, 1), 2)  # to reach from one nudge to the next
    start, trial = pose.copy(), pose.copy()
    best = first = _merit(image, edges, pitch, pose) + 0.015
    for size, shift in _NUDGES:
        for k in range(2):
            trial[k, 0], trial[k, 1] = size * start[k, 0], size * start[k, 1]
            trial[k, 2] = start[k, 2] + start[k, 0] * ((1 - size) * u + shift * du)
            trial[k, 2] += start[k, 1] * ((1 - size) * v + shift * dv)
        step = step_of(trial, pitch)
        fit_once(image, edges[:32], trial, np.float32(coarser) * step, 3, AFFINE)
        fit_once(image, edges[:48], trial, step, 2, AFFINE)
        merit = _merit(image, edges, pitch, trial)
        if merit > best:
            best, pose[:] = merit, trial
    return best > first


@kernel
def _roughly(image: Packed, edges: np.ndarray, pitch: float, pose: np.ndarray) -> None:
    for coarser in (2.0, 1.4):
        fit_once(image, edges[:32], pose, np.float32(coarser) * step_of(pose, pitch), 2, AFFINE)


@kernel
def _merit(image: Packed, edges: np.ndarray, pitch: float, pose: np.ndarray) -> float:
    overall, _, _, colours = agreement(image, edges[:64], pose, step_of(pose, pitch))
    return overall + _COLOURS * (colours - overall)


@kernel
def _finish(
    image: Packed, edges: np.ndarray, pitch: float, pose: np.ndarray, out: np.ndarray
) -> None:
    step = step_of(pose, pitch)
    fit_once(image, edges[:48], pose, step, 3, AFFINE)
    out[4] = fit_once(image, edges, pose, step, 1, AFFINE)
    out[0], out[1], out[2], out[3] = agreement(image, edges, pose, step)
    similar = np.hypot(pose[0, 0] + pose[1, 1], pose[1, 0] - pose[0, 1])
    out[5] = np.hypot(pose[0, 0] - pose[1, 1], pose[1, 0] + pose[0, 1]) / (similar + 1e-6)
    out[6] = (out[1] - out[3]) * min(max((out[1] - 0.7) / 0.25, 0), 1)  # its outline fits, no more
    out[7] = out[0] + _COLOURS * (out[3] - out[0])
