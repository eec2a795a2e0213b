"""Arguments that several commands share."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import sightword
from sightword.cli.console import note
from sightword.errors import OutputError, SettingError
from sightword.io.addresses import public_name

if TYPE_CHECKING:
    from sightword.io.dataset import Dataset

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file.")]
# Text, since a stream's address may be given here by mistake, and a Path would disguise it.
ModelBeforeSource = Annotated[str, typer.Argument(metavar="MODEL", help="A model file.")]
Data = Annotated[
    list[Path], typer.Argument(metavar="DATA...", help="Label files, or folders of pictures.")
]
Split = Annotated[
    str | None,
    typer.Option(metavar="train|val|test|all", help="The part of a divided data set to use."),
]
SkipMissing = Annotated[
    bool, typer.Option("--skip-missing", help="Go on when labelled images are missing.")
]
Orientation = Annotated[
    str | None,
    typer.Option(
        metavar="upright|stored", help="The pixels that were labelled, in photos that EXIF turns."
    ),
]
Bbox = Annotated[
    str | None, typer.Option(metavar="xyxy|xywh|cxcywh", help="What a table's bbox column holds.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed and data give the same model.")]
MinScore = Annotated[
    float | None,
    typer.Option(min=0, max=1, help="Report scores from here up. The learned threshold is 0.5."),
]
Resolution = Annotated[
    int | None,
    typer.Option(metavar="PIXELS", help="The longer side to work at. Seldom needed."),
]
SearchAll = Annotated[
    bool, typer.Option("--search-all", help="Search every frame of a file; follow no copy by flow.")
]
Reconnect = Annotated[
    float, typer.Option(min=0, metavar="SECONDS", help="How long to retry a lost camera or stream.")
]


def _limit_threads(count: int | None) -> None:
    if count is not None:
        sightword.set_threads(count)


Threads = Annotated[
    int | None,
    typer.Option(min=1, callback=_limit_threads, help="Use at most this many threads."),
]


def load_detector(model: str, resolution: int | None) -> sightword.Detector:
    """Refuse once, before anything is written, what would fail for every source."""
    if public_name(model) != model:
        raise SettingError(f"{public_name(model)}: the model must come first, and be a file")
    detector = sightword.Detector.load(model)
    if resolution is not None:
        detector.settings.changed({"resolution": resolution})
    return detector


def load_data(
    paths: Sequence[Path],
    split: str | None = None,
    skip_missing: bool = False,
    orientation: str | None = None,
    bbox: str | None = None,
    held_out: bool = False,
) -> Dataset:
    """Read DATA, and pass on what its reader has to say."""
    data = sightword.load_dataset(
        *paths,
        split=split,
        skip_missing=skip_missing,
        held_out=held_out,
        orientation=orientation,
        bbox=bbox,
    )
    return noted(data)


def noted(data: Dataset) -> Dataset:
    for notice in data.notices:
        note(notice)
    return data


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"{folder}: cannot make the folder: {error.strerror}") from error
