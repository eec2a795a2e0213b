"""CVAT for images 1.1."""

from __future__ import annotations

from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from sightword.errors import DataError
from sightword.io.labels import masks, parsing
from sightword.io.labels.pages import (
    Labels,
    Page,
    Shape,
    Tool,
    ellipse,
    outlined,
    rectangle,
    spanned,
    turned,
)
from sightword.io.labels.splits import split_named

_WITHOUT_AREA = ("points", "polyline", "skeleton", "tag")


def read_cvat(path: Path) -> Labels:
    root = parsing.read_xml(path)
    if root.find("track") is not None:
        raise DataError(
            f"{path}: CVAT video tracks are not supported; "
            'export the task as "CVAT for images 1.1", with its images'
        )
    pages = []
    for image in root.findall("image"):
        with parsing.reading(path, parsing.line_of(image)):
            size = parsing.stated_size(image.get("width"), image.get("height"))
            name, subset = parsing.file_name(image.attrib["name"]), image.get("subset", "")
        # A project's export has a folder for each subset, whatever that is called.
        page = Page(path, [f"{subset}/{name}" if subset else name], size, split=split_named(subset))
        page.tool = Tool.SHOWS_UPRIGHT_IF_SIZE_AGREES
        for element in image:
            if element.tag in _WITHOUT_AREA:
                page.without_area += 1
                continue
            with parsing.reading(path, parsing.line_of(element)):
                page.shapes.append(_shape(element))
        pages.append(page)
    return Labels(pages)


def _values(element: Element, *names: str) -> np.ndarray:
    return parsing.numbers([element.attrib[name] for name in names], ", ".join(names))


def _shape(element: Element) -> Shape:
    name, where = parsing.object_name(element.attrib["label"]), parsing.line_of(element)
    angle = float(parsing.numbers(element.get("rotation", 0), "rotation"))
    if element.tag == "box":
        box = _values(element, "xtl", "ytl", "xbr", "ybr")
        if not angle:
            return spanned(name, box, where)
        return outlined(name, [turned(rectangle(*box), angle, (box[:2] + box[2:]) / 2)], where)
    if element.tag == "polygon":
        pairs = [pair.split(",") for pair in element.attrib["points"].split(";")]
        return outlined(name, [parsing.points(pairs)], where)
    if element.tag == "ellipse":
        centre, radii = _values(element, "cx", "cy"), _values(element, "rx", "ry")
        return outlined(name, [turned(ellipse(centre, radii), angle, centre)], where)
    if element.tag == "mask":
        corner, size = _values(element, "left", "top"), _values(element, "width", "height")
        mask = masks.from_runs(element.attrib["rle"].split(","), *size[::-1])
        box = np.array([*corner, *corner + size])
        return Shape(name, box, masks.outlines(mask, corner), where=where)
    raise ValueError(f"a <{element.tag}> cannot be read; draw a box or a polygon")
