"""Check labels against the image that they describe, whatever format they came from."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from sightword.errors import DataError
from sightword.io.dataset import Sample
from sightword.io.images import read_header
from sightword.io.orientation import swaps_axes, upright_boxes, upright_points


def place(sample: Sample, stated_size: tuple[float, float] | None, label_file: Path) -> Sample:
    """Return the sample with its labels on the upright image, or say why they do not fit."""
    size, orientation, _ = read_header(sample.path)
    width, height = size
    if stated_size is not None and stated_size != size:
        if stated_size != (height, width) or not swaps_axes(orientation):
            raise DataError(
                f"{label_file}: says that {sample.path} is {stated_size[0]:g}x{stated_size[1]:g}, "
                f"but it is {width}x{height}; was it resized or turned after labelling?"
            )
        # The labelling tool ignored the EXIF orientation and showed the stored pixels.
        sample = replace(
            sample,
            xyxy=upright_boxes(sample.xyxy, orientation, size),
            ignore=upright_boxes(sample.ignore, orientation, size),
            polygons=tuple(
                tuple(upright_points(points, orientation, size) for points in parts)
                for parts in sample.polygons
            ),
        )
    for name, (x0, y0, x1, y1) in zip(sample.names, sample.xyxy.tolist(), strict=True):
        if x1 <= 0 or y1 <= 0 or x0 >= width or y0 >= height:
            raise DataError(
                f"{label_file}: the box of {name!r} at {x0:g}, {y0:g}, {x1:g}, {y1:g} "
                f"lies wholly outside {sample.path} ({width}x{height})"
            )
    return sample
