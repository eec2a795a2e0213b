"""A pose to a fraction of a pixel: a view's fine edges, fitted to the input's own."""

import numpy as np

from sightword.compute.jit import kernel
from sightword.features.packed import Packed
from sightword.measure.edge_fit import AFFINE, PERSPECTIVE, RIGID, SHIFT, fit_once, step_of
from sightword.model import Model
from sightword.model.tables import ROUND
from sightword.teaching.edges import ON_OUTLINE

_NEARLY_RIGID = 0.12  # of stretch, up to which a part is tried as lying square to the camera
_GOOD_ENOUGH = 0.85  # a rigid fit that perspective could only follow the noise of
_SOLID = 0.6  # the rigidity below which an object's views are plainly of different sides
_NEARLY_AS_TAUGHT = 0.12
_NUDGES = np.array([1, -1])  # a sheared pose is off by its stretch, in radians, either way
_LEAST_NUDGE = 0.05
_BETTER = 0.2  # the share of what a rigid fit leaves, which perspective must gain to be real


def exact_pose(
    model: Model, image: Packed, view: int, rough: np.ndarray
) -> tuple[np.ndarray, float]:
    """A homography from an affine pose, and the share of fine edges that it lays on edges."""
    coarse, pitch = model.exemplars.edges[view], float(model.exemplars.pitches[view])
    # A circle in perspective is still an ellipse, so its edges cannot show any.
    round_ = model.registration.symmetries[model.registration.references[view]] == ROUND
    free = PERSPECTIVE[: len(AFFINE)] if round_ else PERSPECTIVE
    (fine, fine_pitch), start = model.fine_edges(view), np.eye(3, dtype=np.float32)
    # A solid whose views differ fits poorly from any start, so it has no size to start again from.
    solid = 0 <= model.calibration.rigidity[model.exemplars.objects[view]] < _SOLID
    start[:2], side = rough, np.inf if solid else float(model.exemplars.sides[view])
    on_face = fine.compress(fine[:, ON_OUTLINE] == 0, 0)
    return _exact_pose(image, start, free, coarse, pitch, fine, on_face, fine_pitch, side)


@kernel
def _exact_pose(
    image: Packed,
    tilted: np.ndarray,
    free: np.ndarray,
    coarse: np.ndarray,
    pitch: float,
    fine: np.ndarray,
    on_face: np.ndarray,
    fine_pitch: float,
    side: float,
) -> tuple[np.ndarray, float]:
    rigid, rigid_fit = tilted.copy(), -1.0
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
        for reach in (3, 1):
            fit_once(image, coarse, trial, step_of(trial, pitch), reach, RIGID)
        for reach in (3, 2, 1):
            fit = fit_once(image, fine, trial, step_of(trial, fine_pitch), reach, RIGID)
        if fit > rigid_fit:
            rigid, rigid_fit = trial, fit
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
    for reach in (2, 1, 1):
        if 2 * len(on_face) > len(fine):
            fit_once(image, on_face, tilted, step, reach, free)
    return tilted, fit


def fit_of(model: Model, image: Packed, view: int, pose: np.ndarray) -> float:
    """The same share, for a homography that is left as it is."""
    edges, pitch = model.fine_edges(view)
    return fit_once(image, edges, pose.copy(), step_of(pose, pitch), 1, SHIFT)
