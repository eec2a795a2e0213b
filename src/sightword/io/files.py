"""Walk the folders that users bring, without the files that their systems left there."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from sightword.errors import DataError

_SYSTEM_FOLDERS = frozenset({"__MACOSX", "@eaDir", "__pycache__"})


def list_files(folder: str | os.PathLike[str], recursive: bool = False) -> list[Path]:
    """The files in a folder, sorted, without hidden files and system folders."""
    try:
        return sorted(_walk(Path(folder), recursive, ancestors=frozenset()))
    except OSError as error:
        where = error.filename or folder
        raise DataError(f"{where}: cannot list the folder: {error.strerror}") from error


def _walk(folder: Path, recursive: bool, ancestors: frozenset[str]) -> Iterator[Path]:
    real = os.path.realpath(folder)
    if real in ancestors:  # links are followed, but not round a loop
        return
    for path in folder.iterdir():
        if path.name.startswith(".") or path.name in _SYSTEM_FOLDERS:
            continue
        if not path.is_dir():
            yield path
        elif recursive:
            yield from _walk(path, recursive, ancestors | {real})
