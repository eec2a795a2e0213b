"""What the commands show: messages and progress on standard error, tables on standard output."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

from sightword.io.text import printable
from sightword.progress import Progress, silent


def say(message: object) -> None:
    print(printable(str(message)), file=sys.stderr)


def note(message: str) -> None:
    say(f"note: {message}")


def complain(error: object) -> None:
    say(f"error: {error}")


def show_compiling() -> None:
    """The first run compiles for a minute, which would pass for a hang."""

    class Saying(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            say(record.getMessage())  # to whatever is standard error by then, such as a bar's own

    log = logging.getLogger("sightword.compiling")
    log.setLevel(logging.INFO)
    log.handlers = [Saying()]


@contextmanager
def progress_bars(wanted: bool = True) -> Iterator[Progress]:
    """A bar for the current stage, where standard error is a terminal."""
    if not (wanted and sys.stderr.isatty()):
        yield silent
        return
    from rich import console, progress

    terminal = console.Console(stderr=True)
    with progress.Progress(console=terminal, transient=True, redirect_stdout=False) as bars:
        task, shown = bars.add_task("Starting", total=None), ""

        def report(stage: str, done: int, total: int) -> None:
            nonlocal shown
            if stage != shown:
                shown = stage
                bars.reset(task, description=stage, total=total)
            bars.update(task, completed=done, total=total)

        yield report


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[Any]], file: IO[str] | None = None
) -> None:
    """Aligned columns: text to the left, numbers to the right, and a dash for None."""
    from rich.cells import cell_len

    body = list(rows)
    is_text = [any(isinstance(row[i], str) for row in body) for i in range(len(headings))]
    lines = [list(headings), *([_cell(value) for value in row] for row in body)]
    widths = [max(cell_len(line[i]) for line in lines) for i in range(len(headings))]
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [c + g if left else g + c for c, g, left in zip(line, gaps, is_text, strict=True)]
        print("  ".join(cells).rstrip(), file=file)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) < 10 else f"{value:.1f}"
    return "-" if value is None else printable(str(value))
