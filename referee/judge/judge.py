"""Follows one game through its observations, and says what to add to its log."""

from __future__ import annotations

from dataclasses import replace

from referee.game import events as ev
from referee.game.state import Game
from referee.judge.ending import Ending
from referee.judge.explanation import Explanation
from referee.judge.model import Model
from referee.judge.observations import Observation
from referee.judge.rounds import Rounds
from referee.judge.scene import Scene
from referee.judge.situation import Hearing, Situation


class Judge:
    """For each observation: `see` it, `decide`, add the events to the log, and say that they are `stored`.

    Calls and people's decisions reach it through the log. Events that could not be stored are offered again.
    A judge sees one recording, so all its times are on one clock.
    """

    def __init__(self, model: Model) -> None:
        self._scene = Scene(model)
        self._ending = Ending(self._scene, model)
        self._rounds = Rounds(self._scene, self._ending, model)

    def see(self, observation: Observation) -> None:
        self._scene.see(observation)

    def decide(self, game: Game, hearing: Hearing | None = None, final: bool = False) -> list[ev.Event]:
        """What the observations so far add to `game`. With `final` the recording has ended, so nothing may wait."""
        now, events = Situation(self._scene.tracks.t, game, hearing or Hearing(), final), list[ev.Event]()
        self._scene.update(now, read_hands=game.open_round is not None or self._ending.is_reviewing(now.t))
        for step in (self._rounds.swaps, self._rounds.rows, self._ending.decide):
            if added := step(now):
                events, now = events + added, replace(now, game=now.game.after(added))
        return events

    def stored(self) -> None:
        """The events of the last `decide` are in the log."""
        self._scene.swaps.settled, self._rounds.new_row = [], None

    @property
    def hint(self) -> str | None:
        """What the players could do to help, or that their cards are being looked at."""
        return self._ending.hint

    @property
    def hand_due(self) -> bool:
        """The round may have ended, so the players' places are worth a close look."""
        return self._ending.hand_due

    @property
    def dealt_again(self) -> bool:
        """A row has just been seen dealt, which after a win begins the next game."""
        new = self._rounds.new_row
        return bool(new and new.row.began >= self._scene.tracks.first_look)

    @property
    def centre(self) -> ev.Cards:
        return self._scene.row

    def explain(self) -> Explanation:
        """What each card in the latest observation is taken to be."""
        seen, shown = self._scene.tracks.seen, self._ending.shown
        roles = {card.id: self._scene.role(card, shown.hand if shown else None) for card in seen.cards}
        return Explanation(seen, roles, shown.seat if shown else None)
