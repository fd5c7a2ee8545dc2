"""The game on the TV, which the pipeline and the pages both read and write."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence

from referee.errors import RefereeError
from referee.game import events as ev
from referee.game.state import Game
from referee.pipeline.clock import Clock
from referee.store.games import Games, Origin

Action = Callable[[Game, float], Sequence[ev.Event]]
"""From a game and the time, the events to add. See `referee.game.actions`."""
Observer = Callable[[int, ev.Event], None]
"""Told of each event, with its game's id, once it is safely stored."""
Follower = Callable[[Game, Game], None]
"""Told of each change to the game on the TV, with the game before and after it."""


class StaleTapError(RefereeError):
    """The tap was made on a screen that had not yet seen the latest decision."""


class Scorekeeper:
    """Safe to use from any thread. `game` is replaced and never changed, so reading it needs no lock."""

    def __init__(self, games: Games, clock: Clock) -> None:
        self._games, self._clock = games, clock
        self.lock = threading.RLock()
        """Held by whoever takes several steps that no action may come between."""
        self.observers: list[Observer] = []
        self.followers: list[Follower] = []
        self.changes = 0
        """Rises when any game is changed or deleted, so that what is worked out from many games can be kept."""
        self.game_id, self.game, self.origin = 0, Game(), Origin.PLAY
        self.paused = False
        """The camera and microphone add nothing to a paused game. Any move that a person makes in it ends the pause."""

    @property
    def practising(self) -> bool:
        return self.origin is Origin.PRACTICE

    def act(self, action: Action, *, game_id: int | None = None, revision: int | None = None) -> None:
        """Apply `action` to a game, by default the one on the TV. With `revision`, only if it is still the latest."""
        with self.lock:
            game_id = self.game_id if game_id is None else game_id
            before = self.load(game_id)
            if revision not in (None, before.revision):
                raise StaleTapError("Someone else got there first.")
            now, on_the_tv = self._clock.now(), game_id == self.game_id
            other_clock = not on_the_tv and self._games.last_recording(game_id) not in (None, self._clock.recording)
            resumed = [ev.Resumed(now)] if other_clock else []
            decided = action(before.after(resumed) if resumed else before, now)
            if not decided:
                return
            events = [*resumed, *decided]
            after = self._games.append(game_id, self._clock.recording, before, events)
            self.changes += 1
            if on_the_tv:
                self.game = after
                self.paused &= all(isinstance(event, ev.Resumed | ev.Agreed) for event in events)
            if after.score.winner and after.score.winner is not before.score.winner:
                events.append(ev.GameOver(events[-1].t, after.score.winner, after.provisional))
            for event in events:
                for observer in self.observers:
                    observer(game_id, event)
            for follower in self.followers if on_the_tv else ():
                follower(before, after)

    def load(self, game_id: int) -> Game:
        with self.lock:
            return self.game if game_id == self.game_id else self._games.load(game_id)

    def locate(self, game_id: int, number: int) -> tuple[int, int]:
        """The game and the number that a round has now, which differ once it has been handed on to the next game."""
        game = self.load(game_id) if self._games.has(game_id) else Game()
        if game.handed_on_to and number > len(game.rounds):
            return self.locate(game.handed_on_to, number - len(game.rounds))
        return game_id, number

    def take_up(self, game_id: int) -> None:
        """Put a stored game on the TV."""
        with self.lock:
            game, origin = self._games.load(game_id), self._games.info(game_id).origin
            self.game_id, self.game, self.origin, self.paused = game_id, game, origin, False
            self._mark_resumed()

    def begin_recording(self, source: str, now: Callable[[], float]) -> None:
        """From here on, events are timed by `now`."""
        with self.lock:
            self._clock.begin_recording(source, now)
            self._mark_resumed()

    def _mark_resumed(self) -> None:
        """A round that has ended needs the mark too, since an undo may put it in play again."""
        self.act(lambda game, t: [ev.Resumed(t)] if game.rounds else [])
