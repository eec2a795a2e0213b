"""``hmax show``."""

from pathlib import Path
from typing import Annotated

import typer

import sightword
from sightword.cli import options
from sightword.cli.console import say


def show(
    model: options.Model,
    image: Annotated[Path, typer.Argument(metavar="IMAGE", help="The image to look at.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Write the pictures here.")
    ],
    patch: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Outline this patch; may be repeated.")
    ] = None,
    threads: options.Threads = None,
) -> None:
    """Draw the filters, an image's layers, and where the patches matched."""
    from sightword.hmax.pictures import draw_filters, draw_layers, draw_matches
    from sightword.io.images import write_image
    from sightword.io.output_kinds import DRAWING
    from sightword.io.outputs import claim

    hmax, rgb = sightword.HMAX.load(model), sightword.read_image(image)
    pictures = {
        output / "filters.png": draw_filters(hmax),
        output / "layers.png": draw_layers(hmax, rgb),
        output / "matches.png": draw_matches(hmax, rgb, patch or ()),
    }
    drawings = [claim(path, DRAWING, [model, image]) for path in pictures]
    for drawing, picture in zip(drawings, pictures.values(), strict=True):
        write_image(drawing, picture)
    say(f"Wrote {', '.join(path.name for path in pictures)} to {output}")
