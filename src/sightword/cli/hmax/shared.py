"""What the ``hmax`` commands share: options, and going on past a file that fails."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import sightword
from sightword.cli.console import complain
from sightword.errors import SightwordError
from sightword.progress import Progress, tracked

PresetName = Literal["default", "paper", "serre"]
Sources = Annotated[
    list[str], typer.Argument(metavar="SOURCE...", help="Images, folders or globs.")
]
Patches = Annotated[
    int | None, typer.Option("--n-patches", min=1, help="How many patches to learn.")
]
Tuning = Annotated[
    Literal["distance", "squared", "gaussian"] | None,
    typer.Option(help="What C2 reports, in the paper and serre presets."),
]


class Batch:
    """Applies a function to files, reporting those that fail and passing on the rest."""

    def __init__(self) -> None:
        self.failed: set[Path] = set()

    def map(
        self, function: Callable[[Path], Any], paths: Sequence[Path], stage: str, progress: Progress
    ) -> Iterator[tuple[Path, Any]]:
        from sightword.batches.task import Item, attempt
        from sightword.compute.parallel import stream

        paths = [path for path in paths if path not in self.failed]
        outcomes = stream(lambda path: attempt(lambda _: function(path), Item(path)), paths)
        results = tracked(outcomes, stage, len(paths), progress)
        for path, result in zip(paths, results, strict=True):
            if isinstance(result, SightwordError):
                complain(result)
                self.failed.add(path)
            else:
                yield path, result

    def finish(self) -> None:
        if self.failed:
            raise typer.Exit(1)


def usable(preset: str, paths: Sequence[Path], batch: Batch, progress: Progress) -> list[Path]:
    """The files that can be read and that the preset can take. The others are reported."""
    read = sightword.HMAX(preset).read
    return [path for path, _ in batch.map(read, paths, "Checking images", progress)]
