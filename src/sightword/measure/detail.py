"""Whose fine detail a place shows, at any turn: all that tells one coin or stamp from another."""

from typing import NamedTuple

import numpy as np

from sightword.compute.jit import inlined, kernel
from sightword.compute.parallel import each, shares
from sightword.features.packed import Packed
from sightword.hypotheses import Hypotheses
from sightword.measure.places import Places
from sightword.measure.search import Search
from sightword.teaching.details import best_turn, detail_of


class Details(NamedTuple):
    """Per place and name: the best correlation of a view's detail, that view, and its pose."""

    correlations: np.ndarray
    views: np.ndarray
    poses: np.ndarray


def compared_details(found: Hypotheses, places: Places, search: Search) -> Details:
    """A place's face is that of its leader's view, which need only have the right outline."""
    model, rows, shape = search.model, places.leaders, places.names.shape
    own = found.views[rows], found.poses[rows], places.names
    taught = model.spread_views, model.exemplars.faces, model.exemplars.details
    out = Details(np.zeros(shape, np.float32), np.full(shape, -1), np.zeros((*shape, 2, 3), "f4"))
    posed = np.flatnonzero(own[0] >= 0)
    each(
        lambda part: _compare(search.pixels, posed[part], *own, *taught, *out),
        shares(len(posed), 12),
    )
    return out


@kernel
def _compare(
    image: Packed,
    places: np.ndarray,
    own_views: np.ndarray,
    own_poses: np.ndarray,
    names: np.ndarray,
    choices: np.ndarray,
    faces: np.ndarray,
    details: np.ndarray,
    best: np.ndarray,
    views: np.ndarray,
    poses: np.ndarray,
) -> None:
    face = np.empty((2, 3), np.float32)
    for place in places:
        pose, taught = own_poses[place], faces[own_views[place]]
        for k in range(2):
            for j in range(3):
                face[k, j] = pose[k, 0] * taught[0, j] + pose[k, 1] * taught[1, j]
            face[k, 2] += pose[k, 2]
        seen = detail_of(image, face)
        for rank, name in enumerate(names[place]):
            for view in choices[name]:
                if view < 0:
                    break
                correlation, angle = best_turn(seen, details[view])
                if correlation > best[place, rank]:
                    best[place, rank], views[place, rank] = correlation, view
                    _pose(face, angle, faces[view], poses[place, rank])


@inlined
def _pose(face: np.ndarray, angle: float, taught: np.ndarray, out: np.ndarray) -> None:
    """From the view to the disc, then round by the angle, and out to the face."""
    (a, b, u), (c, d, v), cos, sin = taught[0], taught[1], np.cos(angle), np.sin(angle)
    for k in range(2):
        x, y = face[k, 0] * cos + face[k, 1] * sin, face[k, 1] * cos - face[k, 0] * sin
        out[k, 0], out[k, 1] = (x * d - y * c) / (a * d - b * c), (y * a - x * b) / (a * d - b * c)
        out[k, 2] = face[k, 2] - out[k, 0] * u - out[k, 1] * v
