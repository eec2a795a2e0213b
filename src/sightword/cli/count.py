"""``count``."""

from __future__ import annotations

import json
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import sightword
from sightword.cli import options
from sightword.cli.console import complain, note, print_table, progress_bars
from sightword.cli.interrupts import Interrupts
from sightword.errors import OutputError, SettingError, SightwordError
from sightword.video.defaults import MIN_FRAMES, PATIENCE, RECONNECT

if TYPE_CHECKING:
    from sightword.io.sources import Live


def count(
    model: options.ModelBeforeSource,
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A video, a camera number or a stream address.")
    ],
    line: Annotated[
        list[str] | None,
        typer.Option(
            metavar="X0,Y0,X1,Y1",
            help="Count crossings. Drawn from top to bottom, forward is from left to right.",
        ),
    ] = None,
    zone: Annotated[
        list[str] | None,
        typer.Option(metavar="X,Y,X,Y,X,Y...", help="Count and time the stays in this polygon."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the totals as JSON.")] = False,
    events: Annotated[
        bool, typer.Option("--events", help="Print each event as a JSON line, also for a file.")
    ] = False,
    draw: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the video with its counts here.")
    ] = None,
    min_score: options.MinScore = None,
    min_frames: Annotated[
        int, typer.Option(min=1, help="Count a copy once it has been found in this many frames.")
    ] = MIN_FRAMES,
    patience: Annotated[
        int, typer.Option(min=0, metavar="FRAMES", help="How long a hidden copy is remembered.")
    ] = PATIENCE,
    search_all: options.SearchAll = False,
    resolution: options.Resolution = None,
    reconnect: options.Reconnect = RECONNECT,
    threads: options.Threads = None,
) -> None:
    """Count the copies that a video, camera or stream shows, at lines and in zones.

    A live source prints each event as a JSON line, and the totals on Ctrl-C.
    """
    from sightword.hypotheses import THRESHOLD
    from sightword.io.sources import Live, picture_paths
    from sightword.video.counting.counter import WEAK
    from sightword.video.watching import Ending, Watch, every_frame, newest_frames

    threshold = THRESHOLD if min_score is None else min_score
    counter = sightword.Counter(
        line or (), zone or (), min_frames=min_frames, min_score=threshold, patience=patience
    )
    detector, place = options.load_detector(model, resolution), _one_video(source)
    picture = picture_paths([place], draw, note)[0] if draw else None
    if draw:
        options.make_folder(draw)

    def detect(image: Any) -> sightword.Detections:
        return detector.detect(image, WEAK * threshold, resolution=resolution)

    watch = Watch(place, picture, reconnect, note)
    video = watch.video
    if isinstance(place, Live):
        frames = newest_frames([watch], detect)
    else:
        frames = every_frame(watch, detect, None if search_all else threshold)
    errors: list[SightwordError] = []
    with Interrupts() as interrupts, closing(watch), closing(frames):
        with progress_bars(not (events and sys.stdout.isatty())) as progress:
            for step in interrupts.until_stopped(frames):
                if isinstance(step, Ending):
                    errors += filter(None, [step.error])
                    continue
                events |= video.live
                for event in counter.update(step.found, step.frame.time):
                    if events:
                        print(json.dumps(event.to_dict()), flush=True)
                if video.length:
                    progress("Counting", step.frame.number + 1, video.length)
                if picture and (tracked := counter.tracked) is not None:
                    try:
                        watch.draw(step.frame, tracked[tracked.scores >= threshold], counter)
                    except OutputError as error:  # the count matters more than its picture
                        errors.append(error)
        # Before the drawn video is finished, which takes a while and can fail.
        if counter.tracked is not None or not errors:
            _print_totals(counter.totals(), as_json or events)
        for failure in errors:
            complain(failure)
    raise typer.Exit(interrupts.status or int(bool(errors)))


def _one_video(source: str) -> Path | Live:
    from sightword.io.images import is_image_name
    from sightword.io.sources import sort_sources

    named = sort_sources([source])
    if named.errors:
        raise named.errors[0]
    places: list[Path | Live] = [*named.files, *named.live]
    if any(map(is_image_name, named.files)):
        raise SettingError(f"{source}: count needs a video; for images, use detect --count")
    if len(places) > 1:
        raise SettingError(f"{source}: holds {len(places)} videos; count takes one at a time")
    return places[0]


def _print_totals(totals: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(totals), flush=True)
        return
    rows = [("seen", totals["seen"])]
    for number, line in enumerate(totals["lines"]):
        rows += [(f"line {number} {way}", counts) for way, counts in line.items()]
    for number, zone in enumerate(totals["zones"]):
        rows += [(f"zone {number} {what}", zone[what]) for what in ("inside", "entered")]
    names = sorted({name for _, counts in rows for name in counts})
    if not names:
        print("nothing was seen")
        return
    cells = [[title, *(counts.get(name, 0) for name in names)] for title, counts in rows]
    for number, zone in enumerate(totals["zones"]):
        for what in ("mean", "longest"):
            stays = (zone["seconds"].get(name, {}).get(what) for name in names)
            cells.append([f"zone {number} {what} stay, s", *stays])
    print_table(["", *names], cells)
