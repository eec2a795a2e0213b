"""Load labelled images from a label file or a folder, whatever the format."""

from __future__ import annotations

import os
from pathlib import Path

from sightword.errors import DataError
from sightword.io.dataset import Dataset
from sightword.io.files import list_files
from sightword.io.images import is_image_name
from sightword.io.labels.folders import read_folder, read_picture
from sightword.io.labels.formats import LABEL_SUFFIXES, READABLE, LabelFormat, recognise
from sightword.io.labels.merge import merge
from sightword.io.labels.messages import listing
from sightword.io.labels.splits import is_held_out

__all__ = ["load_dataset"]


def load_dataset(*paths: str | os.PathLike[str]) -> Dataset:
    """Load and merge label files, folders and single pictures.

    The format is recognised from the content. In a folder without labels, each picture shows
    one object, named by its subfolder (``mug/a.jpg``) or by its file (``mug.png``).
    """
    if not paths:
        raise DataError("no data given: name a label file or a folder of pictures")
    return merge([_load(path) for path in paths])


def _load(source: str | os.PathLike[str]) -> Dataset:
    if not isinstance(source, str | os.PathLike):
        raise DataError(f"data is the path of a file or a folder, not {type(source).__name__}")
    path = Path(source)
    try:
        if source == "" or not path.exists():
            raise DataError(f"{source}: no such file or folder")
        if path.is_dir():
            return _load_folder(path)
        if is_image_name(path):
            return read_picture(path)
        return _read(path, recognise(path))
    except OSError as error:
        raise DataError(f"{error.filename or path}: cannot read: {error.strerror}") from error


def _read(path: Path, kind: LabelFormat | None) -> Dataset:
    if kind is None:
        cause = "not a label file of a known format" if path.stat().st_size else "the file is empty"
        raise DataError(f"{path}: {cause}; expected {READABLE} labels")
    if kind.read is None:
        raise DataError(f"{path}: {kind.name} labels are not supported; export them as {READABLE}")
    return kind.read(path)


def _load_folder(folder: Path) -> Dataset:
    files = list_files(folder, recursive=True)
    labels = {
        path: kind
        for path in files
        if path.suffix.lower() in LABEL_SUFFIXES and (kind := recognise(path))
    }
    if not labels:
        return read_folder(folder, [path for path in files if is_image_name(path)])

    readable = [path for path, kind in labels.items() if kind.read]
    if len(readable) > 1:
        found = listing([path.relative_to(folder) for path in readable])
        raise DataError(f"{folder}: holds several label files ({found}); name the one to use")
    chosen = readable[0] if readable else next(iter(labels))
    if readable and is_held_out(chosen.relative_to(folder)):
        raise DataError(f"{chosen}: looks like a test or validation split; name the file to use it")
    data = _read(chosen, labels.pop(chosen))
    if labels:
        others = listing([path.relative_to(folder) for path in labels])
        data.notices += (f"{folder}: read {chosen.name}, and not the labels in {others}",)
    return data
