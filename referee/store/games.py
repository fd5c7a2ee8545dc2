"""Games and their logs."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from referee.errors import RefereeError
from referee.game.events import Agreed, Event, Resumed, RoundEvent
from referee.game.state import Game
from referee.store.database import DamagedError, Database

_EVENT_TYPES = {
    kind.name: kind for kind in (*Event.__subclasses__(), *RoundEvent.__subclasses__()) if kind is not RoundEvent
}
_NEXT_CHOICE = "(SELECT coalesce(max(chosen), 0) + 1 FROM games)"


class Origin(StrEnum):
    """What began a game."""

    PLAY = "play"
    DEMO = "demo"
    JUDGE = "judge"
    PRACTICE = "practice"


@dataclass(frozen=True)
class GameInfo:
    id: int
    origin: Origin
    began_at: float
    """Seconds since the epoch, like `active_at`."""
    active_at: float
    finished: bool
    disputed: bool


class Games:
    def __init__(self, database: Database) -> None:
        self._db = database

    def begin(self, origin: Origin) -> int:
        """A game at the table becomes the chosen one."""
        chosen = _NEXT_CHOICE if origin in (Origin.PLAY, Origin.DEMO) else 0
        statement = f"INSERT INTO games (origin, began_at, active_at, chosen) VALUES (?, ?, ?, {chosen})"
        now = time.time()
        return self._db.write(statement, origin, now, now)

    def choose(self, game_id: int) -> None:
        """Make this the game that a restart brings back to the TV."""
        self._db.write(f"UPDATE games SET chosen = {_NEXT_CHOICE}, active_at = ? WHERE id = ?", time.time(), game_id)

    def begin_recording(self, source: str) -> int:
        return self._db.write("INSERT INTO recordings (source, began_at) VALUES (?, ?)", source, time.time())

    def append(self, game_id: int, recording: int, before: Game, events: Sequence[Event]) -> Game:
        """Add `events` to the log that `before` was read from, and return the game as it then stands."""
        after = before.after(events)
        rows = [
            (game_id, position, recording, event.name, _adapter(event.name).dump_json(event).decode())
            for position, event in enumerate(events, len(before.log))
        ]
        # These columns repeat what the log says, so that a thousand games can be listed without reading one.
        played_at = 0 if all(isinstance(event, Agreed | Resumed) for event in events) else time.time()
        summary = (played_at, bool(after.score.winner), bool(after.disputed), game_id)

        def save(connection: sqlite3.Connection) -> None:
            connection.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", rows)
            connection.execute(
                "UPDATE games SET active_at = max(active_at, ?), finished = ?, disputed = ? WHERE id = ?", summary
            )

        self._db.transact(save)
        return after

    def load(self, game_id: int) -> Game:
        self.info(game_id)
        with _reading(game_id):
            return Game(event for _, event in self.entries(game_id))

    def entries(self, game_id: int) -> list[tuple[int, Event]]:
        """The log, with the recording whose clock each event is on."""
        query = "SELECT position, recording, name, fields FROM events WHERE game = ? ORDER BY position"
        rows = self._db.read(query, game_id)
        with _reading(game_id):
            if rows and rows[-1][0] != len(rows) - 1:
                raise LookupError("events are missing")
            return [(recording, _adapter(name).validate_json(fields)) for _, recording, name, fields in rows]

    def has(self, game_id: int) -> bool:
        return bool(self._select("id = ?", game_id))

    def info(self, game_id: int) -> GameInfo:
        found = self._select("id = ?", game_id) if 0 < game_id < 2**63 else []
        if not found:
            raise RefereeError(f"There is no game {game_id}. It may have been deleted.")
        return found[0]

    def page(self, limit: int, offset: int = 0) -> list[GameInfo]:
        """Games for review: disputed ones first, then the newest."""
        return self._select("origin != 'practice' ORDER BY disputed DESC, id DESC LIMIT ? OFFSET ?", limit, offset)

    def practices(self) -> list[GameInfo]:
        return self._select("origin = 'practice'")

    def begun_since(self, moment: float = 0) -> list[GameInfo]:
        """Every game but practice that began since `moment`, in seconds since the epoch. The oldest comes first."""
        return self._select("origin != 'practice' AND began_at >= ? ORDER BY id", moment)

    def to_resume(self) -> GameInfo | None:
        """The game that was last on the TV, unless it is settled."""
        latest = self._select("chosen > 0 ORDER BY chosen DESC LIMIT 1")
        return latest[0] if latest and not self.load(latest[0].id).settled else None

    def delete(self, game_id: int) -> None:
        self._db.write("DELETE FROM games WHERE id = ?", game_id)

    def keep_thumbnail(self, game_id: int, jpeg: bytes) -> int:
        return self._db.write("INSERT INTO thumbnails (game, jpeg) VALUES (?, ?)", game_id, jpeg)

    def thumbnail(self, game_id: int, number: int) -> bytes | None:
        rows = self._db.read("SELECT jpeg FROM thumbnails WHERE game = ? AND id = ?", game_id, number)
        return bytes(rows[0][0]) if rows else None

    def _select(self, condition: str, *values: object) -> list[GameInfo]:
        columns = "id, origin, began_at, active_at, finished, disputed"
        rows = self._db.read(f"SELECT {columns} FROM games WHERE {condition}", *values)
        return [GameInfo(n, Origin(origin), a, b, bool(over), bool(open_)) for n, origin, a, b, over, open_ in rows]


@contextmanager
def _reading(game_id: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError) as error:
        raise DamagedError(f"The record of game {game_id} is damaged, and cannot be read.") from error


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(_EVENT_TYPES[name])
