"""Keeps the belief about a round's end up to date, and turns what the policy chooses into events."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import inf

from referee.game import events as ev
from referee.game.calls import SAME_CALL_S, merged
from referee.game.events import Reason
from referee.game.state import Round
from referee.judge.ending import policy, wording
from referee.judge.ending.belief import Belief, weigh
from referee.judge.ending.hypotheses import Evidence, Hypothesis
from referee.judge.model import Model
from referee.judge.scene import Scene
from referee.judge.situation import Situation

WEIGH_EVERY_S = 0.5  # while a ruling is awaited, and at any time when a hand or a call changes
FRESH_S = 15.0  # with no call, a hand that has lain for longer starts no weighing
REVIEW_S = 8.0  # after a ruling, by when the cards are usually being gathered
HINT_AFTER_S, OVERDUE_S = 1.5, 4.0  # most hands are whole by the first, and out by the second
HINT_STAYS_S = 1.5  # long enough to be read
GATHERING_S = 2.5  # from the first card that is gathered to the last
LAST_HAND_S = 1.0  # into the gathering: cards that come later are only being collected
NEW_LIGHTS_DUE_S = 12.0  # a centre that stays clear for longer is not waiting for them
MAY_HAVE_ENDED = 0.05


class Ending:
    def __init__(self, scene: Scene, model: Model) -> None:
        self._scene, self._model = scene, model
        self.ruled_at = -inf
        self.begin_round()

    def begin_round(self) -> None:
        self.hint: str | None = None
        self.shown: Hypothesis | None = None
        """What the standing ruling or question is about, if its cards are public."""
        self.most_ended = 0.0
        """The greatest probability that the round had ended, since play was last seen to go on."""
        self._not_before, self.ruled_at = self.ruled_at, -inf
        self._belief: Belief | None = None
        self._weighed_for: object = None
        self._reviewed_for: int | None = None
        self._hinted_at = -inf
        self._asked_to_show_at = self._asked_to_repeat_at = inf
        self._asked = self._left_to_people = False

    @property
    def hand_due(self) -> bool:
        return bool(self._belief and self._belief.p_ended > MAY_HAVE_ENDED)

    def is_reviewing(self, t: float) -> bool:
        return t < self.ruled_at + REVIEW_S

    def decide(self, now: Situation) -> list[ev.Event]:
        round_ = now.game.open_round
        if round_ is None:
            self.hint = None
            return self._review(now)
        if self._asked and not round_.question:  # a person answered that nobody called
            self._not_before, self._asked, self._left_to_people = now.t, False, False
        self._asked |= round_.question is not None
        self.shown = self.shown if round_.question else None
        fresh = (hand for hand in self._scene.hands.all if hand.down > now.t - FRESH_S)
        packed_up = round_.swaps and self._scene.clearing.began < now.t - GATHERING_S
        if not (round_.calls or round_.question or packed_up or any(hand.p_out > MAY_HAVE_ENDED for hand in fresh)):
            self._belief = self.hint = None
            return []
        before, belief = self._belief, self._weigh(now, round_, round_.calls)
        return self._act(now, round_, belief) if belief is not before or now.final else []

    def close(self, now: Situation, round_: Round, dealt_at: float) -> list[ev.Event]:
        """The next round has been dealt, so this one is asked about."""
        if round_.question:
            return []
        belief = self._weigh(now, round_, [call for call in round_.calls if call.t < dealt_at])
        return self._ask(now, round_, belief, policy.greatest_doubt(belief).reason)

    def play_on(self, now: Situation, round_: Round, t: float) -> list[ev.Event]:
        """The round was still being played at `t`, so no question or earlier call stands."""
        self.most_ended, self._asked_to_show_at, self._asked_to_repeat_at = 0, inf, inf
        self._asked = self._left_to_people = False
        withdrawn = [ev.Withdrawn(now.t, round_.number)] if round_.question else []
        earlier = [call for call in round_.calls if call.t <= t]
        return [*withdrawn, *(ev.Lapsed(now.t, round_.number, until=call.t) for call in earlier[-1:])]

    def _act(self, now: Situation, round_: Round, belief: Belief) -> list[ev.Event]:
        clear_for_s = now.t - self._scene.clearing.began
        gathered = clear_for_s > GATHERING_S
        can_wait = not (now.final or gathered)
        asked = _standing_question(round_, belief, gathered)
        # Nothing that is seen after the cards have been gathered can answer a question.
        self._left_to_people = bool(asked and (gathered or asked.reason in policy.FOR_PEOPLE))
        self.most_ended = max(self.most_ended, belief.p_ended)

        if not self._left_to_people and policy.should_rule(belief, can_wait):
            return self._rule(now, round_, belief)
        if policy.play_goes_on(belief) and not gathered:
            return self._let_go(now, round_, belief)

        doubt, quiet_s = policy.greatest_doubt(belief), self._quiet_s(now, belief)
        self._update_hint(now.t, belief, doubt, quiet_s)
        hand_has_come = asked and asked.reason is Reason.NO_HAND and doubt.reason is not Reason.NO_HAND
        if asked and not hand_has_come:
            return []
        last_chance = now.final or clear_for_s > NEW_LIGHTS_DUE_S
        if policy.should_ask(belief, doubt.reason, quiet_s, can_wait=can_wait, last_chance=last_chance):
            return self._ask(now, round_, belief, doubt.reason)
        return []

    def _weigh(self, now: Situation, round_: Round, calls: Sequence[ev.Called]) -> Belief:
        calls = [call for call in calls if call.t <= now.t or now.final]
        not_before = max(self._not_before, -inf if round_.ruling_undone_at is None else round_.ruling_undone_at)
        weighed_for = (self._scene.hands.changes, calls, not_before, len(now.game.log))
        every_s = WEIGH_EVERY_S * (8 if self._left_to_people else 3 if round_.question or not self.hand_due else 1)
        if self._belief and weighed_for == self._weighed_for and now.t < self._belief.evidence.t + every_s:
            return self._belief
        cleared_at = self._scene.clearing.began
        asked_at = round_.question.t if round_.question else inf
        since = min([now.t, cleared_at, asked_at, *(call.t for call in calls)]) - FRESH_S
        hands = (hand for hand in self._scene.hands.all if hand.last_seen > since)
        evidence = Evidence(
            t=now.t,
            calls=calls,
            heard_until=now.hearing.until,
            swaps=self._scene.swaps_in(round_),
            hands=[hand for hand in hands if hand.began < cleared_at + LAST_HAND_S],
            cleared_at=cleared_at,
            onsets={report.t for report in round_.reports if report.heard},
            hinted_at=self._asked_to_show_at,
            said_again_from=self._asked_to_repeat_at,
            not_before=not_before,
        )
        self._belief, self._weighed_for = weigh(evidence, now.game.house, self._scene, self._model), weighed_for
        return self._belief

    def _rule(self, now: Situation, round_: Round, belief: Belief) -> list[ev.Event]:
        self.shown, self.hint, self.ruled_at, self._asked = belief.best, None, now.t, False
        self._weighed_for = None  # so that the ruling is offered again if it cannot be stored
        return [*self._last_swaps(round_), wording.ruling(now.t, round_, belief)]

    def _ask(self, now: Situation, round_: Round, belief: Belief, reason: Reason) -> list[ev.Event]:
        question = wording.question(now.t, round_, belief, reason)
        self.shown, self._weighed_for, self._reviewed_for = belief.best if question.hand else None, None, None
        return [*self._last_swaps(round_), question]

    def _last_swaps(self, round_: Round) -> list[ev.Swap]:
        return [swap.logged(round_.number) for swap in self._scene.swaps.hurry(self._scene.hands.put_out())]

    def _let_go(self, now: Situation, round_: Round, belief: Belief) -> list[ev.Event]:
        """A faint call is kept for as long as a hand may follow it, unless swaps show that play has gone on."""
        swaps, self.hint = sorted(swap.began for swap in belief.evidence.swaps), None
        return self.play_on(now, round_, max([now.t - policy.PATIENCE_S[Reason.NO_HAND], *swaps[-3:-2]]))

    def _review(self, now: Situation) -> list[ev.Event]:
        """A ruling gives way to a word that is pressed a moment later, and to a hand that changes the picture."""
        round_, ruled = now.game.round, self.shown
        may_change = self.is_reviewing(now.t) and not self._scene.clearing.is_suspected
        if not (may_change and ruled and ruled.call and round_ and round_.reading) or _people_have_decided(round_):
            self._belief = None
            return []
        presses = [call for call in now.hearing.strays if call.pressed and 0 < call.t - ruled.call.t < SAME_CALL_S]
        presses = [replace(call, round=round_.number) for call in presses if call.call is not round_.reading.call]
        if not presses and self._reviewed_for == self._scene.hands.changes:
            return []
        self._reviewed_for = self._scene.hands.changes
        belief = self._weigh(now, round_, merged([*round_.reports, *presses]))
        if belief.awards.get(round_.reading.verdict, 0) > policy.TAKEN_BACK * belief.p_ended:
            return []
        if presses and policy.should_rule(belief, can_wait=False):
            return [*presses, *self._rule(now, round_, belief)]
        return [*presses, *self._ask(now, round_, belief, Reason.UNCLEAR_CALL if presses else Reason.TWO_HANDS)]

    def _quiet_s(self, now: Situation, belief: Belief) -> float:
        """How long it is since anything happened that bears on the ending."""
        best = belief.best
        happened = [self._scene.tracks.watching_since, belief.evidence.not_before]
        happened += [best.call.t] if best.call else []
        happened += (
            [best.hand.changed] if best.hand else [hand.down for hand in belief.evidence.hands if hand.p_out > 0.5]
        )
        return now.t - max(happened)

    def _update_hint(self, t: float, belief: Belief, doubt: policy.Doubt, quiet_s: float) -> None:
        if t < self._hinted_at + HINT_STAYS_S:
            return
        hint = None
        if belief.p_ended > 0.5 and not self._left_to_people and t < self._scene.clearing.began:
            after_s = OVERDUE_S if doubt.reason in (Reason.NO_HAND, Reason.TWO_HANDS) else HINT_AFTER_S
            if quiet_s >= after_s and doubt.is_worth_a_hint:
                hint = wording.hint(belief, doubt.reason)
            elif wording.public_hand(belief):
                hint = wording.LOOKING
        if hint == wording.SAY_IT_AGAIN:
            self._asked_to_repeat_at = min(self._asked_to_repeat_at, t)
        elif hint not in (None, wording.LOOKING):
            self._asked_to_show_at = min(self._asked_to_show_at, t)
        if hint != self.hint:
            self.hint, self._hinted_at = hint, t if hint not in (None, wording.LOOKING) else -inf


def _people_have_decided(round_: Round) -> bool:
    return bool(round_.decided_by_person or round_.finding)


def _standing_question(round_: Round, belief: Belief, gathered: bool) -> ev.Question | None:
    """A call that comes after a question, and before the cards are gathered, makes it out of date."""
    asked, call = round_.question, belief.best.call
    return None if asked and call and call.t > asked.t and not gathered else asked
