"""The mask of a crop, in which only the corners may show what is no object."""

import cv2
import numpy as np

from sightword.features.frame import resized
from sightword.teaching.masks.grabcut import SIDE, about_box, convex, grab_cut, largest_piece, spans

WHOLE = 0.97
"""The share of a crop from which a mask has found no backdrop."""

_SAME_COLOUR = 16  # in any channel
_VIVID = 40  # between channels; such a colour with no grain at all is a button's, and no backdrop
_TOUCHING = 0.88  # the share of a side that an object spans if its crop is tight
_CAP = 0.08  # of a crop; so little of a colour at one end is likely the object's own
_NECK = 0.6  # of the width of what it leads to
_CENTRED = 0.08  # of a crop's side
_MOST, _STRONGER = 0.7, 2  # of a crop's sides; times the edges inside


def crop_mask(rgb: np.ndarray, inside: np.ndarray, *, loose: bool) -> np.ndarray:
    """Bool. Unless the crop may be ``loose``, its object touches every side."""
    mask = _without_backdrop(rgb, inside, loose)
    if mask.mean() > WHOLE and _stands_out(middle := _from_middle(rgb), rgb):
        return middle
    return mask


def guessed_masks(rgb: np.ndarray) -> list[np.ndarray]:
    """For a crop from clutter: what differs from its corners, and an oval with a soft rim."""
    small = resized(rgb, min(1.0, SIDE / max(rgb.shape)))
    height, width = small.shape[:2]
    inside, radius = about_box(np.array([0, 0, width, height]), small)
    middle = _from_middle(small)
    middle = middle if spans(middle, inside) else radius < 1
    oval = cv2.blur(255 * (radius < 1).view(np.uint8), (width // 6 + 1, height // 6 + 1))
    return [cv2.resize(mask, rgb.shape[1::-1]) for mask in (255 * middle.view(np.uint8), oval)]


def _from_middle(rgb: np.ndarray) -> np.ndarray:
    """What is more like a crop's middle than like its corners."""
    radius = about_box(np.array([0, 0, *rgb.shape[1::-1]]), rgb)[1]
    rings = [cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD, cv2.GC_BGD]
    labels = np.array(rings, np.uint8)[np.digitize(radius, (0.2, 0.8, 1.25))]
    return largest_piece(grab_cut(rgb, labels))


def _stands_out(mask: np.ndarray, rgb: np.ndarray) -> bool:
    """Whether it fills most of a crop, and has a far stronger edge nearly all round than any
    inside. A plain thing in clutter does, and a part of some print does not."""
    smooth, solid = cv2.GaussianBlur(rgb.astype(np.float32), (0, 0), 0.8), mask.view(np.uint8)
    slopes = np.dstack([cv2.Sobel(smooth, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1))])
    edges = cv2.dilate(np.linalg.norm(slopes, axis=2), np.ones((3, 3)))
    rim = edges[cv2.dilate(solid, np.ones((3, 3))) > solid]
    core = edges[cv2.erode(solid, np.ones((7, 7))) > 0]
    if min(mask.any(0).mean(), mask.any(1).mean()) < _MOST or not (len(rim) and len(core)):
        return False
    return bool(np.quantile(rim, 0.25) > _STRONGER * (core.mean() + 2))


def _without_backdrop(rgb: np.ndarray, inside: np.ndarray, loose: bool) -> np.ndarray:
    """Cut away the colour of a corner, if that leaves one piece that a crop could be made around.

    A tight crop touches its object on every side. A ``loose`` one may not, but then all its corners
    show the backdrop. Otherwise the colour is the object's own, as on a carton or an icon.
    """
    x, y, width, height = cv2.boundingRect(inside.view(np.uint8))
    smooth = cv2.medianBlur(rgb, 3).astype(np.int16)
    corners = np.ix_([y, y + height - 1], [x, x + width - 1])
    best, rim = inside, inside.copy()
    rim[y + 2 : y + height - 2, x + 2 : x + width - 2] = False
    for colour in smooth[corners].reshape(4, 3):
        gaps = np.abs(smooth - colour).max(2)
        grain = np.quantile(gaps[rim & (gaps <= _SAME_COLOUR)], 0.7)  # none, on a pack shot's white
        alike = (gaps <= min(3 + 3 * grain, _SAME_COLOUR)) | ~inside
        pieces = cv2.connectedComponents(np.pad(alike, 1, constant_values=True).view(np.uint8))[1]
        rest = pieces[1:-1, 1:-1] != pieces[0, 0]
        others = _neighbours(rest)
        alike, rest = alike | others, rest & ~others
        piece = largest_piece(rest)
        reach = piece.any(0).sum() / width, piece.any(1).sum() / height
        if not max(0.92 * rest.sum(), 0.08 * inside.sum()) < piece.sum() < best.sum():
            continue
        plain = np.median(np.abs(smooth[piece] - np.median(smooth[piece], 0)).max(1)) < _SAME_COLOUR
        compact = piece.sum() > 0.75 * convex(piece).sum()
        button = grain == 0 and np.ptp(colour) > _VIVID
        alone = loose and not button and piece.sum() > 0.98 * rest.sum() and (plain or compact)
        framed = alike[corners].all() and (alone or max(reach) > _TOUCHING)
        touching = min(reach) > _TOUCHING and (plain or alike[corners].sum() > 1)
        capped = alike[corners].sum() <= 2 and piece.sum() > (1 - _CAP) * inside.sum()
        if framed or (touching and not capped and _island(~piece & inside) is None):
            best = piece
    if best.sum() > WHOLE * inside.sum():
        return best
    refined = largest_piece(grab_cut(rgb, np.uint8(cv2.GC_PR_FGD) * best))
    return refined if refined.sum() > 0.8 * best.sum() else best


def _island(solid: np.ndarray) -> np.ndarray | None:
    """The blob in the crop's middle, without its thin parts, if only those reach the rim."""
    depth = cv2.distanceTransform(solid.view(np.uint8), cv2.DIST_L2, 3)
    middle = len(depth) // 2, depth.shape[1] // 2
    cores = cv2.connectedComponents((depth > _NECK * depth[middle]).view(np.uint8))[1]
    core = cores == cores[middle]
    if not solid[middle] or core.sum() > core[1:-1, 1:-1].sum():
        return None
    away = cv2.distanceTransform((~core).view(np.uint8), cv2.DIST_L2, 3)
    return solid & (away < _NECK * depth[middle] + 2)


def _neighbours(solid: np.ndarray) -> np.ndarray:
    """Parts that are wider at the crop's rim than where they touch the blob in its middle. They
    are its own if it would lie off centre without them, as a glass does without its foot."""
    if (island := _island(solid)) is None:
        return np.zeros_like(solid)
    count, parts = cv2.connectedComponents((solid & ~island).view(np.uint8))
    beside = cv2.dilate(island.view(np.uint8), np.ones((3, 3))) > 0
    rim = np.concatenate([parts[0], parts[-1], parts[:, 0], parts[:, -1]])
    wider = np.bincount(rim, minlength=count) > np.bincount(parts[beside], minlength=count)
    others = wider[parts] & (parts > 0)
    x, y, width, height = cv2.boundingRect((solid & ~others).view(np.uint8))
    centre = np.array([y + height / 2, x + width / 2]) / solid.shape
    return others & (np.abs(centre - 0.5).max() < _CENTRED)
