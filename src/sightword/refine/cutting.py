"""Telling a copy from its surroundings by colour."""

from collections.abc import Sequence

import cv2
import numpy as np

from sightword import boxes
from sightword.features.frame import resized
from sightword.teaching.masks.grabcut import grab_cut
from sightword.teaching.views import View

_SIDE = 64  # the root of a box's area while it is cut; GrabCut is slow
_SLACK = 0.06  # of its size, by which a copy may stick out of its box
_CORE = 0.25  # of the box, around its middle: most likely the copy
_LIGHTNESS = 0.2  # how much it counts beside hue, since a solid's sides lie in shade
_SAMPLES = 200  # colours kept of a view, or of a background
_NEIGHBOURS = 5  # the nearest of those that a colour is compared with, so that strays don't count
_LEEWAY = 10  # in `_shadeless` units; the light differs from that of the taught views
_LEAST_SPAN = 0.6  # of its box, each way; a cut that spans less has failed
_LEAST_PIECE = 0.2  # of the largest; something that lies across a copy leaves several
_LEAST_HOLE = 0.01  # of the copy's area
_SAME_COLOUR = 7  # in `_shadeless` units


def sampled_colours(views: Sequence[View]) -> np.ndarray:
    """A sample of the object's colours, shape (n, 3)."""
    samples = (_sample(_shadeless(view.rgb)[view.mask > 127]) for view in views)
    return np.vstack([np.zeros((0, 3), np.uint8), *samples])


def cut_out(rgb: np.ndarray, box: np.ndarray, guess: np.ndarray, taught: np.ndarray) -> np.ndarray:
    """The bool mask of the copy in a box, by GrabCut; or the ``guess``, if that fails.

    It starts from what has the ``taught`` colours, or from the guess if there are none.
    """
    zoom = min(1.0, _SIDE / max(float(boxes.sides(box)), 1))
    small, likely = _shadeless(resized(rgb, zoom)), resized(guess.astype(np.float32), zoom) > 0.5
    box = box * np.tile(np.divide(small.shape[1::-1], rgb.shape[1::-1]), 2)
    places = np.indices(likely.shape)[::-1].transpose(1, 2, 0) + 0.5
    reach = (np.abs(places - boxes.centres(box)) / np.maximum(boxes.sizes(box) / 2, 1)).max(2)
    inside, ground = reach <= 1, reach > 1 + 2 * _SLACK
    if ground.sum() <= _NEIGHBOURS:
        return guess
    if len(taught):
        colours, likely = small[inside], inside.copy()
        likely[inside] = _gaps(colours, taught) < _LEEWAY + _gaps(colours, _sample(small[ground]))
    if (likely & inside).sum() <= _NEIGHBOURS:
        return guess
    labels = np.where(likely, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    labels[likely & (reach < _CORE)], labels[ground] = cv2.GC_FGD, cv2.GC_BGD
    solid = filled(grab_cut(small, labels))
    if (cv2.boundingRect(solid.view(np.uint8))[2:] < _LEAST_SPAN * boxes.sizes(box)).any():
        return guess
    return cv2.resize(solid.astype(np.float32), rgb.shape[1::-1]) >= 0.5


def filled(solid: np.ndarray) -> np.ndarray:
    """The larger pieces of a mask, with no holes."""
    pieces, _ = cv2.findContours(solid.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    least = _LEAST_PIECE * max(map(cv2.contourArea, pieces), default=0)
    kept = [piece for piece in pieces if cv2.contourArea(piece) >= least]
    return cv2.drawContours(np.zeros(solid.shape, np.uint8), kept, -1, 1, cv2.FILLED) > 0


def holes(rgb: np.ndarray, solid: np.ndarray) -> np.ndarray:
    """The patches that a mask encloses and that have the colours around it."""
    ground = ~cv2.dilate(solid.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
    if ground.sum() <= _NEIGHBOURS:
        return np.zeros_like(solid)
    colours, alike = _shadeless(rgb), ~solid
    alike[solid] = _gaps(colours[solid], _sample(colours[ground])) < _SAME_COLOUR
    _, pieces, facts, _ = cv2.connectedComponentsWithStats(alike.view(np.uint8))
    enclosed = facts[:, cv2.CC_STAT_AREA] > _LEAST_HOLE * solid.sum()
    enclosed[pieces[ground | ~alike]] = False
    return enclosed[pieces]


def see_through(
    patches: np.ndarray, rgb: np.ndarray, ground: np.ndarray, taught: np.ndarray
) -> np.ndarray:
    """Of a view's `holes`, those that are no print: print keeps its colour on another ground."""
    if ground.sum() <= _NEIGHBOURS:
        return patches
    colours, before = _shadeless(rgb), _shadeless(taught).astype(float)
    around, result = _sample(colours[ground]), patches.copy()
    count, pieces = cv2.connectedComponents(patches.view(np.uint8))
    for piece in (pieces == number for number in range(1, count)):
        now = np.median(colours[piece], 0, keepdims=True)
        change = np.linalg.norm(now - np.median(before[piece], 0))
        result[piece] = _gaps(now, around)[0] < change + _SAME_COLOUR
    return result


def _shadeless(rgb: np.ndarray) -> np.ndarray:
    lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)
    lab[..., 0] = lab[..., 0] * _LIGHTNESS
    return lab


def _sample(colours: np.ndarray) -> np.ndarray:
    return colours[np.linspace(0, len(colours) - 1, _SAMPLES).astype(int)]


def _gaps(colours: np.ndarray, sample: np.ndarray) -> np.ndarray:
    from scipy.spatial import KDTree  # slow to load, and needed only for masks

    return KDTree(sample).query(colours, [_NEIGHBOURS])[0][:, 0]
