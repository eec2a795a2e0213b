"""What every reader gives: the shapes that a label file draws on each image, as it states them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

import numpy as np


class Tool(Enum):
    UNKNOWN = auto()
    SHOWS_UPRIGHT = auto()  # whatever size it states
    SHOWS_UPRIGHT_IF_SIZE_AGREES = auto()  # its old versions showed the stored pixels


@dataclass
class Shape:
    """A named box as x0, y0, x1, y1, with the polygons that outline it, if any.

    ``stretched`` says that the page's stated size spans the upright image, even if it is swapped.
    """

    name: str
    box: np.ndarray
    polygons: Sequence[np.ndarray] = ()
    ignore: bool = False
    where: str = ""
    stretched: bool = False


@dataclass
class Page:
    """The labels of one image.

    Attributes
    ----------
    source : the label file.
    images : the names that the image may have, the likeliest first, or the file itself.
    size : the width and height that the label file states.
    relative : coordinates are fractions of the width and height.
    without_area : how many points, lines and tags were passed over.
    split : the split that the label file puts the image in.
    time : when it was labelled. Of several such pages for one image, the newest counts.
    embedded : a copy of the image in base64.
    tool : what the format or the tool says about photos that EXIF turns.
    raw_boxes : each box is the four numbers of a column that does not say what they mean.
    """

    source: Path
    images: Sequence[str] | Path
    size: tuple[float, float] | None = None
    shapes: list[Shape] = field(default_factory=list)
    relative: bool = False
    without_area: int = 0
    image_id: int | str | None = None
    split: str | None = None
    time: float | None = None
    embedded: Callable[[], str] | None = None
    tool: Tool = Tool.UNKNOWN
    raw_boxes: bool = False


@dataclass
class Labels:
    pages: list[Page] = field(default_factory=list)
    category_ids: dict[str, int] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


@dataclass
class Part:
    """Labels of one split, which are read only if that split is chosen."""

    split: str | None
    source: Path
    read: Callable[[], Labels]


def outlined(name: str, polygons: Sequence[np.ndarray], where: str = "") -> Shape:
    """The shape that bounds some polygons."""
    points = np.concatenate(polygons)
    box = np.array([*points.min(axis=0), *points.max(axis=0)])
    return Shape(name, box, [part for part in polygons if len(part) >= 3], where=where)


def spanned(name: str, corners: np.ndarray, where: str = "") -> Shape:
    """The box between two opposite corners, whichever way it was dragged."""
    return Shape(name, np.sort(corners.reshape(2, 2), axis=0).reshape(4), where=where)


def rectangle(x0: float, y0: float, x1: float, y1: float) -> np.ndarray:
    return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]])


def ellipse(centre: np.ndarray, radii: np.ndarray) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    return centre + radii * np.column_stack([np.cos(angles), np.sin(angles)])


def turned(points: np.ndarray, degrees: float, pivot: np.ndarray) -> np.ndarray:
    """Turn points clockwise on the screen."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return (points - pivot) @ np.array([[cos, sin], [-sin, cos]]) + pivot
