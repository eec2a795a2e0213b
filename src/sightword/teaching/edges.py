"""A view's edges: points on its outline and in its print, with their directions and contrast."""

import cv2
import numpy as np

from sightword import boxes
from sightword.compute.jit import kernel
from sightword.compute.selection import largest_at
from sightword.teaching.views import View

U, V, NORMAL_X, NORMAL_Y, RED, GREEN, BLUE, ON_OUTLINE = range(8)
"""The columns of an edge point. The colours are the change across it, along its normal. They are
zero on the border of a crop that shows no backdrop, where the object may or may not end."""

_MARGIN = 6
_OUTLINE_BAND = 2.2  # pixels from the mask's edge, which is only an estimate
_ROUNDING, _FACING = 1.5, 0.6  # pixels that its steps are blurred by; a cosine with its normal
_TURN = 3  # pixels apart that two points at right angles count as, halved
_FAINTEST = 0.13  # of the view's strong edges


def edge_points(view: View, zoom: float, count: int) -> np.ndarray:
    """Float32, shape (count, 8), in the view's units, as seen ``zoom`` times its size.

    Any first few of them are spread over the object. Normals on the outline point outwards.
    """
    rgb, mask, zooms = _on_backdrop(view, zoom)
    smooth = cv2.GaussianBlur(rgb.astype(np.float32), (0, 0), 0.6)
    dx, dy = (cv2.Sobel(smooth, -1, *order, scale=1 / 4) for order in ((1, 0), (0, 1)))
    xx, xy, yy = (cv2.transform(a, np.ones((1, 3))) for a in (dx * dx, dx * dy, dy * dy))
    angles, strength = np.arctan2(2 * xy, xx - yy) / 2, np.sqrt(cv2.magnitude(xx - yy, 2 * xy))
    solid = (mask > 127).view(np.uint8)
    depth = _distance_inside(solid) - _distance_inside(1 - solid)

    y, x = np.nonzero(depth > -_OUTLINE_BAND)
    points, here = np.float32(np.column_stack([x, y])), strength[y, x]
    angles, depths = angles[y, x], depth[y, x]
    normals = np.column_stack([np.cos(angles), np.sin(angles)])
    behind, ahead = _read(strength, points - normals), _read(strength, points + normals)
    ridge = (here >= behind) & (here > ahead)
    if ridge.any():  # most ridges of a plain thing are noise, so the strong ones count for more
        ridge &= here > _FAINTEST * np.average(here[ridge], weights=here[ridge] ** 2)
    if not ridge.any():
        return np.tile(np.array([0, 0, 1, 0, 0, 0, 0, 1], np.float32), (count, 1))
    points += normals * (0.5 * (behind - ahead) / (behind + ahead - 2 * here - 1e-6))[:, None]
    # A rib or a stripe that runs into the outline is print, and must change colour as it did.
    rounded = cv2.GaussianBlur(depth, (0, 0), _ROUNDING)
    facing = np.abs(_read(rounded, points + normals) - _read(rounded, points - normals)) / 2
    on_outline = (depths < _OUTLINE_BAND + 0.5) & (facing > _FACING)
    guessed = np.zeros_like(on_outline)
    if view.fills_its_crop:
        on_outline = guessed = depths < 1.2
    worth = np.sqrt(here) * np.where(guessed, 0.7, 1 + 0.5 * on_outline)
    # The few edges across a long thing are all that says where along itself it lies.
    doubled = np.column_stack([np.cos(2 * angles), np.sin(2 * angles)])
    worth /= np.sqrt(1.02 + doubled @ np.average(doubled[ridge], 0, here[ridge]))
    rows = np.flatnonzero(ridge)[
        _spread(np.hstack([points, _TURN * doubled])[ridge].T.copy(), worth[ridge], count)
    ]
    points, normals = points[rows], normals[rows]
    inwards = _read(depth, points + normals) > _read(depth, points - normals)
    normals[inwards] *= -1
    change = _read(smooth, points + normals) - _read(smooth, points - normals)
    change[guessed[rows]] = 0
    places = ((points + 0.5 - _MARGIN) / zooms - boxes.centres(view.box)) / boxes.sides(view.box)
    return np.column_stack([places, normals, change, on_outline[rows]]).astype(np.float32)


def _on_backdrop(view: View, zoom: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The view and its mask with a margin, so that a crop or a cut-out has an outline too."""
    size = np.maximum(np.rint(zoom * np.array(view.mask.shape[::-1])), 1).astype(int)
    way = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    rgb, mask = (cv2.resize(a, size.tolist(), interpolation=way) for a in (view.rgb, view.mask))
    step = max(2, min(view.mask.shape) // 40)
    around = view.rgb[::step, ::step][view.mask[::step, ::step] < 128]
    backdrop = np.median(around, 0) if len(around) else np.zeros(3)
    if not backdrop.any():  # a cut-out's is black, which a dark object would not stand out from
        own = np.array(cv2.mean(view.rgb, view.mask)[:3])
        backdrop = (own + (90 if own.mean() < 128 else -90)).clip(0, 255)
        rgb = (backdrop + (rgb - backdrop) * (mask[..., None] / 255)).astype(np.uint8)
    margins = (_MARGIN,) * 4
    rgb = cv2.copyMakeBorder(rgb, *margins, cv2.BORDER_CONSTANT, value=backdrop.tolist())
    return rgb, np.pad(mask, _MARGIN), size / view.mask.shape[::-1]


def _distance_inside(solid: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(solid, cv2.DIST_L2, 3).clip(0, 100)


def _read(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    from_map = np.resize(np.float32(points), (-(-len(points) // 256), 256, 2))  # remap limits sides
    values = cv2.remap(image, from_map, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return values.reshape(-1, *image.shape[2:])[: len(points)]


@kernel
def _spread(points: np.ndarray, worth: np.ndarray, count: int) -> np.ndarray:
    """Each next column of shape (4, n) has the most worth times distance from those before it. Few
    columns repeat."""
    rows, (a, b, c, d) = np.empty(count, np.int64), (points[0], points[1], points[2], points[3])
    gains = np.float32(1e3) * worth
    for i in range(count):
        row = rows[i] = rows[i - len(worth)] if i >= len(worth) else largest_at(gains)
        a0, b0, c0, d0 = a[row], b[row], c[row], d[row]
        for j in range(len(gains)):
            gap = (a[j] - a0) ** 2 + (b[j] - b0) ** 2 + (c[j] - c0) ** 2 + (d[j] - d0) ** 2
            gain = np.sqrt(gap) * worth[j]
            gains[j] = gain if gain < gains[j] else gains[j]
    return rows
