"""Setting a damaged file aside, and copying what can still be read out of a damaged database."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from referee.errors import RefereeError
from referee.media.files import replacing
from referee.store.database import migrate
from referee.store.games import Origin

PAGE_BYTES = 4096  # SQLite's default, which no release has changed
TABLE_LEAF = 0x0D  # the first byte of a page that holds rows: https://sqlite.org/fileformat2.html#b_tree_pages
MOST_COLUMNS = 8

Row = tuple[Any, ...]

# A game whose own row was lost is listed again from its events.
_MEND = """
    INSERT OR IGNORE INTO recordings (id, source, began_at) SELECT recording, 'unknown', strftime('%s') FROM events;
    INSERT OR IGNORE INTO games (id, origin, began_at, active_at, chosen)
        SELECT game, 'play', began_at, began_at, game FROM events JOIN recordings ON recordings.id = recording;
    DELETE FROM clips WHERE game NOT IN (SELECT id FROM games);
    DELETE FROM thumbnails WHERE game NOT IN (SELECT id FROM games);
"""


def set_aside(path: Path) -> Path:
    """Rename a damaged file to a name that nothing reads or replaces, and return that."""
    names = (f"{path.stem}.damaged-{time.strftime('%Y-%m-%d')}-{number}{path.suffix}" for number in count(1))
    kept = next(kept for kept in map(path.with_name, names) if not kept.exists())
    try:
        return path.rename(kept)
    except OSError as error:
        raise RefereeError(f"{path} is damaged and cannot be set aside: {error.strerror}. Move it away.") from error


def rescue_database(path: Path) -> Path:
    """Replace a damaged database by a sound one with every row that can be read. Returns where the old one is kept."""
    with replacing(path) as partial:
        try:
            with closing(sqlite3.connect(partial)) as sound:
                migrate(sound)
                for row in _readable_rows(path):
                    _restore(sound, row)
                lost = """INSERT OR IGNORE INTO events VALUES (?, ?, 0, 'lost', '{"t": 0}')"""
                sound.executemany(lost, _last_positions(path))
                sound.executescript(_MEND)
        except sqlite3.Error as error:
            raise RefereeError(f"{path} is damaged, and saving what is left of it failed: {error}.") from error
        return set_aside(path)


def _restore(sound: sqlite3.Connection, row: Row) -> None:
    """A page does not say whose it is, but each table's rows have their own types. A spare copy's are the same."""
    match row:
        case (_, int(game), int(position), int(recording), str(name), str(fields), *_):
            insert = "INSERT OR IGNORE INTO events SELECT ?, ?, ?, ?, ? WHERE json_valid(?)"
            sound.execute(insert, (game, position, recording, name, fields, fields))
        case (rowid, None, int(game), str(fields), *_):
            insert = "INSERT OR IGNORE INTO clips SELECT ?, ?, ? WHERE json_valid(?)"
            sound.execute(insert, (rowid, game, fields, fields))
        case (rowid, None, int(game), bytes(jpeg), *_):
            sound.execute("INSERT OR IGNORE INTO thumbnails VALUES (?, ?, ?)", (rowid, game, jpeg))
        case (rowid, None, str(source), int() | float() as began_at, None, *_):
            sound.execute("INSERT OR IGNORE INTO recordings VALUES (?, ?, ?)", (rowid, source, began_at))
        case (rowid, None, str(origin), began_at, active_at, finished, disputed, chosen, won_at) if origin in [*Origin]:
            # The earlier formats lack the last columns, which get what their migrations would have given them.
            chosen = rowid * (origin in (Origin.PLAY, Origin.DEMO)) if chosen is None else chosen
            won_at = active_at * bool(finished) if won_at is None else won_at
            values = (rowid, origin, began_at, active_at, finished, disputed, chosen, won_at)
            sound.execute("INSERT OR IGNORE INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)


def _last_positions(damaged: Path) -> list[Row]:
    """Where each game's log ends, by the index of events. It tells of a lost ending, which leaves no hole."""
    with closing(sqlite3.connect(damaged)) as connection:
        try:
            return connection.execute("SELECT game, max(position) FROM events GROUP BY game").fetchall()
        except sqlite3.DatabaseError:
            return []


def _readable_rows(damaged: Path) -> Iterator[Row]:
    """Every row on every page, with its rowid first, even if the schema or the pages that lead to it are lost.

    A copy of the file gets a new first page, which declares one table. That table is then pointed at each page in turn.
    """
    with TemporaryDirectory() as folder:
        copy = Path(folder, "pages.sqlite")
        with closing(sqlite3.connect(copy)) as reader:
            reader.execute(f"CREATE TABLE page ({', '.join(f'c{n}' for n in range(MOST_COLUMNS))})")
        leaves = _graft(damaged, copy)
        with closing(sqlite3.connect(copy, isolation_level=None)) as reader:
            reader.text_factory = lambda text: text.decode(errors="replace")
            reader.executescript("PRAGMA writable_schema = ON; PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")
            for number in leaves:
                reader.execute("UPDATE sqlite_master SET rootpage = ?", [number])
                reader.executescript("PRAGMA writable_schema = RESET; PRAGMA writable_schema = ON")  # reads it again
                with suppress(sqlite3.DatabaseError):
                    yield from reader.execute("SELECT rowid, * FROM page")


def _graft(damaged: Path, copy: Path) -> list[int]:
    """Put all but the first page of `damaged` after the first page of `copy`. Returns the pages that hold rows."""
    leaves = []
    with damaged.open("rb") as source, copy.open("rb+") as target:
        target.seek(28)
        target.write(bytes(4))  # with no count of pages in its header, SQLite goes by the file's size
        source.seek(target.seek(PAGE_BYTES))
        for number, page in enumerate(iter(lambda: source.read(PAGE_BYTES), b""), 2):
            target.write(page.ljust(PAGE_BYTES, b"\0"))
            if page[0] == TABLE_LEAF:
                leaves.append(number)
    return leaves
