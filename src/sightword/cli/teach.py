"""``train``, ``add``, ``remove`` and ``rename``."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

import sightword
from sightword.cli import box_options, options
from sightword.cli.console import print_table, progress_bars, say
from sightword.errors import ModelError, SettingError
from sightword.presets import PRESETS

_PAPER = "For the paper preset"


def train(
    data: options.Data,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="File to write.")],
    preset: Annotated[str, typer.Option(metavar="|".join(PRESETS), help="The method.")] = "default",
    seed: options.Seed = 0,
    resolution: options.Resolution = None,
    no_colour: Annotated[
        bool,
        typer.Option("--no-colour", "--no-color", help="Ignore colour: go by shape and print."),
    ] = False,
    effort: Annotated[
        float | None,
        typer.Option(metavar="FACTOR", help="Practise less or more: 0.3 is quick, 3 is thorough."),
    ] = None,
    weights: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For accurate: the network's folder, if not downloaded."),
    ] = None,
    vocabulary: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Learn the shared words from this set.")
    ] = None,
    bin_size: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[NAME=]PIXELS",
            help="The side of a Hough bin, for all objects or for one. Repeatable.",
            rich_help_panel=_PAPER,
        ),
    ] = None,
    scales: Annotated[
        str | None,
        typer.Option(
            metavar="0.7,1,1.4", help="Show each image at these scales.", rich_help_panel=_PAPER
        ),
    ] = None,
    box: box_options.Box = None,
    views: box_options.Views = None,
    split: options.Split = None,
    skip_missing: options.SkipMissing = False,
    orientation: options.Orientation = None,
    bbox: options.Bbox = None,
    threads: options.Threads = None,
) -> None:
    """Learn objects from labelled photos or a video, and write a model."""
    from sightword.io.atomic import locked
    from sightword.io.output_kinds import DETECTOR
    from sightword.io.outputs import claim

    settings = _paper_settings(bin_size or [], scales)
    if resolution is not None:
        settings["resolution"] = resolution
    if no_colour:
        settings["colour"] = False
    if effort is not None:
        settings["effort"] = effort
    detector = sightword.Detector(preset, seed, **settings)
    model = claim(output, DETECTOR, data)
    labelled = box_options.load_lessons(data, box, views, split, skip_missing, orientation, bbox)
    words_from = (
        options.load_data([vocabulary], None, skip_missing, orientation, bbox)
        if vocabulary
        else None
    )
    started = time.perf_counter()
    with locked(output):
        with progress_bars() as progress:
            detector.fit(labelled, vocabulary=words_from, weights=weights, progress=progress)
        detector.save(model)
    _report(detector, labelled.names, len(labelled), started, output)
    box_options.qualify_rating(data)


def add(
    model: options.Model,
    data: options.Data,
    box: box_options.Box = None,
    views: box_options.Views = None,
    split: options.Split = None,
    skip_missing: options.SkipMissing = False,
    orientation: options.Orientation = None,
    bbox: options.Bbox = None,
    threads: options.Threads = None,
) -> None:
    """Teach a model more objects, or more views of known ones."""
    labelled = box_options.load_lessons(data, box, views, split, skip_missing, orientation, bbox)
    started = time.perf_counter()
    with _editing(model) as detector, progress_bars() as progress:
        detector.add(labelled, progress=progress)
    _report(detector, labelled.names, len(labelled), started, model)
    box_options.qualify_rating(data)


def remove(
    model: options.Model,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME...", help="Objects to forget.")
    ] = None,
    lesson: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="A view or rejection to forget; see info. Repeatable."),
    ] = None,
) -> None:
    """Make a model forget objects, or single lessons."""
    if not (names or lesson):
        raise SettingError("name an object, or give --lesson")
    with _editing(model) as detector, progress_bars() as progress:
        detector.forget(*lesson or (), progress=progress).remove(*names or ())
    removed = ", ".join([*(names or ()), *(f"lesson {given}" for given in lesson or ())])
    say(f"Removed {removed}. {model} knows {len(detector.names)} object(s).")


def rename(
    model: options.Model,
    old: Annotated[str, typer.Argument(metavar="OLD", help="The object's name now.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Its new name.")],
    merge: Annotated[
        bool, typer.Option("--merge", help="If NEW is another object, make the two one.")
    ] = False,
) -> None:
    """Give an object another name, or merge two."""
    with _editing(model) as detector, progress_bars() as progress:
        detector.rename(old, new, merge=merge, progress=progress)
    say(f"Renamed {old} to {new}. {model} knows {len(detector.names)} object(s).")


@contextmanager
def _editing(model: Path) -> Iterator["sightword.Detector"]:
    from sightword.io.atomic import locked

    if not model.exists():
        raise ModelError(f"{model}: no such file")
    with locked(model):
        detector = sightword.Detector.load(model)
        yield detector
        detector.save(model)


def _paper_settings(bin_sizes: list[str], scales: str | None) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    try:
        for entry in bin_sizes:
            name, _, pixels = entry.rpartition("=")
            if name:
                settings.setdefault("bin_sizes", {})[name] = int(pixels)
            else:
                settings["bin_size"] = int(pixels)
        if scales is not None:
            settings["scales"] = [float(scale) for scale in scales.split(",")]
    except ValueError as error:
        raise SettingError(f"--bin-size and --scales take numbers: {error}") from error
    return settings


def _report(
    detector: "sightword.Detector", names: list[str], images: int, started: float, path: Path
) -> None:
    seconds = time.perf_counter() - started
    if not names:
        say(f"Learned from {images} background image(s) in {seconds:.1f} s. Wrote {path}.")
        return
    say(f"Learned {len(names)} object(s) from {images} image(s) in {seconds:.1f} s. Wrote {path}.")
    rows = [row for row in detector.info()["objects"] if row["name"] in names]
    cells = [[f"{v:4.0%}" if key == "found" else v for key, v in row.items()] for row in rows]
    print_table(list(rows[0]), cells, sys.stderr)
    if any(row.get("tried_on") == "its own views" for row in rows):
        say('Tried on its own views, "found" is a rough guide. With two photos, one is left out.')
