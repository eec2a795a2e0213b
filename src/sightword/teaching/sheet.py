"""A model's lessons as one picture."""

from collections.abc import Sequence

import cv2
import numpy as np

from sightword import sheets
from sightword.compute.table import spread_rows
from sightword.teaching.lessons import Lessons

_TILE, _COLUMNS, _MOST = 128, 10, 600
_REJECTED: sheets.Colour = (255, 110, 100)


def draw_lessons(lessons: Lessons, names: Sequence[str]) -> np.ndarray:
    """Object by object, each with its name and id. What is not part of a view is dimmed."""
    rows = np.lexsort((lessons.rejected, lessons.objects))
    rows = rows[spread_rows(0 * rows, _MOST)]
    tiles = [_tile(lessons, row, names[lessons.objects[row]]) for row in rows.tolist()]
    lines = [sheets.row(tiles[i : i + _COLUMNS], 8) for i in range(0, len(tiles), _COLUMNS)]
    heading = sheets.text(f"{len(rows)} of {len(lessons)} lessons", 16)
    return sheets.with_margin(sheets.column([heading, *lines], 10), 12)


def _tile(lessons: Lessons, row: int, name: str) -> np.ndarray:
    view, rejected = lessons.view(row), lessons.rejected[row]
    picture = sheets.fitted(sheets.on_paper(view.rgb, view.mask.clip(90)), _TILE, _TILE)
    colour = _REJECTED if rejected else sheets.BRIGHT
    if rejected:
        cv2.rectangle(picture, (0, 0, *picture.shape[1::-1]), colour, 3)
    title = sheets.text(f"not {name}" if rejected else name, 13, colour, most=_TILE)
    key = sheets.text(lessons.id_of(row), 12, sheets.MUTED, most=_TILE)
    return sheets.column([sheets.centred(picture, _TILE, _TILE), title, key], 3)
