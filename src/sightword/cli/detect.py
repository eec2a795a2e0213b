"""``detect``."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer

import sightword
from sightword.cli import options
from sightword.cli.console import complain, progress_bars
from sightword.errors import ImageError, OutputError
from sightword.progress import tracked


def detect(
    model: options.Model,
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="Images, folders or globs.")
    ],
    format: Annotated[
        Literal["table", "jsonl", "csv", "coco"], typer.Option(help="How to write the results.")
    ] = "table",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the results here.")
    ] = None,
    draw: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write pictures with the boxes here.")
    ] = None,
    min_score: options.MinScore = None,
    count: Annotated[
        bool, typer.Option("--count", help="Give the number of each object per image.")
    ] = False,
    ids_from: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Labels whose ids COCO results should use.")
    ] = None,
    resolution: options.Resolution = None,
    threads: options.Threads = None,
) -> None:
    """Find a model's objects in images."""
    from sightword.compute.parallel import stream
    from sightword.drawing import draw_detections
    from sightword.io.atomic import atomic_write
    from sightword.io.images import write_image
    from sightword.io.results import result_writer
    from sightword.io.sources import expand_sources, picture_paths, refuse_overwrite

    detector, paths = sightword.Detector.load(model), expand_sources(sources)
    truth = options.load_data([ids_from]) if ids_from else None
    pictures = dict(zip(paths, picture_paths(paths, draw), strict=True)) if draw else {}
    if output:
        refuse_overwrite(output, [model, *paths, *filter(None, [ids_from])])
    # What would fail for every image fails once, before anything is written.
    if resolution is not None:
        detector.settings.changed({"resolution": resolution})
    if draw:
        _make_folder(draw)

    def process(path: Path) -> "sightword.Detections | sightword.SightwordError":
        try:
            image = sightword.read_image(path)
            found = detector.detect(image, min_score, resolution=resolution)
            if draw:
                write_image(pictures[path], draw_detections(image, found))
        except (ImageError, OutputError) as error:
            return error
        return found

    failed = False
    with (
        atomic_write(output, "w") if output else nullcontext(sys.stdout) as file,
        progress_bars(bool(output) or not sys.stdout.isatty()) as progress,
    ):
        writer = result_writer(format, file, detector.names, truth, count)
        results = tracked(stream(process, paths), "Detecting", len(paths), progress)
        for path, result in zip(paths, results, strict=True):
            if isinstance(result, sightword.SightwordError):
                complain(result)
                failed = True
            else:
                writer.write(str(path), result)
        writer.close()
    if failed:
        raise typer.Exit(1)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"{folder}: cannot make the folder: {error.strerror}") from error
