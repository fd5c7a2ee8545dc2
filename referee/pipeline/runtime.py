"""The parts that the pipeline and the pages share, made once for each run of the program."""

from __future__ import annotations

from collections.abc import Callable

from referee.game.state import Game
from referee.pipeline.calls import CallQueue, Script
from referee.pipeline.clock import Clock
from referee.pipeline.game_night import GameNight
from referee.pipeline.own_sound import OwnSound
from referee.pipeline.practice import Practice
from referee.pipeline.recent import Recent
from referee.pipeline.scorekeeper import Scorekeeper
from referee.pipeline.seating import Seating
from referee.pipeline.status import Status
from referee.store.folder import Store
from referee.store.games import Origin


class Runtime:
    """The pipeline's stages and the app take this. Everything else is handed the parts that it needs."""

    def __init__(self, store: Store, origin: Origin, source: str = "no camera") -> None:
        self.store, self.status = store, Status()
        self.clock = Clock(store.games, source)
        self.scorekeeper = Scorekeeper(store.games, self.clock)
        self.seating = Seating(store, self.scorekeeper)
        self.game_night = GameNight(store, self.clock, self.scorekeeper, self.seating, origin)
        self.practice = Practice(store, self.scorekeeper, self.seating)
        self.own_sound = OwnSound(self.clock.now)
        self.calls = CallQueue(self.scorekeeper, self.own_sound)
        self.recent = Recent()
        """Each source's clipper puts its own here."""
        if origin is Origin.PLAY:
            self.scorekeeper.followers.append(self._mute_for_speech)

    @property
    def shown_until(self) -> float:
        """The time that the screens have got to, which is earlier than the clock's while the referee is behind."""
        judged_until = self.recent.judged_until if self.status.behind else None
        return self.clock.now() if judged_until is None else judged_until

    def begin_recording(self, source: str, now: Callable[[], float], script: Script = ()) -> None:
        """From here on, everything is timed by `now`, and whatever was timed by the last clock is forgotten."""
        with self.scorekeeper.lock:
            self.scorekeeper.begin_recording(source, now)
            self.own_sound.forget()
            self.recent = Recent()
            self.calls.begin(script)

    def _mute_for_speech(self, before: Game, after: Game) -> None:
        self.own_sound.follow_speech(before, after, self.store.settings.muted)
