"""Keep a run's results beside its output until it ends, so that another run can resume it."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sightword
from sightword.batches.task import Item
from sightword.errors import OutputError


class Journal:
    """Results by image. Each is stored whole or not at all, even if the process is killed."""

    def __init__(self, database: sqlite3.Connection, fingerprint: str) -> None:
        self._database = database
        self.finished = False
        # An exclusive lock also spares the log its shared memory, which network disks lack.
        database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
            "PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, task TEXT, result BLOB);"
        )
        self._task = f"{sightword.__version__} {fingerprint}"
        self.discarded = database.execute(
            "DELETE FROM results WHERE task != ?", [self._task]
        ).rowcount

    @staticmethod
    def key(item: Item) -> str | None:
        """Changes when the file does. None for a file that is missing."""
        try:
            status = item.path.stat()
        except OSError:
            return None
        places = [path and os.path.realpath(path) for path in item]
        return json.dumps([*places, status.st_size, status.st_mtime_ns])

    def get(self, key: str | None) -> bytes | None:
        row = self._database.execute("SELECT result FROM results WHERE key = ?", [key]).fetchone()
        return row and row[0]

    def put(self, key: str, result: bytes) -> None:
        self._database.execute("REPLACE INTO results VALUES (?, ?, ?)", [key, self._task, result])

    def __len__(self) -> int:
        return self._database.execute("SELECT count(*) FROM results").fetchone()[0]


def journal_path(output: Path) -> Path:
    return output.with_name(f".{output.name}.resume")


@contextmanager
def open_journal(output: Path, fingerprint: str) -> Iterator[Journal]:
    """The journal of an output file. It is deleted if it ends up ``finished``, or empty."""
    path, spent = journal_path(output), False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"{output}: cannot write: {error.strerror}") from error
    try:
        with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as database:
            journal = Journal(database, fingerprint)
            try:
                yield journal
            except BaseException:
                spent = not len(journal)
                raise
            spent = journal.finished or not len(journal)
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise OutputError(f"{output}: another run is writing it") from error
        if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise OutputError(f"{path}: is damaged; delete it to start afresh") from error
        raise OutputError(f"{output}: cannot write: {error}") from error
    finally:
        if spent:
            path.unlink(missing_ok=True)
