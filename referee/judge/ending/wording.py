"""A belief as a ruling, a question or a hint. None of them names a card that its owner may be hiding."""

from __future__ import annotations

from dataclasses import replace

from referee.game.events import NoScore, Question, Reading, Reason, Ruling
from referee.game.rules import HAND_SIZE, may_call_on
from referee.game.state import Round
from referee.judge.ending.belief import Belief
from referee.judge.ending.hypotheses import Hypothesis
from referee.judge.hands import Hand
from referee.judge.ledger import contradicts

MOST_ANSWERS = 8
WORTH_OFFERING = 0.002

LOOKING = "Looking at the cards…"
SAY_IT_AGAIN = "Say it again"
SHOW_YOUR_CARDS = "Show your cards"
IN_YOUR_PLACE = "If you were called on, lay your cards again, in front of you"

_WHY = {
    Reason.NO_CALL: "A hand was shown, but I heard no call.",
    Reason.NO_HAND: "The round seemed to end, but I saw no hand that I could be sure was the one called on.",
    Reason.TIE: "I heard “on” and “off” at the same moment.",
    Reason.UNCLEAR_CALL: "I could not tell which word was called.",
    Reason.TWO_HANDS: "I could not tell whether these were the cards that were called on.",
    Reason.WHOSE_HAND: "I could not tell whose arm brought the cards, or whose place they lay in.",
    Reason.WRONG_PLAYER: "The cards came from a player whom that call could not be about.",
    Reason.LATE_SWAP: "A swap may have begun after the call, and it changes whether the hand is a set.",
    Reason.UNCLEAR_HAND: "I could not make out a card that decides whether this is a set.",
}


def public_hand(belief: Belief) -> Hand | None:
    """The likeliest hand, if it has surely been put out to be seen and the round has probably ended."""
    hand = belief.best.hand
    return hand if hand and hand.p_out > 0.9 and belief.p_ended > 0.5 else None


def ruling(t: float, round_: Round, belief: Belief) -> Ruling:
    best = belief.best
    assert best.hand and best.call
    cards = "four of a kind" if best.has_set else "cards of different kinds"
    lag_s = best.hand.began - best.call.t
    when = f"{lag_s:.1f} s after the call" if lag_s > 0 else "before the call"
    why = f"The {best.seat} seat put out {cards} {when}."
    earlier = (hand for hand in belief.evidence.hands if best.call.t - 1 < hand.began < best.hand.began)
    if any(hand.p_out > 0.5 and hand.seat is not best.seat for hand in earlier):
        why += " Another player's cards came first, but were not taken to be the ones called on."
    lacks_a_card = contradicts(best.seat, best.hand.kinds, round_.swaps)
    return Ruling(t, round_.number, best.reading, contradicts_swaps=lacks_a_card, why=why, hand=best.hand.seen)


def question(t: float, round_: Round, belief: Belief, reason: Reason) -> Question:
    hand = public_hand(belief) if reason is not Reason.NO_HAND else None
    nobody_called = reason in (Reason.NO_CALL, Reason.NO_HAND, Reason.UNCLEAR_CALL)
    answers = (*_readings(belief, reason, hand)[:MOST_ANSWERS], NoScore.PLAY_ON if nobody_called else NoScore.REPLAY)
    return Question(t, round_.number, reason, answers, why=_WHY[reason], hand=hand.seen if hand else None)


def hint(belief: Belief, reason: Reason) -> str | None:
    """What the players could do about a doubt."""
    hand = belief.best.hand
    if reason in (Reason.NO_CALL, Reason.UNCLEAR_CALL):
        return SAY_IT_AGAIN
    if reason in (Reason.WHOSE_HAND, Reason.TWO_HANDS):
        return IN_YOUR_PLACE
    if reason is Reason.NO_HAND or hand is None:
        return SHOW_YOUR_CARDS
    if reason is not Reason.UNCLEAR_HAND:
        return None
    if not any(track.in_sight for track in hand.cards):
        return "Show your cards again"
    return "Show all four cards" if len(hand.cards) < HAND_SIZE - 1 else "Spread them out"


def _readings(belief: Belief, reason: Reason, hand: Hand | None) -> list[Reading]:
    """The answers, the likeliest first. Those about `hand` carry its cards."""
    best = belief.best

    def bare(each: Hypothesis) -> Reading:
        return Reading(each.word, each.seat, each.has_set)

    chances = belief.by(bare)
    likely = [each for each in chances if chances[each] > WORTH_OFFERING * belief.p_ended or reason is Reason.NO_HAND]
    if reason is Reason.TIE:
        likely = [bare(best), replace(bare(best), call=best.word.flipped), *likely]
    elif reason is Reason.LATE_SWAP:
        likely = [replace(bare(best), has_set=not best.has_set), bare(best), *likely]
    elif reason is Reason.UNCLEAR_HAND:
        likely = [bare(best), replace(bare(best), has_set=not best.has_set), *likely]
    elif best.call and (caller := best.call.caller):
        possible = [
            each for each in chances if each.call is best.word and may_call_on(caller, each.call, each.shown_by)
        ]
        likely = [*possible, bare(best)]
    whose = {each.seat for each in belief.chances if hand and each.hand is hand and each.has_set is best.has_set}
    return [
        replace(each, cards=hand.kinds) if hand and each.shown_by in whose and each.has_set is best.has_set else each
        for each in dict.fromkeys(likely)
    ]
