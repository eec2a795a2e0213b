"""A model being worked on: one change at a time, each on disk before anyone sees it."""

import copy
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from starlette.exceptions import HTTPException

from sightword.detector import Detector
from sightword.errors import SightwordError
from sightword.io.atomic import locked
from sightword.studio.editing import Editor
from sightword.studio.history import History, Step
from sightword.studio.labels import Photos
from sightword.studio.linking import linked, pruned
from sightword.studio.schemas import Work
from sightword.studio.store import Store


class Snapshot(NamedTuple):
    """Never changed, so whoever holds one needs no lock. The photos agree with the detector."""

    detector: Detector
    history: History
    photos: Photos

    @property
    def revision(self) -> str | None:
        return self.history.present.revision


class Project:
    """``blank`` is the untrained detector to start from while the model's file does not exist.

    A change whose ``key`` has been carried out already does nothing.
    """

    def __init__(self, model: Path, blank: Detector) -> None:
        self.store = Store(model)
        self.work: Work | None = None
        self._blank = blank
        self._lock, self._committing = threading.Lock(), threading.Lock()
        self._seen = self._stamp()
        self.now = self._opened(self.store.read())

    def refreshed(self) -> Snapshot:
        """The present state, after a look for what another program has written."""
        if self._stamp() != self._seen and self._lock.acquire(blocking=False):
            try:
                with suppress(SightwordError, OSError):  # keep serving; a change will report it
                    self._reload()
            finally:
                self._lock.release()
        return self.now

    def change(self, action: str, edit: Callable[[Editor], None], key: str | None = None) -> None:
        """Edit a private copy, and commit it as one step, unless the edit changed nothing."""
        with self._changing(action) as now:
            if key in now.history.keys:
                return
            editor = Editor(copy.copy(now.detector), now.photos, self.store, self._report)
            edit(editor)
            detector, photos = editor.detector, pruned(editor.photos, editor.detector)
            if photos == now.photos and _is_same_model(detector, now.detector):
                return
            blank = now.revision is None and not detector.names
            revision = None if blank else self.store.add_version(now.history, detector)
            step = Step(action=action, revision=revision, labels=photos)
            self._commit(Snapshot(detector, now.history.then(step).with_key(key), photos))

    def undo(self, key: str | None = None) -> None:
        with self._changing("Undo") as now:
            if key not in now.history.keys:
                if len(now.history.done) < 2:
                    raise HTTPException(409, "there is nothing to undo")
                self._go_to(now.history.back().with_key(key))

    def redo(self, key: str | None = None) -> None:
        with self._changing("Redo") as now:
            if key not in now.history.keys:
                if not now.history.undone:
                    raise HTTPException(409, "there is nothing to redo")
                self._go_to(now.history.forward().with_key(key))

    def abandon(self) -> Work | None:
        """Let no change be saved from now on. Gives the one in progress that this loses."""
        self._committing.acquire()
        return self.work

    @contextmanager
    def _changing(self, action: str) -> Iterator[Snapshot]:
        """Keep other writers out meanwhile."""
        with self._lock:
            self.work = Work(action=action, stage="Starting", done=0, total=0)
            try:
                with locked(self.store.model):
                    self._reload()
                    try:
                        yield self.now
                    finally:
                        # By what is on disk, which is ahead of us if a commit failed at its end.
                        self.store.tidy(self.store.read())
            finally:
                self.work = None

    def _go_to(self, history: History) -> None:
        step = history.present
        detector = self.store.load(step) if step.revision else self._blank
        self._commit(Snapshot(detector, history, linked(step.labels, detector, self.store.photos)))

    def _commit(self, intended: Snapshot) -> None:
        with self._committing:
            self.store.commit(self.now.history, intended.history)
            self.now, self.work = intended, None

    def _report(self, stage: str, done: int, total: int) -> None:
        if self.work:
            self.work = Work(action=self.work.action, stage=stage, done=done, total=total)

    def _reload(self) -> None:
        self._seen = self._stamp()
        if (history := self.store.read()) != self.now.history:
            self.now = self._opened(history)

    def _opened(self, history: History) -> Snapshot:
        step = history.present
        detector = Detector.load(self.store.model) if step.revision else self._blank
        return Snapshot(detector, history, linked(step.labels, detector, self.store.photos))

    def _stamp(self) -> tuple[int, int, int] | None:
        try:
            facts = self.store.model.stat()
        except OSError:
            return None
        return facts.st_ino, facts.st_mtime_ns, facts.st_size


def _is_same_model(one: Detector, other: Detector) -> bool:
    return one.names == other.names and (not one.names or one.model is other.model)
