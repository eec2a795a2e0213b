"""The table of label formats. A new format is one reader and one row."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sightword.errors import DataError
from sightword.io.dataset import Dataset
from sightword.io.labels.coco import read_coco

MAX_LABEL_BYTES = 2**30

LABEL_SUFFIXES = frozenset({".json", ".xml", ".txt", ".csv", ".tsv", ".yaml", ".yml"})
"""The files of a folder that are examined. A file given by name may have any extension."""


@dataclass(frozen=True)
class LabelFormat:
    """A format, the patterns that must all occur in its files, and its reader.

    Patterns rather than parsing, so that a damaged label file is still known for one. A format
    without a reader is listed so that its folders are not mistaken for folders of pictures.
    """

    name: str
    patterns: tuple[bytes, ...]
    read: Callable[[Path], Dataset] | None = None


_CSV_HEADER = rb'(?i)\A[^{]{0,1000}?[,;\t][" ]*(x_?min|x1|x|\w*bbox\w*|left)[" ]*[,;\t\r\n]'

FORMATS = (  # the first match wins
    LabelFormat("Label Studio", (rb'"from_name"\s*:', rb'"to_name"\s*:')),
    LabelFormat(
        "COCO", (rb'"images"\s*:\s*\[', rb'"(file_name|annotations|categories)"\s*:'), read_coco
    ),
    LabelFormat("LabelMe", (rb'"shapes"\s*:', rb'"imagePath"\s*:')),
    LabelFormat("VIA", (rb"shape_attributes",)),
    LabelFormat("CVAT", (rb"<annotations[\s>]",)),
    LabelFormat("Pascal VOC", (rb"<annotation[\s>]",)),
    LabelFormat("YOLO", (rb"(?m)^\W{0,3}names\s*:", rb"(?m)^\W{0,3}(train|val|nc)\s*:")),
    LabelFormat("YOLO", (rb"\A\W{0,9}\d+([ \t]+-?[\d.][\d.e-]*){4}",)),
    LabelFormat("CSV", (_CSV_HEADER, rb"\d[\" ]*[,;\t][\" ]*\d")),
    LabelFormat("Create ML", (rb'"annotations?"\s*:', rb'"coordinates"\s*:')),
)
READABLE = " or ".join(kind.name for kind in FORMATS if kind.read)


def recognise(path: Path) -> LabelFormat | None:
    """The format of a file, by its content; None if it holds no labels."""
    if not path.is_file():
        return None
    if path.stat().st_size > MAX_LABEL_BYTES:
        raise DataError(f"{path}: over the limit of {MAX_LABEL_BYTES >> 30} GiB for a label file")
    content = path.read_bytes().replace(b"\0", b"")  # the patterns then fit UTF-16 as well
    for kind in FORMATS:
        if all(re.search(pattern, content) for pattern in kind.patterns):
            return kind
    return None
