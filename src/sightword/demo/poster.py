"""The demo's summary picture: what was taught, and what was then found."""

from collections.abc import Mapping, Sequence

import numpy as np

from sightword import sheets
from sightword.drawing import colour_of
from sightword.evaluation.metrics import Evaluation

_GAP = 10
_THUMBNAIL = 124


def draw_poster(
    lesson: str,
    objects: Mapping[str, np.ndarray],
    pictures: Sequence[np.ndarray],
    result: Evaluation,
) -> np.ndarray:
    """The RGBA ``objects`` under the heading ``lesson``, then drawn scenes and the figures."""
    scenes = sheets.row(pictures, _GAP)
    width = scenes.shape[1] // len(objects)
    cards = []
    for name, rgba in objects.items():
        picture = sheets.fitted(
            sheets.on_paper(rgba[..., :3], rgba[..., 3]), width - 24, _THUMBNAIL
        )
        label = sheets.text(name, 17, colour_of(name), width)
        parts = sheets.centred(picture, width, _THUMBNAIL), sheets.centred(label, width, len(label))
        cards.append(sheets.column(parts, 4))
    total = int(result.labelled.sum())
    right = round(result.recall * total)
    wrong = int(result.counted.sum()) - right
    figures = (
        f"The first {len(pictures)} of {len(result.data)} scenes composed from the same drawings. "
        f"Over all of them: {right} of {total} objects found, "
        f"and {wrong} false detection{'' if wrong == 1 else 's'}."
    )
    taught = sheets.column([sheets.text(lesson, 24), sheets.row(cards)], _GAP)
    found = [sheets.text("Found in new scenes", 24), scenes, sheets.text(figures, 16, sheets.MUTED)]
    return sheets.with_margin(sheets.column([taught, sheets.column(found, 8)], 16), 18)
