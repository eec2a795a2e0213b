"""The kept photos and their boxes, as the journal holds them."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from sightword import boxes
from sightword.errors import DataError

Kind = Literal["view", "rejection"]

_SMALLEST_SIDE = 8
_REDRAWN, _SAME_BOX = 0.7, 0.9  # overlaps


class Label(BaseModel, frozen=True):
    """A box on a photo. The model's lesson is the truth, and this says where it came from.

    Attributes
    ----------
    lesson : its id; None in a ``paper`` model, which keeps no lessons.
    forgotten : another program took it out of the model. It is kept, to be taught again.
    """

    name: str
    xyxy: tuple[float, float, float, float]
    kind: Kind = "view"
    lesson: str | None = None
    forgotten: bool = False


class Photo(BaseModel, frozen=True):
    id: str = Field(pattern=r"^[0-9a-f]{32}$")
    format: Literal["jpg", "png"]
    width: int
    height: int
    boxes: tuple[Label, ...] = ()

    @property
    def file_name(self) -> str:
        return f"{self.id}.{self.format}"

    @property
    def learned(self) -> list[Label]:
        return [box for box in self.boxes if not box.forgotten]

    @property
    def views(self) -> list[Label]:
        return [box for box in self.learned if box.kind == "view"]

    def with_boxes(self, labels: Iterable[Label]) -> "Photo":
        return self.model_copy(update={"boxes": tuple(labels)})


Photos = tuple[Photo, ...]


def fitted(xyxy: Sequence[float], size: tuple[int, int]) -> tuple[float, float, float, float]:
    """The part of a box that lies in the image, if that is enough to learn from."""
    x0, y0, x1, y1 = np.clip(xyxy, 0, size * 2).round(1).tolist()
    if min(x1 - x0, y1 - y0) < _SMALLEST_SIDE:
        raise DataError(
            f"a box is x0, y0, x1, y1, and must cover at least {_SMALLEST_SIDE} pixels each way "
            f"of the {size[0]} x {size[1]} image"
        )
    return x0, y0, x1, y1


def overlap(one: Sequence[float], other: Sequence[float]) -> float:
    return float(boxes.iou(np.array([one]), np.array([other]))[0, 0])


def redraws(new: Label, old: Label) -> bool:
    """Whether a new box corrects an old one, rather than marks a second thing in its place."""
    share = overlap(new.xyxy, old.xyxy)
    if new.name.casefold() == old.name.casefold():
        # A false alarm never takes a view's place: the detector refuses it instead.
        return share >= _REDRAWN and (new.kind == "view" or old.kind == "rejection")
    if "rejection" in (new.kind, old.kind):
        return False
    margins = np.subtract(new.xyxy, old.xyxy) * (1, 1, -1, -1)
    nested = (margins > 0).all() or (margins < 0).all()  # as a card is in its sleeve
    return share >= (_SAME_BOX if nested else _REDRAWN)


def with_photos(photos: Photos, changed: Iterable[Photo]) -> Photos:
    return tuple({photo.id: photo for photo in (*photos, *changed)}.values())


def renamed(photos: Photos, old: str, new: str) -> Photos:
    return tuple(
        photo.with_boxes(
            box.model_copy(update={"name": new}) if box.name == old else box for box in photo.boxes
        )
        for photo in photos
    )
