"""Pictures of the filters, the layers and the matches. Everything is uint8 RGB."""

from collections.abc import Sequence

import cv2
import numpy as np

from sightword import sheets
from sightword.boxes import intersections
from sightword.drawing import colour_of
from sightword.errors import SettingError
from sightword.hmax.presets import preset_named
from sightword.hmax.transformer import HMAX
from sightword.io.images import ImageLike, read_image

_TILE = 150
_GAP = 6


def draw_filters(hmax: HMAX) -> np.ndarray:
    """S1's filters, to one scale: every orientation of every size or phase."""
    bank = preset_named(hmax.preset).cells.filters()
    largest = max(group.shape[1] for group in bank)
    zoom = 80 // largest

    def tile(weights: np.ndarray) -> np.ndarray:
        grey = np.rint(127.5 + 127.5 * weights / abs(weights).max()).astype(np.uint8)
        enlarged = np.dstack([grey] * 3).repeat(zoom, 0).repeat(zoom, 1)
        return sheets.centred(enlarged, zoom * largest, zoom * largest)

    lines = bank if len(bank) < len(bank[0]) else list(zip(*bank, strict=True))
    grid = [sheets.row([tile(weights) for weights in line], _GAP) for line in lines]
    return _sheet([_titled(f"S1 filters of the {hmax.preset} preset", sheets.column(grid, _GAP))])


def draw_layers(hmax: HMAX, image: ImageLike) -> np.ndarray:
    """The image, then samples of its S1, C1 and S2, and all of its C2."""
    rgb = read_image(image)
    channels, layer = preset_named(hmax.preset).cells.channels, hmax.c1(rgb)
    small = sheets.fitted(rgb, _TILE, _TILE)
    s1, s2 = hmax.s1(rgb)[0], hmax.s2(layer)[0][0][..., : len(channels)]
    near = "dark is near" if hmax.units_.tuning in ("distance", "squared") else "bright is near"
    numbers = [f"patch {i}" for i in range(s2.shape[2])]
    parts = [
        _titled("Image", small),
        _titled("S1, finest scale", _maps(s1, channels, small)),
        _titled("C1, finest band", _maps(layer.bands[0], channels, small)),
        _titled("C1, coarsest band", _maps(layer.bands[-1], channels, small)),
        _titled(f"S2, finest band: {near}", _maps(s2, numbers, small)),
    ]
    c2 = hmax.c2(layer)
    lines = c2.reshape(-1, sum(map(len, hmax.patches_)))
    size = (max(part.shape[1] for part in parts), max(40, 4 * len(lines)))
    strip = cv2.resize(_heat(lines), size, interpolation=cv2.INTER_NEAREST)
    return _sheet([*parts, _titled(f"C2: {len(c2)} features, a column per patch", strip)])


def draw_matches(hmax: HMAX, image: ImageLike, chosen: Sequence[int] = ()) -> np.ndarray:
    """Outline where the chosen patches matched; without a choice, a few that matched well."""
    rgb = read_image(image)
    found, canvas = hmax.matches(rgb), sheets.fitted(rgb, 720, 540)
    boxes = np.rint(found.xyxy * canvas.shape[1] / rgb.shape[1]).astype(int)
    patches = [patch for group in hmax.patches_ for patch in group]
    if not all(0 <= i < len(patches) for i in chosen):
        raise SettingError(f"this model's patches are numbered from 0 to {len(patches) - 1}")
    # Blank ground matches a blank patch perfectly, and tells the viewer nothing.
    lively = np.array([patch.std() for patch in patches])
    order = np.lexsort((-found.scores, lively < np.median(lively)))
    clean, cards = canvas.copy(), []
    for i in chosen if len(chosen) else _spread_out(boxes, order, 8):
        x0, y0, x1, y1 = boxes[i].tolist()
        colour, crop = colour_of(str(i)), clean[y0:y1, x0:x1]
        cv2.rectangle(canvas, (x0, y0), (x1 - 1, y1 - 1), colour, 2)
        tag = sheets.text(f" {i} ", 12, colour)[: len(canvas) - y0, : canvas.shape[1] - x0]
        canvas[y0 : y0 + len(tag), x0 : x0 + tag.shape[1]] = tag
        seen = sheets.fitted(crop, 96, 96) if crop.size else sheets.blank(96, 96)
        pair = sheets.row([_strokes(patches[i], 96), sheets.centred(seen, 96, 96)], _GAP)
        cards.append(sheets.column([sheets.text(f"{i}: {found.scores[i]:.2f}", 14, colour), pair]))
    grid = [sheets.row(cards[i : i + 2], 3 * _GAP) for i in range(0, len(cards), 2)]
    panels = [
        _titled("Where patches matched best", canvas),
        _titled("Each patch, and what it matched", sheets.column(grid, _GAP)),
    ]
    return _sheet([sheets.row(panels, 3 * _GAP)])


def _spread_out(boxes: np.ndarray, order: np.ndarray, count: int) -> list[int]:
    """The first boxes in an order, skipping any that overlaps half of itself or an earlier one."""
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
    kept: list[int] = []
    for i in order.tolist():
        shared = intersections(boxes[kept], boxes[i, None])[:, 0]
        if (2 * shared <= np.maximum(areas[kept], areas[i])).all():
            kept.append(i)
        if len(kept) >= count:
            break
    return kept


def _strokes(patch: np.ndarray, side: int) -> np.ndarray:
    """Each cell's orientations as lines, brighter where the patch wants more of them."""
    oriented = patch[..., :8].clip(0)  # any further channels are colour
    strength, cell = oriented / max(oriented.max(), 1e-9), 16 * side / len(patch)
    canvas = np.zeros((side, side, 3), np.uint8)
    for flat in np.argsort(strength, axis=None):
        y, x, k = np.unravel_index(flat, strength.shape)
        angle = k * np.pi / strength.shape[2]
        centre, half = (np.array([x, y]) + 0.5) * cell, np.array([-np.sin(angle), np.cos(angle)])
        start, end = (np.rint(centre + way * cell * half).astype(int) for way in (-0.45, 0.45))
        grey = (int(255 * strength[y, x, k] ** 2),) * 3
        cv2.line(canvas, start.tolist(), end.tolist(), grey, 1, cv2.LINE_AA, shift=4)
    return canvas


def _maps(layer: np.ndarray, labels: Sequence[str], like: np.ndarray) -> np.ndarray:
    tiles = []
    for values, label in zip(layer.transpose(2, 0, 1), labels, strict=False):
        method = cv2.INTER_AREA if len(values) > len(like) else cv2.INTER_NEAREST
        tile = _heat(cv2.resize(values, like.shape[1::-1], interpolation=method))
        tiles.append(sheets.column([tile, sheets.text(label, 12, sheets.MUTED)]))
    return sheets.row(tiles, _GAP)


def _heat(values: np.ndarray) -> np.ndarray:
    scaled = 255 * (values - values.min()) / max(np.ptp(values), 1e-4)
    return cv2.applyColorMap(scaled.astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1].copy()


def _titled(title: str, picture: np.ndarray) -> np.ndarray:
    return sheets.column([sheets.text(title, 16), picture], _GAP)


def _sheet(parts: Sequence[np.ndarray]) -> np.ndarray:
    return sheets.with_margin(sheets.column(parts, 2 * _GAP), 20)
