"""The centre: a few cards that change by swaps, and are now and then cleared and dealt afresh."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, islice, pairwise
from math import dist, inf, log

from referee.game.events import Cards
from referee.game.rules import HAND_SIZE
from referee.judge.model import Features
from referee.judge.odds import log_seconds, mean, one_player
from referee.judge.tracks import CardTrack, Tracks, kinds_in_common, kinds_in_order

SPRAWL = 1.2  # how far outside the centre zone, in card lengths, a card of the centre may lie
SLOWEST_CARD_S, NEXT_TO = 2.5, 1.5  # the most time, and the most card lengths, between neighbours in a dealt row
REMEMBERED = 4 * HAND_SIZE  # cards that have left the centre
OVERLAP = 0.55  # cards whose middles are closer, in card lengths, lie on each other


@dataclass(frozen=True)
class Row:
    """The latest cards to have come to the centre, in order of arrival."""

    cards: Sequence[CardTrack]

    @property
    def began(self) -> float:
        return self.cards[0].arrived

    @property
    def down(self) -> float:
        return self.cards[-1].arrived


class Centre:
    def __init__(self, tracks: Tracks) -> None:
        self._tracks = tracks
        self.cards: list[CardTrack] = []
        """What lies in the centre, in order of arrival, with any hand that was tossed there."""
        self.left: list[CardTrack] = []
        """The last few cards to have left it, in that order."""
        self.discards: list[CardTrack] = []
        """The cards that made way for this round's new lights."""
        self.dealt_at = self.changed_at = -inf
        self._most_cards, self.emptied_at = 0, -inf
        self._changes = -1

    @property
    def row(self) -> list[CardTrack]:
        """The cards that are known to be there for the taking."""
        return [track for track in self.cards if track.central]

    @property
    def lacks(self) -> int:
        return max(0, HAND_SIZE - len(self.row))

    @property
    def was_cleared(self) -> bool:
        """Since it was last dealt."""
        return self.emptied_at > self.dealt_at

    @property
    def moved_at(self) -> float:
        return self.left[-1].last_seen if self.left else -inf

    def left_between(self, start: float, end: float) -> list[CardTrack]:
        """With those that are out of sight, since a place is seen bare only when the arm has gone."""
        hidden = (track for track in self.row if not track.in_sight)
        return [track for track in (*self.left, *hidden) if start < track.last_seen < end]

    def update(self) -> None:
        if self._changes == self._tracks.changes:
            return
        self._changes, tracks = self._tracks.changes, self._tracks
        lying = (t for t in tracks.present.values() if t.on_top and (t.central or not t.outside) and not t.discard)
        cards = sorted(lying, key=lambda track: (track.arrived, track.card.id))
        left = (track for track in tracks.departed if track.central or not track.outside)
        self.left = sorted({*self.left, *left}, key=lambda track: (track.last_seen, track.card.id))[-REMEMBERED:]
        if cards != self.cards:
            self.emptied_at = tracks.t if len(cards) <= 1 < len(self.cards) else self.emptied_at
            self.cards, self.changed_at = cards, tracks.t
            self._most_cards = max(self._most_cards, len(cards))

    def latest(self) -> Row | None:
        """What would be the new row, if there were one. A row may be longer than the centre zone."""
        fresh = [track for track in self.cards if track.arrived > self.dealt_at][-HAND_SIZE:]
        if 0 < len(fresh) < HAND_SIZE:
            earliest, latest = max(self.dealt_at, fresh[0].arrived - SLOWEST_CARD_S), fresh[-1].arrived + SLOWEST_CARD_S
            beside = (
                k for k in self._tracks.present.values() if k.in_sight and 0 < k.outside < SPRAWL and k not in fresh
            )
            in_turn = (track for track in beside if earliest < track.arrived < latest)
            in_line = (track for track in in_turn if any(dist(track.at, other.at) < NEXT_TO for other in fresh))
            fresh = sorted([*fresh, *islice(in_line, 1)], key=lambda track: track.arrived)
        return Row(fresh) if fresh else None

    def adopt(self, row: Row, new_round: bool) -> Cards:
        """Take `row` for the one that was dealt, and return what it is. One older card beside it stays in play."""
        old = [track for track in self.cards if track not in row.cards]
        left_lying = old if len(old) > 1 else []
        replaced = [*self.left_between(self.dealt_at, row.down)[-HAND_SIZE:], *left_lying]
        self.discards = [] if new_round else [*self.discards, *replaced]
        for track in self._tracks.present.values():
            track.discard |= track in left_lying or (track.central and not track.on_top)
            track.central |= track in old or track in row.cards
        self.dealt_at, self._most_cards, self._changes = row.down, 0, -1
        self.update()
        return kinds_in_order(self.cards[-HAND_SIZE:])

    def describe(self, row: Row) -> Features:
        t, cards = self._tracks.t, row.cards
        gaps_s = [later.arrived - earlier.arrived for earlier, later in pairwise(cards)] or [0]
        apart = [dist(a.at, b.at) for a, b in combinations(cards, 2)] or [0]
        old = [track for track in self.cards if track not in cards]
        left = [track for track in self.left if self.dealt_at < track.last_seen and track.arrived < row.began]
        swept = left[-HAND_SIZE:]
        buried = (track for track in self._tracks.present.values() if track.central and not track.on_top)
        arms = [track.card.brought_by for track in cards]
        return {
            "cards": len(cards),
            "whole": len(cards) == HAND_SIZE,
            "age": log_seconds(t - row.down),
            "quiet": log_seconds(t - self.changed_at),
            "longest_gap": log_seconds(max(gaps_s)),
            "shortest_gap": log_seconds(min(gaps_s)),
            "one_dealer": log(one_player(arms)),
            "surest_dealer": max(map(mean, zip(*arms, strict=True))),
            "width": max(apart),
            "closest": min(apart),
            "overlaps": sum(gap < OVERLAP for gap in apart),
            "outside": mean(track.outside for track in cards),
            "in_sight": mean(track.in_sight for track in cards),
            "touched": mean(track.card.touched for track in cards),
            "genuine": min(track.card.genuine for track in cards),
            "given_in_swaps": mean(track.central for track in cards),
            "kinds": len({track.card.kind for track in cards}),
            "there_at_first": mean(track.arrived < self._tracks.first_look for track in cards),
            "unwatched": mean(track.unwatched for track in cards),
            "first_row": self.dealt_at == -inf,
            "older_cards": min(len(old), 2 * HAND_SIZE),
            "older_row": sum(track.central for track in old),
            "buried": min(sum(not track.discard for track in buried), HAND_SIZE),
            "most_cards": min(self._most_cards, 4 * HAND_SIZE),
            "left": len(left),
            "left_first": sum(track.last_seen < row.began for track in swept),
            "left_over": log_seconds(swept[-1].last_seen - swept[0].last_seen) if swept else 0,
            "left_before": log_seconds(row.began - swept[-1].last_seen) if swept else 0,
            "one_sweeper": log(one_player([track.taken_by for track in swept])),
            "like_those_that_left": kinds_in_common(cards, swept),
            "was_emptied": self.was_cleared,
            "since_emptied": log_seconds(row.began - self.emptied_at),
        }
