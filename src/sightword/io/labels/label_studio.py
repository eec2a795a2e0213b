"""Label Studio's JSON export."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np

from sightword.io.images import is_image_name
from sightword.io.labels import parsing
from sightword.io.labels.pages import (
    Labels,
    Page,
    Shape,
    Tool,
    ellipse,
    outlined,
    rectangle,
    turned,
)


def read_label_studio(path: Path) -> Labels:
    """One page for each annotation. Predictions, drafts and skipped tasks are not labels."""
    document = parsing.read_json(path)
    labels, unlabelled = Labels(), 0
    for number, task in enumerate(document if isinstance(document, list) else [document], 1):
        with parsing.reading(path, f"task {number}"):
            every = task["completions"] if "completions" in task else task.get("annotations", [])
            done = [entry for entry in every if not entry.get("was_cancelled")]
            unlabelled += not done
            for entry in done:
                page = Page(path, _image_names(task["data"]), time=_time(entry))
                page.tool = Tool.SHOWS_UPRIGHT
                _fill(page, entry["result"], f"task {number}")
                labels.pages.append(page)
    if unlabelled:
        labels.notices.append(f"{path}: passed over {unlabelled} task(s) that nobody labelled")
    return labels


def _time(entry: dict[str, Any]) -> float:
    stamp = entry.get("updated_at") or entry.get("created_at") or 0
    if not isinstance(stamp, str):
        return float(stamp)
    time = datetime.fromisoformat(stamp)
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


def _image_names(data: dict[str, Any]) -> list[str]:
    """Addresses are never fetched: only their path is used, to look for a local file."""
    texts = [value for value in data.values() if isinstance(value, str)]
    likely = [text for text in texts if any(is_image_name(Path(p)) for p in text.split("?"))]
    stated = parsing.file_name(data.get("image") or next(iter(likely or texts), None))
    address = urlsplit(stated)
    name = parse_qs(address.query).get("d", [unquote(address.path)])[0]
    # An upload gets eight random hexadecimal digits in front of its name.
    return [name, re.sub(r"(^|/)[0-9a-f]{8}-(?=[^/]*$)", r"\1", name), stated]


def _fill(page: Page, results: list[dict[str, Any]], where: str) -> None:
    # A region and the label that was put on it may be two results with one id.
    regions: dict[object, dict[str, Any]] = {}
    for number, result in enumerate(results):
        if result.get("type") != "relation":
            regions.setdefault(result.get("id") or number, {}).update(result["value"])
            stated = result.get("original_width"), result.get("original_height")
            page.size = parsing.stated_size(*stated) or page.size
    page.relative = page.size is None
    for value in regions.values():
        if "rle" in value:
            raise ValueError("brush masks cannot be read; draw rectangles or polygons")
        if "radiusX" in value or "height" in value or value.get("points"):
            page.shapes += _shapes(value, page.size, where)
        else:
            page.without_area += 1


def _shapes(value: dict[str, Any], size: tuple[float, float] | None, where: str) -> list[Shape]:
    scale = np.array(size or (1, 1)) / 100
    angle = float(parsing.numbers(value.get("rotation") or 0, "rotation"))
    if angle and size is None:
        raise ValueError("a turned shape needs original_width and original_height")
    if value.get("points"):
        outline = parsing.points(value["points"]) * scale
    else:
        keys = ("x", "y", *(("radiusX", "radiusY") if "radiusX" in value else ("width", "height")))
        pivot, extent = parsing.points([value[key] for key in keys]) * scale
        upright = (
            ellipse(pivot, extent) if "radiusX" in value else rectangle(*pivot, *pivot + extent)
        )
        outline = turned(upright, angle, pivot)
    lists = [names for key, names in value.items() if key.endswith("labels")]
    if not all(isinstance(names, list) for names in lists):
        raise ValueError("a region's labels must be a list")
    names = dict.fromkeys(parsing.object_name(name) for names in lists for name in names)
    shapes = [outlined(name, [outline], where) for name in names or [""]]
    for shape in shapes:
        shape.stretched = True
        if "height" in value and not angle:
            shape.polygons = ()
    return shapes
