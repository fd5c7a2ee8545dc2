"""Where rounds begin: whether the latest cards in the centre are a deal, new lights, or only swaps."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import inf

from referee.game import actions
from referee.game import events as ev
from referee.game.rules import HAND_SIZE
from referee.judge.centre import Row
from referee.judge.ending import Ending
from referee.judge.model import Choice, Features, Model
from referee.judge.odds import log_seconds, logit, ramp
from referee.judge.scene import Scene
from referee.judge.situation import Situation, p_call

# How likely a new row must be when it is just down, and some seconds later, when swaps will soon have changed it.
SURE_AT_FIRST, SURE_AT_LAST, SURE_BY_S = 0.9, 0.5, 3.5
ENDED_UNSEEN = 0.02  # the probability that a round has ended although nothing was seen or heard of it
NEW_LIGHTS = -1.0  # the log odds of a deal under which a row is new lights: a deal that is missed loses a round
NOTHING_HAPPENED = 0.2  # a round with no swaps that is less likely to have ended was begun by mistake
LOOK_EVERY_S, LOOK_FOR_S = 0.5, 5.0  # after each change in the centre


@dataclass(frozen=True)
class NewRow:
    row: Row
    kinds: ev.Cards
    new_round: bool


class Rounds:
    def __init__(self, scene: Scene, ending: Ending, model: Model) -> None:
        self._scene, self._ending, self._model = scene, ending, model
        self.new_row: NewRow | None = None
        """Kept until the judge has logged it."""
        self._looked_at = self._open_at = -inf
        self._swaps_between: list[ev.Swap] = []
        """Those that were seen while no round was open."""

    def swaps(self, now: Situation) -> list[ev.Event]:
        round_ = now.game.open_round
        swaps = [swap.logged(round_.number if round_ else 0) for swap in self._scene.swaps.settled]
        if round_:
            self._open_at, self._swaps_between = now.t, []
            return [*swaps]
        self._swaps_between += [swap for swap in swaps if swap not in self._swaps_between]
        return []

    def rows(self, now: Situation) -> list[ev.Event]:
        self.new_row = new = self.new_row or self._look(now)
        round_ = now.game.open_round
        if new is None or now.game.settled:
            return []
        if round_ is None:
            return self._deal(now, new)
        if not new.new_round:
            return [
                *self._ending.play_on(now, round_, new.row.began),
                ev.NewLights(new.row.down, round_.number, new.kinds),
            ]
        if not (round_.swaps or round_.question or self._ending.most_ended > NOTHING_HAPPENED):
            self._begin(new.row)
            return []
        closing = self._ending.close(now, round_, new.row.began)
        after = replace(now, game=now.game.after(closing))
        return closing if after.game.settled else [*closing, *self._deal(after, new)]

    def _look(self, now: Situation) -> NewRow | None:
        centre, round_ = self._scene.centre, now.game.open_round
        stirred = max([centre.changed_at, *(call.t for call in now.hearing.strays[-1:])])
        if now.t > stirred + LOOK_FOR_S or (now.t < self._looked_at + LOOK_EVERY_S and centre.changed_at < now.t):
            return None
        self._looked_at, row = now.t, centre.latest()
        if row is None or (round_ and not round_.question and len(row.cards) < HAND_SIZE - 1):
            return None
        if round_ and centre.dealt_at == -inf and not centre.was_cleared:
            centre.adopt(row, new_round=False)  # the round was under way when this judge began to watch
            return None
        table = centre.describe(row) | self._describe_table(row)
        (p_row,) = self._model.each(Choice.ROW, [row], [table | self._describe_game(now, row)])
        needed = SURE_AT_FIRST + (SURE_AT_LAST - SURE_AT_FIRST) * ramp(now.t - row.down, 0, SURE_BY_S)
        if p_row < needed and not self._is_played_on(now, row):
            return None
        (p_deal,) = self._model.each(Choice.DEAL, [row], [table])
        new_round = round_ is None or logit(p_deal) + logit(max(self._ending.most_ended, ENDED_UNSEEN)) > NEW_LIGHTS
        self._scene.swaps.forget(row.down)
        self._scene.clearing.end()
        return NewRow(row, centre.adopt(row, new_round), new_round)

    def _is_played_on(self, now: Situation, row: Row) -> bool:
        """Whether a call or swaps show that a round is under way, although its deal was missed."""
        cleared = self._scene.centre.was_cleared or not now.game.rounds
        if now.game.open_round or not cleared or len(row.cards) < 2 or row.began < self._open_at:
            return False
        called = any(call.sure and row.down < call.t <= now.t for call in now.hearing.strays)
        swaps = sum(swap.began > row.began and swap.seat is not None for swap in self._swaps_between)
        return called or (swaps > 1 and not self._scene.clearing.is_suspected)

    def _describe_table(self, row: Row) -> Features:
        """Players keep their cards through new lights, and give them up for a deal."""
        scene = self._scene
        lying = [k for k in scene.tracks.present.values() if k.outside and k.in_sight and k.is_let_go]
        gathered = [k for k in scene.tracks.departed if k.outside and k.is_let_go and not k.central]
        in_hands = {track: hand.p_out for hand in scene.hands.all for track in hand.cards}
        during, before = scene.places.usual(row.began - 2, row.down), scene.places.usual(row.began - 25, row.began - 10)
        return {
            "cleared_for": log_seconds(max(0, row.began - scene.clearing.began)),
            "a_hand": max(in_hands.get(track, 0) for track in row.cards),
            "lying_outside": min(len(lying), 2 * HAND_SIZE),
            "lay_outside_before": min(sum(track.arrived < row.began for track in lying), 2 * HAND_SIZE),
            "gathered": min(len(gathered), 2 * HAND_SIZE),
            "fans_before": sum(min(seat.held, 1) for seat in before),
            "fans_meanwhile": sum(min(seat.held, 1) for seat in during),
            "more_backs": sum(min(max(a.backs - b.backs, 0), 1) for a, b in zip(during, before, strict=True)),
        }

    def _describe_game(self, now: Situation, row: Row) -> Features:
        round_ = now.game.open_round
        if round_ is None:
            return {
                "first_round": not now.game.rounds,
                "since_round_ended": log_seconds(row.began - self._open_at),
            }
        loudest = max((call for call in round_.calls if call.t < row.began), key=p_call, default=None)
        return {
            "round_open": 1,
            "question_open": round_.question is not None,
            "round_ended": self._ending.most_ended,
            "call_before": p_call(loudest) if loudest else 0,
            "call_just_before": p_call(loudest) * (1 - ramp(row.began - loudest.t, 3, 8)) if loudest else 0,
        }

    def _deal(self, now: Situation, new: NewRow) -> list[ev.Event]:
        """The next round, with any calls and swaps that were made in it before it was known to have begun.

        It begins after the last ruling, however old its row is, or one call could be scored twice.
        """
        t = max(new.row.down, self._scene.tracks.first_look, self._ending.ruled_at)
        number = len(now.game.rounds) + 1
        earlier = now.game.round.reports if now.game.round else []
        missed: list[ev.RoundEvent] = [call for call in (*earlier, *now.hearing.strays) if t < call.t <= now.t]
        missed += [swap for swap in self._swaps_between if swap.began > t]
        self._begin(new.row)
        return [*actions.deal(now.game, t, new.kinds), *(replace(event, round=number) for event in missed)]

    def _begin(self, row: Row) -> None:
        self._scene.hands.forget_before(row.began)
        self._ending.begin_round()
