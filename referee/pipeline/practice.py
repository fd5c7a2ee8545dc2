"""A game that is thrown away, so that setting up cannot change a score.

It lasts only while somebody is looking at set-up, so that no real game is played in it unawares.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass

from referee.game.state import Game
from referee.pipeline.scorekeeper import Scorekeeper
from referee.pipeline.seating import Seating
from referee.store.folder import Store
from referee.store.games import Origin

UNATTENDED_S = 30  # long enough for a glance at the TV's tab, and shorter than a shuffle and a deal


@dataclass(frozen=True)
class _SetAside:
    """The real game, as it was when the practice began."""

    game_id: int
    game: Game
    origin: Origin
    paused: bool


class Practice:
    """Safe to use from any thread."""

    def __init__(
        self, store: Store, scorekeeper: Scorekeeper, seating: Seating, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._store, self._keeper, self._seating, self.clock = store, scorekeeper, seating, clock
        self._set_aside: _SetAside | None = None
        self._attended_at = clock()

    @property
    def real_game(self) -> Game:
        """The game that counts: the one that was set aside, or else the one on the TV."""
        real = self._set_aside
        return real.game if real else self._keeper.game

    def begin(self, afresh: bool) -> None:
        keeper = self._keeper
        with keeper.lock:
            self.attend()
            if afresh or not self._set_aside:
                self._set_aside = self._set_aside or _SetAside(
                    keeper.game_id, keeper.game, keeper.origin, keeper.paused
                )
                keeper.take_up(self._store.games.begin(Origin.PRACTICE))
                self._seating.agree()

    def attend(self) -> None:
        """Somebody is still there. This never begins a practice."""
        self._attended_at = self.clock()

    def end(self) -> None:
        """Bring back the game that was set aside."""
        games = self._store.games
        with self._keeper.lock:
            real, self._set_aside = self._set_aside, None
            if real is None:
                return
            deleted = not games.has(real.game_id)
            self._keeper.take_up(games.begin(real.origin) if deleted else real.game_id)
            self._seating.agree()
            self._keeper.paused = real.paused and not deleted
            for practice in games.practices():
                self._store.delete_game(practice.id)

    def end_if_unattended(self) -> None:
        if self._set_aside and self.clock() - self._attended_at > UNATTENDED_S:
            self.end()
