"""CSV with a header: one row a box."""

from __future__ import annotations

import csv
import io
import re
from pathlib import Path

import numpy as np

from sightword.errors import DataError
from sightword.io.images import is_image_name
from sightword.io.labels import parsing
from sightword.io.labels.doubts import to_corners
from sightword.io.labels.messages import listing
from sightword.io.labels.pages import Labels, Page, Shape
from sightword.io.labels.splits import split_named
from sightword.io.labels.table_numbers import cell_number, decimal_mark

Row = dict[str, str]

_MOST_TITLE_LINES = 50
# Headings in lower case, without punctuation. The first that occurs is used.
_IMAGE = "filename imagename imagepath filepath imagefile file image img path imageid source"
_NAME = "classname labelname categoryname class label category object name classid categoryid"
_LAYOUTS = (
    ("xyxy", "xmin ymin xmax ymax"),
    ("xyxy", "x0 y0 x1 y1"),
    ("xyxy", "x1 y1 x2 y2"),
    ("xyxy", "left top right bottom"),
    ("xyxy", "xtl ytl xbr ybr"),
    *(
        (kind, f"{place} {size}")
        for size in ("bboxwidth bboxheight", "bboxw bboxh", "w h", "width height")
        for kind, places in (
            ("cxcywh", ("xcenter ycenter", "centerx centery", "xcentre ycentre", "cx cy", "xc yc")),
            ("xywh", ("xmin ymin", "x0 y0", "x1 y1", "left top", "bboxx bboxy", "x y")),
        )
        for place in places
    ),
    ("xyxy", "xyxy"),
    ("xyxy", "bboxxyxy"),
    ("xywh", "xywh"),
    ("xywh", "bboxxywh"),
    ("cxcywh", "cxcywh"),
    ("unsaid", "bbox"),
    ("unsaid", "box"),
)


def read_table(path: Path) -> Labels:
    rows, headings, delimiter, labels = _rows(path)
    kind, columns = _layout(headings) or ("", [])
    image, name = (_column(path, headings, *pair) for pair in ((_IMAGE, "image"), (_NAME, "class")))
    sizes = next(
        (
            pair
            for pair in (("imagewidth", "imageheight"), ("width", "height"))
            if {*pair} <= {*headings} - {*columns}
        ),
        (),
    )
    cells = {line: _box_cells(row, columns) for line, row in rows.items()}
    mark = decimal_mark((cell for box in cells.values() for cell in box), delimiter)
    pages: dict[str, Page] = {}
    for line, row in rows.items():
        with parsing.reading(path, f"line {line}"):
            size = (
                parsing.stated_size(*(cell_number(row[k] or "0", mark) for k in sizes))
                if sizes
                else None
            )
            stated = parsing.file_name(row[image])
            split = split_named(_split_cell(row))
            page = pages.setdefault(stated, Page(path, [stated], size, split=split))
            if (size or page.size, split) != (page.size, page.split):
                raise ValueError(f"an earlier row gives {stated} another size or split")
            if any(cells[line]) or row[name]:  # otherwise, an image with nothing in it
                page.shapes.append(_shape(row, name, cells[line], mark, f"line {line}"))
    labels.pages = list(pages.values())
    unknown = sorted(s for s in set(map(_split_cell, rows.values())) if s and not split_named(s))
    if unknown:
        labels.notices.append(
            f"{path}: the split(s) {listing(unknown)} are not train, val or test, "
            "so their images are not held out"
        )
    _to_corners(path, labels, kind, columns)
    return labels


def _heading(cell: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", cell.lower())


def _layout(headings: list[str]) -> tuple[str, list[str]] | None:
    present = set(headings)
    return next(((k, c.split()) for k, c in _LAYOUTS if present.issuperset(c.split())), None)


def _column(path: Path, headings: list[str], choices: str, what: str) -> str:
    for choice in choices.split():
        if choice in headings:
            return choice
    raise DataError(f"{path}: no column names the {what} of each box; head one {what!r}")


def _header(path: Path, lines: list[str]) -> tuple[int, list[str], str]:
    for number, line in enumerate(lines[:_MOST_TITLE_LINES]):
        for delimiter in ",;\t|":
            headings = [
                _heading(cell) for cell in next(csv.reader([line[:9999]], delimiter=delimiter))
            ]
            if layout := _layout(headings):
                for name in {*layout[1], *_IMAGE.split(), *_NAME.split()}:
                    if headings.count(name) > 1:
                        raise DataError(f"{path}: line {number + 1}: two columns are {name!r}")
                return number, headings, delimiter
    raise DataError(f"{path}: no header names a box's columns, such as xmin, ymin, xmax, ymax")


def _rows(path: Path) -> tuple[dict[int, Row], list[str], str, Labels]:
    """The rows by line number, the headings, the delimiter, and a notice of any remarks."""
    lines = io.StringIO(parsing.read_text(path).rstrip("\x1a")).readlines()
    start, headings, delimiter = _header(path, lines)
    reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True)
    rows, remarks = {}, []
    try:
        for raw in reader:
            line, cells = start + 1 + reader.line_num, [cell.strip() for cell in raw]
            filled = list(filter(None, cells))
            if not filled or list(map(_heading, cells)) == headings:
                continue
            if any("\n" in cell and delimiter in cell.partition("\n")[2] for cell in cells):
                raise DataError(f"{path}: line {line}: a quotation mark above is not closed")
            if len(filled) == 1 and not is_image_name(Path(filled[0])):
                if re.search(r"\d[,;\t|]\s*\d", filled[0]):
                    raise DataError(f"{path}: line {line}: the whole row is in one cell")
                remarks.append(line)
            elif (
                _heading(filled[0]) in ("total", "sum")
                and not all(cells[: len(headings)])
                and not any(is_image_name(Path(cell)) for cell in filled)
            ):
                remarks.append(line)
            elif any(cells[len(headings) :]):
                raise DataError(f"{path}: line {line}: more cells than the header has")
            else:
                rows[line] = dict(zip(headings, cells + [""] * len(headings), strict=False))
    except csv.Error as error:
        raise DataError(f"{path}: line {start + 1 + reader.line_num}: {error}") from error
    notices = [f"{path}: passed over the remarks on line(s) {listing(remarks)}"] if remarks else []
    return rows, headings, delimiter, Labels(notices=notices)


def _split_cell(row: Row) -> str:
    return row.get("split") or row.get("subset") or row.get("set") or ""


def _box_cells(row: Row, columns: list[str]) -> list[str]:
    if len(columns) == 1:
        return re.findall(r"[^\s,;()\[\]]+", row[columns[0]])
    return [row[column] for column in columns]


def _shape(row: Row, column: str, cells: list[str], mark: str | None, where: str) -> Shape:
    # The apostrophe is how a name that looks like a formula is kept as text.
    name = parsing.object_name(re.sub(r"^'(?=[-=+@])", "", row[column]))
    if not name:
        raise ValueError("the box has no class")
    if len(cells) != 4 or not all(cells):
        raise ValueError(f"the box of {name!r} needs four numbers")
    box = np.array([cell_number(cell, mark) for cell in cells])
    flags = ("iscrowd", "isgroupof", "ignore", "difficult")
    return Shape(name, box, ignore=any(parsing.flag(row.get(k), k) for k in flags), where=where)


def _to_corners(path: Path, labels: Labels, kind: str, columns: list[str]) -> None:
    """What the four numbers mean, and their unit, is decided once for the whole file."""
    shapes = [shape for page in labels.pages for shape in page.shapes]
    values = np.array([shape.box for shape in shapes]).reshape(-1, 4)
    relative = bool((values < 1.5).all() and (values % 1).any())
    if relative and kind == "xywh" and columns[0] == "x":
        raise DataError(
            f"{path}: x and y may be a box's centre or its corner; "
            "head them x_center and y_center, or xmin and ymin"
        )
    for page in labels.pages:
        page.relative, page.raw_boxes = relative, kind == "unsaid"
    for shape in shapes if kind != "unsaid" else ():
        shape.box = to_corners(shape.box, kind)
        if (shape.box[2:] < shape.box[:2]).any():
            raise DataError(f"{path}: {shape.where}: the box has a negative width or height")
