"""Telling an object from the background inside its box."""

import cv2
import numpy as np

from sightword import boxes
from sightword.features.frame import resized

WHOLE = 0.97
"""The share of a crop from which a mask has found no backdrop."""

_SIDE = 72  # the box's longer side while it is segmented; GrabCut is slow
_WIDTH, _LONGEST = 44, 256  # but a long thing needs this much across, or its handle is cut off
_ROUNDS, _SETTLED = 3, 0.02  # at most, until a smaller share of the pixels changes
_SAME_COLOUR = 16  # in any channel
_TOUCHING = 0.88  # the share of a side that an object spans if its crop is tight
_CAP = 0.08  # of a crop; so little of a colour at one end is likely the object's own
_NECK = 0.6  # of the width of what it leads to
_CENTRED = 0.08  # of a crop's side
_ICON = 64  # pixels; a smaller crop has no room for a margin, so its plain rim is its own
_DISPUTED = 0.1  # of a mask, from which another cut is worth its time
_MOST, _STRONGER = 0.7, 2  # of a crop's sides; times the edges inside
_ALL_THE_WAY, _THIN = 0.9, 0.03  # shares of a box's sides, and of its area


def estimate_mask(rgb: np.ndarray, box: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A uint8 mask (0 or 255) of the object that a box holds, by GrabCut from its surroundings.

    ``others`` are all the boxes of its photo. Neighbours may look like it, and are no background.
    """
    short, long = np.sort(boxes.sizes(box))
    small = resized(rgb, min(1.0, max(_SIDE / long, _WIDTH / short), _LONGEST / long))
    zoom = np.divide(small.shape[1::-1], rgb.shape[1::-1])
    y, x = np.indices(small.shape[:2]) + 0.5
    inside, radius = _about(box * np.tile(zoom, 2), small)
    claims = (
        boxes.contain(others, np.stack([x, y], -1).reshape(-1, 2) / zoom).sum(0).reshape(x.shape)
    )
    labels = np.where(inside, cv2.GC_PR_FGD, cv2.GC_BGD).astype(np.uint8)
    crowded, ground, cleared = ~inside & (claims > 0), ~inside & (claims == 0), small.copy()
    if ground.any():
        cleared[crowded] = np.resize(small[ground], (crowded.sum(), 3))
    if ground.sum() < 0.1 * inside.sum():  # a tight crop: only its corners may be background
        mask = _without_backdrop(small, inside, loose=max(rgb.shape) > _ICON)
        if mask.mean() > WHOLE and _stands_out(middle := _from_middle(small), small):
            mask = middle
    else:
        mask = _cut(cleared, labels.copy())
        if not _spans(mask, inside):  # most objects cover their box's middle, but a bracket doesn't
            mask = _cut(cleared, np.where(radius < 0.2, np.uint8(cv2.GC_FGD), labels))
        if not _spans(mask, inside):
            mask |= radius < 1
    # Where boxes overlap, what is like the neighbour's other pixels is the neighbour's.
    if (disputed := mask & (claims > 1)).sum() > _DISPUTED * mask.sum():
        labels[mask & ~disputed] = cv2.GC_FGD
        own = mask & _cut(small, labels)
        mask = own if _spans(own, inside) else mask
    smooth = cv2.resize(255 * (mask | mask[inside].all()).astype(np.uint8), rgb.shape[1::-1])
    return 255 * ((smooth > 127) & _about(box, rgb)[0]).astype(np.uint8)


def _about(box: np.ndarray, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each pixel is in a box, and its radius, which is 1 on the oval that fills the box."""
    (x0, y0, x1, y1), (y, x) = box, (np.arange(side) + 0.5 for side in image.shape[:2])
    u, v = np.abs(2 * x - x0 - x1) / (x1 - x0), np.abs(2 * y[:, None] - y0 - y1) / (y1 - y0)
    return (u < 1) & (v < 1), np.sqrt(u * u + v * v)


def guessed_masks(rgb: np.ndarray) -> list[np.ndarray]:
    """For a crop from clutter: what differs from its corners, and an oval with a soft rim."""
    small = resized(rgb, min(1.0, _SIDE / max(rgb.shape)))
    height, width = small.shape[:2]
    inside, radius = _about(np.array([0, 0, width, height]), small)
    middle = _from_middle(small)
    middle = middle if _spans(middle, inside) else radius < 1
    oval = cv2.blur(255 * (radius < 1).view(np.uint8), (width // 6 + 1, height // 6 + 1))
    return [cv2.resize(mask, rgb.shape[1::-1]) for mask in (255 * middle.view(np.uint8), oval)]


def _from_middle(rgb: np.ndarray) -> np.ndarray:
    """What is more like a crop's middle than like its corners."""
    radius = _about(np.array([0, 0, *rgb.shape[1::-1]]), rgb)[1]
    rings = [cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD, cv2.GC_BGD]
    return _cut(rgb, np.array(rings, np.uint8)[np.digitize(radius, (0.2, 0.8, 1.25))])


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
        piece = _largest_piece(rest)
        reach = piece.any(0).sum() / width, piece.any(1).sum() / height
        if not max(0.92 * rest.sum(), 0.08 * inside.sum()) < piece.sum() < best.sum():
            continue
        plain = np.median(np.abs(smooth[piece] - np.median(smooth[piece], 0)).max(1)) < _SAME_COLOUR
        hull = cv2.contourArea(cv2.convexHull(cv2.findNonZero(piece.view(np.uint8))))
        alone = loose and piece.sum() > 0.98 * rest.sum() and (plain or piece.sum() > 0.75 * hull)
        framed = alike[corners].all() and (alone or max(reach) > _TOUCHING)
        touching = min(reach) > _TOUCHING and (plain or alike[corners].sum() > 1)
        capped = alike[corners].sum() <= 2 and piece.sum() > (1 - _CAP) * inside.sum()
        if framed or (touching and not capped and _island(~piece & inside) is None):
            best = piece
    if best.sum() > WHOLE * inside.sum():
        return best
    refined = _cut(rgb, np.where(best, cv2.GC_PR_FGD, cv2.GC_BGD).astype(np.uint8))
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


def _cut(rgb: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The largest piece that GrabCut keeps."""
    if min((labels % 2).sum(), (labels % 2 == 0).sum()) < 8:
        return labels % 2 > 0
    return _largest_piece(grab_cut(rgb, labels))


def grab_cut(colours: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The bool foreground, from OpenCV's ``GC_`` labels, which are overwritten."""
    cv2.setRNGSeed(0)  # its k-means draws from this thread's generator
    models = np.zeros((1, 65)), np.zeros((1, 65))
    for later in range(_ROUNDS):
        before, mode = labels.copy(), cv2.GC_EVAL if later else cv2.GC_INIT_WITH_MASK
        cv2.grabCut(colours, labels, (0, 0, 1, 1), *models, 1, mode)
        if (labels != before).mean() < _SETTLED:
            break
    return labels % 2 > 0


def _largest_piece(solid: np.ndarray) -> np.ndarray:
    """With its holes filled."""
    pieces, _ = cv2.findContours(solid.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    mask = np.zeros(solid.shape, np.uint8)
    if pieces:
        cv2.drawContours(mask, [max(pieces, key=cv2.contourArea)], 0, 1, -1)
    return mask > 0


def _spans(mask: np.ndarray, inside: np.ndarray) -> bool:
    """Whether a mask reaches most of the way across its box, as the true one must. A thin
    thing that lies from corner to corner covers little of it."""
    reach = min(mask.any(axis).sum() / max(inside.any(axis).sum(), 1) for axis in (0, 1))
    least = _THIN if reach > _ALL_THE_WAY else 0.2
    return bool(reach > 0.7 and mask.sum() > least * inside.sum())
