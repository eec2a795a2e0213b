"""How well each object was learned, and what would help."""

from typing import Any

import numpy as np

from sightword import boxes
from sightword.model import Model
from sightword.model.tables import ROUND
from sightword.plan.windows import TINY
from sightword.settings import FewShotSettings, HoughSettings
from sightword.teaching.views import PRINTED

_GOOD, _FAIR = 0.75, 0.5  # shares of copies found
_CAMERA_SHAPES = np.array([1, 5 / 4, 4 / 3, 3 / 2, 16 / 9])
_CAMERA_SIDE = 480
_NO_BACKDROP = 0.6  # of its picture, covered by the mask
_SAME_PICTURE = 0.45  # the rigidity from which portraits show one thing filling them


def summary(model: Model) -> list[dict[str, Any]]:
    """JSON-ready facts about each object."""
    if isinstance(model.settings, HoughSettings):
        return model.hough.summary(model.names, model.settings)
    return [_row(model, number) for number in range(len(model.names))]


def _row(model: Model, number: int) -> dict[str, Any]:
    assert isinstance(model.settings, FewShotSettings)
    rows, own = model.views_of[number], model.calibration[number]
    found, printed = float(own.found), model.traits.printed[number] >= PRINTED
    largest = boxes.sides(model.lessons.places[rows]).max()
    quality = "good" if found >= _GOOD else "fair" if found >= _FAIR else "poor"
    advice = []
    if _are_whole_photos(model, rows) and own.rigidity < _SAME_PICTURE:
        advice.append("its pictures look like whole photos: they need a box around it, or a crop")
        quality = "poor"
    elif largest < TINY:
        advice.append(f"too small ({largest:.0f} px): move closer")
        quality = "poor"
    else:
        if own.rivals >= 0:
            advice.append(
                f"confused with {model.names[own.rivals]}: add views that show how they differ"
            )
        if len(rows) < (2 if printed else 5):
            advice.append("add views from other sides and in other light")
        elif quality != "good" and not advice:
            advice.append("add sharp, unhidden views, and photos of its surroundings without it")
        if quality != "good" and not model.settings.pretrained:
            advice.append("try --preset accurate")
    return {
        "name": model.names[number],
        "views": len(rows),
        "quality": quality,
        "found": round(found, 2),
        "tried_on": "photos left out" if own.real else "its own views",
        "kind": "printed" if printed else "plain",
        "symmetry": _symmetry(int(model.registration.symmetries[rows[0]])),
        "advice": "; ".join(advice),
    }


def _symmetry(order: int) -> str:
    return {ROUND: "round", 1: "none"}.get(order, f"{order}-fold")


def _are_whole_photos(model: Model, rows: np.ndarray) -> bool:
    """Whether most are portraits with a camera's size and shape, and no plain backdrop."""
    short, long = np.sort(boxes.sizes(model.lessons.places[rows])).T
    shaped = np.abs((long / short)[:, None] / _CAMERA_SHAPES - 1).min(1) < 0.005
    covered = (model.exemplars.templates[rows, ..., 3] > 127).mean((1, 2)) > _NO_BACKDROP
    portraits = model.lessons.photo_sides[rows] == 0
    return bool((portraits & shaped & covered & (short >= _CAMERA_SIDE)).mean() >= 0.5)
