"""Put labels on the upright image that they describe, whatever format they came from."""

from __future__ import annotations

import numpy as np

from sightword.errors import DataError
from sightword.io.dataset import Sample
from sightword.io.labels.doubts import Photo
from sightword.io.labels.pages import Shape
from sightword.io.orientation import upright_boxes, upright_points


def has_area(shape: Shape) -> bool:
    # With a margin, so that the box still has one after it is scaled and rounded to float32.
    low, high = shape.box.reshape(2, 2)
    return bool((high - low > 1e-6 * np.maximum(1, np.abs(high))).all())


def check_stated_size(photo: Photo) -> None:
    stated, (width, height) = photo.page.size, photo.header.size
    if stated and stated not in (photo.header.size, photo.stored_size):
        raise DataError(
            f"{photo.page.source}: says that {photo.path} is {stated[0]:g}x{stated[1]:g}, "
            f"but it is {width}x{height}; was it resized or turned after labelling?"
        )


def place(photo: Photo, on_stored: bool) -> Sample:
    """The page as a sample. ``on_stored`` says that its tool ignored the EXIF orientation."""
    page, path, (size, orientation, _) = photo
    width, height = size
    seen, turn = (photo.stored_size, orientation) if on_stored else (size, 1)
    names, boxes, polygons, ignore = [], [], [], []
    for shape in filter(has_area, page.shapes):
        span = (1, 1) if page.relative else page.size if shape.stretched else None
        scale = np.divide(seen, span or seen)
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
    return Sample(path, names, boxes, outlines, ignore, image_id=page.image_id)
