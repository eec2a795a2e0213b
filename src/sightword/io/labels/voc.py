"""Pascal VOC: one XML file an image."""

from __future__ import annotations

from pathlib import Path, PureWindowsPath
from xml.etree.ElementTree import Element

from sightword.io.labels import parsing
from sightword.io.labels.pages import Labels, Page, Shape, outlined, spanned


def read_voc(path: Path) -> Labels:
    """Coordinates are taken as written. Difficult objects are ignore regions, as VOC scores."""
    root = parsing.read_xml(path)
    with parsing.reading(path, parsing.line_of(root)):
        if root.tag != "annotation":
            raise ValueError(f"expected <annotation>, not <{root.tag}>")
        size = parsing.stated_size(_text(root, "size/width"), _text(root, "size/height"))
    # Tools pair the files by name, so the name inside goes stale when both are renamed.
    stated = [name for tag in ("filename", "path") if (name := _text(root, tag))]
    alike = [name for name in stated if PureWindowsPath(name).stem == path.stem]
    page = Page(path, [*alike, path.stem, *stated], size, time=path.stat().st_mtime)
    for element in root.iter("object"):
        with parsing.reading(path, parsing.line_of(element)):
            page.shapes.append(_shape(element))
    return Labels([page])


def listed_splits(annotations: Path) -> dict[str, str]:
    """The split of each file in an ``Annotations`` folder, by the lists in ``ImageSets/Main``."""
    splits: dict[str, str] = {}
    for name in ("trainval", "train", "val", "test"):  # a later list wins
        path = annotations.absolute().parent / "ImageSets" / "Main" / f"{name}.txt"
        if path.is_file():
            stems = map(str.strip, parsing.read_text(path).splitlines())
            splits |= dict.fromkeys(stems, name.replace("trainval", "train"))
    return splits


def _text(element: Element, tag: str) -> str:
    return (element.findtext(tag) or "").strip()


def _shape(element: Element) -> Shape:
    name, where = parsing.object_name(_text(element, "name")), parsing.line_of(element)
    if not name:
        raise ValueError("the object has no <name>")
    outline = [child.text for child in element.findall("polygon/*") if child.tag[0] in "xy"]
    polygons = [parsing.points(outline)] if len(outline) >= 6 else []
    if element.find("bndbox") is not None:
        corners = [_text(element, f"bndbox/{tag}") for tag in ("xmin", "ymin", "xmax", "ymax")]
        shape = spanned(name, parsing.numbers(corners, "xmin, ymin, xmax and ymax"), where)
        shape.polygons = polygons
    elif polygons:
        shape = outlined(name, polygons, where)
    else:
        raise ValueError(f"{name!r} has no <bndbox>")
    shape.ignore = parsing.flag(_text(element, "difficult"), "difficult")
    return shape
