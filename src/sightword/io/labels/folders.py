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
from sightword.io.labels.splits import Choice, split_named
from sightword.io.text import plain_name

_CAMERA_NAME = re.compile(r"(img|dsc\w?|pxl|image|photo|frame)?[\d_ -]+", re.IGNORECASE)


def read_picture(path: Path) -> Dataset:
    """One picture of the object that its file is named for."""
    return Dataset([_portrait(path, path.stem)])


def read_folder(folder: Path, pictures: Sequence[Path], choice: Choice) -> Dataset:
    """The pictures found under a folder, each named by its top subfolder or else its file."""
    names, notices = name_pictures(folder, pictures, choice)
    return Dataset([_portrait(path, name) for path, name in names.items()], notices=notices)


def name_pictures(
    folder: Path, pictures: Sequence[Path], choice: Choice
) -> tuple[dict[Path, str], list[str]]:
    """The object in each picture of the chosen split, and notices. No picture is opened."""
    if not pictures:
        raise DataError(f"{folder}: holds no pictures and no label file")
    routes = {path: path.relative_to(folder).parts[:-1] for path in pictures}
    every = set(routes.values())
    # Beside mug/a.jpg, train/a.jpg is a toy train.
    divided = any(split_named(name) in ("val", "test") for route in every for name in route)
    divided |= all(route and split_named(route[0]) for route in every)
    splits = {r: next(filter(None, map(split_named, r)), None) if divided else None for r in every}
    used, notices = choice.among(set(splits.values()), folder)
    names, numbered = {}, []
    for path, route in routes.items():
        if splits[route] not in used:
            continue
        at = next((i for i, name in enumerate(route) if divided and split_named(name)), len(route))
        rest = route[:at] + route[at + 1 :]
        if rest and rest[0].lower() in ("images", "jpegimages"):
            raise DataError(
                f"{folder}: has {rest[0]}/ but no label file of a known format; "
                "name the label file, or name each subfolder for its object"
            )
        if route and not rest:
            raise DataError(
                f"{folder}: is divided into splits, but {path.parent} has no label file and no "
                "subfolder for each object; if each picture is one object, name that folder"
            )
        names[path] = plain_name(rest[0] if rest else path.stem)
        numbered += [path.name] if not rest and _CAMERA_NAME.fullmatch(path.stem) else []
    if len(numbered) > 1:
        notices.append(
            f"{folder}: each of {listing(numbered, 3)} is taken as an object of its own; "
            "put views of one object in a subfolder named for it"
        )
    return names, notices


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
