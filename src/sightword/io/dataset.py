"""Labelled images, whatever format they came from."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from sightword.errors import DataError
from sightword.io.images import ImageLike, read_image_and_alpha
from sightword.io.pixels import Pixels


@dataclass(frozen=True, eq=False, init=False)
class Sample:
    """One image and the objects in it: ``Sample("desk.jpg", ["mug"], [[10, 20, 110, 140]])``.

    Attributes
    ----------
    image : the image file, or a copy of the array or PIL image that was given, as upright RGB.
    names : one per box. A box that is given twice with one name is kept once.
    xyxy : float32, shape (n, 4)
        Boxes as x0, y0, x1, y1, in pixels of the upright image.
    polygons : per box, the (k, 2) polygons that say which pixels are the object.
        Empty where the labels have only boxes.
    ignore : float32, shape (m, 4)
        Crowd and ignore regions, which are neither positives nor negatives.
    portrait : the picture shows one object, which fills it or is cut out by its alpha channel.
    image_id : the label file's own id for the image, if it has one.
    """

    image: Path | np.ndarray
    names: tuple[str, ...]
    xyxy: np.ndarray
    polygons: tuple[tuple[np.ndarray, ...], ...]
    ignore: np.ndarray
    portrait: bool
    image_id: int | str | None
    _alpha: np.ndarray | None = field(init=False, repr=False)

    def __init__(
        self,
        image: ImageLike,
        names: str | Iterable[str] = (),
        xyxy: ArrayLike = (),
        polygons: Iterable[Iterable[ArrayLike]] = (),
        ignore: ArrayLike = (),
        portrait: bool = False,
        image_id: int | str | None = None,
    ) -> None:
        if isinstance(image, str | os.PathLike):
            self.__dict__.update(image=Path(image), _alpha=None)  # the class is frozen
        else:
            rgb, alpha = _copied(*read_image_and_alpha(image))  # cameras reuse their buffers
            self.__dict__.update(image=rgb, _alpha=alpha)
        try:
            self.__dict__.update(
                names=_names(names),
                xyxy=_boxes(xyxy),
                polygons=tuple(tuple(map(_polygon, parts)) for parts in polygons),
                ignore=_boxes(ignore),
                portrait=portrait,
                image_id=image_id,
            )
        except (TypeError, ValueError) as error:
            raise DataError(f"{self.title}: {error}") from error
        boxes = len(self.xyxy)
        if len(self.names) != boxes:
            raise DataError(f"{self.title}: {len(self.names)} name(s) for {boxes} box(es)")
        if self.polygons and len(self.polygons) != boxes:
            raise DataError(
                f"{self.title}: {len(self.polygons)} polygon list(s) for {boxes} box(es)"
            )
        rows = _distinct(self.names, self.xyxy, self.polygons or ((),) * boxes)
        self.__dict__.update(
            names=tuple(self.names[row] for row in rows),
            xyxy=self.xyxy[rows],
            polygons=self.polygons and tuple(self.polygons[row] for row in rows),
        )

    @property
    def path(self) -> Path | None:
        """The image file, or None for an image in memory."""
        return self.image if isinstance(self.image, Path) else None

    @property
    def title(self) -> str:
        """What messages call the image."""
        return str(self.path or "image array")

    def read(self) -> np.ndarray:
        """The upright uint8 RGB image, shape (height, width, 3), which the caller may change."""
        return self.read_with_alpha()[0]

    def read_with_alpha(self) -> Pixels:
        """As `read`, with the uint8 alpha, shape (height, width), or None if all is opaque."""
        if isinstance(self.image, Path):
            return read_image_and_alpha(self.image)
        return _copied(self.image, self._alpha)


class Dataset:
    """A sequence of samples.

    Attributes
    ----------
    names : the objects that have at least one box, sorted.
    category_ids : the label file's own id for each name, if it has them.
    notices : one line for each thing that the user should know about how the labels were read.
    label_files : the files that the labels came from.
    """

    def __init__(
        self,
        samples: Iterable[Sample],
        category_ids: Mapping[str, int] | None = None,
        notices: Iterable[str] = (),
        label_files: Iterable[Path] = (),
    ) -> None:
        self.samples = tuple(samples)
        for sample in self.samples:
            if not isinstance(sample, Sample):
                raise DataError(f"a data set holds Sample objects, not {type(sample).__name__}")
        self.names = sorted({name for sample in self.samples for name in sample.names})
        self.category_ids = dict(category_ids or {})
        self.notices = tuple(notices)
        self.label_files = tuple(label_files)

    @property
    def files(self) -> list[Path]:
        """The label files and the image files."""
        return [*self.label_files, *(sample.path for sample in self if sample.path)]

    def __len__(self) -> int:
        return len(self.samples)

    def __iter__(self) -> Iterator[Sample]:
        return iter(self.samples)

    def __getitem__(self, index: int) -> Sample:
        return self.samples[index]

    def __repr__(self) -> str:
        return f"<Dataset: {len(self)} images, {len(self.names)} objects>"


def _copied(rgb: np.ndarray, alpha: np.ndarray | None) -> Pixels:
    return rgb.copy(), None if alpha is None else alpha.copy()


def _distinct(
    names: Sequence[str], xyxy: np.ndarray, polygons: Sequence[Sequence[np.ndarray]]
) -> list[int]:
    """The rows that repeat no other. Crossed objects may share a box, but not an outline."""
    groups: dict[tuple[object, ...], dict[bytes, int]] = {}
    for row, (name, box, parts) in enumerate(zip(names, xyxy.tolist(), polygons, strict=True)):
        outline = b"".join(part.tobytes() for part in parts)
        groups.setdefault((name, *box), {}).setdefault(outline, row)
    return sorted(
        row for rows in groups.values() for outline, row in rows.items() if outline or len(rows) < 2
    )


def _names(names: str | Iterable[str]) -> tuple[str, ...]:
    listed = [names] if isinstance(names, str) else list(names)
    for name in listed:
        if not isinstance(name, str) or not name.strip():
            raise ValueError(f"an object's name must be text that is not empty, not {name!r}")
    return tuple(map(str, listed))


def _coordinates(values: ArrayLike, what: str) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            array = np.array(values, np.float32)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{what} must be rows of numbers, all of one length") from None
    if not np.isfinite(array).all():
        raise ValueError(f"{what} must hold finite numbers")
    return array


def _boxes(values: ArrayLike) -> np.ndarray:
    boxes = _coordinates(values, "boxes")
    if boxes.size == 0 or boxes.shape == (4,):
        boxes = boxes.reshape(-1, 4)
    if boxes.ndim != 2 or boxes.shape[1] != 4:
        raise ValueError(f"boxes must have shape (n, 4), not {boxes.shape}")
    flat = (boxes[:, 2:] <= boxes[:, :2]).any(axis=1)
    if flat.any():
        corners = ", ".join(f"{value:g}" for value in boxes[flat][0])
        raise ValueError(f"the box {corners} has no area; boxes are x0, y0, x1, y1")
    return boxes


def _polygon(values: ArrayLike) -> np.ndarray:
    points = _coordinates(values, "polygons")
    if points.ndim != 2 or points.shape[1] != 2 or len(points) < 3:
        raise ValueError(f"a polygon must have shape (k, 2) with k >= 3, not {points.shape}")
    return points
