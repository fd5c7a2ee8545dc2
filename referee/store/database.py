"""The SQLite file: its schema, its format version, and transactions that survive a crash or a full disk."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from referee.errors import RefereeError

T = TypeVar("T")

# Entry n takes a data folder from format n to n + 1. A released entry is never changed.
MIGRATIONS = (
    """
    CREATE TABLE games (id INTEGER PRIMARY KEY AUTOINCREMENT, origin TEXT NOT NULL, began_at REAL NOT NULL,
                        active_at REAL NOT NULL, finished INTEGER NOT NULL DEFAULT 0,
                        disputed INTEGER NOT NULL DEFAULT 0);
    CREATE INDEX games_for_review ON games (disputed, id);
    CREATE TABLE recordings (id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, began_at REAL NOT NULL);
    CREATE TABLE events (game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE, position INTEGER NOT NULL,
                         recording INTEGER NOT NULL REFERENCES recordings, name TEXT NOT NULL, fields TEXT NOT NULL,
                         PRIMARY KEY (game, position));
    CREATE TRIGGER events_are_final BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
    CREATE TABLE thumbnails (id INTEGER PRIMARY KEY AUTOINCREMENT,
                             game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE, jpeg BLOB NOT NULL);
    CREATE INDEX thumbnails_of_game ON thumbnails (game);
    CREATE TABLE clips (id INTEGER PRIMARY KEY AUTOINCREMENT, game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
                        fields TEXT NOT NULL);
    CREATE INDEX clips_of_game ON clips (game);
    """,
)
FORMAT_VERSION = len(MIGRATIONS)
RESERVE_BYTES = 2_000_000  # room for many evenings of events, given up when the disk fills


def refuse_newer(path: Path) -> None:
    """Reads the version from the file's header, since SQLite may write to a database merely by opening it."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        header = file.read(64)
    if header.startswith(b"SQLite format 3") and (version := int.from_bytes(header[60:])) > FORMAT_VERSION:
        raise RefereeError(
            f"The data in {path.parent} is from a newer referee (format {version}; this one reads {FORMAT_VERSION}). "
            "Update the referee, or choose another folder with --data."
        )


class Database:
    """One connection, which any thread may use."""

    def __init__(self, path: Path) -> None:
        self._path, self._reserve = path, path.with_name("reserve")
        self._lock = threading.RLock()
        try:
            self._connection = sqlite3.connect(path, check_same_thread=False)
            self._connection.execute("PRAGMA foreign_keys = ON")
            self._connection.execute("PRAGMA secure_delete = ON")
            (version,) = self._connection.execute("PRAGMA user_version").fetchone()
            for number, script in enumerate(MIGRATIONS[version:], version + 1):
                self._connection.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")
        except sqlite3.Error as error:
            raise RefereeError(f"Cannot open {path}: {error}. Choose another folder with --data.") from error
        if not self._reserve.exists():
            with suppress(OSError):
                self._reserve.write_bytes(b"\xff" * RESERVE_BYTES)

    def read(self, query: str, *values: object) -> Sequence[Any]:
        with self._lock:
            return self._connection.execute(query, values).fetchall()

    def write(self, statement: str, *values: object) -> int:
        """Returns the id of the row, if it made one."""
        return self.transact(lambda connection: connection.execute(statement, values).lastrowid or 0)

    def transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Do all of `work` or none. It is on the disk when this returns."""
        with self._lock:
            try:
                with self._connection:
                    return work(self._connection)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_FULL or not self._reserve.exists():
                    raise RefereeError(f"Cannot save to {self._path}: {error}. Free some space.") from error
            self._reserve.unlink()
            return self.transact(work)

    def close(self) -> None:
        with self._lock:
            self._connection.close()
