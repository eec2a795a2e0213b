"""What ``train`` and ``add`` take to learn from a video."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import sightword
from sightword.cli import options
from sightword.cli.console import progress_bars, say
from sightword.errors import SettingError

if TYPE_CHECKING:
    from sightword.io.dataset import Dataset

_FORM, _PANEL = "NAME=X0,Y0,X1,Y1", "For a video"

Box = Annotated[
    list[str] | None,
    typer.Option(
        metavar=_FORM,
        help="An object in the first frame of a video that is given as DATA. Repeatable.",
        rich_help_panel=_PANEL,
    ),
]
Views = Annotated[
    Path | None,
    typer.Option(metavar="PICTURE", help="Draw the views that were kept.", rich_help_panel=_PANEL),
]


def load_lessons(
    paths: Sequence[Path],
    box: list[str] | None,
    views: Path | None,
    split: str | None,
    skip_missing: bool,
    orientation: str | None,
    bbox: str | None,
) -> Dataset:
    """Read DATA, of which one may be a video."""
    from sightword.io.labels.merge import merge
    from sightword.io.sources import is_video

    videos = [path for path in paths if is_video(path) and not path.is_dir()]
    if not box:
        if videos:
            raise SettingError(f"{videos[0]}: to learn from a video, give --box {_FORM}")
        if views:
            raise SettingError("--views draws what was kept of a video, and needs --box")
        return options.load_data(paths, split, skip_missing, orientation, bbox)
    if len(videos) != 1:
        advice = "teach the others with add" if videos else "DATA has none"
        raise SettingError(f"--box marks the first frame of one video; {advice}")
    boxes, others = _parsed(box), [path for path in paths if path not in videos]
    photos = [options.load_data(others, split, skip_missing, orientation, bbox)] if others else []
    parts = [*photos, _followed(videos[0], boxes, views)]
    # An object's first view is its reference, so the order that was given matters.
    return merge(parts[::-1] if paths[0] in videos else parts)


def _parsed(entries: list[str]) -> dict[str, list[list[float]]]:
    from sightword.io.text import plain_name

    boxes: dict[str, list[list[float]]] = {}
    for entry in entries:
        name, _, numbers = entry.rpartition("=")
        try:
            x0, y0, x1, y1 = box = [float(number) for number in numbers.split(",")]
        except ValueError:
            raise SettingError(f"--box takes {_FORM}, not {entry!r}") from None
        if not (name := plain_name(name)):
            raise SettingError(f"--box takes {_FORM}, and {entry!r} has no name")
        if not (x0 < x1 and y0 < y1 and all(map(math.isfinite, box))):
            raise SettingError(f"--box {entry}: give the top left corner, then the bottom right")
        if box not in boxes.setdefault(name, []):
            boxes[name].append(box)
    return boxes


def _followed(video: Path, boxes: dict[str, list[list[float]]], views: Path | None) -> Dataset:
    from sightword.io.images import write_image
    from sightword.io.output_kinds import DRAWING
    from sightword.io.outputs import claim

    drawing = views and claim(views, DRAWING, [video])
    with progress_bars() as progress:
        data = sightword.load_clip(video, boxes, progress=progress)
    options.noted(data)
    if drawing:
        write_image(drawing, sightword.draw_views(data))
        say(f"Drew the kept views in {views}.")
    return data
