"""The stage that logs the players' gestures."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from referee.game import events as ev
from referee.game.state import Game
from referee.media.frames import Frame
from referee.pipeline.scorekeeper import Scorekeeper
from referee.pipeline.status import Status
from referee.store.games import Games
from referee.table.geometry import Table

if TYPE_CHECKING:
    from referee.gestures.watcher import PlayerWatcher, SeenGesture

NewWatcher = Callable[[Table], "PlayerWatcher"]


def new_watcher(table: Table) -> PlayerWatcher:
    from referee.gestures.watcher import PlayerWatcher  # MediaPipe takes a second to import

    return PlayerWatcher(table)


class PlayerStage:
    """Frames in, gestures out."""

    def __init__(
        self, scorekeeper: Scorekeeper, status: Status, games: Games, new_watcher: NewWatcher = new_watcher
    ) -> None:
        self._scorekeeper, self._status, self._games = scorekeeper, status, games
        self._new_watcher = new_watcher
        self._table: Table | None = None
        self._watcher: PlayerWatcher | None = None

    def see(self, frame: Frame, table: Table | None) -> None:
        if table is None or table.picture != frame.size_wh or self._status.trouble:
            return
        if self._watcher is None or table is not self._table:
            self.finish()
            self._table, self._watcher = table, self._new_watcher(table)
        self._record(self._watcher.see(frame))

    def finish(self) -> None:
        watcher, self._watcher = self._watcher, None
        if watcher:
            self._record(watcher.finish())
            watcher.close()

    def _record(self, gestures: list[SeenGesture]) -> None:
        for seen in gestures:
            game_id, game = self._scorekeeper.game_id, self._scorekeeper.game
            if game.round and seen.seat and not game.settled and not self._scorekeeper.paused:
                # The picture is stored first and apart, so that a ruling never waits for two commits.
                thumbnail = self._games.keep_thumbnail(game_id, seen.thumbnail)
                event = ev.Gesture(
                    seen.t, game.round.number, seen.seat, seen.gesture, seen.end, seen.confidence, thumbnail
                )
                self._scorekeeper.act(partial(self._if_still_in_hand, game_id, event))

    def _if_still_in_hand(self, game_id: int, event: ev.Gesture, _game: Game, _t: float) -> list[ev.Event]:
        return [event] if game_id == self._scorekeeper.game_id else []
