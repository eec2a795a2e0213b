"""``eval``."""

import json
from pathlib import Path
from typing import Annotated

import typer

import sightword
from sightword.cli import options
from sightword.cli.console import note, print_table, progress_bars, say


def evaluate(
    model: options.Model,
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A label file, or a folder.")],
    as_json: options.Json = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Write a page of curves and the worst mistakes."),
    ] = None,
    resolution: options.Resolution = None,
    split: options.Split = None,
    skip_missing: options.SkipMissing = False,
    orientation: options.Orientation = None,
    bbox: options.Bbox = None,
    threads: options.Threads = None,
) -> None:
    """Measure a model on labelled photos that it was not trained on."""
    from sightword.evaluation.figures import HEADINGS
    from sightword.io.output_kinds import REPORT
    from sightword.io.outputs import claim

    detector = sightword.Detector.load(model)
    labelled = options.load_data([data], split, skip_missing, orientation, bbox, held_out=True)
    page = claim(report, REPORT, [model, *labelled.files]) if report else None
    with progress_bars() as progress:
        result = sightword.evaluate(detector, labelled, resolution=resolution, progress=progress)
    if page:
        result.save_report(page, f"{model.name} on {data.absolute().name}")
        say(f"Wrote {report}")
    if result.unknown:
        note(f"the model does not know {', '.join(result.unknown)}; they count as missed")
    if as_json:
        print(json.dumps(result.to_dict(), indent=2))
        return
    print_table(HEADINGS, [list(vars(row).values()) for row in result.objects])
    print(f"\n{len(labelled)} images: AP50 {result.ap50:.3f}, AP {result.ap:.3f}")
    print(
        f"At the learned thresholds: precision {result.precision:.3f}, recall {result.recall:.3f}, "
        f"F1 {result.f1:.3f}, count error {result.count_error:.2f} per image"
    )
