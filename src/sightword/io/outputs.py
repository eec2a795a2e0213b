"""The one rule for what a command may replace: only Sightword's earlier output of the same kind.

A command calls `claim` before it starts work. `atomic_write` holds the `Output` to the rule again
when the new content is complete, since a file may have appeared meanwhile.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sightword.errors import OutputError
from sightword.io.output_kinds import LABELS, Kind

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Output:
    """A file that a command is to write. It can be given wherever a path to write is taken."""

    path: Path
    kind: Kind

    def is_free(self) -> bool:
        """Whether writing loses nothing. A pipe, a device or an empty file has nothing to lose."""
        try:
            if not self.path.is_file() or not self.path.stat().st_size:
                return True
            return self.kind.recognises(self.path)
        except OSError as error:
            raise OutputError(f"{self}: cannot write: {error.strerror}") from error

    def check(self) -> None:
        if not self.is_free():
            raise refusal(self.path, self.kind)

    def __fspath__(self) -> str:
        return str(self.path)

    __str__ = __fspath__


def claim(path: Path, kind: Kind, inputs: Iterable[PathLike | None] = ()) -> Output:
    """The output, or an `OutputError` if it is an input or may not be replaced."""
    refuse_overwrite(path, filter(None, inputs))
    output = Output(path, kind)
    output.check()
    return output


def refusal(path: Path, kind: Kind) -> OutputError:
    if kind is LABELS:
        return OutputError(f"{path}: already exists, and labels are never overwritten")
    return OutputError(
        f"{path}: already exists, and is no {kind.name} of Sightword's; "
        "choose another name for the output, or delete it"
    )


def refuse_overwrite(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """Raise `OutputError` if a file to be written is one of the inputs, under any name."""
    target = _identity(output)
    if target is not None and any(_identity(path) == target for path in inputs):
        raise OutputError(f"{output}: is also an input; choose another name for the output")


def _identity(path: PathLike) -> tuple[int, int] | None:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
