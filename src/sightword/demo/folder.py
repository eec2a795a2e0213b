"""The demo's folder, whose marker lists the files that a later demo may replace."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sightword.errors import OutputError
from sightword.io.atomic import atomic_folder
from sightword.io.output_kinds import DRAWING, Kind

_MARKER = ".sightword-demo"
_HEADING = "Made by `sightword demo`, which may overwrite the files that have these checksums."
_PARTS = ("objects", "parts", "train", "train.json", "test", "test.json", "found", "demo.jpg")


@contextmanager
def demo_folder(folder: Path) -> Iterator[Path]:
    """A draft to fill, which then goes into ``folder``."""
    marker = folder / _MARKER
    for part in _PARTS:  # nor should the demo's pictures mingle with the user's
        if (folder / part).exists() and not marker.exists():
            raise OutputError(f"{folder / part}: already exists; give the demo another folder")
    made = set(re.findall(r"[0-9a-f]{64}", marker.read_text("latin-1") if marker.exists() else ""))
    whole = marker.exists() and not made  # a marker without a list stands for the whole folder

    def is_ours(path: Path) -> bool:
        return whole or path.name == _MARKER or DRAWING.recognises(path) or _checksum(path) in made

    with atomic_folder(folder, Kind("demo file", is_ours)) as draft:
        yield draft
        made |= {_checksum(path) for path in draft.rglob("*") if path.is_file()}
        (draft / _MARKER).write_text("\n".join([_HEADING, *sorted(made), ""]), "ascii")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
