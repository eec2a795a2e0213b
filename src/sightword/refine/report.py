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
_OVERHANG = 0.015  # of its side, by which a whole copy may seem to leave the frame


def refined(found: Hypotheses, model: Model, image: Packed, size: tuple[int, int]) -> Detections:
    """``size`` is the input's (width, height)."""
    names = [model.names[number] for number in found.objects]
    result = Detections.of(boxes.clipped(found.boxes, size), found.scores, names, size)
    sure = (found.column("pose_edges") > _SURE_EDGES) | (
        found.column("pose_agreeing") > _SURE_PRINT
    )
    printed = found.column("pose_patches") >= _MANY_PATCHES

    def refine(row: int) -> None:
        view, rough = int(found.views[row]), found.poses[row]
        pose, fit = exact_pose(model, image, view, rough)
        large = (np.abs(rough[:, :2]) @ model.exemplars.sizes[view]).max() > _LARGE * max(size)
        if printed[row] and large and not fit > _SETTLED:
            flowed = flowed_pose(model.lessons.view(view), top_level(image), pose)
            if flowed is not None:
                return _place(result, row, model, view, flowed, fit_of(model, image, view, flowed))
        if fit >= _FLAT or (sure[row] and not printed[row]):
            _place(result, row, model, view, pose, fit)
        elif sure[row]:  # a packet bends, and its patches say more than its edges
            _place(result, row, model, view, np.vstack([rough, (0, 0, 1)]), fit)

    with stage("refine"):
        rows = np.flatnonzero((sure | printed) & (found.scores > _WORTH_REFINING)).tolist()
        each(lambda part: [*map(refine, rows[part])], shares(len(rows), _FEWEST_SHARED))
    return result[boxes.sizes(result.xyxy).min(1) > 0]


def _place(
    result: Detections, row: int, model: Model, view: int, pose: np.ndarray, fit: float
) -> None:
    box = boxes.bounds(mapped(model.exemplars.hulls[view], pose))
    seen = boxes.clipped(box, result.image_size)
    result.cut[row] = np.abs(seen - box).max() > 0.5 + _OVERHANG * boxes.sides(box)
    reference = model.registration.references[view]
    pose = pose @ model.registration.transforms[view]
    order, pivot = model.registration.symmetries[reference], model.registration.pivots[reference]
    if order != 1:  # of equal angles, the smallest
        angle, period = _angle(pose), 360 / max(order, 1)
        pose = pose @ turn_about(
            pivot, -angle if order == ROUND else -period * round(angle / period)
        )
    corners = boxes.corners(boxes.around(np.zeros(2), model.exemplars.sizes[reference]))
    points = mapped(np.vstack([corners, (0, 0)]), pose)
    result.outlines[row], result.centres[row] = points[:4], points[4]
    result.angles[row] = np.nan if order == ROUND else _angle(pose)
    result.fits[row], result.references[row] = fit, model.lessons.id_of(reference)


def turn_about(pivot: np.ndarray, degrees: float) -> np.ndarray:
    """A clockwise turn, as a homography."""
    cos, sin, (x, y) = np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), pivot
    return np.array(
        [[cos, -sin, x - cos * x + sin * y], [sin, cos, y - sin * x - cos * y], [0, 0, 1]]
    )


def _angle(pose: np.ndarray) -> float:
    """Of the turn that is nearest to a homography at the view's centre."""
    (a, b), (c, d) = linear_part(pose)
    return float(np.degrees(np.arctan2(c - b, a + d)))
