"""What a user has taught: each view and each rejection, with the pixels to learn it again."""

from __future__ import annotations

import hashlib
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from sightword import boxes
from sightword.compute.table import Table
from sightword.errors import ModelError
from sightword.features.light import light_of
from sightword.io.model_file import checked
from sightword.teaching.views import MOST_SIDE, View

_FILLS = 0.6  # a box that takes this share of its picture says nothing of its size in others
SAME_BOX = 0.95  # the overlap from which two boxes of one photo are one lesson
_MOST_PIXELS = 1e6  # along any side of a photo
_FORMATS = {"pictures": "JPEG", "masks": "PNG"}


@dataclass(frozen=True)
class Lesson:
    """One thing that was taught: a ``kind`` "view" of the named object, or a "rejection"."""

    id: str
    name: str
    kind: str
    xyxy: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Lessons(Table):
    """One row per lesson.

    Attributes
    ----------
    ids : stay the same for as long as the lesson is kept.
    objects, rejected : its object, and whether it shows something that is not that object.
    photos, places : a hash of the photo, and the box in it.
    photo_sides : the photo's longer side; 0 for a portrait, which shows no surroundings.
    lights : the photo's `light_of`.
    pictures, masks, boxes : the `View`, with its pixels as JPEG and PNG files.
    """

    ids: np.ndarray
    objects: np.ndarray
    rejected: np.ndarray
    photos: np.ndarray
    places: np.ndarray
    photo_sides: np.ndarray
    lights: np.ndarray
    pictures: np.ndarray
    masks: np.ndarray
    boxes: np.ndarray

    @classmethod
    def of(
        cls,
        views: Sequence[View],
        photo: np.ndarray,
        places: np.ndarray,
        *,
        portrait: bool = False,
        rejected: bool = False,
    ) -> Lessons:
        """The views that were cut from these places of one RGB photo."""
        count, digest = len(views), _hashed(np.ascontiguousarray(photo).data)
        places = np.asarray(places, np.float32).reshape(-1, 4)
        fills = portrait | (boxes.areas(places) > _FILLS * photo.shape[0] * photo.shape[1])
        keys = [
            repr((digest, view.number, rejected, place.tolist()))
            for view, place in zip(views, places, strict=True)
        ]
        return cls(
            np.array([_hashed(key.encode()) >> 15 for key in keys], np.int64),
            np.array([view.number for view in views], np.int64),
            np.full(count, rejected),
            np.full(count, digest),
            places,
            np.where(fills, 0, max(photo.shape[:2])).astype(np.float32),
            np.tile(light_of(photo), (count, 1)),
            np.array([_encoded(view.rgb, "JPEG") for view in views], object),
            np.array([_encoded(view.mask, "PNG") for view in views], object),
            np.array([view.box for view in views], np.float32).reshape(-1, 4),
        )

    @classmethod
    def none(cls) -> Lessons:
        return cls.of([], np.zeros((1, 1, 3), np.uint8), np.zeros((0, 4)))

    def followed_by(self, later: Lessons) -> Lessons:
        """Objects are numbered again when one is removed, so a later id may have to give way."""
        ids, taken = later.ids.copy(), set(self.ids.tolist())
        for row in range(len(ids)):
            while ids[row] in taken:
                ids[row] += 1
            taken.add(ids[row])
        return Lessons.joined([self, replace(later, ids=ids)])

    def id_of(self, row: int) -> str:
        return f"{self.ids[row]:012x}"

    def listed(self, names: Sequence[str]) -> list[Lesson]:
        kinds, places = (
            np.where(self.rejected, "rejection", "view").tolist(),
            self.places.astype(float).round(1),
        )
        return [
            Lesson(self.id_of(row), names[number], kinds[row], tuple(places[row].tolist()))
            for row, number in enumerate(self.objects)
        ]

    def view(self, row: int) -> View:
        rgb, mask = _decoded(self.pictures[row], "JPEG"), _decoded(self.masks[row], "PNG")
        box = boxes.clipped(self.boxes[row], rgb.shape[1::-1])
        if rgb.shape != (*mask.shape, 3) or mask.max() < 128 or boxes.sizes(box).min() <= 0:
            raise ModelError("a lesson's picture, mask and box do not fit each other")
        return View(int(self.objects[row]), rgb, mask, box)

    def repeats(self, earlier: Lessons) -> np.ndarray:
        """Whether each lesson says what an earlier one, or a row above it, says already."""
        every, repeated = Lessons.joined([earlier, self]), np.zeros(len(self), bool)
        for row in range(len(self)):
            above = np.flatnonzero(every.photos[: len(earlier) + row] == self.photos[row])
            same = every.objects[above] == self.objects[row]
            same &= every.rejected[above] == self.rejected[row]
            overlap = boxes.iou(every.places[above[same]], self.places[row, None])
            repeated[row] = (overlap > SAME_BOX).any()
        return repeated

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = self.columns()
        for name in _FORMATS:
            arrays[f"{name}_ends"] = np.cumsum([len(file) for file in arrays[name]], dtype=np.int64)
            arrays[name] = np.frombuffer(b"".join(arrays[name]), np.uint8)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], n_objects: int) -> Lessons:
        objects = checked(arrays, "objects", np.int64, (None,), 0, n_objects - 1)
        count, files = len(objects), []
        for name in _FORMATS:
            content = checked(arrays, name, np.uint8, (None,)).tobytes()
            ends = checked(arrays, f"{name}_ends", np.int64, (count,), 0, len(content)).tolist()
            parts = [content[start:end] for start, end in zip([0, *ends], ends, strict=False)]
            files.append(np.array(parts, object))
        places = checked(arrays, "places", np.float32, (count, 4), 0, _MOST_PIXELS)
        if (boxes.sizes(places) <= 0).any():
            raise ModelError("a lesson's box has no area")
        return cls(
            checked(arrays, "ids", np.int64, (count,), 0),
            objects,
            checked(arrays, "rejected", bool, (count,)),
            checked(arrays, "photos", np.int64, (count,), 0),
            places,
            checked(arrays, "photo_sides", np.float32, (count,), 0, _MOST_PIXELS),
            checked(arrays, "lights", np.float32, (count, 4), 0, 256),
            files[0],
            files[1],
            checked(arrays, "boxes", np.float32, (count, 4), 0, 5 * MOST_SIDE),
        )


def _hashed(content: bytes | memoryview) -> int:
    return int.from_bytes(hashlib.sha256(content).digest()[:8]) >> 1


def _encoded(pixels: np.ndarray, kind: str) -> bytes:
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, kind, quality=94, subsampling=0)
    return stream.getvalue()


def _decoded(file: bytes, kind: str) -> np.ndarray:
    try:
        with Image.open(io.BytesIO(file), formats=[kind]) as image:
            if max(image.size) > 5 * MOST_SIDE:
                raise ModelError("a lesson's picture is too large")
            return np.array(image.convert("RGB" if kind == "JPEG" else "L"))
    except (OSError, Image.DecompressionBombError) as error:
        raise ModelError("a lesson's picture is damaged") from error
