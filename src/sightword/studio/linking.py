"""Making the photos' boxes agree with the model's lessons, whoever last wrote the model."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from sightword.detector import Detector
from sightword.errors import ImageError
from sightword.io.images import read_image
from sightword.settings import FewShotSettings
from sightword.studio.labels import Label, Photo, Photos, overlap
from sightword.teaching.lessons import Lesson

_SAME_PLACE = 0.95  # the overlap from which the detector takes two boxes for one
_SIDE = 16  # at which a box's pixels are compared with a lesson's
_ALIKE = 10  # their mean difference. Compression makes up to 4, another photo of the thing 13.


def keeps_lessons(detector: Detector) -> bool:
    return isinstance(detector.settings, FewShotSettings)


def pruned(photos: Photos, detector: Detector) -> Photos:
    """Without the boxes that a change has just taken out of the model, and any photo left bare."""
    ids, names = {lesson.id for lesson in detector.lessons}, detector.names

    def stays(box: Label) -> bool:
        return box.forgotten or (
            box.lesson in ids if keeps_lessons(detector) else box.name in names
        )

    every = (photo.with_boxes(filter(stays, photo.boxes)) for photo in photos)
    return tuple(photo for photo in every if photo.boxes)


def linked(photos: Photos, detector: Detector, folder: Path, taken: Iterable[str] = ()) -> Photos:
    """Each box with its lesson, or else marked as forgotten. ``taken`` lessons are of other photos.

    A box that is new, or older than lessons, or whose model was trained again, is recognised by
    its place or its pixels.
    """
    if not keeps_lessons(detector):
        names = detector.names
        return tuple(
            photo.with_boxes(
                box.model_copy(update={"forgotten": box.kind != "view" or box.name not in names})
                for box in photo.boxes
            )
            for photo in photos
        )
    linker = _Linker(detector, {*taken, *(box.lesson for p in photos for box in p.boxes)})
    photos = tuple(linker.with_lessons(photo, folder / photo.file_name) for photo in photos)
    return tuple(map(linker.with_lost_boxes, photos))


class _Linker:
    def __init__(self, detector: Detector, taken: set[str | None]) -> None:
        self._detector, self._lessons = detector, detector.lessons
        self._rows = {lesson.id: row for row, lesson in enumerate(self._lessons)}
        self._free = {row for id, row in self._rows.items() if id not in taken}
        self._view = cache(self._small_view)

    def with_lessons(self, photo: Photo, path: Path) -> Photo:
        pixels, labels = cache(partial(_pixels, path)), []
        for box in photo.boxes:
            row = self._rows.get(box.lesson or "")
            if row is None and (rows := self._candidates(box)):
                row = self._recognised(box, rows, pixels())
            if row is None:
                labels.append(box.model_copy(update={"forgotten": True}))
            else:
                self._free.discard(row)
                labels.append(_label(self._lessons[row], box.xyxy))
        return photo.with_boxes(labels)

    def with_lost_boxes(self, photo: Photo) -> Photo:
        """Add the lessons of this photo that it has no box for, so that they can be corrected."""
        if not (self._free and photo.learned):
            return photo
        sources = self._detector.model.lessons.photos
        rows = {self._rows[box.lesson or ""]: box for box in photo.learned}
        own = {sources[row] for row, box in rows.items() if self._is_placed(row, box)}
        lost = sorted(row for row in self._free if sources[row] in own)
        self._free -= set(lost)
        lessons = [self._lessons[row] for row in lost]
        return photo.with_boxes([*photo.boxes, *(_label(each, each.xyxy) for each in lessons)])

    def _candidates(self, box: Label) -> list[int]:
        lessons, wanted = self._lessons, (box.name, box.kind)
        return sorted(row for row in self._free if (lessons[row].name, lessons[row].kind) == wanted)

    def _recognised(self, box: Label, rows: list[int], rgb: np.ndarray | None) -> int | None:
        placed = [row for row in rows if self._is_placed(row, box)]
        if rgb is None or len(placed) == 1:
            return placed[0] if placed else None
        shown, gaps = _small(rgb, box.xyxy), {}
        for row in placed or rows:
            view, mask = self._view(row)
            gaps[row] = np.average(np.abs(view - shown).mean(2), weights=mask + 1e-3)
        best = min(gaps, key=gaps.__getitem__)
        return best if placed or gaps[best] < _ALIKE else None

    def _is_placed(self, row: int, box: Label) -> bool:
        return overlap(self._lessons[row].xyxy, box.xyxy) > _SAME_PLACE

    def _small_view(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        view = self._detector.model.lessons.view(row)
        return _small(view.rgb, view.box.tolist()), _small(view.mask, view.box.tolist())


def _label(lesson: Lesson, xyxy: Sequence[float]) -> Label:
    facts = {"name": lesson.name, "kind": lesson.kind, "lesson": lesson.id}
    return Label.model_validate({**facts, "xyxy": xyxy})


def _pixels(path: Path) -> np.ndarray | None:
    try:
        return read_image(path)
    except ImageError:  # a photo that has gone missing must not keep the model from opening
        return None


def _small(pixels: np.ndarray, xyxy: Sequence[float]) -> np.ndarray:
    (x0, y0), (x1, y1) = np.floor(xyxy[:2]).astype(int), np.ceil(xyxy[2:]).astype(int)
    crop = pixels[y0:y1, x0:x1]
    return cv2.resize(crop, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA).astype(np.float32)
