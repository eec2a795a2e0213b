"""Settle which way up labels were drawn, and what a ``bbox`` column holds; or stop and ask."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sightword.errors import DataError
from sightword.io.images import Header
from sightword.io.labels.messages import listing
from sightword.io.labels.options import Options
from sightword.io.labels.pages import Page, Tool
from sightword.io.orientation import swaps_axes

_OVERHANG = 0.02  # of the image's side: boxes are often dragged a little past the edge


class Photo(NamedTuple):
    page: Page
    path: Path
    header: Header

    @property
    def stored_size(self) -> tuple[int, int]:
        width, height = self.header.size
        return (height, width) if swaps_axes(self.header.orientation) else (width, height)

    @property
    def boxes(self) -> np.ndarray:
        return np.array([shape.box for shape in self.page.shapes]).reshape(-1, 4)

    def holds(self, xyxy: np.ndarray, size: tuple[int, int]) -> bool:
        corners = xyxy.reshape(-1, 2) / (1 if self.page.relative else size)
        return bool((np.abs(corners - 0.5) <= 0.5 + _OVERHANG).all())


def to_corners(values: np.ndarray, layout: str) -> np.ndarray:
    """Boxes of shape (..., 4), as x0, y0, x1, y1."""
    first, second = values[..., :2], values[..., 2:]
    first = first - second / 2 if layout == "cxcywh" else first
    return np.concatenate([first, second if layout == "xyxy" else first + second], axis=-1)


def settle_boxes(photos: Sequence[Photo], options: Options) -> None:
    """Turn raw boxes into corners, in the one layout that keeps them all in their images."""
    raw = [photo for photo in photos if photo.page.raw_boxes and photo.page.shapes]
    if not raw:
        return
    layouts = ["xyxy", "xywh", *["cxcywh"] * raw[0].page.relative]
    fitting = [layout for layout in layouts if all(_fits(photo, layout) for photo in raw)]
    if not options.bbox and len(fitting) != 1 and options.needs_boxes:
        raise DataError(
            f"{raw[0].page.source}: its boxes may be {' or '.join(fitting or layouts)}; "
            "say which with --bbox (bbox= in Python), or give the column that heading"
        )
    layout = options.bbox or [*fitting, "xywh"][0]
    for shape in (shape for photo in raw for shape in photo.page.shapes):
        shape.box = to_corners(shape.box, layout)
        if (shape.box[2:] < shape.box[:2]).any():
            raise DataError(
                f"{raw[0].page.source}: {shape.where}: as {layout}, the box has a negative size"
            )


def _fits(photo: Photo, layout: str) -> bool:
    xyxy = to_corners(photo.boxes, layout)
    inside = any(photo.holds(xyxy, size) for size in (photo.header.size, photo.stored_size))
    return inside and bool((xyxy[:, 2:] >= xyxy[:, :2]).all())


def drawn_on_stored(photos: Sequence[Photo], where: Path, options: Options) -> list[bool]:
    """For each photo, whether its labels are on the stored pixels and not on the upright ones."""
    turned = {
        i: photo
        for i, photo in enumerate(photos)
        if photo.header.orientation != 1 and photo.page.shapes
    }
    told = {i: _told(photo, options) for i, photo in turned.items()}
    # One tool drew them all, so photos that tell speak for the rest. But a tool that states
    # the upright size is not the one that states the stored size.
    anywhere = set(told.values()) - {None}
    swapped = {told[i] for i, photo in turned.items() if _states_stored_size(photo)} - {None}
    for i, photo in turned.items():
        others = swapped if _states_stored_size(photo) else anywhere
        if told[i] is None and len(others) == 1:
            (told[i],) = others
    doubtful = [turned[i].path.name for i, way in told.items() if way is None]
    if doubtful and options.needs_boxes:
        raise DataError(
            f"{where}: EXIF turns {listing(doubtful, 3)}, and the labels do not tell whether they "
            "were drawn on the upright or the stored pixels; say which with --orientation upright "
            "or stored (orientation= in Python), and check with info --sheet"
        )
    return [told.get(i) == "stored" for i in range(len(photos))]


def _states_stored_size(photo: Photo) -> bool:
    return photo.page.size == photo.stored_size != photo.header.size


def _told(photo: Photo, options: Options) -> str | None:
    page, upright = photo.page, photo.header.size
    if page.size == upright != photo.stored_size:
        return "upright"
    if options.orientation:
        return options.orientation
    if page.tool is Tool.SHOWS_UPRIGHT:
        return "upright"
    if page.tool is Tool.SHOWS_UPRIGHT_IF_SIZE_AGREES and not _states_stored_size(photo):
        return "upright"
    fits_upright, fits_stored = (photo.holds(photo.boxes, s) for s in (upright, photo.stored_size))
    return None if fits_upright == fits_stored else "upright" if fits_upright else "stored"
