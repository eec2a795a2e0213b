"""A picture of the views that were kept."""

from collections.abc import Iterable

import cv2
import numpy as np

from sightword import boxes, sheets
from sightword.drawing import colour_of
from sightword.errors import DataError
from sightword.io.dataset import Sample

_TILE, _GAP, _PER_ROW = 120, 6, 8
_MARGIN = 0.15  # of the box's longer side
_DIMMED = 0.35  # the brightness of what is not the object


def draw_views(samples: Iterable[Sample]) -> np.ndarray:
    """An RGB sheet of every boxed view in a `Dataset`, by name, with its surroundings dimmed."""
    tiles: dict[str, list[np.ndarray]] = {}
    for sample in samples:
        for row, name in enumerate(sample.names):
            tiles.setdefault(name, []).append(_tile(sample, row))
    if not tiles:
        raise DataError("there are no views to draw")
    parts = []
    for name, own in tiles.items():
        parts.append(sheets.text(name, 20, colour_of(name), _PER_ROW * _TILE))
        parts += [sheets.row(own[i : i + _PER_ROW], _GAP) for i in range(0, len(own), _PER_ROW)]
    return sheets.with_margin(sheets.column(parts, _GAP), 2 * _GAP)


def _tile(sample: Sample, row: int) -> np.ndarray:
    image, box = sample.read(), sample.xyxy[row]
    square = boxes.around(boxes.centres(box), np.full(2, boxes.sizes(box).max() * (1 + _MARGIN)))
    x0, y0, x1, y1 = boxes.clipped(square, image.shape[1::-1]).astype(int)
    part = image[y0 : y1 + 1, x0 : x1 + 1]
    light = np.full(part.shape[:2], _DIMMED, np.float32)
    for outline in (sample.polygons and sample.polygons[row]) or [boxes.corners(box)]:
        cv2.fillPoly(light, [np.rint(outline - (x0, y0) - 0.5).astype(np.int32)], 1)
    picture = sheets.fitted((part * light[..., None]).astype(np.uint8), _TILE, _TILE)
    tile = sheets.centred(picture, _TILE, _TILE)
    if sample.image_id is None:
        return tile
    return sheets.column([tile, sheets.text(f"frame {sample.image_id}", 14, sheets.MUTED, _TILE)])
