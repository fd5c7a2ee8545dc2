"""Describe: the named features of each hypothesis. None decides anything, since all are only weighed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from math import inf
from typing import NamedTuple

from referee.game.events import Called
from referee.game.rules import HAND_SIZE, Call
from referee.game.seats import Seat
from referee.judge.ending.hypotheses import Evidence, Hypothesis
from referee.judge.hands import Hand
from referee.judge.model import Features
from referee.judge.odds import SEATS, log_chance, log_seconds, logit, mean, ramp
from referee.judge.scene import Scene
from referee.judge.situation import p_call, p_word
from referee.judge.tracks import kinds_in_common

USUAL_ANSWER_S = 2.0  # a call that was missed is taken to have come this long before the first hand
REACTION_S = 1.0  # players go on swapping for this long before they notice a call
# Once the TV has asked for the call again: the odds of the other word, and the factor on those of a false sound.
NOT_A_REPEAT, ASKED_FOR = 0.001, 0.05
RETORT_S = 2.5  # a call that comes sooner after another is an echo or a retort, and a later one a repeat or a new call


class _Company(NamedTuple):
    """What else one player has put out, each as the greatest probability among their other hands."""

    with_shout: float = 0
    earlier: float = 0
    """In answer to the call, and before the hand in question."""
    later: float = 0
    a_set: float = 0
    whole: float = 0
    lay_open: float = 0


def describe(hypotheses: Sequence[Hypothesis], evidence: Evidence, scene: Scene) -> list[Features]:
    """Hypotheses share most of their features, so each part is worked out once."""
    missed_at = _missed_call_time(evidence)

    @cache
    def table(call: Called | None) -> _AfterCall:
        return _AfterCall(call.t if call else missed_at, evidence, scene)

    @cache
    def shout(call: Called | None, word: Call) -> Features:
        return _describe_call(call, word, table(call).called_at, evidence) | table(call).describe_play()

    @cache
    def showing(call: Called | None, hand: Hand | None, seat: Seat) -> Features:
        after = table(call)
        cards = after.describe_hand(hand) if hand else {}
        return after.describe_company(hand, seat) | after.describe_moment(seat) | cards

    @cache
    def unseen(call: Called | None, seat: Seat, to_come: bool) -> Features:
        return table(call).describe_wait(seat) if to_come else table(call).describe_place(seat)

    @cache
    def reading(hand: Hand | None, seat: Seat, has_set: bool) -> Features:
        return _describe_reading(hand, seat, has_set, evidence)

    described = []
    for call, word, hand, seat, has_set, to_come in hypotheses:
        features = shout(call, word) | showing(call, hand, seat) | reading(hand, seat, has_set)
        if hand is None:
            features |= unseen(call, seat, to_come)
        features["set_with_no_call"] = bool(has_set and hand and not call)
        features["caller_put_cards_down"] = features["partner_with_shout" if word is Call.ON else "rival_with_shout"]
        described.append(features)
    return described


def _missed_call_time(evidence: Evidence) -> float:
    last_swap_but_one = min(sorted(swap.began for swap in evidence.swaps)[-2:], default=-inf)
    since = max(last_swap_but_one, evidence.not_before)
    first_hand = min((hand.began for hand in evidence.hands if hand.p_out > 0.5 and hand.began > since), default=None)
    unseen_at = min(evidence.t, evidence.cleared_at - USUAL_ANSWER_S) - USUAL_ANSWER_S
    return (unseen_at if first_hand is None else first_hand) - USUAL_ANSWER_S


def _describe_call(call: Called | None, word: Call, called_at: float, evidence: Evidence) -> Features:
    others = [other for other in evidence.calls if other is not call]
    before = [other for other in others if call and other.t < called_at]
    soon = [other for other in others if other not in before and other.t < called_at + RETORT_S]
    late = [other for other in others if other not in before and other not in soon]
    loudest_before = max(before, key=p_call, default=None)

    def support(calls: Sequence[Called]) -> float:
        """From -1, if they were surely calls of the other word, to 1."""
        return max(-1.5, min(1.5, sum(p_call(other) * (2 * p_word(other, word) - 1) for other in calls)))

    latest = max(late, key=lambda other: (p_call(other) > 0.5, other.t), default=None)
    return {
        "call_missed": call is None,
        "call": logit(p_call(call)) if call else 0,
        "word": log_chance(_p_word_with_repeats(call, word, evidence) if call else 0.5),
        "pressed": bool(call and call.pressed),
        "since_call": log_seconds(evidence.t - called_at),
        "still_unheard": min(max(0, evidence.t - evidence.heard_until), 3),
        "loudest_other_call": max(map(p_call, others), default=0),
        "call_before": p_call(loudest_before) if loudest_before else 0,
        "since_call_before": log_seconds(called_at - loudest_before.t) if loudest_before else 0,
        "word_before": support(before),
        "word_soon_after": support(soon),
        "word_long_after": support(late),
        "word_said_again": p_call(latest) * logit(p_word(latest, word)) if latest else 0,
        "call_long_after": max(map(p_call, late), default=0),
    }


def _p_word_with_repeats(call: Called, word: Call, evidence: Evidence) -> float:
    """A call that the TV has asked for is a second hearing of the same word, if it is a call at all."""
    chances = {each: p_word(call, each) for each in Call}
    for repeat in evidence.calls:
        if call.t < evidence.said_again_from < repeat.t:
            tells_nothing = NOT_A_REPEAT + ASKED_FOR * (1 / p_call(repeat) - 1)
            chances = {each: chance * (p_word(repeat, each) + tells_nothing) for each, chance in chances.items()}
    return chances[word] / sum(chances.values())


def _describe_reading(hand: Hand | None, seat: Seat, has_set: bool, evidence: Evidence) -> Features:
    """Whether the cards, the seat's other hands and its swaps bear out that it has a set, or has none."""
    n, read_at = SEATS.index(seat), hand.changed if hand else inf

    def least_agreement(views: Iterable[Hand]) -> float:
        chances = (1 - view.owner[n] * (1 - view.p_set if has_set else view.p_set) for view in views)
        return log_chance(min(chances, default=1))

    theirs = [(swap, 1 if swap.seat else 1 / len(SEATS)) for swap in evidence.swaps if swap.seat in (seat, None)]
    unanswered = [(swap.took, chance) for swap, chance in theirs if swap.gave_at is None]
    collected = [kind for kind in hand.kinds if kind and hand.kinds.count(kind) > 1] if hand else []
    return {
        "has_set": has_set,
        "cards_agree": log_chance(hand.p_set if has_set else 1 - hand.p_set) if hand else 0,
        "other_views_agree": least_agreement(view for view in evidence.hands if view is not hand),
        "later_views_agree": least_agreement(view for view in evidence.hands if view.changed > read_at),
        "swapped_since_read": max((chance for swap, chance in theirs if swap.began > read_at), default=0),
        "owes_a_card": max((chance for _, chance in unanswered), default=0),
        "owes_for_one_alike": max((chance for kind, chance in unanswered if kind in collected), default=0),
    }


class _AfterCall:
    """The table, as it looks if the call was made at `called_at`."""

    def __init__(self, called_at: float, evidence: Evidence, scene: Scene) -> None:
        self.called_at, self._evidence, self._scene = called_at, evidence, scene
        places, settled = scene.places, called_at + REACTION_S / 2
        self._before = places.usual(called_at - 8, called_at - 1)
        self._since, self._most = places.usual(settled, evidence.t), places.most(settled, evidence.t)
        self._most_before = places.most(called_at - 8, called_at - 1)
        self._lately = places.usual(evidence.t - 1, evidence.t)
        self._laid_again = [self._p_laid_again(seat) for seat in range(len(SEATS))]
        self._handled = [self._p_handled_after_hint(seat) for seat in range(len(SEATS))]

    def describe_play(self) -> Features:
        """Whether play stopped, and whether the cards have been gathered."""
        evidence, centre, tracks = self._evidence, self._scene.centre, self._scene.tracks
        return {
            "swaps_since_call": min(sum(swap.began > self.called_at + REACTION_S for swap in evidence.swaps), 4),
            "centre_quiet": log_seconds(evidence.t - max(centre.moved_at, self.called_at)),
            "left_centre": min(len(centre.left_between(self.called_at + REACTION_S, evidence.t - 0.5)), 6),
            "centre_lacks": centre.lacks,
            "clearing": self._scene.clearing.chance,
            "cleared_for": log_seconds(max(0, evidence.t - evidence.cleared_at)),
            "cleared_after_call": log_seconds(evidence.cleared_at - self.called_at) * (evidence.cleared_at < inf),
            "since_hint": log_seconds(max(0, evidence.t - evidence.hinted_at)),
            "overload": tracks.overload_s,
            "blind": log_seconds(max(0, tracks.watching_since - max(tracks.blind_since, self.called_at - 1))),
        }

    def describe_hand(self, hand: Hand) -> Features:
        t, called_at, cleared_at = self._evidence.t, self.called_at, self._evidence.cleared_at
        return {
            "cards": min(len(hand.cards), HAND_SIZE),
            "fifth_card": len(hand.cards) > HAND_SIZE,
            "first_card_after_call": log_seconds(hand.cards[0].arrived - called_at),
            "came_after_call": log_seconds(hand.began - called_at),
            "last_card_after_call": log_seconds(hand.down - called_at),
            "with_shout": self._with_shout(hand),
            "after_hint": hand.began > self._evidence.hinted_at,
            "age": log_seconds(t - hand.down),
            "out_of_sight": log_seconds(t - hand.last_seen),
            "taken_up": sum(track.gone is not None for track in hand.cards) / len(hand.cards),
            "last_seen_after_call": log_seconds(hand.last_seen - called_at),
            "touched_after_call": sum(k.touched_at > called_at + 0.5 for k in hand.cards) / len(hand.cards),
            "let_go": sum(track.is_let_go for track in hand.cards) / len(hand.cards),
            "cleared_after_hand": log_seconds(cleared_at - hand.down) * (cleared_at < inf),
            "legible": hand.legible,
            "swaps_since_hand": min(sum(swap.began > hand.down for swap in self._evidence.swaps), 4),
        }

    def describe_moment(self, seat: Seat) -> Features:
        """Whether this player is putting cards down just now."""
        n = SEATS.index(seat)
        now, before = self._scene.places.now[n], self._before[n]
        return {
            "moving_now": min(now.moving, HAND_SIZE),
            "reaching_now": now.reach - before.reach,
            "hiding_now": now.hidden - before.hidden,
            "lying_now": min(now.lying - before.lying, HAND_SIZE),
        }

    def describe_wait(self, seat: Seat) -> Features:
        """Whether this player could still be about to show. Times are plain seconds, as each makes that less likely."""
        n, t, hands = SEATS.index(seat), self._evidence.t, self._evidence.hands
        answers = [(hand, hand.p_out - hand.owner[n]) for hand in hands if hand.began > self.called_at + REACTION_S]
        return {
            "to_come": 1,
            "waited": min(t - self.called_at, 20),
            "waited_after_another": max((theirs * min(t - hand.began, 8) for hand, theirs in answers), default=0),
            "has_put_cards_out": max((hand.owner[n] for hand in hands if hand.last_seen > self.called_at), default=0),
            "laid_backs": min(max(0, self._lately[n].backs - self._before[n].backs), HAND_SIZE),
        }

    def describe_place(self, seat: Seat) -> Features:
        """Whether this player could have put their cards out without their being read."""
        n = SEATS.index(seat)
        before, since, most, lately = self._before[n], self._since[n], self._most[n], self._lately[n]
        return {
            "unread": 1,
            "own_in_view": max((h.owner[n] for h in self._evidence.hands if h.began > self.called_at), default=0),
            "unread_since_call": log_seconds(self._evidence.t - self.called_at),
            "hidden": lately.hidden,
            "mostly_hidden": ramp(lately.hidden, 0.4, 0.8),
            "hidden_since_call": since.hidden,
            "newly_hidden": most.hidden - before.hidden,
            "reached": most.reach - before.reach,
            "restless_before": self._most_before[n].hidden - before.hidden,
            "most_cards_moving": min(most.moving, HAND_SIZE),
            "most_cards_lying": min(most.lying - self._most_before[n].lying, HAND_SIZE),
            "fan_before": before.held,
            "fan_since": since.held,
            "fan_now": lately.held,
            "more_cards_moving": since.moving - before.moving,
            "centre_hidden": self._scene.tracks.seen.hidden_share(self._scene.tracks.layout.centre),
        }

    def describe_company(self, hand: Hand | None, seat: Seat) -> Features:
        """What the other hands are, if this one is the shown one."""
        n = SEATS.index(seat)
        cards = set(hand.cards if hand else ())
        others = [other for other in self._evidence.hands if other is not hand and other.p_out > 0.02]
        others = [other for other in others if other.seat is seat or cards.isdisjoint(other.cards)]
        came = hand.began if hand else self._evidence.t + 1
        # A player who spreads a pile out, or lays their cards again, showed when they first put them down.
        own_first = min([came, *(h.began for h in others if h.owner[n] > 0.5 and h.began > self.called_at - 1)])
        own = self._company(others, n, came)
        left, partner, right = (self._company(others, (n + step) % len(SEATS), own_first) for step in (1, 2, 3))
        rival = _Company(*map(max, left, right))
        answers = [h.began for h in others if h.p_out - h.owner[n] > 0.5 and h.began > self.called_at + 0.8]
        return {
            "owner": log_chance(hand.owner[n]) if hand else 0,
            "own_first_after_call": log_seconds(own_first - self.called_at),
            "after_first_answer": log_seconds(own_first - min(answers)) if answers else 0,
            **dict(zip(_OWN, own, strict=True)),
            **dict(zip(_PARTNER, partner, strict=True)),
            **dict(zip(_RIVAL, rival, strict=True)),
            "answered_by_another": max(partner.earlier, rival.earlier) * (hand is None),
            "laid_again": self._laid_again[n],
            "another_laid_again": max(self._laid_again[:n] + self._laid_again[n + 1 :]),
            "handled_after_hint": self._handled[n] - max(self._handled[:n] + self._handled[n + 1 :]),
            "both_rivals_out": min(max(left), max(right)),
        }

    def _company(self, hands: Sequence[Hand], seat: int, came: float) -> _Company:
        rows = []
        for hand in hands:
            if (theirs := hand.owner[seat]) > 0.02:
                lag_s = hand.began - self.called_at
                recent, still_out = ramp(lag_s, -4, -2), ramp(hand.last_seen - self.called_at, 0, 1)
                rows.append(
                    _Company(
                        with_shout=theirs * self._with_shout(hand),
                        earlier=theirs * ramp(lag_s, 0.4, 1) * ramp(came - hand.began, -0.1, 0.5),
                        later=theirs * recent * ramp(hand.began - came, -0.1, 0.5),
                        a_set=theirs * max(recent, still_out) * hand.p_set,
                        whole=theirs * recent * min(len(hand.cards) / HAND_SIZE, 1),
                        lay_open=theirs * (1 - recent) * still_out,
                    )
                )
        return _Company._make(map(max, _ALONE, *rows)) if rows else _ALONE

    def _hands_of(self, seat: int) -> list[Hand]:
        return [hand for hand in self._evidence.hands if hand.owner[seat] > 0.02]

    def _p_handled_after_hint(self, seat: int) -> float:
        since = self._evidence.hinted_at + REACTION_S / 2

        def handled(hand: Hand) -> float:
            return mean(since < max(track.touched_at, track.gone or 0) for track in hand.cards)

        return max((h.owner[seat] * handled(h) for h in self._hands_of(seat) if h.began < since < inf), default=0)

    def _p_laid_again(self, seat: int) -> float:
        """In their own place, as the TV asks of the one who was called on."""
        chances = [0.0]
        for again, first in product(self._hands_of(seat), self._evidence.hands):
            is_answer = again.began > self._evidence.hinted_at and len(again.cards) > 2 and again.cards[1].outside
            was_earlier = first.began < again.began - REACTION_S
            if is_answer and was_earlier and self.called_at < first.last_seen < again.down + REACTION_S:
                chances.append(again.owner[seat] * kinds_in_common(first.cards, again.cards) * min(1, 2 * first.p_out))
        return max(chances)

    def _with_shout(self, hand: Hand) -> float:
        lag_s = hand.began - self.called_at
        return ramp(lag_s, -1.5, -0.7) * (1 - ramp(lag_s, 0.6, 1.3))


_ALONE = _Company()
_OWN, _PARTNER, _RIVAL = ([f"{who}_{name}" for name in _Company._fields] for who in ("own", "partner", "rival"))
