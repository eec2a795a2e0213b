"""Whose fine detail a place shows, at any turn: all that tells one coin or stamp from another."""

from typing import NamedTuple

import numpy as np

from sightword.compute.jit import kernel
from sightword.hypotheses import Hypotheses
from sightword.measure.places import Places
from sightword.measure.search import Search
from sightword.teaching.details import best_turn, details_of


class Details(NamedTuple):
    """Per place and name: the best correlation of a view's detail, that view, and its pose."""

    correlations: np.ndarray
    views: np.ndarray
    poses: np.ndarray


def compared_details(found: Hypotheses, places: Places, search: Search) -> Details:
    """A place's face is that of its leader's view, which need only have the right outline."""
    model, rows = search.model, places.leaders
    posed, taught = found.views[rows] >= 0, model.exemplars.faces
    faces = found.poses[rows, :, :2] @ taught[found.views[rows]]
    faces[:, :, 2] += found.poses[rows, :, 2]
    choices = np.where(posed[:, None, None], model.spread_views[places.names], -1)
    seen = details_of(search.pixels, faces)
    return Details(*_best_views(seen, faces, choices, model.exemplars.details, taught))


@kernel
def _best_views(
    seen: np.ndarray,
    faces: np.ndarray,
    choices: np.ndarray,
    details: np.ndarray,
    taught_faces: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    count, n_names, n_views = choices.shape
    best, views = np.zeros((count, n_names), np.float32), np.full((count, n_names), -1)
    poses = np.zeros((count, n_names, 2, 3), np.float32)
    for place in range(count):
        for name in range(n_names):
            for view in choices[place, name]:
                if view < 0:
                    break
                correlation, angle = best_turn(seen[place], details[view])
                if correlation > best[place, name]:
                    best[place, name], views[place, name] = correlation, view
                    _pose(faces[place], angle, taught_faces[view], poses[place, name])
    return best, views, poses


@kernel
def _pose(face: np.ndarray, angle: float, taught: np.ndarray, out: np.ndarray) -> None:
    """From the view to the disc, then round by the angle, and out to the face."""
    (a, b, u), (c, d, v), cos, sin = taught[0], taught[1], np.cos(angle), np.sin(angle)
    for k in range(2):
        x, y = face[k, 0] * cos + face[k, 1] * sin, face[k, 1] * cos - face[k, 0] * sin
        out[k, 0], out[k, 1] = (x * d - y * c) / (a * d - b * c), (y * a - x * b) / (a * d - b * c)
        out[k, 2] = face[k, 2] - out[k, 0] * u - out[k, 1] * v
