"""COCO object detection files."""

from __future__ import annotations

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np

from sightword.errors import DataError
from sightword.io.labels import masks, parsing
from sightword.io.labels.pages import Labels, Page, Shape, Tool, outlined, rectangle, turned

_TOOLS = {
    "CVAT": Tool.SHOWS_UPRIGHT_IF_SIZE_AGREES,
    "Label Studio": Tool.SHOWS_UPRIGHT,
    "Sightword": Tool.SHOWS_UPRIGHT,
}


def read_coco(path: Path) -> Labels:
    """Read boxes, polygons, masks and crowd regions. Images without boxes are negatives."""
    document = parsing.read_json(path)
    for key in ("images", "annotations", "categories"):
        if not isinstance(document, dict) or not isinstance(document.get(key), list):
            raise DataError(f'{path}: a COCO file needs a top-level list "{key}"')
    names = _categories(path, document["categories"])
    info = document["info"] if isinstance(document.get("info"), dict) else {}
    writer = "CVAT" if any(map(_is_from_cvat, document["annotations"])) else info.get("contributor")
    pages = _pages(path, document["images"], _TOOLS.get(str(writer)), info.get("image_folder"))
    if not pages:
        raise DataError(f"{path}: lists no images")
    for number, entry in enumerate(document["annotations"], 1):
        with _reading(path, "annotation", number, entry):
            page = _look_up(pages, entry, "image_id")
            shape = _shape(_look_up(names, entry, "category_id"), entry)
            # Label Studio scales polygons by the size that it states, and boxes by the true one.
            shape.stretched = writer == "Label Studio" and bool(shape.polygons)
            page.shapes.append(shape)

    # Roboflow adds an unused category that may share its name with a real one.
    used = {_key(entry["category_id"]) for entry in document["annotations"]}
    by_use = sorted(names, key=lambda key: key in used)
    return Labels([*pages.values()], {names[key]: key for key in by_use if isinstance(key, int)})


def _is_from_cvat(entry: Any) -> bool:
    attributes = entry.get("attributes") if isinstance(entry, dict) else None
    return isinstance(attributes, dict) and "occluded" in attributes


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


def _pages(path: Path, entries: list, tool: Tool | None, folder: Any) -> dict[int | str, Page]:
    pages: dict[int | str, Page] = {}
    for number, entry in enumerate(entries, 1):
        with _reading(path, "image", number, entry):
            key, name = _key(entry["id"]), parsing.file_name(entry["file_name"])
            if key in pages:
                raise ValueError("another image has the same id")
            size = parsing.stated_size(entry.get("width"), entry.get("height"))
            # Results must repeat a text id as text, for pycocotools to match it.
            image_id = entry["id"] if isinstance(entry["id"], str) else key
            names = [f"{folder}/{name}" if isinstance(folder, str) else name]
            pages[key] = Page(path, names, size, image_id=image_id, tool=tool or Tool.UNKNOWN)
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
        return []
    parts = segmentation if isinstance(segmentation[0], list) else [segmentation]
    return [parsing.points(part) for part in parts if part]


def _shape(name: str, entry: dict) -> Shape:
    segmentation = entry.get("segmentation")
    is_mask = isinstance(segmentation, dict) and bool(segmentation)
    # CVAT marks every mask as a crowd, to say that it is run-length coded.
    flags = ["ignore"] if is_mask and _is_from_cvat(entry) else ["iscrowd", "ignore"]
    ignore = any(parsing.flag(entry.get(key), key) for key in flags)
    polygons = _polygons(segmentation)
    if is_mask and not ignore:
        polygons = masks.outlines(masks.from_coco(entry["segmentation"]))
    shape = _boxed(name, entry, polygons)
    shape.ignore = ignore
    return shape


def _boxed(name: str, entry: dict, polygons: list[np.ndarray]) -> Shape:
    if polygons and entry.get("bbox") in (None, [], [0, 0, 0, 0]):
        return outlined(name, polygons)
    bbox = parsing.numbers(entry["bbox"], "bbox")
    if bbox.shape != (4,) or (bbox[2:] < 0).any():
        raise ValueError(
            f"bbox must be [x, y, width, height] with no negative size, not {entry['bbox']!r:.60}"
        )
    box = np.array([*bbox[:2], *(bbox[:2] + bbox[2:])])
    attributes = entry["attributes"] if isinstance(entry.get("attributes"), dict) else {}
    if not polygons and (angle := attributes.get("rotation")):
        angle = float(parsing.numbers(angle, "rotation"))
        return outlined(name, [turned(rectangle(*box), angle, bbox[:2] + bbox[2:] / 2)])
    return Shape(name, box, [part for part in polygons if len(part) >= 3])
