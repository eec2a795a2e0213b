"""The table of label formats. A new format is one reader and one row."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sightword.io.labels.coco import read_coco
from sightword.io.labels.cvat import read_cvat
from sightword.io.labels.label_studio import read_label_studio
from sightword.io.labels.labelme import read_labelme
from sightword.io.labels.pages import Labels, Part
from sightword.io.labels.parsing import check_size
from sightword.io.labels.splits import split_of_file, split_of_folder
from sightword.io.labels.table import read_table
from sightword.io.labels.voc import listed_splits, read_voc
from sightword.io.labels.yolo import yolo_parts

LABEL_SUFFIXES = frozenset({".json", ".xml", ".txt", ".csv", ".tsv", ".yaml", ".yml"})
"""The files of a folder that are examined. A file given by name may have any extension."""

Reader = Callable[[Path], Labels]


@dataclass(frozen=True)
class LabelFormat:
    """A format, and how its files in the file or folder given fall into splits.

    One that is not read has ``advice`` instead, so that it is not mistaken for pictures alone.
    """

    name: str
    parts: Callable[[Sequence[Path], Path], list[Part]] | None = None
    per_image: bool = False
    advice: str = "export them as COCO"


def _file_per_set(read: Reader, files: Sequence[Path], given: Path) -> list[Part]:
    parts = []
    for path in files:
        if path != given and (split := split_of_file(path.relative_to(given))):
            parts.append(Part(split, path, partial(read, path)))
            continue
        labels = read(path)  # it may name the splits itself
        for split in dict.fromkeys(page.split for page in labels.pages) or [None]:
            pages = [page for page in labels.pages if page.split == split]
            parts.append(
                Part(split, path, partial(Labels, pages, labels.category_ids, labels.notices))
            )
    return parts


def _file_per_image(read: Reader, files: Sequence[Path], given: Path) -> list[Part]:
    if given.is_file():
        return [Part(None, given, partial(read, given))]
    listed = {home: listed_splits(home) for home in {path.parent for path in files}}
    return [
        Part(
            listed[path.parent].get(path.stem) or split_of_folder(path.parent.relative_to(given)),
            path,
            partial(read, path),
        )
        for path in files
    ]


COCO = LabelFormat("COCO", partial(_file_per_set, read_coco))
CVAT = LabelFormat("CVAT", partial(_file_per_set, read_cvat))
LABEL_STUDIO = LabelFormat("Label Studio", partial(_file_per_set, read_label_studio))
LABELME = LabelFormat("LabelMe", partial(_file_per_image, read_labelme), per_image=True)
VOC = LabelFormat("Pascal VOC", partial(_file_per_image, read_voc), per_image=True)
YOLO = LabelFormat("YOLO", yolo_parts, per_image=True)
CSV = LabelFormat("CSV", partial(_file_per_set, read_table))
READABLE = (COCO, CVAT, LABEL_STUDIO, LABELME, VOC, YOLO, CSV)
"""In the order of preference, for a folder that holds several."""

_CSV_HEADER = (
    rb'(?i)\A[^{]{0,4000}?(?<![^,;\t|\n\r\xbf])[" ]{0,9}'
    rb"(x[_ -]?(min|cent..|[01c]|tl)?|cx|center_?x|\w{0,9}box\w{0,9}|xyxy|xywh|cxcywh|left)"
    rb'( ?\(\w{1,9}\))?[" \xc2\xa0]{0,9}([,;\t|\r\n]|\Z)'
)

# Patterns rather than parsing, so that a damaged label file is still known for one.
# All of a row's patterns must occur, and the first such row wins.
_SIGNS = (
    (LABEL_STUDIO, (rb'"from_name"\s*:', rb'"to_name"\s*:')),
    (
        LabelFormat("Label Studio JSON-MIN and CSV", advice="export them as JSON"),
        (rb'"(rectangle|polygon)labels"', rb'"original_width"'),
    ),
    (COCO, (rb'"images"\s*:\s*\[', rb'"(file_name|annotations|categories)"\s*:')),
    (LABELME, (rb'"shapes"\s*:', rb'"imagePath"\s*:')),
    (
        LabelFormat("VIA", advice='in VIA 2, choose "Export Annotations (COCO format)"'),
        (rb"shape_attributes",),
    ),
    (CVAT, (rb"<annotations[\s>]",)),
    (VOC, (rb"<annotation[\s>]",)),
    (
        YOLO,
        (rb"""(?m)^\W{0,9}names["' ]*:(\s*[\[{#]|\s*\n\s*(-|["']?\d))""",),
    ),
    (YOLO, (rb"\A\W{0,99}(#.*\s+)?\d+(\.0*)?([ \t]+-?[\d.][\d.,eE+-]*){4}",)),
    (CSV, (_CSV_HEADER, rb"\d[\" ]{0,9}[,;\t| ][\" ]{0,9}-?\.?\d")),
    (CSV, (_CSV_HEADER, rb"(?i)\A.{0,999}\by[_ ]?(min|[01]|center)\b")),  # a header alone
    (CSV, (_CSV_HEADER, rb"(?i)\A.{0,999}(class|label|name|category).{0,999}\s{0,99}\Z")),
    (LabelFormat("Create ML"), (rb'"annotations?"\s*:', rb'"coordinates"\s*:')),
)


def recognise(path: Path) -> LabelFormat | None:
    """The format of a file, by its content; None if it holds no labels."""
    if not path.is_file():
        return None
    check_size(path)
    content = path.read_bytes().replace(b"\0", b"")  # the patterns then fit UTF-16 as well
    content = content.replace(b"\r", b"\n")
    for kind, patterns in _SIGNS:
        if all(re.search(pattern, content) for pattern in patterns):
            return kind
    return None
