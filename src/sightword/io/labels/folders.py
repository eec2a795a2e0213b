"""Pictures without labels, each of one object: ``mug/a.jpg`` or ``mug.png``."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sightword.errors import DataError
from sightword.io.dataset import Dataset, Sample
from sightword.io.images import read_header, read_image_and_alpha
from sightword.io.labels.messages import listing
from sightword.io.labels.splits import is_held_out_name, is_training_name
from sightword.io.text import plain_name

_CAMERA_NAME = re.compile(r"(img|dsc\w?|pxl|image|photo|frame)?[\d_ -]+", re.IGNORECASE)


def read_picture(path: Path) -> Dataset:
    """One picture of the object that its file is named for."""
    return Dataset([_portrait(path, path.stem)])


def read_folder(folder: Path, pictures: Sequence[Path]) -> Dataset:
    """The pictures found under a folder, each named by its top subfolder or else its file."""
    if not pictures:
        raise DataError(f"{folder}: holds no pictures and no label file")
    routes = [path.relative_to(folder).parts[:-1] for path in pictures]
    _check_layout(folder, set(routes))
    samples = [
        _portrait(path, route[0] if route else path.stem)
        for path, route in zip(pictures, routes, strict=True)
    ]
    numbered = [p.name for p in pictures if p.parent == folder and _CAMERA_NAME.fullmatch(p.stem)]
    notice = (
        f"{folder}: each of {listing(numbered, 3)} is taken as an object of its own; "
        "put views of one object in a subfolder named for it"
    )
    return Dataset(samples, notices=[notice] if len(numbered) > 1 else [])


def _check_layout(folder: Path, routes: set[tuple[str, ...]]) -> None:
    """Refuse subfolders that are plainly not objects."""
    splits = {
        Path(*route[:depth])
        for route in routes
        for depth, name in enumerate(route, 1)
        # Beside mug/a.jpg, train/a.jpg is a toy train.
        if is_held_out_name(name)
        or (is_training_name(name) and depth == 1 and (len(route) > 1 or len(routes) == 1))
    }
    if splits:
        raise DataError(
            f"{folder}: is divided into splits (such as {listing(sorted(splits), 3)}); "
            "name the folder of the split to use"
        )
    for route in sorted(routes):
        if route and route[0].lower() in ("images", "jpegimages"):
            raise DataError(
                f"{folder}: has {route[0]}/ but no label file of a known format; "
                "name the label file, or name each subfolder for its object"
            )


def _portrait(path: Path, name: str) -> Sample:
    header = read_header(path)
    alpha = read_image_and_alpha(path)[1] if header.has_alpha else None
    box = (0, 0, *header.size)
    if alpha is not None:
        if not alpha.any():
            raise DataError(f"{path}: the picture is wholly transparent")
        solid = alpha > alpha.max() // 2  # soft shadows and stray faint pixels are not the object
        xs, ys = np.flatnonzero(solid.any(axis=0)), np.flatnonzero(solid.any(axis=1))
        box = (xs[0], ys[0], xs[-1] + 1, ys[-1] + 1)
    return Sample(path, plain_name(name), box, portrait=True)
