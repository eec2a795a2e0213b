"""Labelled images, whatever format they came from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np


@dataclass(frozen=True, eq=False)
class Sample:
    """One image and the objects in it.

    Attributes
    ----------
    path : the image file.
    names : one per box.
    xyxy : shape (n, 4)
        Boxes as x0, y0, x1, y1, in pixels of the upright image.
    polygons : per box, the (k, 2) polygons that say which pixels are the object.
        Empty where the labels have only boxes.
    ignore : shape (m, 4)
        Crowd and ignore regions, which are neither positives nor negatives.
    portrait : the picture shows one object, which fills it or is cut out by its alpha channel.
    image_id : the label file's own id for the image, if it has one.
    """

    path: Path
    names: tuple[str, ...] = ()
    xyxy: np.ndarray = field(default_factory=lambda: np.zeros((0, 4), np.float32))
    polygons: tuple[tuple[np.ndarray, ...], ...] = ()
    ignore: np.ndarray = field(default_factory=lambda: np.zeros((0, 4), np.float32))
    portrait: bool = False
    image_id: int | str | None = None


class Dataset:
    """A sequence of samples. ``names`` lists the objects that have at least one box, sorted."""

    def __init__(
        self, samples: Iterable[Sample], category_ids: Mapping[str, int] | None = None
    ) -> None:
        self.samples = tuple(samples)
        self.names = sorted({name for sample in self.samples for name in sample.names})
        self.category_ids = dict(category_ids or {})

    def __len__(self) -> int:
        return len(self.samples)

    def __iter__(self) -> Iterator[Sample]:
        return iter(self.samples)

    def __getitem__(self, index: int) -> Sample:
        return self.samples[index]
