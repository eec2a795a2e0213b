"""The model's file, and the folder beside it that holds the photos and the steps for undo.

Replacing the model's file is the one act that commits a change. The journal is written first and
describes both outcomes, so after a kill the file's hash says which of them is true.
"""

import hashlib
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from sightword.detector import Detector
from sightword.errors import DataError, ModelError
from sightword.io.atomic import atomic_write
from sightword.io.images import write_image
from sightword.studio.history import History, Step
from sightword.studio.labels import Photo
from sightword.studio.uploads import Upload

_OURS = re.compile(r"[0-9a-f]{32}\.(jpg|png|sightword)|\.sightword-[0-9a-f]+\.tmp")


class _Journal(BaseModel):
    history: History
    intended: History | tuple[()] = ()


class Store:
    """Its writers must hold the lock on the model's file."""

    def __init__(self, model: Path) -> None:
        self.model = model
        self.folder = model.with_name(f"{model.name}.studio")
        self.photos = self.folder / "photos"
        self._versions = self.folder / "versions"
        self._journal = self.folder / "journal.json"

    def read(self) -> History:
        """The steps that led to the model's file as it is now."""
        if self.model.exists() and not self.model.is_file():
            raise ModelError(f"{self.model}: is not a file")
        revision = _hash(self.model) if self.model.exists() else None
        if not self._journal.exists():
            return History(done=(Step(revision=revision),))
        try:
            journal = _Journal.model_validate_json(self._journal.read_bytes())
        except ValidationError as error:
            raise DataError(
                f"{self._journal}: is damaged; move its folder away to go on with the model alone"
            ) from error
        for history in (journal.intended, journal.history):
            if history and history.present.revision == revision:
                return history
        # Another program wrote the model. Undo must not destroy its work, nor we the photos.
        present = Step(revision=revision, labels=journal.history.present.labels)
        return History(done=(present,), keys=journal.history.keys)

    def add_version(self, history: History, detector: Detector) -> str:
        """Keep the model that is about to be replaced, and the next. Gives the next one's hash."""
        if (before := history.present.revision) and not self._version(before).exists():
            _copy(self.model, self._version(before))
        draft = self._versions / "draft.sightword"
        detector.save(draft)
        revision = _hash(draft)
        draft.replace(self._version(revision))
        return revision

    def load(self, step: Step) -> Detector:
        return Detector.load(self._version(step.revision))

    def commit(self, history: History, intended: History) -> None:
        self._write(_Journal(history=history, intended=intended))
        if intended.present.revision:
            _copy(self._version(intended.present.revision), self.model)
        else:  # the very first lesson is undone
            self.model.resolve().unlink(missing_ok=True)
        self._write(_Journal(history=intended))

    def photo_id(self, upload: Upload) -> str:
        """A kept photo has been encoded again, and is still the same photo when it comes back."""
        with suppress(FileNotFoundError):  # a change may be tidying up
            for path in self.photos.glob("[0-9a-f]*"):
                if path.stat().st_size == upload.length and _hash(path) == upload.id:
                    return path.stem
        return upload.id

    def add_photo(self, upload: Upload) -> Photo:
        (width, height), opaque = upload.size, upload.alpha is None
        kind: Literal["jpg", "png"] = "jpg" if opaque else "png"
        photo = Photo(id=self.photo_id(upload), format=kind, width=width, height=height)
        if not (path := self.photos / photo.file_name).exists():
            pixels = upload.rgb if upload.alpha is None else np.dstack([upload.rgb, upload.alpha])
            write_image(path, pixels)
        return photo

    def tidy(self, history: History) -> None:
        """Delete the photos and versions that no step needs."""
        needed = {self._version(step.revision).name for step in history.steps}
        needed |= {photo.file_name for step in history.steps for photo in step.labels}
        with suppress(OSError):  # the next change tries again
            for path in [*self.photos.glob("*"), *self._versions.glob("*")]:
                if _OURS.fullmatch(path.name) and path.name not in needed:
                    path.unlink()

    def _version(self, revision: str | None) -> Path:
        return self._versions / f"{revision}.sightword"

    def _write(self, journal: _Journal) -> None:
        with atomic_write(self._journal, "w") as file:
            file.write(journal.model_dump_json())


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def _copy(source: Path, target: Path) -> None:
    with source.open("rb") as old, atomic_write(target) as new:
        shutil.copyfileobj(old, new)
