"""The demo's summary picture: what was taught, and what was then found."""

from collections.abc import Mapping, Sequence

import numpy as np

from sightword import sheets
from sightword.demo.workshop import Workshop
from sightword.drawing import colour_of
from sightword.evaluation.metrics import Evaluation

_GAP = 10
_THUMBNAIL = 124


def draw_poster(
    lesson: str,
    objects: Mapping[str, np.ndarray],
    pictures: Sequence[np.ndarray],
    result: Evaluation,
    workshop: Workshop | None,
) -> np.ndarray:
    """The RGBA ``objects`` under the heading ``lesson``, then drawn scenes and the figures."""
    scenes = sheets.row(pictures, _GAP)
    total = int(result.labelled.sum())
    right = round(result.recall * total)
    wrong = int(result.counted.sum()) - right
    figures = (
        f"The first {len(pictures)} of {len(result.data)} scenes composed from the same drawings. "
        f"Over all of them: {right} of {total} objects found, "
        f"and {wrong} false detection{'' if wrong == 1 else 's'}."
    )
    taught = sheets.column(
        [sheets.text(lesson, 24), _cards(objects, scenes.shape[1], _THUMBNAIL)], _GAP
    )
    found = [sheets.text("Found in new scenes", 24), scenes, sheets.text(figures, 16, sheets.MUTED)]
    parts = [taught, sheets.column(found, 8), *([_workshop(workshop)] if workshop else [])]
    return sheets.with_margin(sheets.column(parts, 16), 18)


def _cards(objects: Mapping[str, np.ndarray], whole_width: int, height: int) -> np.ndarray:
    width, cards = whole_width // len(objects), []
    for name, rgba in objects.items():
        picture = sheets.fitted(sheets.on_paper(rgba[..., :3], rgba[..., 3]), width - 24, height)
        label = sheets.text(name, 17, colour_of(name), width)
        parts = sheets.centred(picture, width, height), sheets.centred(label, width, len(label))
        cards.append(sheets.column(parts, 4))
    return sheets.row(cards)


def _workshop(workshop: Workshop) -> np.ndarray:
    tray = [
        sheets.text("Small parts, each with its pose and mask", 24),
        workshop.tray,
        sheets.text(workshop.on_tray, 16, sheets.MUTED),
    ]
    belt = [
        sheets.text("Counted on a belt", 24),
        workshop.belt,
        sheets.text(workshop.on_belt, 16, sheets.MUTED),
        sheets.blank(1, 3 * _GAP),
        sheets.text("Also taught from one picture each", 24),
        _cards(workshop.parts, workshop.belt.shape[1], _THUMBNAIL // 2),
    ]
    return sheets.row([sheets.column(tray, 8), sheets.column(belt, 8)], _GAP)
