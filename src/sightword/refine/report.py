"""From hypotheses to `Detections`: what is known of each copy's pose, in its reference's terms."""

import numpy as np

from sightword import boxes
from sightword.compute.parallel import each
from sightword.compute.stopwatch import stage
from sightword.detections import Detections
from sightword.features.packed import Packed, top_level
from sightword.hypotheses import Hypotheses
from sightword.model import Model
from sightword.model.tables import ROUND
from sightword.refine.exact import exact_poses, fit_of
from sightword.refine.flow import flowed_pose, linear_part
from sightword.teaching.warping import mapped

_WORTH_REFINING = 0.1  # a score; the tail of a ranking needs no poses
_SURE_EDGES, _SURE_PRINT = 0.62, 0.5  # from which either shows a pose to be no guess
_MANY_PATCHES, _SETTLED = 14, 0.55  # print that is surely there, and a fit that needs no other try
_LARGE = 0.4  # of the image, for an outline; only so near is perspective strong
_FLAT = 0.4  # the fit from which the fine edges show that print is flat
_CORNERS_AND_CENTRE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (0, 0)]) / 2
_OVERHANG = 0.015  # of its side, by which a whole copy may seem to leave the frame


def refined(found: Hypotheses, model: Model, image: Packed, size: tuple[int, int]) -> Detections:
    """``size`` is the input's (width, height)."""
    names = [model.names[number] for number in found.objects]
    result = Detections.of(boxes.clipped(found.boxes, size), found.scores, names, size)
    sure = found.column("pose_edges") > _SURE_EDGES
    sure |= found.column("pose_agreeing") > _SURE_PRINT
    printed = found.column("pose_patches") >= _MANY_PATCHES
    if len(rows := np.flatnonzero((sure | printed) & (found.scores > _WORTH_REFINING))):
        with stage("refine"):
            views, rough = found.views[rows], found.poses[rows]
            poses, fits, known = _poses(model, image, views, rough, sure[rows], printed[rows])
            _place(result, rows[known], model, views[known], poses[known].astype(float))
            result.fits[rows[known]] = fits[known]
    seen = boxes.sizes(result.xyxy).min(1) > 0
    return result if seen.all() else result[seen]


def _poses(
    model: Model,
    image: Packed,
    views: np.ndarray,
    rough: np.ndarray,
    sure: np.ndarray,
    printed: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each copy's homography, its fit, and whether it is more than a guess."""
    poses, fits = exact_poses(model, image, views, rough)
    flat = fits >= _FLAT
    spans = (np.abs(rough[:, :, :2]) @ model.exemplars.sizes[views, :, None]).max((1, 2))
    near = np.flatnonzero(
        printed & (spans > _LARGE * image.levels[0, 1:].max()) & ~(fits > _SETTLED)
    )
    flowed = each(
        lambda i: flowed_pose(model.lessons.view(views[i]), top_level(image), poses[i]),
        near.tolist(),
    )
    bent = printed & ~flat  # a packet bends, and its patches say more than its edges
    poses[bent, :2], poses[bent, 2] = rough[bent], (0, 0, 1)
    for i, pose in zip(near, flowed, strict=True):
        if pose is not None:
            poses[i], fits[i], flat[i] = pose, fit_of(model, image, views[i], pose), True
    return poses, fits, flat | sure


def _place(
    result: Detections, rows: np.ndarray, model: Model, views: np.ndarray, poses: np.ndarray
) -> None:
    xyxy = boxes.bounds(mapped(model.exemplars.hulls[views], poses))
    overhang = np.abs(boxes.clipped(xyxy, result.image_size) - xyxy).max(1)
    result.cut[rows] = overhang > 0.5 + _OVERHANG * boxes.sides(xyxy)
    references = model.registration.references[views]
    poses = poses @ model.registration.transforms[views]
    orders, angles = model.registration.symmetries[references], _angles(poses)
    if len(alike := np.flatnonzero(orders != 1)):  # of equal angles, the smallest
        periods = 360 / np.maximum(orders, 1)
        spare = np.where(orders == ROUND, angles, periods * np.rint(angles / periods))
        for i in alike:
            poses[i] = poses[i] @ turn_about(model.registration.pivots[references[i]], -spare[i])
        angles = _angles(poses)
    points = mapped(_CORNERS_AND_CENTRE * model.exemplars.sizes[references, None], poses)
    result.outlines[rows], result.centres[rows] = points[:, :4], points[:, 4]
    result.angles[rows] = np.where(orders == ROUND, np.nan, angles)
    result.references[rows] = [model.lessons.id_of(reference) for reference in references]


def turn_about(pivot: np.ndarray, degrees: float) -> np.ndarray:
    """A clockwise turn, as a homography."""
    cos, sin, (x, y) = np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), pivot
    return np.array(
        [[cos, -sin, x - cos * x + sin * y], [sin, cos, y - sin * x - cos * y], [0, 0, 1]]
    )


def _angles(poses: np.ndarray) -> np.ndarray:
    """Of the turn that is nearest to each homography at its view's centre."""
    a, b, c, d = linear_part(poses).reshape(-1, 4).T
    return np.degrees(np.arctan2(c - b, a + d))
