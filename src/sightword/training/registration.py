"""Aligning an object's views with each other, and a view with itself."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from sightword import boxes
from sightword.compute.parallel import stream
from sightword.compute.products import multiply
from sightword.compute.table import spread_rows
from sightword.features.packed import Packed
from sightword.hypotheses import Hypotheses
from sightword.measure.edge_fit import SHIFT, fit_once, point_agreements, step_of
from sightword.measure.rejections import compared
from sightword.model import Calibration, Model
from sightword.model.tables import MOST_LOOK_ALIKES, ROUND, UNKNOWN, Registration
from sightword.refine.exact import exact_poses
from sightword.refine.report import turn_about
from sightword.teaching.edges import BLUE, ON_OUTLINE, RED
from sightword.teaching.views import View

_SAME_SIDE = 0.55  # the agreement of edges from which two views show one side
_EXACTLY = 0.85
_ALIKE = 0.45  # the same, less the gap in hue, from which two objects can be mistaken
_MOST_COMPARED = 16
_MOST_LOST = 0.08  # of its edges' contrast, at a turn that still looks the same
_ODD_TURNS = 37, 101, 163  # that only a round thing allows
_ORDERS = range(2, 25)


def registered(model: Model, objects: Iterable[int]) -> Model:
    """Give these objects' views their references, and their symmetry and rigidity."""
    objects, rigidity = list(objects), model.calibration.rigidity.copy()
    registration = model.registration[np.arange(len(model.lessons))]
    rigidity[objects] = list(stream(lambda number: _register(model, number, registration), objects))
    calibration = replace(model.calibration, rigidity=rigidity)
    return replace(model, registration=registration, calibration=calibration)


def with_look_alikes(model: Model) -> Model:
    """Every object's, from scratch, so that nothing that was forgotten leaves a trace."""
    blank = replace(model, calibration=Calibration.blank(len(model.names)))
    shortlists = enumerate(_similarly_voted(model))
    alike = np.array([_look_alikes(blank, number, others) for number, others in shortlists])
    for number, column in np.argwhere(alike >= 0):  # a part fits its whole better than the reverse
        own = alike[alike[number, column]]
        if number not in own and own[-1] < 0:
            own[own.argmin()] = number
    return replace(model, calibration=replace(model.calibration, look_alikes=alike))


def _register(model: Model, number: int, out: Registration) -> float:
    """Fill in one object's rows. Returns its rigidity: a flat, rigid thing's views all fit each
    other, and then so should any true copy."""
    rows, fits = model.views_of[number], []
    few = rows[spread_rows(0 * rows, _MOST_COMPARED)]
    first: tuple[View, Packed] | None = None
    for count, row in enumerate(rows):
        view, earlier = model.lessons.view(row), rows[:count]
        image = Packed.of(view.rgb)
        first = first or (view, image)
        out.references[row], out.transforms[row], out.symmetries[row] = row, np.eye(3), 1
        # Straight to a reference if possible, since errors add up along a chain of views.
        for others in (earlier[out.references[earlier] == earlier], earlier):
            some = others[spread_rows(0 * others, _MOST_COMPARED)]
            if laid := _laid_on(model, view, image, some, _SAME_SIDE):
                out.references[row] = out.references[laid[0]]
                out.transforms[row] = laid[1] @ out.transforms[laid[0]]
                break
        else:
            # The search for a turn can miss one way round and not the other.
            if count and (laid := _laid_on(model, *first, rows[[count]], _EXACTLY)):
                out.references[row], out.transforms[row] = rows[0], np.linalg.inv(laid[1])
            else:
                out.symmetries[row], out.pivots[row] = _symmetry(model, row, view, image)
        if row in few and len(rows) > 1:
            fits.append(_best_of(model, view, image, few[few != row]).evidence["edges"][0])
    return float(np.clip(np.quantile(fits, 0.3), 0, 1)) if fits else UNKNOWN


def _laid_on(
    model: Model, view: View, image: Packed, rows: np.ndarray, least: float
) -> tuple[int, np.ndarray] | None:
    """Which of these rows fits a view best, and the transform from its units to the view's; if
    their edges agree more than the ``least``."""
    found = _best_of(model, view, image, rows)
    if not found.evidence["edges"][0] > least:
        return None
    pose = exact_poses(model, image, found.views, found.poses)[0][0]
    return found.views[0], np.linalg.inv(view.from_units) @ pose


def _similarly_voted(model: Model) -> np.ndarray:
    """For each object, the few others whose weights in the region voter are most like its own."""
    weights = model.regions.cells.presence[1:]
    weights = weights / (np.linalg.norm(weights, axis=0) + 1e-9)
    cosines = multiply(weights, weights, transposed=True) - 3 * np.eye(len(model.names))
    return np.argsort(-cosines, kind="stable")[:, : min(2 * MOST_LOOK_ALIKES, len(cosines) - 1)]


def _look_alikes(model: Model, number: int, others: np.ndarray) -> np.ndarray:
    view = model.lessons.view(model.views_of[number][0])
    tried = Hypotheses.of(others, np.tile(view.box, (len(others), 1)))
    tried = compared(tried, Packed.of(view.rgb), model.exemplars, model.aligned_views[others])
    fits = tried.evidence["edges"] - tried.evidence["hue_gap"]
    best = [others[row] for row in np.argsort(-fits) if fits[row] > _ALIKE]
    return np.array([*best, *[-1] * MOST_LOOK_ALIKES][:MOST_LOOK_ALIKES])


def _best_of(model: Model, view: View, image: Packed, rows: np.ndarray) -> Hypotheses:
    own = Hypotheses.of(np.array([view.number]), view.box[None])
    return compared(own, image, model.exemplars, rows[None])


def _symmetry(model: Model, row: int, view: View, image: Packed) -> tuple[int, np.ndarray]:
    """How many turns leave a view's edges where edges are, and about which point."""
    edges, to_view, moments = model.exemplars.edges[row], view.from_units, cv2.moments(view.mask)
    centroid = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
    pivot = (centroid - boxes.centres(view.box)) / boxes.sides(view.box)
    contrast = np.linalg.norm(edges[:, RED : BLUE + 1], axis=1)
    step = step_of(np.array(to_view, np.float32), model.exemplars.pitches[row])

    def turned(degrees: float) -> tuple[np.ndarray, np.ndarray]:
        pose = np.array(to_view @ turn_about(pivot, degrees), np.float32)
        for _ in range(2):
            fit_once(image, edges, pose, step, 1, SHIFT)
        inside, directions, colours = points = np.empty((3, len(edges)), np.float32)
        point_agreements(image, edges, pose, step, points)
        return pose, np.where(edges[:, ON_OUTLINE], directions, colours) * inside

    upright = turned(0)[1] > 0.6

    @cache
    def lost(degrees: float) -> float:
        return contrast[upright & (turned(degrees)[1] < 0.4)].sum() / (
            contrast[upright].sum() + 1e-6
        )

    def repeats(order: int) -> bool:
        """Whether it looks the same at each of these turns, and clearly less so between them."""
        turns = sorted(360 * np.arange(1, order) / order, key=lambda degrees: abs(degrees - 170))
        if any(lost(degrees) > _MOST_LOST for degrees in turns):
            return False
        return lost(turns[0] - 180 / order) > 2 * max(map(lost, turns)) + _MOST_LOST / 2

    plain = ROUND if np.mean([lost(degrees) for degrees in _ODD_TURNS]) < _MOST_LOST else 1
    order = max(filter(repeats, _ORDERS), default=plain) if upright.any() else 1
    if order != 1:  # the point that the fitted turn leaves in place
        turn = np.linalg.inv(to_view) @ turned(360 * (order // 2) / order if order else 180)[0]
        pivot = np.linalg.solve(np.eye(2) - turn[:2, :2], turn[:2, 2])
    return order, pivot
