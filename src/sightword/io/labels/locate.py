"""Find the images that a label file names, which were often elsewhere when it was written."""

from __future__ import annotations

import filecmp
import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path, PureWindowsPath

from sightword.errors import DataError
from sightword.io.images import is_image_name
from sightword.io.labels.messages import listing
from sightword.io.labels.splits import split_of_folder
from sightword.io.text import plain_name

_LABEL_FOLDER = re.compile(
    r"labels?|ann(otation|ot)?s?|(pascal.?)?voc|xmls?|yolo|coco|cvat|csv|labelme", re.IGNORECASE
)
_IMAGE_FOLDERS = ("images", "JPEGImages", "Images", "img", "imgs")


class Finder:
    """Looks for images, listing each folder once."""

    def __init__(self) -> None:
        self._roots, self._index = cache(_roots), cache(_index)

    def find(self, label_file: Path, names: Sequence[str], split: str | None = None) -> Path | None:
        """The image of one of these names, in the places where exports keep theirs."""
        stem = re.sub(r"^(instances|annotations|labels)_", "", label_file.stem)
        own = "" if label_file.stem in names else stem  # a file for one image names no folder
        return self._search(label_file, names, self._roots(label_file.parent, own, split))

    def find_beside(self, label_file: Path, names: Sequence[str]) -> Path | None:
        """For labels in a folder such as ``voc/``: the one such image in the folders next to it."""
        home = label_file.absolute().parent
        if not _LABEL_FOLDER.fullmatch(home.name):
            return None
        folders = [p for p in sorted(home.parent.iterdir()) if not split_of_folder(Path(p.name))]
        found = [path for root in folders if (path := self._search(label_file, names, [root]))]
        if any(not filecmp.cmp(found[0], path, shallow=False) for path in found[1:]):
            raise DataError(f"{label_file}: its image may be any of {listing(found)}")
        return found[0] if found else None

    def _search(self, label_file: Path, names: Sequence[str], roots: Sequence[Path]) -> Path | None:
        for name in names:
            for place in _places(name, roots):
                # Unlike Path.is_file, this takes a stale path that is forbidden as absent.
                if is_image_name(place) and os.path.isfile(place):  # noqa: PTH113
                    return place
                matches = self._index(place.parent).get(_folded(place.name), [])
                if len(matches) > 1:
                    raise DataError(f"{label_file}: {name} may be any of {listing(matches)}")
                if matches:
                    return matches[0]
                if place.suffix.lower() != ".txt" and os.path.isfile(place):  # noqa: PTH113
                    return place
        return None


def _folded(name: str) -> str:
    return plain_name(name).casefold()


def _index(folder: Path) -> dict[str, list[Path]]:
    """A folder's images by name and by stem, as Windows and macOS would match them."""
    index: dict[str, list[Path]] = {}
    try:
        paths = sorted(filter(is_image_name, folder.iterdir()))
    except (OSError, ValueError):
        return index
    for path in paths:
        for key in (path.name, path.stem):
            index.setdefault(_folded(key), []).append(path)
    return index


def _roots(home: Path, stem: str, split: str | None) -> list[Path]:
    """The folders where exports keep images, the most specific first."""
    full = Path(os.path.abspath(home))  # noqa: PTH100 (links must stay as they are)
    bases, mirrors = [home, _above(home)], []
    for folder, top in zip((full, full.parent), (bases[1], _above(bases[1])), strict=True):
        if _LABEL_FOLDER.fullmatch(folder.name):  # labels/train goes with images/train
            mirrors += [top / name / full.relative_to(folder) for name in _IMAGE_FOLDERS]
    subsets = [stem] if stem else []
    subsets += [split, split.title()] if split else []
    subsets += ["valid", "validation", "Validation"] if split == "val" else []
    inside = [
        *(p for name in subsets for p in (f"images/{name}", name)),
        ".",
        *_IMAGE_FOLDERS,
        "data",
    ]
    roots = [home / name for name in inside]
    roots += [bases[1] / name for name in inside[: 2 * len(subsets)]] + mirrors
    roots += [bases[1] / name for name in inside]
    if _LABEL_FOLDER.fullmatch(full.parent.name):
        roots += [_above(bases[1]) / name for name in _IMAGE_FOLDERS]
    return list(filter(os.path.isdir, dict.fromkeys(roots)))


def _above(folder: Path) -> Path:
    return folder.parent if folder.name not in ("", "..") else folder / ".."


def _places(name: str, roots: Sequence[Path]) -> Iterator[Path]:
    written = PureWindowsPath(name)  # splits at either kind of slash
    parts = written.parts[1:] if written.anchor else written.parts
    if written.anchor:
        yield Path(name)
    for start in range(max(0, len(parts) - 32), len(parts)):
        yield from (root.joinpath(*parts[start:]) for root in roots)
