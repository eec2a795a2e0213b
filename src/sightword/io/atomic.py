"""Write a file so that it is either the old one or the whole new one, never a part."""

from __future__ import annotations

import os
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Literal

from sightword.errors import OutputError
from sightword.io.output_kinds import Kind
from sightword.io.outputs import Output, refusal

DRAFT_PREFIX = ".sightword-"


@contextmanager
def atomic_write(
    path: str | os.PathLike[str], mode: Literal["wb", "w"] = "wb"
) -> Iterator[IO[Any]]:
    """Open a stream whose content replaces ``path`` only if the block ends without an error.

    Missing folders are made. Mode ``"w"`` writes UTF-8. An ``OSError`` becomes an `OutputError`.
    An `Output` gets its kind's mark, and replaces only a file of that kind.
    """
    output = path if isinstance(path, Output) else None
    path = Path(path)
    text: dict[str, Any] = {"encoding": "utf-8", "newline": ""} if mode == "w" else {}
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device such as /dev/null must be written to, not replaced.
            with path.open(mode, **text) as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))  # a link keeps pointing at the new file
        if target.exists() and not os.access(target, os.W_OK):
            raise OutputError(f"{path}: cannot write: the file is read-only")
        if not target.parent.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
        temporary = target.with_name(f"{DRAFT_PREFIX}{secrets.token_hex(8)}.tmp")
        # Not tempfile: its files are private, whatever the umask.
        stream = temporary.open(mode.replace("w", "x"), **text)
        try:
            with stream:
                if target.exists():
                    shutil.copymode(target, temporary)
                yield stream
                if output and output.kind.mark:
                    stream.seek(0, os.SEEK_END)
                    stream.write(output.kind.mark)
                stream.flush()
                os.fsync(stream.fileno())
            if output:
                output.check()
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(f"{path}: cannot write: {error.strerror or error}") from error


@contextmanager
def atomic_folder(folder: Path, kind: Kind) -> Iterator[Path]:
    """Give a hidden folder, whose content goes into ``folder`` only if the block ends well.

    If any of it would replace a file that is not of the ``kind``, nothing is moved.
    """
    try:
        target = Path(os.path.realpath(folder))
        home = target if target.exists() else target.parent  # the folder may be a disk of its own
        home.mkdir(parents=True, exist_ok=True)
        draft = home / f"{DRAFT_PREFIX}{zlib.crc32(os.fsencode(target.name)):08x}"
        with _lock_file(draft.with_suffix(".lock")):
            shutil.rmtree(draft, ignore_errors=True)  # what a killed run left
            draft.mkdir()
            try:
                yield draft
                for new, place in list(_moves(draft, target, kind)):
                    shutil.move(new, place)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise OutputError(f"{folder}: cannot write: {error.strerror or error}") from error


def _moves(new: Path, place: Path, kind: Kind) -> Iterator[tuple[Path, Path]]:
    if new.is_dir() and place.is_dir():
        for entry in sorted(new.iterdir()):
            yield from _moves(entry, place / entry.name, kind)
    elif not place.exists() or (new.is_file() and place.is_file() and kind.recognises(place)):
        yield new, place
    else:
        raise refusal(place, kind)


@contextmanager
def locked(path: str | os.PathLike[str]) -> Iterator[None]:
    """Wait for other writers of a file, so that reading, changing and writing it loses nothing.

    Taken before long work, it also finds out early that the folder cannot be written to.
    """
    with ExitStack() as held:
        try:
            if Path(path).is_dir():
                raise OutputError(f"{path}: is a folder, not a file")
            if Path(path).is_file() or not Path(path).exists():  # not a device or a pipe
                target = Path(os.path.realpath(path))
                if not target.parent.exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                held.enter_context(_lock_file(target.with_name(f".{target.name}.lock")))
        except OSError as error:
            raise OutputError(f"{path}: cannot write: {error.strerror or error}") from error
        yield


@contextmanager
def _lock_file(path: Path) -> Iterator[None]:
    """Hold a lock on a file that exists only meanwhile."""
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(path):
            yield
        with suppress(OSError):  # Windows refuses to delete a file that the next holder has open
            path.unlink()
        return
    import fcntl

    while True:
        with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666), "rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            # The last holder deleted the file that we waited on, and newcomers lock a new one.
            if not _is_at(file, path):
                continue
            try:
                yield
            finally:
                with suppress(OSError):
                    path.unlink()
            return


def _is_at(file: IO[bytes], path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(file.fileno()), path.stat())
    except FileNotFoundError:
        return False
