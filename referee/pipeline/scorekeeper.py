"""The game on the TV, which the pipeline and the pages both read and write."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence

from referee.errors import RefereeError
from referee.game import actions
from referee.game import events as ev
from referee.game.decks import DeckSpec
from referee.game.rules import Call
from referee.game.seats import Seat
from referee.game.state import Game
from referee.pipeline.clock import Clock
from referee.pipeline.own_sound import SPEECH_S, OwnSound
from referee.store.folder import Store
from referee.store.games import Origin

ASK_TO_RESUME_AFTER_S = 2 * 3600
STRAY_CALLS_KEPT = 8  # the judge looks back only a few seconds

Action = Callable[[Game, float], Sequence[ev.Event]]
"""From a game and the time, the events to add. See `referee.game.actions`."""
Observer = Callable[[int, ev.Event], None]
"""Told of each event, with its game's id, once it is safely stored."""


class StaleTapError(RefereeError):
    """The tap was made on a screen that had not yet seen the latest decision."""


class Scorekeeper:
    """Safe to use from any thread. `game` is replaced and never changed, so reading it needs no lock."""

    def __init__(self, store: Store, clock: Clock, origin: Origin) -> None:
        self._store, self._clock = store, clock
        self._origin, self._lock = origin, threading.RLock()
        self.observers: list[Observer] = []
        self.own_sound = OwnSound(clock.now)
        self.stray_calls: tuple[ev.Called, ...] = ()
        """The latest calls that came with no round open. They are not logged unless the judge finds their round."""
        self.changes = 0
        """Rises when any game is changed or deleted, so that what is worked out from many games can be kept."""
        self._deck: DeckSpec | None = None
        self._set_aside: int | None = None
        self._ended_by_deal: int | None = None
        self.game_id, self.game = 0, Game()
        earlier = store.games.to_resume() if origin is Origin.PLAY else None
        self._take_up(earlier.id if earlier else store.games.begin(origin))
        self.agree()
        idle_s = time.time() - earlier.active_at if earlier else 0
        self.asks_to_resume = idle_s > ASK_TO_RESUME_AFTER_S and bool(self.game.rounds)
        """Until the family says `resume` or `new_game`, the camera adds nothing to an old game."""

    @property
    def practising(self) -> bool:
        return self._set_aside is not None

    def act(self, action: Action, *, game_id: int | None = None, revision: int | None = None) -> None:
        """Apply `action` to a game, by default the one on the TV. With `revision`, only if it is still the latest."""
        with self._lock:
            game_id = self.game_id if game_id is None else game_id
            before = self.load(game_id)
            if revision not in (None, before.revision):
                raise StaleTapError("Someone else got there first.")
            events = list(action(before, self._clock.now()))
            if not events:
                return
            after = self._store.games.append(game_id, self._clock.recording, before, events)
            self.changes += 1
            if game_id == self.game_id:
                self.game, self.asks_to_resume = after, False
                self._follow(before, after)
            if after.score.winner and after.score.winner is not before.score.winner:
                events.append(ev.GameOver(events[-1].t, after.score.winner, after.provisional))
            for event in events:
                for observer in self.observers:
                    observer(game_id, event)

    def load(self, game_id: int) -> Game:
        with self._lock:
            return self.game if game_id == self.game_id else self._store.games.load(game_id)

    def hear(
        self, onset: float, word: Call, sure: bool = True, *, p_on: float | None = None, p_call: float | None = None
    ) -> None:
        """A call from the microphone or a calls file."""

        def log_or_keep(game: Game, _: float) -> list[ev.Event]:
            events = actions.hear(game, onset, word, sure, p_on=p_on, p_call=p_call)
            if not events:
                self._keep_stray(ev.Called(onset, len(game.rounds) + 1, word, None, sure, True, p_on, p_call))
            return events

        if not (self.asks_to_resume or self.own_sound.covers(onset)):
            self.act(log_or_keep)

    def pressed_call(self, word: Call, caller: Seat | None, watched: bool) -> Action:
        """The action for a call's button. One that is refused between rounds still reaches the judge."""

        def log_or_keep(game: Game, t: float) -> list[ev.Event]:
            try:
                return actions.call(game, t, word, caller, watched=watched)
            except RefereeError:
                self._keep_stray(ev.Called(t, len(game.rounds) + 1, word, caller))
                raise

        return log_or_keep

    def resume(self) -> None:
        self.asks_to_resume = False

    def new_game(self, *, leave: bool = False, names: ev.Names | None = None) -> None:
        """Put a new game on the TV, with `names` if they are given. A game in doubt is left only with `leave`.

        A game in which nothing has happened is kept, so two taps count once.
        """
        with self._lock:
            self._check_may_leave(leave)
            if names:
                self._store.change_settings(players=names.players, teams=names.teams)
            self.asks_to_resume = False
            if self.game.begun:
                self._take_up(self._begin())
            self.agree()

    def begin_next_game(self) -> bool:
        """Cards were dealt after a win. That begins a new game, unless the win is in doubt."""
        with self._lock:
            if not self.game.settled:
                return False
            finished = self.game_id
            self.new_game()
            self._ended_by_deal = finished
            return True

    def win_to_dispute(self) -> int | None:
        """The game that a deal took off the TV a moment ago, if a dispute made now must be about its last ruling."""
        game, now = self.game, self._clock.now()
        first = game.playing
        just_dealt = first and first.number == 1 and now - first.began < actions.DISPUTE_LOOKS_BACK_S
        return self._ended_by_deal if first and just_dealt and not first.calls and not game.revision else None

    def carry_on(self, game_id: int, *, leave: bool = False) -> None:
        """Put an earlier game back on the TV, with its own names and house rules."""
        with self._lock:
            if self.practising or self._store.games.info(game_id).origin is Origin.PRACTICE:
                raise RefereeError("End the practice first.")
            if game_id != self.game_id:
                self._check_may_leave(leave)
                self._take_up(game_id)
                self._store.games.choose(game_id)
                self._seat_its_players()
                self.agree()
            self.asks_to_resume = False

    def delete_game(self, game_id: int) -> None:
        with self._lock:
            self._store.games.info(game_id)
            if game_id == self._set_aside:
                self._set_aside = self._store.games.begin(self._origin)
            elif game_id == self.game_id:
                self._take_up(self._begin())
                self.agree()
            self._store.delete_game(game_id)
            self.changes, self._ended_by_deal = self.changes + 1, None

    def begin_practice(self) -> None:
        """Set the game aside for a fresh one that will be thrown away, so that setting up cannot change a score."""
        with self._lock:
            self._set_aside = self._set_aside or self.game_id
            self._take_up(self._begin())
            self.agree()

    def end_practice(self, keep_names: bool = False) -> None:
        """Bring back the game that was set aside. It takes the names typed in set-up, unless `keep_names`."""
        with self._lock:
            if self._set_aside:
                game_id, self._set_aside = self._set_aside, None
                self._take_up(game_id)
                if not keep_names:
                    self.agree()
                for practice in self._store.games.practices():
                    self._store.delete_game(practice.id)

    def agree(self) -> None:
        """Bring the settings' names and house rules into the game on the TV, unless it is over."""
        settings = self._store.settings
        self.act(lambda game, t: actions.agree(game, t, settings.names, settings.house, self._deck))

    def play_with(self, deck: DeckSpec) -> None:
        """Use `deck` for the game on the TV and for the games after it."""
        with self._lock:
            self._deck, asks = deck, self.asks_to_resume
            self.agree()
            self.asks_to_resume = asks

    def begin_recording(self, source: str, now: Callable[[], float]) -> None:
        """From here on, events are timed by `now`."""
        with self._lock:
            self._clock.begin_recording(source, now)
            self.stray_calls = ()
            self.own_sound.forget()
            self._mark_resumed()

    def _follow(self, before: Game, after: Game) -> None:
        """The TV speaks each decision that leaves no round open, and falls silent when one opens."""
        if after.open_round:
            self.own_sound.lasts("speech", 0)
        elif after.revision != before.revision and self._origin is Origin.PLAY and not self._store.settings.muted:
            self.own_sound.lasts("speech", SPEECH_S)
        if before.score.winner and not after.score.winner:
            self._seat_its_players()

    def _seat_its_players(self) -> None:
        """A game that comes back into play must not take on names that were typed for the next one."""
        names, house, settings = self.game.names, self.game.house, self._store.settings
        if (settings.names, settings.house) != (names, house):
            self._store.change_settings(players=names.players, teams=names.teams, house=house)

    def _keep_stray(self, call: ev.Called) -> None:
        self.stray_calls = (*self.stray_calls, call)[-STRAY_CALLS_KEPT:]

    def _check_may_leave(self, leave: bool) -> None:
        if self.game.in_doubt and not (leave or self.practising):
            raise RefereeError("This game has a dispute or a deciding question open. Settle it, or choose to leave it.")

    def _begin(self) -> int:
        return self._store.games.begin(Origin.PRACTICE if self.practising else self._origin)

    def _take_up(self, game_id: int) -> None:
        self.game_id, self.game = game_id, self._store.games.load(game_id)
        self.asks_to_resume, self._ended_by_deal = False, None
        self._mark_resumed()

    def _mark_resumed(self) -> None:
        """Also when the latest round has ended, since an undo may put it in play again."""
        asks = self.asks_to_resume
        self.act(lambda game, t: [ev.Resumed(t)] if game.rounds else [])
        self.asks_to_resume = asks
