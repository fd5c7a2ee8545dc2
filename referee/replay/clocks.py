"""A game moves the times of its earlier recordings out of the way. A clip keeps the times that it was filmed at."""

from __future__ import annotations

from referee.game import events as ev
from referee.game.state import Game


def as_filmed(game: Game, number: int) -> Game:
    """The same game, with the end of one round on the clock of the recording that saw it."""
    last = last_seen(game, number)
    if not any(isinstance(event, ev.Resumed) for event in game.log[last:]):
        return game
    # A gap changes nothing, and keeps the positions by which an undo names an event.
    later = (ev.Gap(event.t, event.t, "") if isinstance(event, ev.Resumed) else event for event in game.log[last:])
    return Game((*game.log[:last], *later))


def last_seen(game: Game, number: int) -> int:
    """The position in the log of the last thing that happened at the table in a round."""
    own = [(at, e) for at, e in enumerate(game.log) if isinstance(e, ev.RoundEvent) and e.round == number]
    return max((at for at, event in own if _happened_at_the_table(event)), default=0)


def _happened_at_the_table(event: ev.RoundEvent) -> bool:
    if isinstance(event, ev.Ruling):
        return not event.by_person
    return isinstance(event, ev.Dealt | ev.Swap | ev.Called | ev.Question)
