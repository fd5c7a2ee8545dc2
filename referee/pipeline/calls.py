"""Calls on their way into the log."""

from __future__ import annotations

import logging
import math
import threading
from bisect import bisect, insort
from collections.abc import Callable, Iterable
from functools import partial
from operator import itemgetter

from referee.errors import RefereeError
from referee.game import actions
from referee.game import events as ev
from referee.game.rules import Call
from referee.game.seats import Seat
from referee.game.state import Game
from referee.pipeline.own_sound import OwnSound
from referee.pipeline.scorekeeper import Action, Scorekeeper

log = logging.getLogger(__name__)

Script = Iterable[tuple[float, Call]]
"""Calls from a file, each with its onset."""

STRAY_CALLS_KEPT = 8  # the judge looks back only a few seconds

_onset = itemgetter(0)


class CallQueue:
    """Holds each call until the cards have been judged up to its onset, so that it lands in the round it was made in.

    Safe to use from any thread.
    """

    def __init__(self, scorekeeper: Scorekeeper, own_sound: OwnSound) -> None:
        self._scorekeeper, self._own_sound, self._lock = scorekeeper, own_sound, threading.Lock()
        self.begin(())

    def begin(self, script: Script) -> None:
        """Start afresh, on a new recording's clock."""
        with self._lock:
            self._waiting: list[tuple[float, Callable[[], object]]] = []
            self._forgotten_until = -math.inf
            self.strays: tuple[ev.Called, ...] = ()
            """The latest calls that came with no round open. They are logged only if the judge finds their round."""
        for onset, word in script:
            self.add_heard(onset, word)

    def add_heard(self, onset: float, word: Call, sure: bool = True, **odds: float) -> None:
        self._add(onset, partial(self.hear, onset, word, sure, **odds))

    def add_pressed(self, t: float, word: Call, caller: Seat | None) -> None:
        self.add_action(t, self.press(word, caller, watched=True))

    def add_action(self, t: float, action: Action) -> None:
        """What a person pressed at `t`, about a round that the log may not have reached."""
        self._add(t, partial(self._scorekeeper.act, lambda game, _: action(game, t)))

    def hear(
        self, onset: float, word: Call, sure: bool = True, *, p_on: float | None = None, p_call: float | None = None
    ) -> None:
        """Log a call from the microphone or a calls file now."""

        def log_or_keep(game: Game, _: float) -> list[ev.Event]:
            events = actions.hear(game, onset, word, sure, p_on=p_on, p_call=p_call)
            if not events:
                self._keep_stray(ev.Called(onset, len(game.rounds) + 1, word, None, sure, True, p_on, p_call))
            return events

        if not (self._scorekeeper.paused or self._own_sound.covers(onset)):
            self._scorekeeper.act(log_or_keep)

    def press(self, word: Call, caller: Seat | None, watched: bool) -> Action:
        """The action for a call's button. One that is refused between rounds still reaches the judge."""

        def log_or_keep(game: Game, t: float) -> list[ev.Event]:
            try:
                return actions.call(game, t, word, caller, watched=watched)
            except RefereeError:
                self._keep_stray(ev.Called(t, len(game.rounds) + 1, word, caller))
                raise

        return log_or_keep

    def any_between(self, start: float, end: float) -> bool:
        with self._lock:
            return bisect(self._waiting, start, key=_onset) < bisect(self._waiting, end, key=_onset)

    def forget_until(self, t: float) -> None:
        """No call made before `t` will be logged, even if it has yet to be added."""
        self._forgotten_until = t

    def release(self, t: float) -> None:
        """Log the calls made by `t`."""
        with self._lock:
            count = bisect(self._waiting, t, key=_onset)
            due, self._waiting = self._waiting[:count], self._waiting[count:]
        for onset, log_call in due:
            try:
                if onset >= self._forgotten_until:
                    log_call()
            except RefereeError as error:  # the game may have ended while a pressed call waited
                log.warning("A call was not logged. %s", error)

    def _keep_stray(self, call: ev.Called) -> None:
        self.strays = (*self.strays, call)[-STRAY_CALLS_KEPT:]

    def _add(self, onset: float, log_call: Callable[[], object]) -> None:
        with self._lock:
            insort(self._waiting, (onset, log_call), key=_onset)
