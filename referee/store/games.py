"""Games and their logs."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from referee.errors import RefereeError
from referee.game.events import Agreed, Event, FirstDealer, Lost, Resumed, RoundEvent
from referee.game.state import Game
from referee.store.database import DamagedError, Database

_EVENT_TYPES = {
    kind.name: kind for kind in (*Event.__subclasses__(), *RoundEvent.__subclasses__()) if kind is not RoundEvent
}
_NEXT_CHOICE = "(SELECT coalesce(max(chosen), 0) + 1 FROM games)"
_SUMMARISE = """
    UPDATE games SET began_at = iif(:just_begun, :now, began_at), active_at = iif(:played, :now, active_at),
                     won_at = iif(:won AND NOT finished, :now, won_at), finished = :won, disputed = :disputed
    WHERE id = :id
"""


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
    """When its first round was dealt, in seconds since the epoch like the other times."""
    active_at: float
    won_at: float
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
        played = not all(isinstance(event, Agreed | Resumed | FirstDealer) for event in events)
        summary = {
            "id": game_id,
            "now": time.time(),
            "played": played,
            "just_begun": after.begun and not before.begun,
            "won": bool(after.score.winner),
            "disputed": bool(after.disputed),
        }

        def save(connection: sqlite3.Connection) -> None:
            connection.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?)", rows)
            connection.execute(_SUMMARISE, summary)

        self._db.transact(save)
        return after

    def last_recording(self, game_id: int) -> int | None:
        rows = self._db.read("SELECT recording FROM events WHERE game = ? ORDER BY position DESC LIMIT 1", game_id)
        return rows[0][0] if rows else None

    def load(self, game_id: int) -> Game:
        self.info(game_id)
        try:
            return Game(event for _, event in self.entries(game_id))
        except LookupError as error:
            raise DamagedError(f"The record of game {game_id} is damaged, and cannot be read.") from error

    def entries(self, game_id: int) -> list[tuple[int, Event]]:
        """The log, with the recording whose clock each event is on. An event that cannot be read is `Lost`."""
        query = "SELECT position, recording, CAST(name AS BLOB), CAST(fields AS BLOB) FROM {} WHERE game = ?"
        found: dict[int, tuple[int, Event]] = {}
        length = 0
        for table in ("events", "spare_events"):
            for position, recording, name, fields in self._db.read(query.format(table), game_id):
                length = max(length, position + 1)
                if position not in found:
                    with suppress(ValueError, LookupError):
                        found[position] = recording, _adapter(name.decode()).validate_json(fields)
        return [found.get(position, (0, Lost(0))) for position in range(length)]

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

    def every(self) -> list[GameInfo]:
        """Every game but practice, oldest first."""
        return self._select("origin != 'practice' ORDER BY id")

    def won_since(self, moment: float) -> list[GameInfo]:
        return self._select("finished AND won_at >= ?", moment)

    def last_chosen(self) -> GameInfo | None:
        """The game that was last on the TV."""
        return next(iter(self._select("chosen > 0 ORDER BY chosen DESC LIMIT 1")), None)

    def check_endings(self) -> None:
        """After a rescue, make each game's row agree with its log, and mark a log that is known to have gone on."""
        for info in self.every():
            with suppress(DamagedError):
                game = self.load(info.id)
                was_played = info.active_at > info.began_at and not game.log
                if was_played or (info.finished and not (game.score.winner or game.damaged)):
                    lost = (info.id, len(game.log), self.begin_recording("unknown"), Lost.name, '{"t": 0}')
                    self._db.write("INSERT INTO events VALUES (?, ?, ?, ?, ?)", *lost)
                elif game.score.winner and not info.finished:
                    self._db.write("UPDATE games SET finished = 1, won_at = active_at WHERE id = ?", info.id)

    def delete(self, game_id: int) -> None:
        self._db.write("DELETE FROM games WHERE id = ?", game_id)

    def keep_thumbnail(self, game_id: int, jpeg: bytes) -> int:
        return self._db.write("INSERT INTO thumbnails (game, jpeg) VALUES (?, ?)", game_id, jpeg)

    def move_thumbnail(self, number: int, game_id: int) -> None:
        self._db.write("UPDATE thumbnails SET game = ? WHERE id = ?", game_id, number)

    def thumbnail(self, game_id: int, number: int) -> bytes | None:
        rows = self._db.read("SELECT jpeg FROM thumbnails WHERE game = ? AND id = ?", game_id, number)
        return bytes(rows[0][0]) if rows else None

    def _select(self, condition: str, *values: object) -> list[GameInfo]:
        columns = "id, origin, began_at, active_at, won_at, finished, disputed"
        rows = self._db.read(f"SELECT {columns} FROM games WHERE {condition}", *values)
        return [
            GameInfo(game_id, Origin(origin), began_at, active_at, won_at, bool(finished), bool(disputed))
            for game_id, origin, began_at, active_at, won_at, finished, disputed in rows
        ]


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(_EVENT_TYPES[name])
