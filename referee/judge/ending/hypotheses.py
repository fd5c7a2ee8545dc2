"""Enumerate: every way in which the round may have ended. That it has not ended is what is left over."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from referee.game.events import Called, Reading, Swap
from referee.game.rules import Call
from referee.game.seats import Seat
from referee.judge.hands import Hand
from referee.judge.odds import SEATS
from referee.judge.situation import p_call, p_word

# What is left out as less likely than this is still covered, by a call that was missed or a hand that was not seen.
NEGLIGIBLE = 0.004
MOST_CALLS = 3


@dataclass(frozen=True, kw_only=True)
class Evidence:
    t: float
    calls: Sequence[Called]
    heard_until: float
    swaps: Sequence[Swap]
    hands: Sequence[Hand]
    """All that were put out in this round, with those that have been taken up again."""
    cleared_at: float
    """When the cards began to be gathered, or infinity."""
    onsets: Collection[float]
    """The times of the calls that were heard. Any other was only pressed, which takes a moment."""
    hinted_at: float
    """When the TV first asked for the cards to be shown again, or infinity."""
    said_again_from: float
    """When the TV first asked for the call to be repeated, or infinity."""
    not_before: float
    """What came out before this does not end the round: a person has said so, or it ended the last one."""


class Hypothesis(NamedTuple):
    call: Called | None
    """The call that counts, or None for one that was not heard."""
    word: Call
    hand: Hand | None
    """The cards that were called on, or None if they are hidden or still to come."""
    seat: Seat
    has_set: bool
    to_come: bool = False
    """With no `hand`: the cards have yet to be put out. Otherwise they are out, where they cannot be read."""

    @property
    def is_legible(self) -> bool:
        """The cards by themselves bear it out."""
        return self.hand is not None and self.hand.legible and (self.hand.p_set > 0.5) is self.has_set

    @property
    def is_plain(self) -> bool:
        """Its call was heard or pressed, and its cards can be read."""
        return self.call is not None and self.is_legible

    @property
    def reading(self) -> Reading:
        return Reading(self.word, self.seat, self.has_set, self.hand.kinds if self.hand else ())


def enumerate_endings(evidence: Evidence) -> list[Hypothesis]:
    likeliest = sorted(evidence.calls, key=p_call, reverse=True)[:MOST_CALLS]
    heard = [(call, word) for call, word in product(likeliest, Call) if p_word(call, word) > NEGLIGIBLE]
    views = [hand for hand in evidence.hands if hand.down > evidence.not_before]
    seen = [
        (hand, seat, has_set)
        for hand in views
        if not any(other.is_clearer_view_of(hand) for other in views)
        for seat, p_seat in zip(SEATS, hand.owner, strict=True)
        for has_set, p_set in ((True, hand.p_set), (False, 1 - hand.p_set))
        if p_seat * p_set > NEGLIGIBLE
    ]
    calls: list[tuple[Called | None, Call]] = [*heard, *product([None], Call)]
    unseen = list(product(SEATS, (True, False), (True, False)))
    return [
        *(Hypothesis(call, word, *shown) for (call, word), shown in product(calls, seen)),
        # A hand that is still to come after a call that was missed would leave no trace, so it is not listed.
        *(Hypothesis(call, word, None, *rest) for (call, word), rest in product(calls, unseen) if call or not rest[-1]),
    ]
