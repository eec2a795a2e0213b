"""COCO object detection files."""

from __future__ import annotations

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np

from sightword.errors import DataError
from sightword.io.labels import parsing
from sightword.io.labels.pages import Labels, Page, Shape, outlined


def read_coco(path: Path) -> Labels:
    """Read boxes, polygons and crowd regions. Images without boxes are kept, as negatives."""
    document = parsing.read_json(path)
    for key in ("images", "annotations", "categories"):
        if not isinstance(document, dict) or not isinstance(document.get(key), list):
            raise DataError(f'{path}: a COCO file needs a top-level list "{key}"')
    names = _categories(path, document["categories"])
    pages = _pages(path, document["images"])
    if not pages:
        raise DataError(f"{path}: lists no images")
    for number, entry in enumerate(document["annotations"], 1):
        with _reading(path, "annotation", number, entry):
            page = _look_up(pages, entry, "image_id")
            shape = _shape(_look_up(names, entry, "category_id"), entry)
            shape.ignore = any(parsing.flag(entry.get(key), key) for key in ("iscrowd", "ignore"))
            page.shapes.append(shape)

    # Roboflow adds an unused category that may share its name with a real one.
    used = {_key(entry["category_id"]) for entry in document["annotations"]}
    by_use = sorted(names, key=lambda key: key in used)
    return Labels([*pages.values()], {names[key]: key for key in by_use if isinstance(key, int)})


def _reading(path: Path, what: str, number: int, entry: Any) -> AbstractContextManager[None]:
    if not isinstance(entry, dict):
        raise DataError(f"{path}: {what} number {number} is not a JSON object")
    which = f"with id {entry['id']!r}" if "id" in entry else f"number {number}"
    return parsing.reading(path, f"{what} {which}")


def _categories(path: Path, entries: list) -> dict[int | str, str]:
    names: dict[int | str, str] = {}
    for number, entry in enumerate(entries, 1):
        with _reading(path, "category", number, entry):
            name = parsing.object_name(entry["name"])
            if not name:
                raise ValueError(f"{entry['name']!r} is not a name")
            if names.setdefault(_key(entry["id"]), name) != name:
                raise ValueError("another category has the same id")
    return names


def _pages(path: Path, entries: list) -> dict[int | str, Page]:
    pages: dict[int | str, Page] = {}
    for number, entry in enumerate(entries, 1):
        with _reading(path, "image", number, entry):
            key, name = _key(entry["id"]), parsing.file_name(entry["file_name"])
            if key in pages:
                raise ValueError("another image has the same id")
            size = parsing.stated_size(entry.get("width"), entry.get("height"))
            # Results must repeat a text id as text, for pycocotools to match it.
            image_id = entry["id"] if isinstance(entry["id"], str) else key
            pages[key] = Page(path, [name], size, image_id=image_id)
    return pages


def _key(value: Any) -> int | str:
    """Scripts that write COCO mix 7, 7.0 and "7"."""
    if isinstance(value, str):
        return int(value) if value.isdecimal() else value
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    raise ValueError(f"{value!r} is not an id")


def _look_up(table: dict[int | str, Any], entry: dict, name: str) -> Any:
    key = _key(entry[name])
    if key not in table:
        raise ValueError(f"its {name} {key!r} is not listed in the file")
    return table[key]


def _polygons(segmentation: Any) -> list[np.ndarray]:
    if not segmentation or not isinstance(segmentation, list):
        return []  # a run-length mask is read as its box
    parts = segmentation if isinstance(segmentation[0], list) else [segmentation]
    return [parsing.points(part) for part in parts if part]


def _shape(name: str, entry: dict) -> Shape:
    polygons = _polygons(entry.get("segmentation"))
    if polygons and entry.get("bbox") in (None, [], [0, 0, 0, 0]):
        return outlined(name, polygons)
    bbox = parsing.numbers(entry["bbox"], "bbox")
    if bbox.shape != (4,) or (bbox[2:] < 0).any():
        raise ValueError(
            f"bbox must be [x, y, width, height] with no negative size, not {entry['bbox']!r:.60}"
        )
    box = np.array([*bbox[:2], *(bbox[:2] + bbox[2:])])
    return Shape(name, box, [part for part in polygons if len(part) >= 3])
