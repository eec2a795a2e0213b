"""Put labels on the upright image that they describe, whatever format they came from."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from sightword.errors import DataError
from sightword.io.dataset import Sample
from sightword.io.images import read_header
from sightword.io.labels.pages import Page, Shape
from sightword.io.orientation import swaps_axes, upright_boxes, upright_points


def has_area(shape: Shape) -> bool:
    # With a margin, so that the box still has one after it is scaled and rounded to float32.
    low, high = shape.box.reshape(2, 2)
    return bool((high - low > 1e-6 * np.maximum(1, np.abs(high))).all())


def place(page: Page, path: Path) -> tuple[Sample, bool]:
    """The page as a sample, and whether the labels leave it open which way up they were drawn."""
    size, orientation, _ = read_header(path)
    width, height = size
    seen, turn = page.size or size, 1
    if seen != size:
        if seen != (height, width) or not swaps_axes(orientation):
            raise DataError(
                f"{page.source}: says that {path} is {seen[0]:g}x{seen[1]:g}, "
                f"but it is {width}x{height}; was it resized or turned after labelling?"
            )
        turn = orientation  # the tool ignored the EXIF orientation and showed the stored pixels
    scale = np.array(seen if page.relative else (1, 1))
    names, boxes, polygons, ignore = [], [], [], []
    for shape in filter(has_area, page.shapes):
        box = upright_boxes(shape.box * np.tile(scale, 2), turn, size)[0].astype(np.float32)
        x0, y0, x1, y1 = box.tolist()
        ignored = shape.ignore or not shape.name
        if not ignored and (x1 <= 0 or y1 <= 0 or x0 >= width or y0 >= height):
            raise DataError(
                f"{page.source}: {shape.where + ': ' if shape.where else ''}the box of "
                f"{shape.name!r} at {x0:g}, {y0:g}, {x1:g}, {y1:g} "
                f"lies wholly outside {path} ({width}x{height})"
            )
        if ignored:
            ignore.append(box)
        else:
            names.append(shape.name)
            boxes.append(box)
            polygons.append([upright_points(part * scale, turn, size) for part in shape.polygons])
    outlines = polygons if any(polygons) else []
    told = page.size is not None and swaps_axes(orientation) and width != height
    doubtful = orientation != 1 and bool(names) and not told
    return Sample(path, names, boxes, outlines, ignore, image_id=page.image_id), doubtful
