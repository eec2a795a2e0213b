"""LabelMe: one JSON file an image."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from sightword.io.labels import parsing
from sightword.io.labels.pages import (
    Labels,
    Page,
    Shape,
    Tool,
    ellipse,
    outlined,
    rectangle,
    spanned,
)

_WITHOUT_AREA = ("point", "points", "line", "linestrip")


def read_labelme(path: Path) -> Labels:
    """Shapes with one label and one ``group_id`` are the pieces of one object."""
    document = parsing.read_json(path)
    with parsing.reading(path, "the top level"):
        size = parsing.stated_size(document.get("imageWidth"), document.get("imageHeight"))
        images = [parsing.file_name(document["imagePath"]), path.stem]
        entries = list(document["shapes"])
    page = Page(
        path, images, size, time=path.stat().st_mtime, tool=Tool.SHOWS_UPRIGHT_IF_SIZE_AGREES
    )
    if document.get("imageData"):  # read again if needed, so that a large set is not held at once
        page.embedded = lambda: parsing.read_json(path)["imageData"]
    groups: dict[object, list[Shape]] = {}
    for number, entry in enumerate(entries, 1):
        with parsing.reading(path, f"shape {number}"):
            if entry.get("shape_type") in _WITHOUT_AREA:
                page.without_area += 1
                continue
            shape, group = _shape(entry, f"shape {number}"), entry.get("group_id")
            groups.setdefault(number if group is None else (shape.name, group), []).append(shape)
    for first, *rest in groups.values():
        pieces = [part for s in (first, *rest) for part in s.polygons or [rectangle(*s.box)]]
        shape = outlined(first.name, pieces, first.where) if rest else first
        shape.ignore = shape.name == "__ignore__"
        page.shapes.append(shape)
    return Labels([page])


def _shape(entry: dict[str, Any], where: str) -> Shape:
    name, kind = parsing.object_name(entry["label"]), entry.get("shape_type") or "polygon"
    points = parsing.points(entry["points"])
    if kind in ("rectangle", "mask"):  # some tools write all four corners
        return spanned(name, np.array([points.min(axis=0), points.max(axis=0)]), where)
    if kind == "circle":
        return outlined(name, [ellipse(points[0], np.hypot(*(points[1] - points[0])))], where)
    if kind in ("polygon", "rotation", "oriented_rectangle"):
        return outlined(name, [points], where)
    raise ValueError(f"a shape of type {kind!r} cannot be read; draw a rectangle or a polygon")
