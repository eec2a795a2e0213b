"""``demo``."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from sightword.cli import options
from sightword.cli.console import progress_bars, say
from sightword.presets import PRESETS


def demo(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Folder to write.")
    ] = Path("sightword-demo"),
    preset: Annotated[str, typer.Option(metavar="|".join(PRESETS), help="The method.")] = "default",
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Make sample scenes, learn their objects, find them in new scenes and draw the result."""
    from sightword.demo.folder import demo_folder
    from sightword.demo.run import MODEL_NAME, run_demo

    say("Drawing objects and learning them. The first run also compiles, which takes longer.")
    with demo_folder(output) as draft, progress_bars() as progress:
        lines = run_demo(draft, preset, seed, progress)
    print(*lines, sep="\n")
    print(f"Look at {output / 'demo.jpg'}, and at the pictures in {output / 'found'}. Then try:")
    print(" ", shlex.join(["sightword", "detect", str(output / MODEL_NAME), str(output / "test")]))
