"""When the referee's own loudspeakers were talking, so that it does not take itself for a player."""

from __future__ import annotations

from collections.abc import Callable

from referee.game.state import Game

SPEECH_S = 10.0  # the TV stops speaking a ruling by then, and nobody can gather, deal and call again so fast


class OwnSound:
    """Keeps the latest stretch of sound from each source, such as a replay. Safe to use from any thread."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._stretches: dict[str, tuple[float, float]] = {}

    def lasts(self, source: str, seconds: float) -> None:
        """`source` sounds for `seconds` more. With 0, it stops now."""
        now = self._now()
        began, ends = self._stretches.get(source, (now, now))
        if seconds > 0 or now < ends:
            self._stretches[source] = (began if now <= ends else now, now + seconds)

    def follow_speech(self, before: Game, after: Game, muted: bool) -> None:
        """The TV speaks each decision that leaves no round open, and falls silent when one opens."""
        if after.open_round:
            self.lasts("speech", 0)
        elif after.revision != before.revision and not muted:
            self.lasts("speech", SPEECH_S)

    def covers(self, t: float) -> bool:
        return any(began < t < ends for began, ends in list(self._stretches.values()))

    def forget(self) -> None:
        """A new recording has a new clock."""
        self._stretches = {}
