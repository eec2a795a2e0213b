"""Load labelled images from a label file or a folder, whatever the format."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from sightword.errors import DataError, ImageError, SettingError
from sightword.io.dataset import Dataset
from sightword.io.files import list_files
from sightword.io.images import is_image_name
from sightword.io.labels.archive import is_zip, unpacked
from sightword.io.labels.assembly import assemble
from sightword.io.labels.folders import read_folder, read_picture
from sightword.io.labels.formats import LABEL_SUFFIXES, READABLE, LabelFormat, recognise
from sightword.io.labels.merge import merge
from sightword.io.labels.messages import listing
from sightword.io.labels.options import Options
from sightword.io.labels.pages import Labels
from sightword.io.labels.splits import Choice, split_named

__all__ = ["load_dataset", "load_listing"]


def load_dataset(
    *paths: str | os.PathLike[str],
    split: str | None = None,
    skip_missing: bool = False,
    held_out: bool = False,
    orientation: str | None = None,
    bbox: str | None = None,
) -> Dataset:
    """Load and merge label files, folders and single pictures.

    The format is recognised from the content. In a folder without labels, each picture shows
    one object, named by its subfolder (``mug/a.jpg``) or by its file (``mug.png``).

    Parameters
    ----------
    split : "train", "val", "test" or "all". Without it, a divided set gives its training split.
    skip_missing : go on, with a notice, when labelled images are missing.
    held_out : without ``split``, prefer the test split, then the validation split.
    orientation : "upright" or "stored": the pixels that were labelled, in photos that EXIF turns.
    bbox : "xyxy", "xywh" or "cxcywh": what a table's ``bbox`` column holds.
    """
    return _load_all(paths, split, held_out, Options(skip_missing, orientation, bbox))


def load_listing(
    path: Path, split: str | None = None, skip_missing: bool = False, held_out: bool = False
) -> Dataset:
    """As `load_dataset`, for those who use only its images, ids and names, and not its boxes."""
    return _load_all([path], split, held_out, Options(skip_missing, needs_boxes=False))


def _load_all(
    paths: Sequence[str | os.PathLike[str]], split: str | None, held_out: bool, options: Options
) -> Dataset:
    if not paths:
        raise DataError("no data given: name a label file or a folder of pictures")
    if split not in (None, "all") and not split_named(str(split)):
        raise SettingError(f"split must be train, val, test or all, not {split!r}")
    return merge([_load(path, Choice(split, held_out), options) for path in paths])


def _load(source: str | os.PathLike[str], choice: Choice, options: Options) -> Dataset:
    if not isinstance(source, str | os.PathLike):
        raise DataError(f"data is the path of a file or a folder, not {type(source).__name__}")
    path = Path(source)
    try:
        if source == "" or not path.exists():
            raise DataError(f"{source}: no such file or folder")
        if path.is_dir():
            return _load_folder(path, choice, options)
        if is_image_name(path):
            return read_picture(path)
        if is_zip(path):
            return _load_zip(path, choice, options)
        if kind := recognise(path):
            return _read(kind, [path], path, choice, options)
        cause = "not a label file of a known format" if path.stat().st_size else "the file is empty"
        known = ", ".join(kind.name for kind in READABLE)
        raise DataError(f"{path}: {cause}; expected {known} with a header, or a folder")
    except OSError as error:
        raise DataError(f"{error.filename or path}: cannot read: {error.strerror}") from error
    except MemoryError as error:
        raise DataError(f"{path}: not enough memory to read the labels") from error


def _load_zip(path: Path, choice: Choice, options: Options) -> Dataset:
    folder = unpacked(path)
    try:
        data = _load_folder(folder, choice, options)
    except (DataError, ImageError) as error:
        raise type(error)(str(error).replace(str(folder), str(path))) from error
    data.notices = tuple(notice.replace(str(folder), str(path)) for notice in data.notices)
    data.label_files = (path,)
    return data


def _load_folder(folder: Path, choice: Choice, options: Options) -> Dataset:
    files = list_files(folder, recursive=True)
    pictures = [path for path in files if is_image_name(path)]
    found: dict[LabelFormat, list[Path]] = {}
    for path in files:
        if path.suffix.lower() in LABEL_SUFFIXES and (kind := recognise(path)):
            found.setdefault(kind, []).append(path)
    if not found:
        _refuse_empty_labels(files, pictures)
        return read_folder(folder, pictures, choice)
    kind = next(kind for kind in (*READABLE, *found) if kind in found)
    data = _read(kind, found.pop(kind), folder, choice, options)
    if found:
        others = listing(
            [path.relative_to(folder) for paths in found.values() for path in paths], 3
        )
        data.notices += (f"{folder}: read the {kind.name} labels, and not those in {others}",)
    used = {sample.path for sample in data if sample.path}
    homes = {path.parent for path in used}
    if bare := [path.name for path in pictures if path.parent in homes and path not in used]:
        data.notices += (f"{folder}: did not use {len(bare)} other image(s): {listing(bare, 3)}",)
    return data


def _refuse_empty_labels(files: Sequence[Path], pictures: Sequence[Path]) -> None:
    """After a failed export, each whole photo would pass for an object."""
    stems = {path.stem for path in pictures}
    for path in files:
        suffix = path.suffix.lower()
        is_labels = path.stem in stems if suffix == ".txt" else suffix in LABEL_SUFFIXES
        if is_labels and path.is_file() and not path.stat().st_size:
            raise DataError(
                f"{path}: the file is empty; export the labels again, "
                "or remove it if each picture shows one object"
            )


def _read(
    kind: LabelFormat, files: Sequence[Path], given: Path, choice: Choice, options: Options
) -> Dataset:
    if kind.parts is None:
        raise DataError(f"{files[0]}: {kind.name} labels are not supported; {kind.advice}")
    parts = kind.parts(files, given)
    used, notices = choice.among({part.split for part in parts}, given)
    parts = [part for part in parts if part.split in used]
    if kind.per_image:
        labels = Labels(notices=notices)
        for part in parts:
            more = part.read()
            labels.pages += more.pages
            labels.notices += more.notices
            labels.category_ids |= more.category_ids
        if len(set(labels.category_ids.values())) < len(labels.category_ids):
            labels.category_ids = {}  # folders with names of their own
        data = assemble(labels, given, options)
    else:
        # Beside train.json, a file in no split may hold the test images too.
        sources = list(dict.fromkeys(part.source for part in parts))
        if len(sources) > (len(used) if choice.split == "all" else 1):
            names = listing([path.relative_to(given) for path in sources])
            raise DataError(f"{given}: holds several label files ({names}); name the one to use")
        data = merge([assemble(part.read(), part.source, options) for part in parts])
        data.notices = (*notices, *dict.fromkeys(data.notices))
    data.label_files = tuple(files)
    return data
