"""From hypotheses to `Detections`: what is known of each copy's pose, in its reference's terms."""

import numpy as np

from sightword import boxes
from sightword.compute.parallel import each, shares
from sightword.compute.stopwatch import stage
from sightword.detections import Detections
from sightword.features.packed import Packed, top_level
from sightword.hypotheses import Hypotheses
from sightword.model import Model
from sightword.model.tables import ROUND
from sightword.refine.exact import exact_pose, fit_of
from sightword.refine.flow import flowed_pose, linear_part
from sightword.teaching.canvas import mapped

_WORTH_REFINING = 0.1  # a score; the tail of a ranking needs no poses
_SURE_EDGES, _SURE_PRINT = 0.62, 0.5  # from which either shows a pose to be no guess
_MANY_PATCHES, _SETTLED = 14, 0.55  # print that is surely there, and a fit that needs no other try
_LARGE = 0.4  # of the image, for an outline; only so near is perspective strong
_FLAT = 0.4  # the fit from which the fine edges show that print is flat
_FEWEST_SHARED = 8  # copies that are worth another thread
_CORNERS_AND_CENTRE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (0, 0)]) / 2
_OVERHANG = 0.015  # of its side, by which a whole copy may seem to leave the frame


def refined(found: Hypotheses, model: Model, image: Packed, size: tuple[int, int]) -> Detections:
    """``size`` is the input's (width, height)."""
    names = [model.names[number] for number in found.objects]
    result = Detections.of(boxes.clipped(found.boxes, size), found.scores, names, size)
    sure = (found.column("pose_edges") > _SURE_EDGES) | (
        found.column("pose_agreeing") > _SURE_PRINT
    )
    printed = found.column("pose_patches") >= _MANY_PATCHES
    near = printed & _are_large(found, model, size) if printed.any() else printed

    poses, fits = np.zeros((len(found), 3, 3)), np.full(len(found), np.nan)

    def refine(row: int) -> None:
        view, rough = int(found.views[row]), found.poses[row]
        pose, fit = exact_pose(model, image, view, rough)
        flowed = None
        if near[row] and not fit > _SETTLED:
            flowed = flowed_pose(model.lessons.view(view), top_level(image), pose)
        if flowed is not None:
            poses[row], fits[row] = flowed, fit_of(model, image, view, flowed)
        elif fit >= _FLAT or (sure[row] and not printed[row]):
            poses[row], fits[row] = pose, fit
        elif sure[row]:  # a packet bends, and its patches say more than its edges
            poses[row], fits[row] = np.vstack([rough, (0, 0, 1)]), fit

    with stage("refine"):
        rows = np.flatnonzero((sure | printed) & (found.scores > _WORTH_REFINING))
        parts = shares(len(rows), 1 if near[rows].any() else _FEWEST_SHARED)  # flow is slow
        each(lambda part: [*map(refine, rows[part])], parts)
        if len(rows := np.flatnonzero(poses[:, 2, 2])):
            _place(result, rows, model, found.views[rows], poses[rows])
            result.fits[rows] = fits[rows]
    seen = boxes.sizes(result.xyxy).min(1) > 0
    return result if seen.all() else result[seen]


def _are_large(found: Hypotheses, model: Model, size: tuple[int, int]) -> np.ndarray:
    spans = np.abs(found.poses[:, :, :2]) @ model.exemplars.sizes[found.views, :, None]
    return spans.max((1, 2)) > _LARGE * max(size)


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
