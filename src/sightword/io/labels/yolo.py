"""YOLO: one text file an image, with the names in ``data.yaml`` or ``classes.txt``."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from sightword.errors import DataError
from sightword.io.files import list_files
from sightword.io.images import list_images
from sightword.io.labels import parsing
from sightword.io.labels.locate import Finder
from sightword.io.labels.messages import listing
from sightword.io.labels.pages import Labels, Page, Part, Shape, Tool, outlined
from sightword.io.labels.splits import split_of_folder

_CONFIGS = ("data.yaml", "dataset.yaml", "data.yml")
_NAME_FILES = ("classes.txt", *_CONFIGS, "*.names", "*.labels")
_MOST_OVERHANG = 1


def yolo_parts(files: Sequence[Path], given: Path) -> list[Part]:
    """The splits that a YAML file declares or, without any, that the folders are named for."""
    configs = [path for path in files if path.suffix.lower() != ".txt"]
    if len(configs) > 1:
        raise DataError(f"{given}: holds several label files ({listing(configs)}); name one")
    if configs and (parts := _declared_parts(configs[0])):
        return parts
    if given.is_file() and not configs:
        return [Part(None, given, partial(_read_loose, files, files, None))]
    root = given if given.is_dir() else given.parent
    folders: dict[Path, list[Path]] = {}
    for path in list_files(root, recursive=True):
        if path.suffix.lower() == ".txt":
            folders.setdefault(path.parent, []).append(path)
    known = set(files)
    config = configs[0] if configs else None
    return [
        Part(
            split_of_folder(home.relative_to(root)),
            home,
            partial(_read_loose, texts, known, config),
        )
        for home, texts in folders.items()
    ]


def _read_loose(texts: Sequence[Path], known: Collection[Path], config: Path | None) -> Labels:
    """An empty or a damaged label file is told from a note by having an image."""
    finder = Finder()
    texts = [t for t in texts if t in known or finder.find(t, [t.stem]) is not None]
    if not texts:
        return Labels()
    pose = _pose_length(config or _names_file(texts[0].parent, _CONFIGS))
    config = config or _names_file(texts[0].parent)
    names = _names(config) if config else None
    labels = Labels([_page(text, [text.stem], names, pose) for text in texts], _ids(names))
    if names is None:
        labels.notices.append(
            f"{texts[0].parent}: no data.yaml or classes.txt, so objects are named by number"
        )
    return labels


def _names_file(folder: Path, patterns: Sequence[str] = _NAME_FILES) -> Path | None:
    folder = Path(os.path.abspath(folder))  # noqa: PTH100 (links must stay as they are)
    for home in [folder, *folder.parents][:3]:
        for pattern in patterns:
            for path in sorted(home.glob(pattern)):
                if not path.name.startswith("."):
                    return path
    return None


def _names(path: Path) -> dict[int, str]:
    if path.suffix.lower() in (".txt", ".names", ".labels"):
        # Tools disagree on whether an empty line takes a number.
        lines = parsing.read_text(path).strip().splitlines()
        stated: Any = [line.strip() for line in lines]
        if "" in stated:
            raise DataError(f"{path}: an empty line between names leaves their numbers unclear")
    else:
        stated = parsing.read_yaml(path).get("names")
    with parsing.reading(path, "names"):
        pairs = list(stated.items() if isinstance(stated, dict) else enumerate(stated or ()))
        if isinstance(stated, str) or not pairs or not all(isinstance(n, str) for _, n in pairs):
            raise ValueError("expected a list of names, or a name for each number")
        return {int(number): parsing.object_name(name) for number, name in pairs}


def _pose_length(config: Path | None) -> int | None:
    """How many numbers of keypoints follow each box, if the set says so."""
    if config is None or not (stated := parsing.read_yaml(config).get("kpt_shape")):
        return None
    with parsing.reading(config, "kpt_shape"):
        count, numbers = map(int, stated)
    return count * numbers


def _ids(names: dict[int, str] | None) -> dict[str, int]:
    return {name: number for number, name in (names or {}).items()}


def _declared_parts(config: Path) -> list[Part]:
    document, parts = parsing.read_yaml(config), []
    for key in ("train", "val", "valid", "test"):
        stated = document.get(key)
        if stated in (None, "", "null", "~", []):
            continue
        entries = stated if isinstance(stated, list) else [stated]
        if not all(isinstance(entry, str) for entry in entries):
            raise DataError(f"{config}: {key} must be a path or a list of paths")
        # A set with no validation images repeats its training ones.
        if key == "train" or stated != document.get("train"):
            base = document.get("path")
            read = partial(_read_split, config, base if isinstance(base, str) else "", entries)
            parts.append(Part(key.replace("valid", "val"), config, read))
    return parts


def _resolve(config: Path, base: str, entry: str) -> Path:
    """Roboflow writes ``../train/images`` for ``train/images``, and other paths go stale."""
    written = PureWindowsPath(entry.strip())
    steps = written.parts[1:] if written.anchor else written.parts
    inside = [step for step in steps if step != ".."]
    home, elsewhere = config.parent, config.parent / base.replace("\\", "/")
    places = [elsewhere / written.as_posix()] if base or written.anchor else []
    places += [home.joinpath(*inside), home / written.as_posix()]
    places += [home.joinpath(PureWindowsPath(base).name, *inside)]
    other = [{"valid": "val", "val": "valid"}.get(step, step) for step in inside]
    for start in range(len(inside)):
        # A bare images/ would hold the other splits too.
        if split_of_folder(Path(*inside[start:])) == split_of_folder(Path(*inside[-2:])):
            places += [home.joinpath(*inside[start:]), home.joinpath(*other[start:])]
    for place in filter(os.path.exists, places):
        return place
    raise DataError(f"{config}: {entry} is not there")


def _label_path(path: Path) -> Path:
    """The same path with its last ``images`` folder changed to ``labels``, if there is one."""
    for folder in (path, *path.parents):
        if folder.name.lower() == "images" and folder.with_name("labels").is_dir():
            return folder.with_name("labels") / path.relative_to(folder)
    return path


def _read_split(config: Path, base: str, entries: list[str]) -> Labels:
    names, pose, finder = _names(config), _pose_length(config), Finder()
    labels, bare = Labels(category_ids=_ids(names)), 0
    for entry in entries:
        place, images, texts = _resolve(config, base, entry), [], []
        if place.is_dir():
            images = list_images(place, recursive=True)
            for home in {_label_path(place), place / "labels"}:
                texts += list_files(home, recursive=True) if home.is_dir() else []
        else:
            for line in filter(None, map(str.strip, parsing.read_text(place).splitlines())):
                if image := finder.find(place, [line]):
                    images.append(image)
                else:
                    labels.pages.append(Page(place, [line]))
        paired = {image: _label_path(image).with_suffix(".txt") for image in images}
        for image, text in paired.items():
            exists = text.is_file()
            bare += not exists
            labels.pages.append(_page(text, image, names, pose) if exists else Page(config, image))
        for text in sorted(set(texts) - set(paired.values())):
            if text.suffix.lower() == ".txt" and _starts_with_number(text):
                labels.pages.append(_page(text, [text.stem], names, pose))
    if bare:
        labels.notices.append(f"{config}: {bare} image(s) have no label file, so are background")
    return labels


def _starts_with_number(path: Path) -> bool:
    return (
        path.name != "classes.txt" and path.read_bytes().lstrip(b"\xef\xbb\xbf \r\n")[:1].isdigit()
    )


def _page(
    path: Path, images: Sequence[str] | Path, names: dict[int, str] | None, pose: int | None
) -> Page:
    page = Page(path, images, relative=True, time=path.stat().st_mtime, tool=Tool.SHOWS_UPRIGHT)
    for number, line in enumerate(parsing.read_text(path).splitlines(), 1):
        if fields := line.partition("#")[0].strip("\x1a").split():
            with parsing.reading(path, f"line {number}"):
                page.shapes.append(_shape(fields, names, pose, f"line {number}"))
    return page


def _shape(fields: list[str], names: dict[int, str] | None, pose: int | None, where: str) -> Shape:
    # Spaces part the fields, so a comma can only be a decimal mark.
    row = parsing.numbers([field.replace(",", ".") for field in fields], "a class and a box")
    number, values = int(row[0]), row[1:]
    if number != row[0] or number < 0 or (names is not None and number not in names):
        raise ValueError(f"class {fields[0]} is not among the names")
    if len(values) < 4:
        raise ValueError("expected a class, then a box (x, y, width, height) or a polygon")
    if pose and len(values) - 4 not in (0, pose, pose + 1):
        raise ValueError(f"kpt_shape asks for {pose} numbers after the box, not {len(values) - 4}")
    if pose or _are_keypoints(values[4:]):
        values = values[:4]
    values = values[: len(values) // 2 * 2] if len(values) in (5, 9) else values  # a confidence
    if (np.abs(values - 0.5) > 0.5 + _MOST_OVERHANG).any():
        raise ValueError("coordinates must be fractions of the image, from 0 to 1")
    name = names[number] if names else str(number)
    if len(values) > 4:
        return outlined(name, [parsing.points(values)], where)
    if (values[2:] < 0).any():
        raise ValueError("the box has a negative size")
    centre, half = values[:2], values[2:] / 2
    return Shape(name, np.array([*centre - half, *centre + half]), where=where)


def _are_keypoints(values: np.ndarray) -> bool:
    """Triples of x, y and a visibility of 0, 1 or 2, which no polygon could be."""
    if len(values) % 3 or not np.isin(values[2::3], (0, 1, 2)).all():
        return False
    return bool(len(values) % 2 or 2 in values[2::3] or not values.any())
