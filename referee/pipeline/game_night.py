"""Which game is on the TV: the one that a restart brings back, the next one, or an earlier one carried on."""

from __future__ import annotations

import time

from referee.errors import RefereeError
from referee.game import actions
from referee.game.events import Names
from referee.game.next_game import pass_the_deal
from referee.game.state import Game, Round
from referee.pipeline.clock import Clock
from referee.pipeline.scorekeeper import Scorekeeper
from referee.pipeline.seating import Seating
from referee.store.copying import hand_on_rounds
from referee.store.folder import Store
from referee.store.games import GameInfo, Origin

ASK_TO_RESUME_AFTER_S = 2 * 3600
EVENING_S = 8 * 3600  # takes in an evening that runs past midnight, and leaves out the evening before


class GameNight:
    """Safe to use from any thread."""

    def __init__(self, store: Store, clock: Clock, scorekeeper: Scorekeeper, seating: Seating, origin: Origin) -> None:
        self._store, self._clock, self._keeper, self._seating = store, clock, scorekeeper, seating
        self.origin = origin
        """What begins the games of this run."""
        self._dealt_after_win: tuple[int, int] | None = None
        """The ids of a game that a deal began, and of the won game that it took off the TV."""
        last = store.games.last_chosen() if origin is Origin.PLAY else None
        if last:
            self._bring_back(last)
        else:
            scorekeeper.take_up(store.games.begin(origin))
        seating.agree()
        scorekeeper.followers.append(self._follow)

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
            if self._keeper.game.playing_on:
                self._hand_on()
            elif self._keeper.game.begun:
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

    def _bring_back(self, last: GameInfo) -> None:
        """A restart brings back the game that was on the TV. A winner's screen lasts only for its own evening."""
        self._keeper.take_up(last.id)
        game, idle_s = self._keeper.game, time.time() - last.active_at
        if not game.settled:
            self._keeper.paused = idle_s > ASK_TO_RESUME_AFTER_S and bool(game.rounds)
        elif idle_s > EVENING_S or last.origin is not Origin.PLAY:
            self._begin()

    def _follow(self, before: Game, after: Game) -> None:
        if after.settled and not before.settled:
            while self._keeper.game.settled and any(map(_has_begun, self._keeper.game.spare_rounds)):
                self._hand_on()

    def _hand_on(self) -> None:
        """Begin the next game with the rounds that were played after this one's win."""
        recording, t = self._clock.recording, self._clock.now()
        self._keeper.take_up(hand_on_rounds(self._store, self._keeper.game_id, self._next_origin, recording, t))
        self._keeper.changes += 1

    def _begin(self) -> None:
        last, same_table = self._keeper.game, self._keeper.origin is self._next_origin
        self._keeper.take_up(self._store.games.begin(self._next_origin))
        if same_table:
            self._keeper.act(lambda new, t: pass_the_deal(last, new, t))

    @property
    def _next_origin(self) -> Origin:
        return Origin.PRACTICE if self._keeper.practising else self.origin


def _has_begun(round_: Round) -> bool:
    """A round that is no more than a countdown is not worth taking the winner's screen down for."""
    return round_.watched or bool(round_.calls) or not round_.in_play
