"""What passes from one game to the next: the deal, and any rounds that were played after the win."""

from __future__ import annotations

from dataclasses import replace

from referee.game import events as ev
from referee.game.state import Game


def pass_the_deal(last: Game, new: Game, t: float) -> list[ev.Event]:
    """The deal passes left from game to game, as it does from round to round."""
    return [] if new.dealer is last.next_dealer else [ev.FirstDealer(t, last.next_dealer)]


def hand_on(game: Game, t: float, next_game_id: int) -> tuple[ev.HandedOn, dict[int, ev.Event]]:
    """The event that takes the spare rounds out of `game`, and the events that play them in the next game.

    The latter are keyed by their positions in `game`'s log, which say whose clock they are on.
    """
    first = game.spare_rounds[0].number
    leaving = [at for at in range(len(game.log)) if _round_of(game, at) >= first]
    copies: dict[int, ev.Event] = {}
    for at in range(leaving[0], len(game.log)):
        event = game.log[at]
        if isinstance(event, ev.Undone) and event.question:
            event = event.question
        if at in game.undone:
            continue
        if isinstance(event, ev.Dealt):
            so_far = Game(copies.values())
            played_on = so_far.win_in_doubt or so_far.settled
            event = replace(event, dealer=game.rounds[event.round - 1].dealer, played_on=played_on)
        if isinstance(event, ev.RoundEvent) and event.round >= first:
            copies[at] = replace(event, round=event.round - first + 1)
        elif isinstance(event, ev.Resumed | ev.Gap):
            copies[at] = event
    return ev.HandedOn(t, next_game_id, tuple(leaving)), copies


def _round_of(game: Game, position: int) -> int:
    """The number of the round that an event is about, or 0."""
    match game.log[position]:
        case ev.RoundEvent(round=number):
            return number
        case ev.Undone(position=taken_back):
            return _round_of(game, taken_back)
    return 0
