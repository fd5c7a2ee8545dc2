"""What the referee found about what people argue over: which call came first, and whether a swap was late."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from referee.game import events as ev
from referee.game.calls import likeliest
from referee.game.round import Round
from referee.game.rules import TIE_S
from referee.game.seats import Seat
from referee.game.state import Game
from referee.game.words import call_words
from referee.replay.clocks import as_filmed
from referee.replay.secrecy import Clearance

NEAR_CALL_S = 2.0  # a swap that began longer than this before the call is not argued about
PRESSED_APART_S = 1.0  # a thumb may take this much longer than another to reach its button
SURE_SPREADS = 2  # an estimate that is this many standard deviations from the call is on its side 98 times in 100


@dataclass(frozen=True)
class Note:
    """One finding, as a sentence with its key words apart, so that a screen can make them large."""

    t: float
    """When it happened, on the recording's clock."""
    about: str
    """One of "call", "swap" and "hand"."""
    subject: str
    finding: str
    close: bool = False
    """It is worth a look in slow motion."""

    def __str__(self) -> str:
        return f"{self.subject} {self.finding}"


def findings(game: Game, number: int) -> list[Note]:
    """In the order in which things happened. None names a card, and none names who swapped until the round is over."""
    round_, names, clearance = as_filmed(game, number).rounds[number - 1], game.names, Clearance.of(game, number)

    def player(seat: Seat | None) -> str | None:
        return names.player(seat) if seat and clearance.over else None

    notes = list(_calls(round_, names))
    if call := next(iter(likeliest(round_.calls)), None):
        until = max([call.t + NEAR_CALL_S, *(hand.clear for hand in clearance.hands)])
        near = [swap for swap in round_.swaps if call.t - NEAR_CALL_S <= swap.began <= until]
        notes += [_swap(swap, call, player(swap.seat)) for swap in near]
        if clearance.hands and clearance.shown_by:
            began = clearance.hands[-1].began
            shown = f"{names.player(clearance.shown_by)}'s cards came out"
            at_once = abs(began - call.t) < TIE_S
            notes.append(Note(began, "hand", shown, "with the call" if at_once else _from_call(began - call.t)))
    for swap in _second_takes(round_) if clearance.over else ():
        notes.append(
            Note(swap.began, "swap", f"{player(swap.seat)} seemed to take", "two cards before giving one back")
        )
    return sorted(notes, key=lambda note: note.t)


def _calls(round_: Round, names: ev.Names) -> Iterator[Note]:
    if not round_.calls:
        yield Note(round_.began, "call", "I heard", "no call")
        return
    first, *later = likeliest(round_.calls)
    second = next((call for call in later if call.call is not first.call), None)
    said = f"“{call_words(first.call)}”"
    if second is None:
        who = f"{names.player(first.caller)} called" if first.caller else "The call was"
        yield (Note(first.t, "call", who, said) if first.sure else Note(first.t, "call", "I may have heard", "a call"))
    elif second.t - first.t < (PRESSED_APART_S if first.pressed or second.pressed else TIE_S):
        yield Note(first.t, "call", "Two calls came together:", "too close to tell", close=True)
    elif first.sure and second.sure:
        by_s = second.t - first.t
        yield Note(first.t, "call", f"{said} came first,", f"by {_seconds(by_s)}", close=by_s < NEAR_CALL_S)
    else:
        yield Note(first.t, "call", "I may have heard two calls,", "not clearly", close=True)


def _swap(swap: ev.Swap, call: ev.Called, player: str | None) -> Note:
    whose, after_s = f"{player}'s swap" if player else "A swap", swap.began - call.t
    if abs(after_s) < SURE_SPREADS * swap.spread_s:
        return Note(swap.began, "swap", f"{whose}, or the call first?", "Too close to tell", close=True)
    return Note(swap.began, "swap", f"{whose} began", _from_call(after_s), close=swap.t > call.t)


def _second_takes(round_: Round) -> Iterator[ev.Swap]:
    """The swaps in which a player took a card before they had given one back for the last."""
    for seat in Seat:
        takes = [(swap.took_at, swap) for swap in round_.swaps if swap.seat is seat and swap.took_at is not None]
        for (_, first), (took_at, second) in pairwise(sorted(takes, key=lambda take: take[0])):
            gave_at = [swap.gave_at for swap in (first, second) if swap.gave_at is not None]
            if gave_at and min(gave_at) > took_at + second.spread_s:
                yield second


def _from_call(after_s: float) -> str:
    return f"{_seconds(abs(after_s))} {'after' if after_s > 0 else 'before'} the call"


def _seconds(seconds: float) -> str:
    return f"{seconds:.1f}\N{NO-BREAK SPACE}s"
