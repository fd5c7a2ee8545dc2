"""Which game is on the TV: the one that a restart brings back, the next one, or an earlier one carried on."""

from __future__ import annotations

import time

from referee.errors import RefereeError
from referee.game import actions
from referee.game.events import Names
from referee.pipeline.clock import Clock
from referee.pipeline.scorekeeper import Scorekeeper
from referee.pipeline.seating import Seating
from referee.store.folder import Store
from referee.store.games import Origin

ASK_TO_RESUME_AFTER_S = 2 * 3600


class GameNight:
    """Safe to use from any thread."""

    def __init__(self, store: Store, clock: Clock, scorekeeper: Scorekeeper, seating: Seating, origin: Origin) -> None:
        self._store, self._clock, self._keeper, self._seating = store, clock, scorekeeper, seating
        self.origin = origin
        """What begins the games of this run."""
        self._dealt_after_win: tuple[int, int] | None = None
        """The ids of a game that a deal began, and of the won game that it took off the TV."""
        earlier = store.games.to_resume() if origin is Origin.PLAY else None
        scorekeeper.take_up(earlier.id if earlier else store.games.begin(origin))
        seating.agree()
        idle_s = time.time() - earlier.active_at if earlier else 0
        scorekeeper.paused = idle_s > ASK_TO_RESUME_AFTER_S and bool(scorekeeper.game.rounds)

    def resume(self) -> None:
        """The family has said that the old game on the TV goes on."""
        self._keeper.paused = False

    def new_game(self, *, leave: bool = False, names: Names | None = None) -> None:
        """Put a new game on the TV, with `names` if they are given. A game in doubt is left only with `leave`.

        A game in which nothing has happened is kept, so two taps count once.
        """
        with self._keeper.lock:
            self._check_may_leave(leave)
            if names:
                self._seating.choose(names)
            self.resume()
            if self._keeper.game.begun:
                self._begin()
            self._seating.agree()

    def dealt_again(self) -> bool:
        """Cards were dealt after a win. Returns whether that began a new game, which it does not while in doubt."""
        with self._keeper.lock:
            if not self._keeper.game.settled:
                return False
            finished = self._keeper.game_id
            self.new_game()
            self._dealt_after_win = self._keeper.game_id, finished
            return True

    def win_to_dispute(self) -> int | None:
        """The game that a deal took off the TV a moment ago, if a dispute made now must be about its last ruling."""
        game, (dealt, won) = self._keeper.game, self._dealt_after_win or (None, None)
        first = game.playing
        if dealt != self._keeper.game_id or not first or first.number > 1 or first.calls or game.revision:
            return None
        return won if self._clock.now() - first.began < actions.DISPUTE_LOOKS_BACK_S else None

    def carry_on(self, game_id: int, *, leave: bool = False) -> None:
        """Put an earlier game back on the TV, with its own names and house rules."""
        with self._keeper.lock:
            if self._keeper.practising or self._store.games.info(game_id).origin is Origin.PRACTICE:
                raise RefereeError("End the practice first.")
            if game_id != self._keeper.game_id:
                self._check_may_leave(leave)
                self._keeper.take_up(game_id)
                self._store.games.choose(game_id)
                self._seating.restore()
                self._seating.agree()
                self._dealt_after_win = None
            self.resume()

    def delete_game(self, game_id: int) -> None:
        with self._keeper.lock:
            self._store.games.info(game_id)
            if game_id == self._keeper.game_id:
                self._begin()
                self._seating.agree()
            self._store.delete_game(game_id)
            self._keeper.changes += 1
            self._dealt_after_win = None

    def _check_may_leave(self, leave: bool) -> None:
        if self._keeper.game.in_doubt and not (leave or self._keeper.practising):
            raise RefereeError("This game has a dispute or a deciding question open. Settle it, or choose to leave it.")

    def _begin(self) -> None:
        self._keeper.take_up(self._store.games.begin(Origin.PRACTICE if self._keeper.practising else self.origin))
