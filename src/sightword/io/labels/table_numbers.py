"""Numbers as spreadsheets write them, in any locale."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from sightword.io.labels.parsing import numbers

# 1,234 is a little over one or a little over a thousand. No image is 123,456 pixels wide.
_EITHER = re.compile(r"[-+]?[1-9]\d?[.,]\d{3}")
_SPACING = str.maketrans("\u2212", "-", " '\u2019\xa0\u202f")


def decimal_mark(cells: Iterable[str], delimiter: str) -> str | None:
    """The mark that the unambiguous cells use; None if they do not tell."""
    marks = {
        found[-1]
        for cell in cells
        if not _EITHER.fullmatch(cell) and (found := re.findall("[.,]", cell))
    }
    if len(marks) == 1:
        return marks.pop()
    return None if delimiter == ";" else ""


def cell_number(cell: str, mark: str | None) -> float:
    """``mark`` is from `decimal_mark`: empty where a point is safe to assume and a comma is not."""
    text = unicodedata.normalize("NFKC", cell).translate(_SPACING)
    if _EITHER.fullmatch(text):
        if mark is None or (not mark and "," in text):
            raise ValueError(f"{cell} may be a fraction or thousands; save it without separators")
        if mark and mark not in text:
            text = re.sub("[.,]", "", text)
    elif "," in text and "." in text:
        text = text.replace("," if text.rfind(",") < text.rfind(".") else ".", "")
    return float(numbers(text.replace(",", "."), "coordinates"))
