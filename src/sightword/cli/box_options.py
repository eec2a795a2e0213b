"""What ``train`` and ``add`` take to learn from boxes on a photo or a video."""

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

_FORM, _PANEL = "NAME=X0,Y0,X1,Y1", "For one photo or video"

Box = Annotated[
    list[str] | None,
    typer.Option(
        metavar=_FORM,
        help="An object in a photo, or in the first frame of a video, given as DATA. Repeatable.",
        rich_help_panel=_PANEL,
    ),
]
Views = Annotated[
    Path | None,
    typer.Option(metavar="PICTURE", help="Draw the views kept of a video.", rich_help_panel=_PANEL),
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
    """Read DATA, of which one may be a video or a photo that the ``box`` entries mark."""
    from sightword.io.images import is_image_name
    from sightword.io.labels.merge import merge

    videos = _videos(paths)
    if views and not (box and videos):
        raise SettingError("--views draws what was kept of a video, and needs --box and a video")
    if not box:
        if videos:
            raise SettingError(f"{videos[0]}: to learn from a video, give --box {_FORM}")
        return options.load_data(paths, split, skip_missing, orientation, bbox)
    marked = videos or [path for path in paths if is_image_name(path) and not path.is_dir()]
    if len(marked) != 1:
        advice = "teach the others with add" if marked else "DATA has none"
        raise SettingError(f"--box marks one photo, or the first frame of one video; {advice}")
    boxes, others = _parsed(box), [path for path in paths if path not in marked]
    parts = [options.load_data(others, split, skip_missing, orientation, bbox)] if others else []
    parts.append(_followed(videos[0], boxes, views) if videos else _boxed(marked[0], boxes))
    # An object's first view is its reference, so the order that was given matters.
    return merge(parts[::-1] if paths[0] in marked else parts)


def qualify_rating(paths: Sequence[Path]) -> None:
    if _videos(paths):
        say('Frames of one clip are much alike, so "found" is optimistic.')


def _videos(paths: Sequence[Path]) -> list[Path]:
    from sightword.io.sources import is_video

    return [path for path in paths if is_video(path) and not path.is_dir()]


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


def _boxed(photo: Path, boxes: dict[str, list[list[float]]]) -> Dataset:
    names = [name for name, own in boxes.items() for _ in own]
    xyxy = [box for own in boxes.values() for box in own]
    return sightword.Dataset([sightword.Sample(photo, names, xyxy)])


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
