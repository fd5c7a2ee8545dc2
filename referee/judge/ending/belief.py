"""Weigh: the probability of each ending, and what the rules add to the likeliest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from statistics import NormalDist
from typing import TypeVar

from referee.game.events import Called, Cards, Reason, Swap
from referee.game.rules import TIE_S, Call, HouseRules, Verdict, is_set, may_call_on, verdict
from referee.game.seats import Seat
from referee.judge.ending.features import describe
from referee.judge.ending.hypotheses import Evidence, Hypothesis, enumerate_endings
from referee.judge.ledger import hand_before
from referee.judge.model import Choice, Model
from referee.judge.scene import Scene
from referee.judge.situation import p_call, p_word

K = TypeVar("K", bound=Hashable)

PLAINER = 8  # times as likely as a plain ending another must be, to be named in its place
IGNORED_AFTER_SWAPS = 2  # one swap after a call may be a slow player's, but these show that nobody took it up
LIKELY_CALL = 0.5
CONTESTED = 3  # in held-out simulated rounds, such rulings are wrong this many times as often as the weights say
PRESS_LAG_S = NormalDist(1.0, 0.5)  # from a shout until its button is pressed

_AWARDS = {ending: verdict(*ending) for ending in product(Call, Seat, (True, False))}


@dataclass(frozen=True)
class Belief:
    evidence: Evidence
    house: HouseRules
    chances: dict[Hypothesis, float]

    def by(self, key: Callable[[Hypothesis], K]) -> dict[K, float]:
        """The probability of each value of `key`, the likeliest first."""
        totals: dict[K, float] = defaultdict(float)
        for hypothesis, chance in self.chances.items():
            totals[key(hypothesis)] += chance
        return dict(sorted(totals.items(), key=lambda item: -item[1]))

    def share(self, holds: Callable[[Hypothesis], object]) -> float:
        """The probability of something, if the round has ended."""
        return sum(chance for hypothesis, chance in self.chances.items() if holds(hypothesis)) / self.p_ended

    @cached_property
    def p_ended(self) -> float:
        return max(sum(self.chances.values()), 1e-12)

    @cached_property
    def awards(self) -> dict[Verdict, float]:
        return self.by(award_of)

    @cached_property
    def best(self) -> Hypothesis:
        """The likeliest of those that give the likeliest award. Of like ones, that which was heard and seen best."""
        award = next(iter(self.awards))
        giving = [each for each in self.chances if award_of(each) == award]
        return max(giving, key=lambda each: self.chances[each] * (PLAINER if each.is_plain else 1))

    @cached_property
    def objections(self) -> dict[Reason, float]:
        """The probability of each thing that would leave `best` for people to settle, however clearly it was seen."""
        best = self.best
        if best.call is None or best.hand is None:
            return {}
        together = (call for call in self.evidence.calls if 0 < abs(call.t - best.call.t) <= TIE_S + 1e-6)
        caller = best.call.caller
        return {
            Reason.TIE: max((p_call(call) * p_word(call, best.word.flipped) for call in together), default=0),
            Reason.UNCLEAR_CALL: any(
                self._was_ignored(call, best.call) for call in self.evidence.calls if call.call is not best.word
            ),
            Reason.WRONG_PLAYER: bool(caller and not may_call_on(caller, best.word, best.seat)),
            Reason.LATE_SWAP: self._p_late_swap(best),
        }

    @cached_property
    def understated(self) -> int:
        """How many times too small a slight doubt is: of odd cards beside a rival's, or of a repeated call."""
        best, evidence = self.best, self.evidence
        since = best.call.t if best.call else evidence.not_before
        others = (hand for hand in evidence.hands if hand.seat is not best.seat and hand.last_seen > since)
        has_rival = not best.has_set and any(hand.p_out > 0.5 for hand in others)
        was_repeated = any(call.t > evidence.said_again_from for call in evidence.calls)
        return CONTESTED if has_rival or was_repeated else 1

    @cached_property
    def risk(self) -> float:
        """The probability that ruling on `best` would be a wrong award."""
        right = self.awards[award_of(self.best)] * (1 - max(self.objections.values(), default=0))
        return min(1, (1 - right) * self.understated)

    def _was_ignored(self, earlier: Called, later: Called) -> bool:
        """The earlier of two calls counts, unless the family has played on since."""
        played_on = self._swaps_between(earlier, later) >= IGNORED_AFTER_SWAPS
        return earlier.sure and earlier.t < later.t - TIE_S and not played_on

    def _swaps_between(self, earlier: Called, later: Called) -> int:
        return sum(earlier.t < swap.began < later.t for swap in self.evidence.swaps)

    def _first_made_at(self, call: Called, word: Call) -> float:
        """`call` may repeat an earlier one. One more swap is allowed between them, as it may be the late one."""
        alike = (other for other in self.evidence.calls if other.call is word and p_call(other) > LIKELY_CALL)
        return min([call.t, *(other.t for other in alike if self._swaps_between(other, call) <= IGNORED_AFTER_SWAPS)])

    def _p_late_swap(self, best: Hypothesis) -> float:
        """That the shown player began a swap after the call, without which the award would be another."""
        assert best.call and best.hand
        evidence, called_at = self.evidence, self._first_made_at(best.call, best.word)
        swaps = sorted(evidence.swaps, key=lambda swap: swap.began)
        stopped_at = min(best.hand.began, evidence.cleared_at)
        swaps = [swap for swap in swaps if swap.began < stopped_at and swap.took in _could_be(swap, best)]
        for first in reversed(range(len(swaps))):
            before = hand_before(best.seat, best.hand.kinds, swaps[first:])
            if before != best.hand.kinds and is_set(before, self.house) is not best.has_set:
                began = NormalDist(swaps[first].began, swaps[first].spread_s)
                return 1 - (began if called_at in evidence.onsets else began + PRESS_LAG_S).cdf(called_at)
        return 0


def weigh(evidence: Evidence, house: HouseRules, scene: Scene, model: Model) -> Belief:
    hypotheses = enumerate_endings(evidence)
    chances = model.one_of(Choice.ENDING, hypotheses, describe(hypotheses, evidence, scene))
    return Belief(evidence, house, dict(zip(hypotheses, chances, strict=True)))


def _could_be(swap: Swap, ending: Hypothesis) -> Cards:
    """What the swap must have taken to bear on the hand. An unnamed card counts only if the seat is known."""
    return (*filter(None, ending.reading.cards), *[None] * (swap.seat is ending.seat))


def award_of(hypothesis: Hypothesis) -> Verdict:
    return _AWARDS[hypothesis.word, hypothesis.seat, hypothesis.has_set]
