"""Puts the judge in front of one simulated game."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from referee.errors import RefereeError
from referee.game import actions
from referee.game import events as ev
from referee.game.rules import HouseRules
from referee.game.state import Game
from referee.judge import Hearing, Judge, Model
from referee.lab.family.people import TrueRound
from referee.lab.family.recording import Recording
from referee.lab.family.scoring import marks


@dataclass(frozen=True)
class Trial:
    rounds: list[TrueRound]
    story: list[tuple[float, str]]
    """What truly happened, and when."""
    logged: list[tuple[float, ev.Event]]
    """The game's log, with the time at which each event was added."""

    @property
    def log(self) -> list[ev.Event]:
        return [event for _, event in self.logged]

    def lines(self, round_number: int | None = None) -> list[str]:
        """The true story with the log beside it: all of it, or from one round's deal until the next is under way."""
        rows = [*self.story, *((t, f"        >> {_in_words(event)}") for t, event in self.logged)]
        marked = marks(self.rounds, self.log)
        if round_number is not None:
            earlier, later = self.rounds[: round_number - 1], self.rounds[round_number:]
            rows = [
                (t, text)
                for t, text in rows
                if (not earlier or t >= earlier[-1].gathered) and (not later or t <= later[0].began + 6)
            ]
            marked = marked[round_number - 1 : round_number]
        return [
            *(f"{t:7.2f} {text}" for t, text in sorted(rows, key=lambda row: row[0])),
            *(f"round {mark.number}: {mark.result} ({' '.join(sorted(mark.habits))})" for mark in marked),
        ]


def play_game(recording: Recording, model: Model, watch: Callable[[Game], None] = lambda _: None) -> Trial:
    """Judge a game until it truly ends, or until the judge has a winner. `watch` is told of each change to the game."""
    family, microphone, judge = recording.family, recording.microphone, Judge(model)
    game = Game([ev.Agreed(0, ev.Names(), HouseRules(), family.deck)])
    strays: list[ev.Called] = []
    logged: list[tuple[float, ev.Event]] = []

    def add(events: list[ev.Event]) -> None:
        nonlocal game
        if events:
            game = game.after(events)
            logged.extend((family.t, event) for event in events)
            watch(game)

    for step in recording:
        if step.restarted:
            judge = Judge(model)
        for call in step.calls:
            if (events := _entered(game, call)) is None:
                strays.append(call)
                family.tell(f"        >> outside a round: {_in_words(call)}")
            else:
                add(events)
        judge.see(step.observation)
        add(judge.decide(game, Hearing(microphone.heard_until, strays)))
        judge.stored()
        if judge.hint != family.hint and judge.hint:
            family.tell(f"        >> {judge.hint}")
        family.hint, family.scored = judge.hint, game.open_round is None
        if game.settled:
            break
    else:
        add(judge.decide(game, Hearing(inf, strays), final=True))
    return Trial(family.rounds, family.story, logged)


def _entered(game: Game, call: ev.Called) -> list[ev.Event] | None:
    """The events that a call adds to the log, or None if no round is in play."""
    if call.heard:
        return actions.hear(game, call.t, call.call, call.sure, p_on=call.p_on, p_call=call.p_call) or None
    try:
        return actions.call(game, call.t, call.call, watched=True)
    except RefereeError:
        return None


def _in_words(event: ev.Event) -> str:
    fields = event.as_json()
    if isinstance(event, ev.Question):
        fields["answers"] = [f"{each.call}/{each.shown_by}/{each.has_set}" for each in event.readings]
    return " ".join(
        f"{name}={value:.2f}" if isinstance(value, float) else str(value) if name == "event" else f"{name}={value}"
        for name, value in fields.items()
        if value not in (None, "", ()) and name not in ("hand", "why", "spread_s", "took_at", "gave_at")
    )
