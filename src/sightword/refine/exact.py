"""A pose to a fraction of a pixel: a view's fine edges, fitted to the input's own."""

import numpy as np

from sightword.compute.copying import copy_into
from sightword.compute.jit import inlined, kernel
from sightword.compute.parallel import each, shares
from sightword.features.packed import Packed
from sightword.measure.edge_fit import (
    AFFINE,
    PERSPECTIVE,
    RIGID,
    SHIFT,
    fit_once,
    print_of,
    step_of,
)
from sightword.model import Model
from sightword.model.tables import ROUND

_NEARLY_RIGID = 0.12  # of stretch, up to which a part is tried as lying square to the camera
_GOOD_ENOUGH = 0.85  # a rigid fit that perspective could only follow the noise of
_SOLID = 0.6  # the rigidity below which an object's views are plainly of different sides
_NEARLY_AS_TAUGHT = 0.12
_NUDGES = np.array([1, -1])  # a sheared pose is off by its stretch, in radians, either way
_LEAST_NUDGE = 0.05
_REACHES = np.array([3, 3, 2, 1])  # a new start lies further off, and takes one more step
_NOISE = 0.5  # of the coarse edges' fit; fine ones that fit less are following grain
_BETTER = 0.2  # the share of what a rigid fit leaves, which perspective must gain to be real


def exact_poses(
    model: Model, image: Packed, views: np.ndarray, rough: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Homographies from affine poses, and the share of fine edges that each lays on edges."""
    taught, poses = model.exemplars, np.zeros((len(views), 3, 3), np.float32)
    poses[:, :2], poses[:, 2, 2], fits = rough, 1, np.empty(len(views))
    round_ = model.registration.symmetries[model.registration.references[views]] == ROUND
    # A solid whose views differ fits poorly from any start, so it has no size to start again from.
    rigidity = model.calibration.rigidity[taught.objects[views]]
    sides = np.where((rigidity >= 0) & (rigidity < _SOLID), np.inf, taught.sides[views])
    edges = taught.edges, taught.pitches, taught.fine_edges, taught.fine_pitches
    each(
        lambda part: _fit_all(
            image, edges, *(a[part] for a in (views, round_, sides, poses, fits))
        ),
        shares(len(views), 6),
    )
    return poses, fits


@kernel
def _fit_all(
    image: Packed,
    edges: tuple,
    views: np.ndarray,
    round_: np.ndarray,
    sides: np.ndarray,
    poses: np.ndarray,
    fits: np.ndarray,
) -> None:
    for row, view in enumerate(views):
        # A circle in perspective is still an ellipse, so its edges cannot show any.
        free = PERSPECTIVE[: len(AFFINE) if round_[row] else len(PERSPECTIVE)]
        coarse, pitch, fine, fine_pitch = (
            edges[0][view],
            edges[1][view],
            edges[2][view],
            edges[3][view],
        )
        pose, fits[row] = _exact_pose(
            image, poses[row], free, coarse, pitch, fine, fine_pitch, sides[row]
        )
        copy_into(poses[row], pose)


@inlined
def _exact_pose(
    image: Packed,
    tilted: np.ndarray,
    free: np.ndarray,
    coarse: np.ndarray,
    pitch: float,
    fine: np.ndarray,
    fine_pitch: float,
    side: float,
) -> tuple[np.ndarray, float]:
    rigid, rigid_fit, best = tilted.copy(), -1.0, -1.0
    cos, sin = (tilted[0, 0] + tilted[1, 1]) / 2, (tilted[1, 0] - tilted[0, 1]) / 2
    size, angle = np.hypot(cos, sin), np.arctan2(sin, cos)
    stretch = np.hypot(tilted[0, 0] - cos, tilted[1, 0] - sin) / size
    # A poor fit may have caught a neighbour's edges. Many cameras are fixed, so if it has nearly
    # the size that was taught, it starts again from just that, turned either way.
    again = len(_NUDGES) * (
        abs(size / side - 1) < _NEARLY_AS_TAUGHT and stretch < 2 * _NEARLY_RIGID
    )
    for attempt in range(int(stretch > _NEARLY_RIGID), 1 + again):
        trial, zoom, fit = tilted.copy(), side if attempt else size, 0.0
        turn = angle + (_NUDGES[attempt - 1] * max(stretch, _LEAST_NUDGE) if attempt else 0.0)
        trial[0, 0] = trial[1, 1] = zoom * np.cos(turn)
        trial[0, 1], trial[1, 0] = -zoom * np.sin(turn), zoom * np.sin(turn)
        for reach in _REACHES[int(attempt == 0) :]:
            fit = fit_once(image, coarse, trial, step_of(trial, pitch), reach, RIGID)
        if fit > best:  # by the coarse edges, since in a blurred image the fine ones are noise
            rigid, best = trial, fit
        if best > _GOOD_ENOUGH:
            break
    if best >= 0:
        finer = rigid.copy()
        for reach in (3, 2, 1):
            rigid_fit = fit_once(image, fine, finer, step_of(finer, fine_pitch), reach, RIGID)
        rigid = finer if rigid_fit > _NOISE * best else rigid
    if rigid_fit > _GOOD_ENOUGH:
        return rigid, rigid_fit
    for reach in (3, 2):
        fit_once(image, coarse, tilted, step_of(tilted, pitch), reach, free)
    fit, step = 0.0, step_of(tilted, fine_pitch)
    for reach in (3, 2, 1):
        fit = fit_once(image, fine, tilted, step, reach, free)
    if not fit > rigid_fit + _BETTER * (1 - rigid_fit):
        return rigid, rigid_fit
    # Seen at a slant, an outline is the rim of the sides too. Only print is surely on the face.
    on_face = np.empty_like(fine)
    count = print_of(fine, on_face)
    for reach in (2, 1, 1):
        if 2 * count > len(fine):
            fit_once(image, on_face[:count], tilted, step, reach, free)
    return tilted, fit


def fit_of(model: Model, image: Packed, view: int, pose: np.ndarray) -> float:
    """The same share, for a homography that is left as it is."""
    edges, pitch = model.exemplars.fine_edges[view], model.exemplars.fine_pitches[view]
    return fit_once(image, edges, pose.copy(), step_of(pose, pitch), 1, SHIFT)
