"""A data set at a glance: its counts, and a contact sheet of its boxes."""

from __future__ import annotations

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from sightword.io.dataset import Dataset, Sample

_TILE, _COLUMNS, _MOST_TILES = (320, 240), 6, 48


def summarise(data: Dataset) -> dict[str, Any]:
    """JSON-ready facts. A box's side is its longer one, in pixels."""
    sides: dict[str, list[float]] = defaultdict(list)
    for sample in data:
        for name, (x0, y0, x1, y1) in zip(sample.names, sample.xyxy.tolist(), strict=True):
            sides[name].append(max(x1 - x0, y1 - y0))
    images = Counter(name for sample in data for name in set(sample.names))
    return {
        "images": len(data),
        "boxes": sum(map(len, sides.values())),
        "background_images": sum(not sample.names for sample in data),
        "ignore_regions": sum(len(sample.ignore) for sample in data),
        "objects": [
            {
                "name": name,
                "boxes": len(sides[name]),
                "images": images[name],
                "smallest": round(min(sides[name])),
                "median": round(float(np.median(sides[name]))),
                "largest": round(max(sides[name])),
            }
            for name in data.names
        ],
        "notices": list(data.notices),
    }


def contact_sheet(data: Dataset) -> np.ndarray:
    """An RGB sheet of up to 48 images: the first of each object, then an even spread."""
    from sightword import sheets

    firsts = {name: i for i in reversed(range(len(data))) for name in data[i].names}
    rows = sorted(set(firsts.values()))[:_MOST_TILES]
    rest = np.setdiff1d(np.arange(len(data)), rows)
    room = min(len(rest), _MOST_TILES - len(rows))
    rows += rest[np.linspace(0, len(rest) - 1, room).round().astype(int)].tolist()
    tiles = [_tile(data[i]) for i in sorted(rows)]
    lines = [sheets.row(tiles[i : i + _COLUMNS], 8) for i in range(0, len(tiles), _COLUMNS)]
    heading = sheets.text(f"{len(tiles)} of {len(data)} images", 16)
    return sheets.with_margin(sheets.column([heading, *lines], 10), 12)


def _tile(sample: Sample) -> np.ndarray:
    import cv2

    from sightword import sheets
    from sightword.drawing import colour_of

    image = sample.read()
    small = sheets.fitted(image, *_TILE)
    zoom = np.divide(small.shape[1::-1], image.shape[1::-1])
    last = np.array(small.shape[1::-1]) - 1
    for name, parts in zip(sample.names, sample.polygons, strict=False):
        outlines = [(part * zoom).clip(-1e6, 1e6).round().astype(np.int32) for part in parts]
        cv2.polylines(small, outlines, True, colour_of(name), 1, cv2.LINE_AA)
    boxes = [(box, "ignored", sheets.MUTED) for box in sample.ignore]
    boxes += [(b, n, colour_of(n)) for b, n in zip(sample.xyxy, sample.names, strict=True)]
    for box, name, colour in boxes:
        x0, y0, x1, y1 = (
            (box.reshape(2, 2) * zoom).round().clip(0, last).astype(int).ravel().tolist()
        )
        cv2.rectangle(small, (x0, y0), (x1, y1), colour, 2)
        tag = sheets.text(name, 12, colour, most=160)
        top = max(0, y0 - len(tag))
        room = small[top : top + len(tag), x0 : x0 + tag.shape[1]]
        room[:] = tag[: room.shape[0], : room.shape[1]]
    caption = sheets.text(Path(sample.title).name, 13, sheets.MUTED, most=_TILE[0])
    return sheets.column([sheets.centred(small, *_TILE), caption], 3)
