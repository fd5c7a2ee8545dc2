"""Decides which stretches of the source are kept as clips, and files them with what the judge saw in them."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from referee.cards.deck.file import write_deck_file
from referee.cards.deck.kinds import Deck
from referee.errors import RefereeError
from referee.game import events as ev
from referee.judge.explanation import Explanation
from referee.media.clips.ring import Footage
from referee.media.clips.writer import write_clip
from referee.media.frames import Frame, Sound
from referee.pipeline.recent import Recent
from referee.pipeline.runtime import Runtime
from referee.store.clips import Clip, ClipHand, Quad
from referee.store.observations import write_observations
from referee.table.geometry import UNIT_SQUARE, Table

BEFORE_S, AFTER_S = 10.0, 2.5
DISPUTE_S = 20.0
LONGEST_S = 40.0  # the ring holds little more
HAND_MARGIN = 0.06  # of the table, round a hand that Review zooms in on
RECENT_ROUNDS = 3  # a dispute may be about the round before the one in play, even if that ended the last game


@dataclass
class Plan:
    game_id: int
    round: int
    moment: float
    start: float
    end: float = math.inf
    """Unknown until the call has been settled."""
    for_dispute: bool = False

    @property
    def cut_at(self) -> float:
        return min(self.end, self.start + LONGEST_S)


@dataclass
class RecentRound:
    hands: list[ev.HandSeen] = field(default_factory=list)
    """Those that the referee ruled on or asked about."""

    def add(self, hand: ev.HandSeen) -> None:
        """A better look at a hand replaces the earlier one."""
        self.hands = [*(other for other in self.hands if not _overlap(other, hand)), hand]


@dataclass(frozen=True)
class Cut:
    plan: Plan
    footage: Footage
    table: Table
    recording: int
    hands: list[ev.HandSeen]


class Clipper:
    """Observes the scorekeeper and the table stage.

    The source's items are `add`ed as they come, and `cuts` are taken as the judge gets to them. Any thread may `save`.
    """

    def __init__(self, runtime: Runtime, table: Callable[[], Table | None], deck: Callable[[], Deck | None]) -> None:
        self._scorekeeper, self._clock = runtime.scorekeeper, runtime.clock
        self._store, self._status = runtime.store, runtime.status
        self._table, self._deck = table, deck
        self._lock = threading.Lock()
        self._footage = runtime.recent = Recent(table)
        self._plans: list[Plan] = []
        self._recent: dict[tuple[int, int], RecentRound] = {}
        """By game and round, oldest first."""

    def observe(self, explained: Explanation) -> None:
        self._footage.observe(explained)

    def notice(self, game_id: int, event: ev.Event) -> None:
        if not isinstance(event, ev.RoundEvent):
            return
        key = (game_id, event.round)
        is_recent = game_id == self._scorekeeper.game_id and event.round >= len(self._scorekeeper.game.rounds) - 1
        with self._lock:
            if is_recent and key not in self._recent:
                self._recent = dict([*self._recent.items(), (key, RecentRound())][-RECENT_ROUNDS:])
            plan = next((p for p in reversed(self._plans) if (p.game_id, p.round) == key and not p.for_dispute), None)
            waiting = plan if plan and plan.end == math.inf else None
            match event:
                case ev.Disputed() if key in self._recent:
                    self._plans.append(Plan(*key, event.t, event.t - DISPUTE_S, event.t, for_dispute=True))
                case ev.Called() if key in self._recent and not waiting:
                    self._plans.append(Plan(*key, event.t, event.t - BEFORE_S))
                case ev.Ruling(by_person=False) | ev.Question() if key in self._recent:
                    (plan or self._plan_late(game_id, event)).end = event.t + AFTER_S
                    if event.hand:
                        self._recent[key].add(event.hand)
                case ev.Ruling() | ev.Unscored() | ev.Lapsed() if waiting:
                    waiting.end = event.t + AFTER_S

    def add(self, item: Frame | Sound, judged_until: float = math.inf) -> None:
        self._footage.ring.add(item, judged_until)

    def cuts(self, t: float = math.inf) -> list[Cut]:
        """The clips that are complete by `t`; by default all of them, since the source has ended."""
        with self._lock:
            due = [plan for plan in self._plans if t >= plan.cut_at]
            self._plans = [plan for plan in self._plans if plan not in due]
            hands = [self._recent.get((plan.game_id, plan.round), RecentRound()).hands for plan in due]
        table = self._table() if due else None
        if table is None:
            return []
        return [
            Cut(plan, self._footage.ring.cut(plan.start, plan.cut_at), table, self._clock.recording, shown)
            for plan, shown in zip(due, hands, strict=True)
        ]

    def save(self, cut: Cut) -> None:
        """A clip that cannot be kept is a notice on the TV, and never stops the scoring."""
        try:
            clip = self._write(cut)
            with self._scorekeeper.lock:
                game_id, number = self._scorekeeper.locate(cut.plan.game_id, cut.plan.round)
                self._store.clips.add(game_id, clip.model_copy(update={"round": number}))
            self._store.trim_clips()
        except RefereeError as error:
            # The TV is public, so it is not told the path that the error names.
            cause = "Is the disk full?" if cut.footage.packets else "There is no picture of that call."
            self._status.notice("clips", f"A clip could not be kept. {cause} Scoring goes on.", error)
        else:
            self._status.notice("clips", None)

    def _write(self, cut: Cut) -> Clip:
        clips = self._store.clips
        path = clips.new_path()
        written = write_clip(cut.footage, path)
        clip = Clip(
            round=cut.plan.round,
            recording=cut.recording,
            file=path.name,
            moment=cut.plan.moment,
            for_dispute=cut.plan.for_dispute,
            centre=_quad(cut.table, cut.table.centre),
            table=_quad(cut.table, (0, 0, 1, 1)),
            hands=tuple(
                ClipHand(quad=_quad(cut.table, _with_margin(hand.area)), began=hand.began, clear=hand.clear)
                for hand in cut.hands
                if written.start <= hand.clear <= written.end
            ),
            **vars(written),
        )
        if moments := self._footage.moments(clip.start, clip.end):
            write_observations(clips.observations_path(clip), moments)
        if deck := self._deck():
            write_deck_file(clips.deck_path(clip), deck)
        return clip

    def _plan_late(self, game_id: int, event: ev.Ruling | ev.Question) -> Plan:
        """For a ruling or question with no call, or whose call's clip has been cut already."""
        calls = self._scorekeeper.load(game_id).rounds[event.round - 1].calls
        first = min(event.hand.began if event.hand else event.t, *(call.t for call in calls), event.t)
        start = max(first - BEFORE_S, event.t + AFTER_S - LONGEST_S)
        self._plans.append(Plan(game_id, event.round, event.t, start))
        return self._plans[-1]


def _overlap(first: ev.HandSeen, second: ev.HandSeen) -> bool:
    return all(first.area[axis] < second.area[axis + 2] and second.area[axis] < first.area[axis + 2] for axis in (0, 1))


def _with_margin(area: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
    left, top, right, bottom = area
    return left - HAND_MARGIN, top - HAND_MARGIN, right + HAND_MARGIN, bottom + HAND_MARGIN


def _quad(table: Table, area: tuple[float, float, float, float]) -> Quad:
    low, high = np.array(area[:2]), np.array(area[2:])
    return tuple(map(tuple, (table.to_picture(low + UNIT_SQUARE * (high - low)) / table.picture).tolist()))
