"""``detect``."""

import sys
from pathlib import Path
from typing import IO, Annotated, Literal

import typer

import sightword
from sightword.cli import batch_options, options
from sightword.cli.console import complain, note, progress_bars
from sightword.cli.interrupts import Interrupts
from sightword.errors import SettingError
from sightword.video.defaults import RECONNECT


def detect(
    model: options.ModelBeforeSource,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="Images, videos, folders, globs, camera numbers or stream addresses.",
        ),
    ],
    format: Annotated[
        Literal["table", "jsonl", "csv", "coco"], typer.Option(help="How to write the results.")
    ] = "table",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the results here.")
    ] = None,
    draw: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write pictures and videos with boxes here.")
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(metavar="FILE.json|DIR", help="Also write labels: COCO, or a YOLO folder."),
    ] = None,
    min_score: options.MinScore = None,
    masks: Annotated[
        bool, typer.Option("--masks", help="Find each copy's pixels, and give them as polygons.")
    ] = False,
    camera: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="An OpenCV or ROS calibration, for 3-D poses."),
    ] = None,
    size: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=WIDTH", help="A flat object's real width, for --camera."),
    ] = None,
    count: Annotated[
        bool, typer.Option("--count", help="Give the number of each object per image.")
    ] = False,
    ids_from: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Labels whose ids COCO results should use.")
    ] = None,
    resolution: options.Resolution = None,
    track: Annotated[
        bool, typer.Option("--track", help="In video, give each copy an id and steady its box.")
    ] = False,
    search_all: options.SearchAll = False,
    reconnect: options.Reconnect = RECONNECT,
    jobs: batch_options.Jobs = None,
    scheduler: batch_options.Scheduler = None,
    threads: options.Threads = None,
) -> None:
    """Find a model's objects in images, videos, cameras and streams."""
    from sightword.batches.detecting import Detecting
    from sightword.batches.runner import Workers, run_batch
    from sightword.batches.task import Item
    from sightword.cli.results_file import results_to
    from sightword.cli.searching import Search
    from sightword.io.labels import load_listing
    from sightword.io.output_kinds import DETECTIONS
    from sightword.io.outputs import claim
    from sightword.io.prelabels import Prelabels
    from sightword.io.results import ResultWriter, result_writer
    from sightword.io.sources import Live, is_video, picture_paths, sort_sources
    from sightword.refine.space import Locator, parse_sizes

    # What would fail for every source fails once, before anything is written.
    if count and format == "coco":
        raise SettingError("COCO results cannot hold counts; use table, jsonl or csv")
    detector, named = options.load_detector(model, resolution), sort_sources(sources, draw)
    workers = Workers(jobs, scheduler, threads)
    lens, sizes = sightword.Camera.load(camera) if camera else None, parse_sizes(size or ())
    Locator.of(detector.model, lens, sizes)
    everything: list[Path | Live] = [*named.files, *named.live]
    images = [path for path in named.files if not is_video(path)]
    has_video = len(images) < len(everything)
    for error in named.errors:
        complain(error)
    if not everything:
        raise typer.Exit(1)
    if ids_from and has_video:
        raise SettingError("--ids-from applies to images only, not to video")
    if labels and has_video:
        raise SettingError("--labels applies to images only, not to video")
    if labels and labels.resolve() in (path.resolve() for path in (output, draw) if path):
        raise SettingError(f"{labels}: --labels needs a name of its own")
    prelabels = Prelabels(labels, detector.names) if labels else None
    if track and not has_video:
        raise SettingError("--track needs a video, a camera or a stream")
    if has_video and (jobs is not None or scheduler):
        note("only images are shared between workers; video runs in this process")
    truth = options.noted(load_listing(ids_from, held_out=True)) if ids_from else None
    drawings = picture_paths(everything, draw, note) if draw else []
    pictures = dict(zip(everything, drawings, strict=False))
    inputs = [Path(model), camera, *named.files, *(truth.label_files if truth else ())]
    results = claim(output, DETECTIONS, inputs) if output else None
    if output and output.resolve() in (picture.resolve() for picture in drawings):
        raise SettingError(f"{output}: --draw writes a file of that name too")
    if draw:
        options.make_folder(draw)

    def make_writer(file: IO[str]) -> ResultWriter:
        return result_writer(format, file, detector.names, truth, count, track, masks, bool(lens))

    task = Detecting(detector, min_score, resolution, masks, lens, sizes)
    # Masks and 3-D poses need each frame's own search.
    sparing = track and not (search_all or masks or lens)
    search = Search(task, named, pictures, track, sparing, reconnect, prelabels)
    items = [Item(path, pictures.get(path)) for path in images]
    with (
        Interrupts() as interrupts,
        run_batch(task, items, workers, output, note) as batch,
    ):
        with (
            progress_bars(bool(output) or not sys.stdout.isatty()) as progress,
            results_to(results, has_video, make_writer) as writer,
        ):
            search.run(batch.outcomes, writer, interrupts, progress)
        if interrupts.status:
            raise batch_options.stopped(interrupts.status, batch.resumable)
        if prelabels:
            prelabels.save()
        batch.finish()
    if search.failed or named.errors:
        raise typer.Exit(1)
