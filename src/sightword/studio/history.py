"""The steps that undo and redo walk along."""

from typing import Any

from pydantic import BaseModel, Field, model_validator

from sightword.studio.labels import Photos

MOST_UNDONE = 20
_MOST_KEYS = 200


class Step(BaseModel, frozen=True):
    """The model's hash and the labels, as they were after an action."""

    action: str = ""
    revision: str | None = Field(None, pattern=r"^[0-9a-f]{32}$")
    labels: Photos = ()


class History(BaseModel, frozen=True):
    """
    Attributes
    ----------
    done : oldest first; the last is the present.
    undone : the next to redo first.
    keys : of the latest requests that were carried out, so that none is carried out twice.
    """

    done: tuple[Step, ...] = Field(min_length=1)
    undone: tuple[Step, ...] = ()
    keys: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, written: Any) -> Any:
        """Version 0.2.0 wrote a plain list of the steps that were done."""
        return {"done": written} if isinstance(written, list) else written

    @property
    def present(self) -> Step:
        return self.done[-1]

    @property
    def steps(self) -> tuple[Step, ...]:
        return (*self.done, *self.undone)

    def then(self, step: Step) -> "History":
        return History(done=(*self.done[-MOST_UNDONE:], step), keys=self.keys)

    def back(self) -> "History":
        return History(done=self.done[:-1], undone=(self.present, *self.undone), keys=self.keys)

    def forward(self) -> "History":
        return History(done=(*self.done, self.undone[0]), undone=self.undone[1:], keys=self.keys)

    def with_key(self, key: str | None) -> "History":
        return self.model_copy(update={"keys": (*self.keys, key)[-_MOST_KEYS:]}) if key else self
