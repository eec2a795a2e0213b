"""The ``sightword`` command. Commands import the library when they run, so help is instant."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

import sightword
from sightword.cli import count, demo, detect, evaluate, explain, hmax, info, studio, teach
from sightword.cli.console import complain, show_compiling
from sightword.errors import SettingError, SightwordError, is_out_of_memory

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(demo.demo)
app.command()(teach.train)
app.command()(teach.add)
app.command()(teach.remove)
app.command()(teach.rename)
app.command()(info.info)
app.command()(detect.detect)
app.command()(count.count)
app.command("eval")(evaluate.evaluate)
app.command()(explain.explain)
app.command()(studio.studio)
app.add_typer(hmax.app, name="hmax")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"sightword {sightword.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Learn your own objects from a few photos, and find them in cluttered images."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Exit status: 0 done, 1 some input failed, 2 wrong usage."""
    gc.set_threshold(700, 10, 200)  # full collections during the imports delay the first result
    if arguments is None:
        show_compiling()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected, it holds what -o would. Windows' own code page lacks most letters.
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        try:
            app(arguments, prog_name="sightword")
        finally:
            print(end="", flush=True)  # so that a full disk shows here, and not as Python exits
    except SightwordError as error:
        complain(error)
        sys.exit(2 if isinstance(error, SettingError) else 1)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # the reader, such as head, has seen enough
            cause = error.strerror or error
            complain(f"{error.filename}: {cause}" if error.filename else cause)
        if not error.filename:  # drop what standard output could not take
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        complain("out of memory; use a lower --resolution, fewer --threads or fewer images")
        sys.exit(1)
