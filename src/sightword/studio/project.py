"""A model being worked on: one change at a time, each on disk before anyone sees it."""

import copy
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from starlette.exceptions import HTTPException

from sightword.detector import Detector
from sightword.errors import SightwordError
from sightword.io.atomic import locked
from sightword.io.dataset import Dataset, Sample
from sightword.io.images import write_image
from sightword.studio import labels
from sightword.studio.schemas import Box, LabelledPhoto, Work
from sightword.studio.store import History, Store
from sightword.studio.uploads import Upload


class Snapshot(NamedTuple):
    """Never changed, so whoever holds one needs no lock."""

    detector: Detector
    history: History

    @property
    def labels(self) -> labels.Labels:
        return self.history[-1].labels

    @property
    def revision(self) -> str | None:
        return self.history[-1].revision


class Project:
    """``blank`` is the untrained detector to start from while the model's file does not exist."""

    def __init__(self, model: Path, blank: Detector) -> None:
        self.store = Store(model)
        self.work: Work | None = None
        self._blank = blank
        self._lock = threading.Lock()
        self._seen = self._stamp()
        history = self.store.read()
        self.now = Snapshot(Detector.load(model) if history[-1].revision else blank, history)

    def refreshed(self) -> Snapshot:
        """The present state, after a look for what another program has written."""
        if self._stamp() != self._seen and self._lock.acquire(blocking=False):
            try:
                with suppress(SightwordError, OSError):  # keep serving; a change will report it
                    self._reload()
            finally:
                self._lock.release()
        return self.now

    def teach(self, upload: Upload, drawn: Sequence[Box]) -> None:
        drawn = [Box(name=box.name, xyxy=labels.fitted(box.xyxy, upload.size)) for box in drawn]
        names = [box.name for box in drawn]
        with self._changing(f"Teach {', '.join(dict.fromkeys(names))}") as detector:
            earlier = labels.not_redrawn(self.now.labels, upload.id, drawn)
            photo = LabelledPhoto(
                id=upload.id,
                format="jpg" if upload.alpha is None else "png",
                width=upload.size[0],
                height=upload.size[1],
                boxes=(*earlier, *drawn),
            )
            path = self.store.photos / photo.file_name
            pixels = upload.rgb if upload.alpha is None else np.dstack([upload.rgb, upload.alpha])
            write_image(path, pixels)
            # Earlier boxes are learned already, but must not now count as background.
            sample = Sample(path, names, [b.xyxy for b in drawn], ignore=[b.xyxy for b in earlier])
            detector.add(Dataset([sample]), progress=self._report)
            self._accept(detector, labels.with_photo(self.now.labels, photo))

    def reject(self, upload: Upload, name: str, xyxy: Sequence[float]) -> None:
        with self._changing(f"Mark a false {name}") as detector:
            _check_known(detector, name)
            box = labels.fitted(xyxy, upload.size)
            detector.reject(upload.rgb, name, box, progress=self._report)
            self._accept(detector, self.now.labels)

    def rename(self, old: str, new: str) -> None:
        with self._changing(f"Rename {old} to {new}") as detector:
            _check_known(detector, old)
            if new == old:
                return
            if new in detector.names:
                raise HTTPException(409, f"an object is already named {new!r}")
            self._accept(detector.rename(old, new), labels.renamed(self.now.labels, old, new))

    def remove(self, name: str) -> None:
        with self._changing(f"Remove {name}") as detector:
            _check_known(detector, name)
            self._accept(detector.remove(name), labels.renamed(self.now.labels, name, None))

    def undo(self) -> None:
        with self._changing("Undo"):
            earlier = self.now.history[:-1]
            if not earlier:
                raise HTTPException(409, "there is nothing to undo")
            detector = self.store.load(earlier[-1]) if earlier[-1].revision else self._blank
            self.now = Snapshot(detector, self.store.commit(self.now.history, earlier))

    @contextmanager
    def _changing(self, action: str) -> Iterator[Detector]:
        """Give a private copy of the detector, and keep other writers out meanwhile."""
        with self._lock, locked(self.store.model):
            self._reload()
            self.work = Work(action=action, stage="Starting", done=0, total=0)
            try:
                yield copy.copy(self.now.detector)
            finally:
                self.work = None
                # By what is on disk, which is ahead of us if a commit failed at its very end.
                self.store.tidy(self.store.read())

    def _accept(self, detector: Detector, labelled: labels.Labels) -> None:
        assert self.work is not None
        history = self.store.append(self.now.history, self.work.action, detector, labelled)
        self.now = Snapshot(detector, history)

    def _report(self, stage: str, done: int, total: int) -> None:
        if self.work:
            self.work = Work(action=self.work.action, stage=stage, done=done, total=total)

    def _reload(self) -> None:
        self._seen = self._stamp()
        history, detector = self.store.read(), self.now.detector
        if history[-1].revision != self.now.revision:
            detector = Detector.load(self.store.model) if history[-1].revision else self._blank
        self.now = Snapshot(detector, history)

    def _stamp(self) -> tuple[int, int, int] | None:
        try:
            facts = self.store.model.stat()
        except OSError:
            return None
        return facts.st_ino, facts.st_mtime_ns, facts.st_size


def _check_known(detector: Detector, name: str) -> None:
    if name not in detector.names:
        raise HTTPException(404, f"no object is named {name!r}")
