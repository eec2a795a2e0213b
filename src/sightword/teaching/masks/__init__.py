"""Telling an object from the background inside its box."""

import cv2
import numpy as np

from sightword import boxes
from sightword.features.frame import resized
from sightword.teaching.masks.backdrops import without_halo
from sightword.teaching.masks.crops import crop_mask
from sightword.teaching.masks.grabcut import (
    ALL_THE_WAY,
    SIDE,
    about_box,
    convex,
    grab_cut,
    largest_piece,
    reach,
    spans,
)

_WIDTH, _LONGEST = 44, 256  # a long thing needs this much across, or its handle is cut off
_ICON = 64  # pixels; a smaller crop has no room for a margin, so its plain rim is its own
_DISPUTED = 0.1  # of a mask, from which another cut is worth its time
_ONE_PIECE = 0.8  # of a mask; in smaller pieces it is print, such as a word, on its own ground


def estimate_mask(rgb: np.ndarray, box: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A uint8 mask (0 or 255) of the object that a box holds. ``others`` are all the boxes of its
    photo."""
    short, long = np.sort(boxes.sizes(box))
    small = resized(rgb, min(1.0, max(SIDE / long, _WIDTH / short), _LONGEST / long))
    zoom = np.tile(np.divide(small.shape[1::-1], rgb.shape[1::-1]), 2)
    inside, radius = about_box(box * zoom, small)
    places = np.indices(inside.shape)[::-1].reshape(2, -1).T + 0.5
    claims = boxes.contain(others * zoom, places).sum(0).reshape(inside.shape)
    cropped = (~inside & (claims == 0)).sum() < 0.1 * inside.sum()
    if cropped:
        mask = crop_mask(small, inside, loose=max(rgb.shape) > _ICON)
    else:
        mask = _from_surroundings(small, inside, radius, claims)
    mask, within = _without_neighbours(small, mask, inside, claims), about_box(box, rgb)[0]
    if mask[inside].all():
        return 255 * within.view(np.uint8)
    solid = within & (cv2.resize(255 * mask.view(np.uint8), rgb.shape[1::-1]) > 127)
    trimmed = without_halo(rgb, solid, zoom[0])
    if (largest_piece(trimmed) & trimmed).sum() < _ONE_PIECE * trimmed.sum():
        trimmed = within if cropped and not spans(solid, within) else solid
    return 255 * trimmed.view(np.uint8)


def _from_surroundings(
    rgb: np.ndarray, inside: np.ndarray, radius: np.ndarray, claims: np.ndarray
) -> np.ndarray:
    """Boxed neighbours may look like it, and are no background."""
    crowded, ground, cleared = ~inside & (claims > 0), ~inside & (claims == 0), rgb.copy()
    cleared[crowded] = np.resize(rgb[ground], (crowded.sum(), 3))
    labels = np.uint8(cv2.GC_PR_FGD) * inside
    pieces = grab_cut(cleared, labels.copy())
    if spans(mask := largest_piece(pieces), inside):
        return mask
    labels[radius < 0.2] = cv2.GC_FGD  # most objects cover their box's middle; a bracket doesn't
    if spans(mask := largest_piece(grab_cut(cleared, labels)), inside):
        return mask
    # A band in the colour of the ground parts a thing, and so do the gaps in a word.
    joined, oval = convex(pieces), mask | (radius < 1)
    return joined if spans(joined, inside) and joined.sum() < oval.sum() else oval


def _without_neighbours(
    rgb: np.ndarray, mask: np.ndarray, inside: np.ndarray, claims: np.ndarray
) -> np.ndarray:
    """Where boxes overlap, what is like the neighbour's other pixels is the neighbour's. But
    the box is drawn round the object, so an end that reaches its side is the object's own."""
    if (disputed := mask & (claims > 1)).sum() <= _DISPUTED * mask.sum():
        return mask
    labels = np.uint8(cv2.GC_PR_FGD) * inside
    labels[mask & ~disputed] = cv2.GC_FGD
    own = mask & largest_piece(grab_cut(rgb, labels))
    whole = reach(own, inside) > ALL_THE_WAY * reach(mask, inside)
    return own if whole and spans(own, inside) else mask
