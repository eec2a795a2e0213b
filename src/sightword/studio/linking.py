"""Making the photos' boxes agree with the model's lessons, whoever last wrote the model."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from sightword.detector import Detector
from sightword.errors import ImageError
from sightword.io.images import read_image
from sightword.settings import FewShotSettings
from sightword.studio.labels import Label, Photo, Photos, overlap
from sightword.teaching.lessons import SAME_BOX, Lesson

_SIDE = 16  # at which a box's pixels are compared with a lesson's
_ALIKE = 25  # their mean difference, which is mostly under 4 and seldom over 10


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

    A box that is new, or whose model was trained again, finds its lesson by its place. A model of
    version 0.2.0 kept no places, so there it goes by its pixels.
    """
    if not keeps_lessons(detector):
        names = detector.names
        return tuple(photo.with_boxes(_by_name(b, names) for b in photo.boxes) for photo in photos)
    linker = _Linker(detector, folder, {*taken, *(box.lesson for p in photos for box in p.boxes)})
    for by_place in (True, False):
        photos = tuple(linker.with_lessons(photo, by_place) for photo in photos)
    return tuple(map(linker.with_lost_boxes, photos))


class _Linker:
    def __init__(self, detector: Detector, folder: Path, taken: set[str | None]) -> None:
        self._detector, self._folder, self._lessons = detector, folder, detector.lessons
        self._rows = {lesson.id: row for row, lesson in enumerate(self._lessons)}
        self._free = {row for lesson, row in self._rows.items() if lesson not in taken}
        self._view = cache(self._small_view)

    def with_lessons(self, photo: Photo, by_place: bool) -> Photo:
        """Going by pixels is the last chance of a box, and only of one that never had a lesson."""
        pixels, labels = cache(partial(_pixels, self._folder / photo.file_name)), []
        for box in photo.boxes:
            row = self._rows.get(box.lesson or "")
            if row is None and by_place:
                rows = [row for row in self._candidates(box) if self._is_placed(row, box)]
                # A thing that turns on the spot has the same place in many photos.
                row = rows[0] if len(rows) == 1 else self._most_alike(box, rows, pixels, np.inf)
            elif row is None and not (box.lesson or box.forgotten):
                row = self._most_alike(box, self._candidates(box), pixels, _ALIKE)
            if row is not None:
                self._free.discard(row)
                labels.append(_label(self._lessons[row], box.xyxy))
            else:
                labels.append(box if by_place else box.model_copy(update={"forgotten": True}))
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

    def _most_alike(
        self, box: Label, rows: list[int], pixels: Callable[[], np.ndarray | None], limit: float
    ) -> int | None:
        if not rows or (rgb := pixels()) is None:
            return None
        shown, gaps = _small(rgb, box.xyxy), {}
        for row in rows:
            view, mask = self._view(row)
            gaps[row] = np.average(np.abs(view - shown).mean(2), weights=mask + 1e-3)
        best = min(gaps, key=gaps.__getitem__)
        return best if gaps[best] < limit else None

    def _is_placed(self, row: int, box: Label) -> bool:
        return overlap(self._lessons[row].xyxy, box.xyxy) > SAME_BOX

    def _small_view(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        view = self._detector.model.lessons.view(row)
        return _small(view.rgb, view.box.tolist()), _small(view.mask, view.box.tolist())


def _by_name(box: Label, names: list[str]) -> Label:
    """Without lessons, all that can be told is whether its object is still known."""
    gone = box.forgotten or box.kind != "view" or box.name not in names
    return box.model_copy(update={"forgotten": gone, "lesson": None})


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
