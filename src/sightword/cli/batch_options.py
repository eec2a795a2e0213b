"""Options of the commands that work through many images, and how those commands end."""

from typing import Annotated

import typer

from sightword.cli.console import say

Jobs = Annotated[
    int | None,
    typer.Option(min=0, metavar="N", help="Share the images between N processes; 0: one per core."),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Share the images between a Dask cluster's workers."),
]


def stopped(status: int, resumable: bool) -> typer.Exit:
    """The end of a command that a signal cut short."""
    say("Stopped. Run the same command again to resume." if resumable else "Stopped.")
    return typer.Exit(status)
