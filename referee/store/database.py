"""The SQLite file: its schema, its format version, and transactions that survive a crash or a full disk."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from referee.errors import DiskFullError, NewerFormatError, RefereeError
from referee.store.reserve import Reserve

T = TypeVar("T")


def _spare_copy(table: str, columns: str, *key: str) -> str:
    """A script that makes `spare_<table>`, and the triggers that keep it equal to `table`."""
    new, old = (" AND ".join(f"{column} = {row}.{column}" for column in key) for row in ("new", "old"))
    copy = f"INSERT OR REPLACE INTO spare_{table} SELECT * FROM {table}"
    return f"""
    CREATE TABLE spare_{table} ({columns}, PRIMARY KEY ({", ".join(key)}));
    {copy};
    CREATE TRIGGER {table}_added AFTER INSERT ON {table} BEGIN {copy} WHERE {new}; END;
    CREATE TRIGGER {table}_changed AFTER UPDATE ON {table} BEGIN {copy} WHERE {new}; END;
    CREATE TRIGGER {table}_deleted AFTER DELETE ON {table} BEGIN DELETE FROM spare_{table} WHERE {old}; END;
    """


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
    """
    ALTER TABLE games ADD COLUMN chosen INTEGER NOT NULL DEFAULT 0;
    UPDATE games SET chosen = id WHERE origin IN ('play', 'demo');
    CREATE INDEX games_by_choice ON games (chosen);
    """,
    # From format 3 every row but a thumbnail is kept twice, so that a damaged page loses nothing of a game.
    """
    ALTER TABLE games ADD COLUMN won_at REAL NOT NULL DEFAULT 0;
    UPDATE games SET won_at = active_at WHERE finished;
    """
    + _spare_copy("games", "id INTEGER, origin, began_at, active_at, finished, disputed, chosen, won_at", "id")
    + _spare_copy("recordings", "id INTEGER, source, began_at", "id")
    + _spare_copy("events", "game INTEGER, position INTEGER, recording, name, fields", "game", "position")
    + _spare_copy("clips", "id INTEGER, game, fields", "id"),
)
FORMAT_VERSION = len(MIGRATIONS)
WAIT_FOR_LOCK_S = 5.0  # a backup program's look at the file is over by then


class DamagedError(RefereeError):
    """The database, or one game's record in it, cannot be read."""


def refuse_newer(path: Path) -> None:
    """Reads the version from the file's header, since SQLite may write to a database merely by opening it."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        header = file.read(64)
    if header.startswith(b"SQLite format 3") and (version := int.from_bytes(header[60:])) > FORMAT_VERSION:
        raise NewerFormatError(
            f"The data in {path.parent} is from a newer referee (format {version}; this one reads {FORMAT_VERSION}). "
            "Update the referee, or choose another folder with --data."
        )


def migrate(connection: sqlite3.Connection, to_version: int = FORMAT_VERSION) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    for number, script in enumerate(MIGRATIONS[version:to_version], version + 1):
        connection.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")


class Database:
    """One connection, which any thread may use. Opening a damaged file raises `DamagedError` and changes nothing."""

    def __init__(self, path: Path, reserve: Reserve) -> None:
        self._path, self._reserve = path, reserve
        self._lock = threading.RLock()
        with self._explained():
            self._connection = sqlite3.connect(path, WAIT_FOR_LOCK_S, check_same_thread=False)
        try:
            if self.read("PRAGMA quick_check(1)") != [("ok",)]:
                raise DamagedError(f"{path} is damaged.")
            self.read("PRAGMA foreign_keys = ON")
            self.read("PRAGMA secure_delete = ON")
            self.transact(migrate)
        except RefereeError:
            self.close()
            raise

    def read(self, query: str, *values: object) -> Sequence[Any]:
        with self._lock, self._explained():
            return self._connection.execute(query, values).fetchall()

    def write(self, statement: str, *values: object) -> int:
        """Returns the id of the row, if it made one."""
        return self.transact(lambda connection: connection.execute(statement, values).lastrowid or 0)

    def transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Do all of `work` or none. It is on the disk when this returns, unless it is part of another transaction."""

        def attempt() -> T:
            with self._explained(), self._connection:
                self._connection.execute("BEGIN")
                return work(self._connection)

        with self._lock:
            return work(self._connection) if self._connection.in_transaction else self._reserve.spend_if_needed(attempt)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turns SQLite's errors into what the family can do about them."""
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # these are our own mistakes
        except sqlite3.DatabaseError as error:
            # Python itself raises an error with no code, for text that is not UTF-8.
            match getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF:
                case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                    raise DamagedError(f"Part of {self._path.name} is damaged, and cannot be read.") from error
                case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                    raise RefereeError(f"Another program has locked {self._path.name}. Close it.") from error
                case sqlite3.SQLITE_FULL:
                    raise DiskFullError("The disk is full, so the game cannot be saved. Free some space.") from error
            raise RefereeError(f"Cannot use {self._path.name}: {error}. Check the data folder.") from error
