"""Act: whether to rule, ask or wait, by what each is expected to cost. Costs are counted in questions."""

from __future__ import annotations

from math import inf
from typing import NamedTuple

from referee.game.events import Reason
from referee.game.rules import TIE_S
from referee.judge.ending.belief import Belief, award_of

WRONG_AWARD = 80.0
# Keeping the family waiting once the cards are down costs little at first, and in the end as much as a question.
FIRST_MOMENT, TOO_LONG_S = 0.5, 2.5

# How likely the round must be to have ended, for a question. Less will do after a sure call, or at the last chance.
WORTH_ASKING, WORTH_CHECKING = 0.2, 0.1
PLAY_GOES_ON = 0.03  # a question is withdrawn, and a call let go, when it is less likely than this to matter
SWAPS_TO_PLAY_ON = 4  # and so they are after this many swaps, which is more than gathering the cards can pass for
TAKEN_BACK = 0.25  # a ruling becomes a question if what is seen next makes its award less likely than this
SETTLED = 0.15  # the rules' own objections are raised only when no doubt about what was seen is greater

FOR_PEOPLE = (Reason.TIE, Reason.LATE_SWAP)  # a better view of the cards does not settle these

# How long each doubt is given to clear up by itself, after the last thing that happened.
PATIENCE_S = {
    Reason.TIE: 0.0,
    Reason.LATE_SWAP: 1.0,
    Reason.WRONG_PLAYER: 2.5,
    Reason.NO_CALL: 2.5,
    Reason.UNCLEAR_HAND: 4.5,
    Reason.WHOSE_HAND: 3.0,
    Reason.UNCLEAR_CALL: 5.0,
    Reason.TWO_HANDS: 5.0,
    Reason.NO_HAND: 12.0,
}


class Doubt(NamedTuple):
    reason: Reason
    chance: float
    """The probability that the likeliest ending is wrong in this way."""

    @property
    def is_worth_a_hint(self) -> bool:
        """By itself it stands in the way of a ruling."""
        return self.chance * WRONG_AWARD > 1


def should_rule(belief: Belief, can_wait: bool) -> bool:
    """A ruling must cost less than a question, and less than waiting for the doubts that time can clear."""
    best = belief.best
    if not (best.call and best.hand and best.is_legible):
        return False  # however likely a ruling may be, it states only what was heard and seen
    if belief.risk * WRONG_AWARD > 1:
        return False
    about_the_cards = belief.share(lambda each: award_of(each._replace(word=best.word)) != award_of(best))
    waiting_costs = FIRST_MOMENT + ((belief.evidence.t - best.hand.changed) / TOO_LONG_S) ** 3
    all_is_heard = belief.evidence.heard_until >= best.call.t + TIE_S
    return not can_wait or (all_is_heard and about_the_cards * WRONG_AWARD <= waiting_costs)


def play_goes_on(belief: Belief) -> bool:
    evidence, hand = belief.evidence, belief.best.hand
    since = max([*(call.t for call in evidence.calls), *([hand.down] if hand else [])], default=inf)
    swaps = sum(swap.seat is not None and swap.gave is not None and swap.began > since for swap in evidence.swaps)
    return belief.p_ended < PLAY_GOES_ON or swaps >= SWAPS_TO_PLAY_ON


def should_ask(belief: Belief, reason: Reason, quiet_s: float, *, can_wait: bool, last_chance: bool) -> bool:
    was_called = any(call.sure for call in belief.evidence.calls)
    is_worth_it = belief.p_ended > (WORTH_CHECKING if was_called or last_chance else WORTH_ASKING)
    return is_worth_it and (quiet_s >= PATIENCE_S[reason] or not can_wait)


def greatest_doubt(belief: Belief) -> Doubt:
    best = belief.best
    hand, team = best.hand, best.seat.team
    if hand is None or belief.share(lambda each: each.hand is None) > 0.5:
        return Doubt(Reason.NO_HAND, 1)
    if best.call is None:
        return Doubt(Reason.NO_CALL, 1)
    unread = not best.is_legible
    doubts = {
        Reason.UNCLEAR_HAND: belief.share(lambda e: e.seat is best.seat and e.has_set != best.has_set) + unread / 10,
        Reason.UNCLEAR_CALL: 1 - belief.p_ended * belief.share(lambda each: each.word is best.word),
        Reason.WHOSE_HAND: belief.share(lambda each: each.hand is hand and each.seat.team is not team),
        Reason.TWO_HANDS: belief.share(lambda each: each.hand is not hand and each.seat is not best.seat),
    }
    if max(doubts.values()) < SETTLED:
        doubts |= {reason: max(chance, doubts.get(reason, 0)) for reason, chance in belief.objections.items()}
    reason = max(doubts, key=doubts.__getitem__)
    return Doubt(reason, min(1, doubts[reason] * belief.understated))
