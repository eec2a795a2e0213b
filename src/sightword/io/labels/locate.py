"""Find the images that a label file names, which were often elsewhere when it was written."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from sightword.errors import DataError
from sightword.io.labels.messages import listing


def locate_images(label_file: Path, stated: Sequence[str]) -> list[Path]:
    """The file for each stated path, or one error that lists those that are missing."""
    roots = _roots(label_file)
    found = {name: _locate(name, roots) for name in stated}
    missing = [name for name, path in found.items() if path is None]
    if missing:
        raise DataError(
            f"{label_file}: {len(missing)} of {len(found)} images are missing: {listing(missing)}"
        )
    paths = {name: path for name, path in found.items() if path}
    # Dropping stale folders must not put the labels of a/1.jpg and b/1.jpg on one picture.
    claims: dict[Path, str] = {}
    for name, path in paths.items():
        other = claims.setdefault(path, name)
        if PureWindowsPath(other) != PureWindowsPath(name):
            raise DataError(f"{label_file}: both {other} and {name} lead to the image {path}")
    return [paths[name] for name in stated]


def _roots(label_file: Path) -> list[Path]:
    """The folders where exports keep images, the most specific first."""
    home = label_file.parent
    above = home.parent if home.name not in ("", "..") else home / ".."
    split = re.sub(r"^(instances|annotations|labels)_", "", label_file.stem)
    inside = (f"images/{split}", split, ".", "images", "JPEGImages", "data")
    roots = [base / folder for base in (home, above) for folder in inside]
    return [root for root in roots if os.path.isdir(root)]  # noqa: PTH112


def _locate(name: str, roots: Sequence[Path]) -> Path | None:
    written = PureWindowsPath(name)  # splits at either kind of slash
    parts = written.parts[1:] if written.anchor else written.parts
    candidates = [Path(name)] if written.anchor else []
    for start in range(len(parts)):
        candidates += [root.joinpath(*parts[start:]) for root in roots]
    # Unlike Path.is_file, this takes a stale path that is forbidden or too long as absent.
    return next(filter(os.path.isfile, candidates), None)
