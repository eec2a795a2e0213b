"""The changes that can be made, each to a detector and to its photos' boxes together."""

import copy
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from starlette.exceptions import HTTPException

from sightword.detector import Detector
from sightword.errors import DataError
from sightword.io.dataset import Dataset, Sample
from sightword.progress import Progress
from sightword.studio import labels
from sightword.studio.labels import Label, Photo, Photos
from sightword.studio.linking import keeps_lessons, linked
from sightword.studio.schemas import Box
from sightword.studio.store import Store
from sightword.studio.uploads import Upload

Outline = Sequence[np.ndarray]


class Drawing(NamedTuple):
    """Boxes on one picture, and their polygons if those are known."""

    upload: Upload
    boxes: Sequence[Box]
    outlines: Sequence[Outline] = ()


@dataclass
class _Plan:
    """What is to become of one photo."""

    photo: Photo
    kept: list[Label]
    new: list[tuple[Label, Outline]]

    def of_kind(self, kind: str) -> list[tuple[Label, Outline]]:
        return [(box, outline) for box, outline in self.new if box.kind == kind]


@dataclass
class Editor:
    """Works on a copy that nobody else sees, so that a refusal halfway changes nothing."""

    detector: Detector
    photos: Photos
    store: Store
    progress: Progress

    def teach(self, drawings: Iterable[Drawing]) -> None:
        """Learn new boxes, and forget those that they replace."""
        plans, earlier = list(map(self._planned, drawings)), copy.copy(self.detector)
        gone = {b.lesson or "" for p in plans for b in p.photo.learned if b not in p.kept}
        self.detector.forget(*gone, progress=self.progress)
        staying = {lesson.id for lesson in self.detector.lessons}
        self._respell(plans)
        if samples := [self._sample(plan) for plan in plans if plan.of_kind("view")]:
            self.detector.add(Dataset(samples), progress=self.progress)
        for plan in plans:
            for box, _ in plan.of_kind("rejection"):
                self._reject(plan.photo, box)

        drawn = [plan.photo.with_boxes([*plan.kept, *(b for b, _ in plan.new)]) for plan in plans]
        self.photos = labels.with_photos(self.photos, drawn)
        touched = labels.with_photos(tuple(drawn), self._reject_again(earlier, staying | gone))
        touched = linked(touched, self.detector, self.store.photos, staying)
        self.photos = labels.with_photos(self.photos, (p.with_boxes(p.learned) for p in touched))

    def forget(self, ids: Sequence[str]) -> None:
        if not set(ids) <= {lesson.id for lesson in self.detector.lessons}:
            raise HTTPException(404, "the model has no such lesson; it may be deleted already")
        self.detector.forget(*ids, progress=self.progress)

    def forget_photo(self, photo_id: str) -> None:
        photo = find_photo(self.photos, photo_id)
        if photo.learned and not keeps_lessons(self.detector):
            raise HTTPException(409, "a paper model cannot forget a photo; remove its objects")
        self.forget([box.lesson for box in photo.learned if box.lesson])
        self.photos = tuple(other for other in self.photos if other is not photo)

    def rename(self, old: str, new: str, merge: bool) -> None:
        self._check_known(old)
        if new == old:
            return
        if new in self.detector.names and not merge:
            raise HTTPException(409, f"an object is already named {new!r}")
        self.detector.rename(old, new, merge=merge, progress=self.progress)
        self.photos = labels.renamed(self.photos, old, new)

    def remove(self, name: str) -> None:
        self._check_known(name)
        self.detector.remove(name)

    def _planned(self, drawing: Drawing) -> _Plan:
        upload, outlines = drawing.upload, drawing.outlines or [()] * len(drawing.boxes)
        drawn = [
            Label(name=box.name, kind=box.kind, xyxy=labels.fitted(box.xyxy, upload.size))
            for box in drawing.boxes
        ]
        photo = self.store.add_photo(upload)
        photo = next((known for known in self.photos if known.id == photo.id), photo)
        taught = {_essence(old): old for old in photo.learned}
        gone, new = [], {}
        for box, label, outline in zip(drawing.boxes, drawn, outlines, strict=True):
            named = [old for old in photo.learned if box.replaces and old.lesson == box.replaces]
            gone += named
            if _essence(label) in taught:
                continue
            new[_essence(label)] = label, outline
            if box.replaces and not named:
                raise HTTPException(409, f"the box of {box.name!r} has been changed meanwhile")
            if not box.replaces and keeps_lessons(self.detector):
                gone += [old for old in photo.learned if labels.redraws(label, old)]
        again = set(map(_essence, drawn))
        kept = [old for old in photo.learned if old not in gone or _essence(old) in again]
        return _Plan(photo, kept, list(new.values()))

    def _respell(self, plans: list[_Plan]) -> None:
        """A name that differs from a known one only in case is taken for that one."""
        known = self.detector.names
        spellings = {name.casefold(): name for name in reversed(known)}
        for plan in plans:
            for row, (box, outline) in enumerate(plan.new):
                if box.name not in known:
                    name = spellings.setdefault(box.name.casefold(), box.name)
                    plan.new[row] = box.model_copy(update={"name": name}), outline

    def _sample(self, plan: _Plan) -> Sample:
        views, outlines = zip(*plan.of_kind("view"), strict=True)
        return Sample(
            self.store.photos / plan.photo.file_name,
            [box.name for box in views],
            [box.xyxy for box in views],
            outlines if any(outlines) else (),
            # Earlier boxes are learned already, but must not now count as background.
            ignore=[box.xyxy for box in plan.kept if box.kind == "view"],
        )

    def _reject(self, photo: Photo, box: Label) -> None:
        self._check_known(box.name)
        path = self.store.photos / photo.file_name
        try:
            self.detector.reject(path, box.name, box.xyxy, progress=self.progress)
        except DataError as error:
            raise DataError(
                f"that box shows what was taught as {box.name!r}; if one of its views is wrong, "
                "delete that view"
            ) from error

    def _reject_again(self, earlier: Detector, settled: set[str]) -> list[Photo]:
        """An object goes with its last view, but its false alarms must outlast a corrected box.

        Gives the photos that they are on.
        """
        homes = {box.lesson: (photo, box) for photo in self.photos for box in photo.learned}
        touched = []
        for row, lesson in enumerate(earlier.lessons):
            if lesson.id in settled or lesson.name not in self.detector.names:
                continue
            with suppress(DataError):  # the corrected box may contradict it
                if lesson.id in homes:
                    self._reject(*homes[lesson.id])
                    touched.append(homes[lesson.id][0])
                else:
                    view = earlier.model.lessons.view(row)
                    self.detector.reject(view.rgb, lesson.name, view.box)
        return touched

    def _check_known(self, name: str) -> None:
        if name not in self.detector.names:
            raise HTTPException(404, f"no object is named {name!r}")


def find_photo(photos: Iterable[Photo], photo_id: str) -> Photo:
    for photo in photos:
        if photo.id == photo_id:
            return photo
    raise HTTPException(404, "no such photo is kept")


def _essence(box: Label) -> tuple[object, ...]:
    return box.name, box.kind, box.xyxy
