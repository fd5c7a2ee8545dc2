"""Pairs the cards that leave the centre with those that come, whichever is first, into swaps."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import dist, hypot, log

from scipy.optimize import linear_sum_assignment

from referee.game import events as ev
from referee.game.rules import HAND_SIZE
from referee.game.seats import Seat
from referee.judge.centre import OVERLAP, SPRAWL
from referee.judge.clearing import Clearing
from referee.judge.observations import SeatOdds
from referee.judge.odds import SEATS, combined, one_player
from referee.judge.places import IN_SHADE
from referee.judge.tracks import CardTrack, Tracks

REACH_S, REACH_SPREAD_S = 0.5, 0.25  # from a player's first movement until their hand is at the centre
USUAL_GAP_S = 1.6  # between a swap's two halves
LONGEST_GAP_S = 10.0  # a child may take a card and think, but a half that waits longer was a misreading
DEALING_S = 3.0  # a player who acts again within this long may be dealing new lights one card at a time
CLEARED_EARLY_S = 0.5  # the first cards of a clearing go before there is any sign of it
SAME_PLAYER = 0.3  # two halves are not paired if one player explains them less well than this
NUDGED = 1.5  # card lengths
SURE_OF_SEAT = 0.8  # a swap is logged with no seat below this
UNPAIRED = 15.0  # the cost of leaving a half by itself, which is more than that of any possible pair


@dataclass(frozen=True)
class Exchange:
    took: CardTrack
    gave: CardTrack

    @property
    def is_swap(self) -> bool:
        """Not one card that was moved, or lost from sight and found again."""
        return self.took.card.kind is None or self.took.card.kind != self.gave.card.kind

    @property
    def fit(self) -> float:
        return one_player([self.took.taken_by, self.gave.card.brought_by])

    @property
    def gap_s(self) -> float:
        return abs(self.took.last_seen - self.gave.arrived)

    def logged(self, round_number: int) -> ev.Swap:
        return _swap(round_number, combined(self.took.taken_by, self.gave.card.brought_by), self.took, self.gave)


class Swaps:
    def __init__(self, tracks: Tracks, clearing: Clearing) -> None:
        self._tracks, self._clearing = tracks, clearing
        self._takes: list[CardTrack] = []
        self._gives: list[CardTrack] = []
        """Like `_takes`, halves that are not yet part of a settled swap."""
        self._pairs: list[Exchange] = []
        """How they seem to belong together so far."""
        self.settled: list[Exchange] = []
        """Kept until the judge has logged them."""
        self._known: set[CardTrack] = set()
        self._changes = -1

    def update(self, in_hands: Collection[CardTrack]) -> None:
        t = self._tracks.t
        takes, gives = (self._takes, self._gives) if self._changes == self._tracks.changes else self._new_halves()
        gives = [track for track in gives if track.gone is None or not self._is_cleared(track.arrived)]
        self._keep(
            [k for k in takes if k.last_seen > t - LONGEST_GAP_S and not (k.discard or k in in_hands)],
            [k for k in gives if k.arrived > t - LONGEST_GAP_S and not (k.unwatched or k.central)],
        )
        if self._gives and not (self._may_be_dealing() or self._may_be_clearing()):
            for pair in self._pairs:
                # A doubtful pair waits, in case a better partner for either half is still to come.
                likely = pair.gap_s <= USUAL_GAP_S and pair.fit > 2
                due = max(pair.took.gone or 0, pair.gave.noticed) + USUAL_GAP_S * (1 if likely else 2)
                if t >= due and self._stands(pair, in_hands):
                    self._settle(pair)

    def forget(self, until: float) -> None:
        """What came or went by then was no swap."""
        self._keep([k for k in self._takes if k.last_seen > until], [k for k in self._gives if k.arrived > until])

    def unsettled(self, round_number: int, in_hands: Collection[CardTrack]) -> list[ev.Swap]:
        """The swaps as they stand, with each card that was taken and has had nothing given for it."""
        pairs = [pair for pair in self._pairs if self._stands(pair, in_hands)]
        alone = [k for k in self._takes if k.gone and k.central and all(pair.took is not k for pair in pairs)]
        alone = [track for track in alone if not self._is_cleared(track.last_seen)]
        swept = len(alone) >= HAND_SIZE - 1
        return [
            *(pair.logged(round_number) for pair in pairs if pair.is_swap),
            *(_swap(round_number, track.taken_by, track, None) for track in alone if not swept),
        ]

    def hurry(self, in_hands: Collection[CardTrack]) -> list[Exchange]:
        """The round is ending, so every pair that fits is a swap."""
        before = len(self.settled)
        for pair in self._pairs:
            if self._stands(pair, in_hands):
                self._settle(pair)
        return self.settled[before:]

    def _new_halves(self) -> tuple[list[CardTrack], list[CardTrack]]:
        """The takes and the gives, with those that the latest change to the tracks has brought."""
        self._changes, present = self._tracks.changes, self._tracks.present.values()
        left = [track for track in self._tracks.departed if track in self._known]
        takes = [track for track in self._takes if track.gone is not None and track not in left]
        takes += [k for k in left if k.central or (_lay_there(k) and (not k.outside or k in self._gives))]
        gives = self._gives + [track for track in present if track not in self._known and track.outside < SPRAWL]
        gives = [track for track in gives if track.gone is None or _lay_there(track)]
        self._known = set(present)
        # The place of a card is never seen bare if another is put straight into it.
        takes += [k for k in present if k.central and not k.in_sight and any(_replaced(k, gave) for gave in gives)]
        return takes, gives

    def _keep(self, takes: list[CardTrack], gives: list[CardTrack]) -> None:
        if (takes, gives) != (self._takes, self._gives):
            self._takes, self._gives, self._pairs = takes, gives, _pair_up(takes, gives)

    def _stands(self, pair: Exchange, in_hands: Collection[CardTrack]) -> bool:
        return _lay_there(pair.gave) and pair.gave not in in_hands and not self._is_cleared(pair.took.last_seen)

    def _is_cleared(self, t: float) -> bool:
        """Whether what a card did at `t` is part of a clearing that is going on."""
        return self._clearing.is_sure and t > self._clearing.began - CLEARED_EARLY_S

    def _may_be_clearing(self) -> bool:
        return self._clearing.is_suspected and not self._clearing.is_sure

    def _may_be_dealing(self) -> bool:
        run = [pair.gave for pair in self._pairs]
        if not run or len(run) > HAND_SIZE or self._tracks.t > max(track.arrived for track in run) + DEALING_S:
            return False
        return one_player([track.card.brought_by for track in run]) > 0.5

    def _settle(self, pair: Exchange) -> None:
        self._pairs = [other for other in self._pairs if other is not pair]
        self._takes = [track for track in self._takes if track is not pair.took]
        self._gives = [track for track in self._gives if track is not pair.gave]
        pair.gave.central, pair.took.discard = True, pair.took.gone is None
        self._tracks.changes += 1
        if pair.is_swap:
            self.settled.append(pair)


def _lay_there(track: CardTrack) -> bool:
    """Rather than being carried over the centre, or held in a fan beside it."""
    if track.outside:
        return track.is_let_go and track.brightest > IN_SHADE
    return track.free_s > 0 or track.held_s > USUAL_GAP_S / 2


def _replaced(took: CardTrack, gave: CardTrack) -> bool:
    return dist(took.at, gave.at) < OVERLAP and took.last_seen < gave.noticed


def _pair_up(takes: Sequence[CardTrack], gives: Sequence[CardTrack]) -> list[Exchange]:
    if not (takes and gives):
        return []
    costs = [[_cost(Exchange(took, gave)) for gave in gives] for took in takes]
    chosen = zip(*linear_sum_assignment(costs), strict=True)
    return [Exchange(takes[take], gives[give]) for take, give in chosen if costs[take][give] < UNPAIRED]


def _cost(pair: Exchange) -> float:
    went_unseen = pair.took.gone is not None and pair.took.unwatched
    if pair.took is pair.gave or went_unseen or pair.gap_s > LONGEST_GAP_S or pair.fit < SAME_PLAYER:
        return UNPAIRED
    if pair.took.gone is None and not _replaced(pair.took, pair.gave):
        return UNPAIRED
    if not pair.is_swap:
        near = dist(pair.took.at, pair.gave.at) < NUDGED
        if near and pair.took.arrived < pair.gave.arrived and pair.gap_s < USUAL_GAP_S:
            return pair.gap_s - UNPAIRED  # one card was nudged, which is likelier than any two swaps
        if pair.gave.outside and not near:
            return UNPAIRED  # the card was taken into an open hand
    return pair.gap_s - 1.5 * log(pair.fit / len(Seat)) + 4 * pair.gave.outside


def _swap(round_number: int, odds: SeatOdds, took: CardTrack, gave: CardTrack | None) -> ev.Swap:
    """A card is taken at some time while it is out of sight, so a long spell under an arm widens the estimate."""
    hidden_s = min(max(0, (took.gone or 0) - took.last_seen - 2 * REACH_S), USUAL_GAP_S)
    took_at, gave_at = took.last_seen + hidden_s / 2, gave.arrived if gave else None
    halves = [took_at] if gave_at is None else [took_at, gave_at]
    return ev.Swap(
        t=max(halves) + REACH_S / 2,
        round=round_number,
        seat=SEATS[odds.index(max(odds))] if max(odds) >= SURE_OF_SEAT else None,
        took=took.kind,
        gave=gave.kind if gave else None,
        began=min(halves) - REACH_S,
        spread_s=round(hypot(REACH_SPREAD_S, hidden_s / 3 * (min(halves) == took_at)), 2),
        took_at=took_at,
        gave_at=gave_at,
    )
