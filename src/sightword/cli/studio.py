"""``studio``."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import sightword
from sightword.cli import options
from sightword.cli.console import note, say
from sightword.extras import require


def studio(
    model: Annotated[
        Path,
        typer.Argument(metavar="[MODEL]", help="A model file; made when you first teach, if new."),
    ] = Path("studio.sightword"),
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8765,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any other needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(envvar="SIGHTWORD_TOKEN", help="A secret that every API request must carry."),
    ] = None,
    preset: Annotated[
        str | None, typer.Option(metavar="default|accurate", help="The method of a new model.")
    ] = None,
    effort: Annotated[
        float | None,
        typer.Option(metavar="FACTOR", help="For a new model: 0.3 is quick, 3 is thorough."),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Don't open the page.")] = False,
    threads: options.Threads = None,
) -> None:
    """Teach and try a detector in the browser, and serve it over HTTP."""
    for module in ("fastapi", "uvicorn", "python_multipart"):
        require(module, "studio")
    import threading
    import webbrowser

    from sightword.studio.project import Project
    from sightword.studio.server import serve

    settings = {} if effort is None else {"effort": effort}
    project = Project(model.absolute(), sightword.Detector(preset or "default", 0, **settings))
    if project.now.revision and (preset or settings):
        note(f"{model} exists, and keeps its own preset and effort")

    def ready(address: str) -> None:
        say(f"The studio is at {address}")
        say(f"Every change is saved to {model}. Press Ctrl-C to stop.")
        if not no_browser and sys.stderr.isatty():
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(project, host, port, token, ready, say)
