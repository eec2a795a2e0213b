"""``explain``."""

from pathlib import Path
from typing import Annotated

import typer

import sightword
from sightword.cli import options
from sightword.cli.console import say


def explain(
    model: options.Model,
    image: Annotated[Path, typer.Argument(metavar="IMAGE", help="The image to explain.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="PICTURE", help="File to write.")
    ],
    objects: Annotated[
        list[str] | None,
        typer.Option("--object", metavar="NAME", help="Show only this object. Repeatable."),
    ] = None,
    min_score: options.MinScore = None,
    resolution: options.Resolution = None,
    threads: options.Threads = None,
) -> None:
    """Draw the features that voted for each detection, and each object's vote map."""
    from sightword.io.images import write_image
    from sightword.io.output_kinds import DRAWING
    from sightword.io.outputs import claim

    drawing = claim(output, DRAWING, [model, image])
    detector = sightword.Detector.load(model)
    picture = detector.explain(image, min_score, objects=objects or (), resolution=resolution)
    write_image(drawing, picture)
    say(f"Wrote {output}.")
