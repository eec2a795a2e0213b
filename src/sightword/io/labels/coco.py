"""COCO object detection files."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sightword.errors import DataError
from sightword.io.dataset import Dataset, Sample
from sightword.io.labels.locate import locate_images
from sightword.io.labels.placement import place
from sightword.io.text import plain_name

_MAX_COORDINATE = 1e9


@dataclass
class _Image:
    id: int | str
    file_name: str
    size: tuple[float, float] | None
    names: list[str] = field(default_factory=list)
    boxes: list[np.ndarray] = field(default_factory=list)
    polygons: list[list[np.ndarray]] = field(default_factory=list)
    ignore: list[np.ndarray] = field(default_factory=list)


def read_coco(path: Path) -> Dataset:
    """Read boxes, polygons and crowd regions. Images without boxes are kept, as negatives."""
    document = _parse(path)
    names = _categories(path, document["categories"])
    images = _images(path, document["images"])
    without_area = 0
    for number, entry in enumerate(document["annotations"], 1):
        with _reading(path, "annotation", number, entry):
            image = _look_up(images, entry, "image_id")
            name = _look_up(names, entry, "category_id")
            polygons = _polygons(entry.get("segmentation"))
            box = _box(entry, polygons)
            if (box[2:] <= box[:2]).any():
                without_area += 1
            elif _flag(entry, "iscrowd") or _flag(entry, "ignore"):
                image.ignore.append(box)
            else:
                image.names.append(name)
                image.boxes.append(box)
                image.polygons.append([points for points in polygons if len(points) >= 3])

    files = locate_images(path, [image.file_name for image in images.values()])
    samples = []
    for image, file in zip(images.values(), files, strict=True):
        outlines = image.polygons if any(image.polygons) else []
        sample = Sample(file, image.names, image.boxes, outlines, image.ignore, image_id=image.id)
        samples.append(place(sample, image.size, path))

    # Roboflow adds an unused category that may share its name with a real one.
    used = {_key(entry["category_id"]) for entry in document["annotations"]}
    by_use = sorted(names, key=lambda key: key in used)
    category_ids = {names[key]: key for key in by_use if isinstance(key, int)}
    notice = f"{path}: passed over {without_area} annotation(s) with no area"
    return Dataset(samples, category_ids, [notice] if without_area else [])


def _parse(path: Path) -> dict[str, list]:
    try:
        document = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise DataError(f"{path}: not valid JSON at {where}: {error.msg}") from error
    except UnicodeDecodeError as error:
        raise DataError(f"{path}: not UTF-8 text at byte {error.start}; save it so") from error
    except (RecursionError, ValueError) as error:
        raise DataError(f"{path}: the JSON is nested too deeply, or has a huge number") from error
    for key in ("images", "annotations", "categories"):
        if not isinstance(document, dict) or not isinstance(document.get(key), list):
            raise DataError(f'{path}: a COCO file needs a top-level list "{key}"')
    if not document["images"]:
        raise DataError(f"{path}: lists no images")
    return document


@contextmanager
def _reading(path: Path, what: str, number: int, entry: Any) -> Iterator[None]:
    """Name the entry in any error that reading it causes."""
    if not isinstance(entry, dict):
        raise DataError(f"{path}: {what} number {number} is not a JSON object")
    which = f"with id {entry['id']!r}" if "id" in entry else f"number {number}"
    try:
        yield
    except KeyError as error:
        raise DataError(f"{path}: {what} {which}: {error} is missing") from error
    except (TypeError, ValueError) as error:
        raise DataError(f"{path}: {what} {which}: {error}") from error


def _categories(path: Path, entries: list) -> dict[int | str, str]:
    names: dict[int | str, str] = {}
    for number, entry in enumerate(entries, 1):
        with _reading(path, "category", number, entry):
            name = plain_name(str(entry["name"]))
            if not name or not isinstance(entry["name"], str | int):
                raise ValueError(f"{entry['name']!r} is not a name")
            if names.setdefault(_key(entry["id"]), name) != name:
                raise ValueError("another category has the same id")
    return names


def _images(path: Path, entries: list) -> dict[int | str, _Image]:
    images: dict[int | str, _Image] = {}
    for number, entry in enumerate(entries, 1):
        with _reading(path, "image", number, entry):
            key, file_name = _key(entry["id"]), entry["file_name"]
            if key in images:
                raise ValueError("another image has the same id")
            if not isinstance(file_name, str) or not file_name.strip():
                raise ValueError(f"{file_name!r} is not a file name")
            stated = [entry.get("width") or 0, entry.get("height") or 0]
            width, height = _numbers(stated, "the size").tolist()
            size = (width, height) if width > 0 and height > 0 else None
            # Results must repeat a text id as text, for pycocotools to match it.
            image_id = entry["id"] if isinstance(entry["id"], str) else key
            images[key] = _Image(image_id, file_name, size)
    return images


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


def _flag(entry: dict, name: str) -> bool:
    value = entry.get(name) or 0
    if value not in (0, 1, "0", "1"):
        raise ValueError(f"{name} must be 0 or 1, not {value!r}")
    return bool(int(value))


def _numbers(values: Any, what: str) -> np.ndarray:
    try:
        numbers = np.array(values, np.float64)
        if (np.abs(numbers) < _MAX_COORDINATE).all():
            return numbers
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{what} must be numbers of pixels, not {values!r:.60}")


def _polygons(segmentation: Any) -> list[np.ndarray]:
    if not segmentation or not isinstance(segmentation, list):
        return []  # a run-length mask is read as its box
    parts = segmentation if isinstance(segmentation[0], list) else [segmentation]
    polygons = [_numbers(part, "a polygon") for part in parts if part]
    if any(points.size % 2 for points in polygons):
        raise ValueError("a polygon has an odd number of coordinates")
    return [points.reshape(-1, 2) for points in polygons if points.size]


def _box(entry: dict, polygons: list[np.ndarray]) -> np.ndarray:
    if polygons and entry.get("bbox") in (None, [], [0, 0, 0, 0]):
        points = np.concatenate(polygons)
        return np.array([*points.min(axis=0), *points.max(axis=0)], np.float32)
    bbox = _numbers(entry["bbox"], "bbox")
    if bbox.shape != (4,) or (bbox[2:] < 0).any():
        raise ValueError(
            f"bbox must be [x, y, width, height] with no negative size, not {entry['bbox']!r:.60}"
        )
    return np.array([*bbox[:2], *(bbox[:2] + bbox[2:])], np.float32)
