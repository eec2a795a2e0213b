"""Where the results of ``detect`` go."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from typing import IO

from sightword.errors import OutputError
from sightword.io.atomic import atomic_write
from sightword.io.outputs import Output
from sightword.io.results import ResultWriter


@contextmanager
def results_to(
    output: Output | None, growing: bool, make_writer: Callable[[IO[str]], ResultWriter]
) -> Iterator[Callable[[], ResultWriter]]:
    """Gives the writer on request, so that a file is not touched before there is a result.

    A file that is ``growing`` can be read while it is written.
    """
    with ExitStack() as opened:

        @cache
        def writer() -> ResultWriter:
            file: IO[str] = sys.stdout
            if output:
                file = opened.enter_context(_grow(output) if growing else atomic_write(output, "w"))
            return opened.enter_context(closing(make_writer(file)))

        if output is None:
            writer()  # a pipe gets its header, or its empty list, in any case
        yield writer


@contextmanager
def _grow(output: Output) -> Iterator[IO[str]]:
    output.check()
    try:
        output.path.parent.mkdir(parents=True, exist_ok=True)
        with output.path.open("w", encoding="utf-8", newline="") as file:
            yield file
    except OSError as error:
        raise OutputError(f"{output}: cannot write: {error.strerror or error}") from error
