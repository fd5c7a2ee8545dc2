"""Groups of cards, each with the odds that a player has put it out as their hand, and that it is a set.

Whether a hand is the one that was called on is weighed later, in `ending`.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import dist, inf, log
from typing import NamedTuple

from referee.game.events import Cards, HandSeen
from referee.game.rules import HAND_SIZE
from referee.game.seats import Seat
from referee.game.state import Round
from referee.judge.centre import Centre
from referee.judge.groups import Group, Groups
from referee.judge.ledger import must_hold
from referee.judge.model import Choice, Features, Model
from referee.judge.observations import Point, SeatOdds
from referee.judge.odds import SEATS, log_seconds, logit, mean, ramp
from referee.judge.places import NEARBY, Places
from referee.judge.reading import CardReading
from referee.judge.situation import Situation
from referee.judge.tracks import CardTrack, Tracks, kinds_in_common, middle

FORGET_S = 90.0  # after its cards were last seen
FLICKER_S = 1.5  # a card that has been out of sight for less is still grouped with its neighbours
LOOK_AGAIN_S = (0.4, 1.0, 2.5)  # a group that has not changed is weighed again at these ages
MOVED_WITHIN_S, MOVED_WITHIN = 3.0, 5.0  # seconds and card lengths, for cards that are picked up and laid again
ILLEGIBLE = 0.8  # what a view of a hand is worth if it cannot be ruled on
NEGLIGIBLE, MATTERS = 0.004, 0.05  # how likely a group must be to be remembered, and to have the ending weighed again


@dataclass(frozen=True, eq=False, kw_only=True)
class Hand:
    """A group as it was when most of it was in sight, so that it can be ruled on after it has been snatched back."""

    cards: Group
    kinds: Cards
    at: Point
    owner: SeatOdds
    """The probability that each seat has put it out. What these lack of 1 is the probability that nobody has."""
    p_set: float
    legible: bool
    """The cards by themselves show a set, or show none, whichever is likelier."""
    in_sight: int
    changed: float
    """When its cards, or what they are read as, last changed."""
    seen: HandSeen

    @cached_property
    def p_out(self) -> float:
        return sum(self.owner)

    @cached_property
    def began(self) -> float:
        return _came_out(self.cards)

    @property
    def down(self) -> float:
        return self.cards[-1].arrived

    @property
    def last_seen(self) -> float:
        return sorted(track.last_seen for track in self.cards)[len(self.cards) // 2]

    @cached_property
    def seat(self) -> Seat:
        return SEATS[self.owner.index(max(self.owner))]

    def is_clearer_view_of(self, other: Hand) -> bool:
        """A hand that is spread out, straightened or laid again is seen several times, and counts once."""
        if self._clarity <= other._clarity or self.last_seen < other.began - MOVED_WITHIN_S:
            return False
        unexplained = round((1 - kinds_in_common(other.cards, self.cards)) * len(other.cards))
        if unexplained and len(other.cards) >= HAND_SIZE and other.changed > self.changed:
            return False  # the player may have swapped since, or a card has come to light
        if not set(self.cards).isdisjoint(other.cards):
            return True
        return self.seat is other.seat and unexplained <= (len(other.cards) > 1)

    @cached_property
    def _clarity(self) -> float:
        """The probability that the likeliest seat has put these cards out, and that they are read rightly."""
        return max(self.owner) * max(self.p_set, 1 - self.p_set) * (1 if self.legible else ILLEGIBLE)


class Ownership(NamedTuple):
    """The claim that a seat has put these cards out as its hand."""

    cards: Group
    seat: Seat


class Hands:
    def __init__(self, tracks: Tracks, places: Places, centre: Centre, model: Model) -> None:
        self._tracks, self._places, self._centre, self._model = tracks, places, centre, model
        self._groups = Groups(model)
        self.all: list[Hand] = []
        self.changes = 0
        self._versions: list[int] = []
        self._due = inf
        self._weighed: set[tuple[int, ...]] = set()

    def update(self, now: Situation, round_: Round) -> None:
        """Until something like a call is heard, cards that are in somebody's fingers are left unread."""
        called = bool(round_.calls or round_.question)
        present = (track for track in self._tracks.present.values() if called or track.is_let_go)
        loose = [track for track in present if not track.central and track.last_seen > now.t - FLICKER_S]
        if (versions := [called, *(track.version for track in loose)]) == self._versions and now.t < self._due:
            return
        self._versions, self._due = versions, inf
        weighed_before, self._weighed = self._weighed, set()
        for group in self._groups.sort(loose):
            later = [due for age_s in LOOK_AGAIN_S if (due := group[-1].noticed + age_s) > now.t]
            self._due = min([self._due, *later])
            self._weighed.add(key := (called, len(later), *(track.version for track in group)))
            if key not in weighed_before and (called or len(group) > 1):
                self._take_in(now, round_, group, loose)
        self.all = [
            hand for hand in self.all if not hand.cards[-1].central and hand.cards[-1].last_seen > now.t - FORGET_S
        ]

    def forget_before(self, t: float) -> None:
        self.all = [hand for hand in self.all if hand.down > t or any(track.in_sight for track in hand.cards)]
        self.changes += 1

    def put_out(self) -> set[CardTrack]:
        """The cards that may well be in somebody's hand."""
        return {track for hand in self.all if hand.p_out > 0.3 for track in hand.cards}

    def _take_in(self, now: Situation, round_: Round, group: Group, loose: list[CardTrack]) -> None:
        """Put `group` in place of what was known of the same cards, unless less of them can be seen now."""
        members, in_sight = set(group), sum(track.in_sight for track in group)
        same = [
            hand for hand in self.all if 2 * len(members.intersection(hand.cards)) > min(len(hand.cards), len(group))
        ]
        fuller = [hand for hand in same if sum(t.in_sight for t in {*group, *hand.cards}) < hand.in_sight]
        if not in_sight or any(members.issubset(hand.cards) for hand in fuller):
            return
        replaced = [hand for hand in same if hand not in fuller]
        self.all = [hand for hand in self.all if hand not in replaced]
        claims = [Ownership(group, seat) for seat in SEATS]
        owner = self._model.one_of(Choice.OWNER, claims, self._describe(round_, group, loose))
        self.changes += max([sum(owner), *(hand.p_out for hand in replaced)]) > MATTERS
        if sum(owner) < NEGLIGIBLE:
            return
        reading = CardReading(group, round_.deck, now.game.house)
        in_centre = Counter(track.kind for track in self._centre.row if track.in_sight)
        described = reading.describe(self._groups, loose, in_centre) | {"centre_lacks": self._centre.lacks}
        described |= {"age": _age(group, now.t), "overload": self._tracks.overload_s}
        (p_set,) = self._model.each(Choice.SET, [group], [described])
        if described["deck_too_short"]:  # a card has been misread, here or in the centre
            p_set = min(p_set, 0.5)
        kinds = reading.kinds()
        xs, ys = zip(*(corner for track in group for corner in self._tracks.layout.outline(track.card)), strict=True)
        hand = Hand(
            cards=group,
            kinds=kinds,
            at=middle(group),
            owner=tuple(owner),
            p_set=p_set,
            legible=reading.shows(p_set > 0.5, self._groups),
            in_sight=in_sight,
            changed=next((old.changed for old in replaced if Counter(old.kinds) == Counter(kinds)), now.t),
            seen=HandSeen((min(xs), min(ys), max(xs), max(ys)), max(group[0].arrived, round_.began), now.t),
        )
        self.all.append(hand)

    def _describe(self, round_: Round, group: Group, loose: list[CardTrack]) -> list[Features]:
        """For each seat."""
        t, at, began = self._tracks.t, middle(group), _came_out(group)
        before = self._places.usual(began - 8, began - 1.5)
        meanwhile = self._places.most(began - 0.5, began + 0.5)
        depth, nearest = self._tracks.layout.from_edge(self._tracks.layout.on_table(at)), self._places.nearest(at)
        source, moved = self._moved_from(group, at, began)
        shared = _how_it_lies(group, t) | {
            "attached": logit(mean(self._groups.attachment(track, group) for track in group)),
            "from_edge": min(depth, 5),
            "beyond_fan": min(depth - self._places.most(began - 8, began - 1.5)[nearest].held_out, 3),
            "fan_was_here": before[nearest].held,
            "centre_lacks": self._centre.lacks,
            "centre_lacks_these": self._centre.lacks >= len(group),
            "like_cards_just_taken": kinds_in_common(group, self._centre.left_between(began - 5, t)),
            "like_discards": kinds_in_common(group, self._centre.discards),
            "just_taken": len(self._centre.left_between(began - 5, began + 1)),
            "overload": self._tracks.overload_s,
            "moved": moved,
            "moved_hand": moved * source.p_out if source else 0,
        }
        named = Counter(track.kind for track in group if track.kind)
        distances = [dist(at, front) for front in self._places.fronts]
        described = []
        for n, seat in enumerate(SEATS):
            front, held = self._places.fronts[n], must_hold(seat, round_.swaps)
            others = (track for track in loose if track.in_sight and track not in group)
            own = {
                "arm": mean(log(track.card.brought_by[n]) for track in group),
                "surest_arm": max(track.card.brought_by[n] for track in group),
                "from_place": min(distances[n], 8),
                "further_than_nearest": min(distances[n] - distances[nearest], 5),
                "nearer_than_next": min(sorted(distances)[1] - distances[n], 3),
                "reached": meanwhile[n].reach - before[n].reach,
                "short_of_it": max(-2, depth - meanwhile[n].reach),
                "stirred": meanwhile[n].hidden - before[n].hidden,
                "fan_before": before[n].held,
                "backs_before": min(before[n].backs, HAND_SIZE),
                "other_cards_in_place": min(sum(dist(track.at, front) < NEARBY for track in others), HAND_SIZE),
                "has_cards_taken": (held & named).total(),
                "lacks_cards_taken": max(0, (held - named).total() - HAND_SIZE + named.total()),
                "moved_own_hand": moved * source.owner[n] if source else 0,
            }
            described.append(shared | own)
        return described

    def _moved_from(self, group: Group, at: Point, began: float) -> tuple[Hand | None, float]:
        """The hand that these cards most likely were a moment ago, and the share of them that lay free nearby."""
        tracks = (*self._tracks.departed, *self._tracks.present.values(), *(t for h in self.all for t in h.cards))
        vanished = {
            track: None
            for track in tracks
            if abs(track.last_seen - began) < MOVED_WITHIN_S
            and not (track.in_sight or track.central)
            and track.arrived < began
            and track.is_let_go
            and dist(track.at, at) < MOVED_WITHIN
            and track not in group
        }
        if not vanished:
            return None, 0
        earlier = (hand for hand in self.all if any(track in vanished for track in hand.cards))
        source = max(earlier, key=lambda hand: kinds_in_common(group, hand.cards), default=None)
        return source, kinds_in_common(group, list(vanished))


def _came_out(group: Group) -> float:
    """One card that came first is passed over, as it may have shown in the fan before."""
    return group[len(group) > 2].arrived


def _age(group: Group, t: float) -> float:
    return log_seconds(min(t - group[-1].noticed, LOOK_AGAIN_S[-1]))


def _how_it_lies(group: Group, t: float) -> Features:
    cards = [track.card for track in group]
    gaps = [dist(a.at, b.at) for a, b in combinations(group, 2)] or [0]
    return {
        "cards": len(group),
        "alone": len(group) == 1,
        "named": sum(track.kind is not None for track in group),
        "in_sight": mean(track.in_sight for track in group),
        "genuine": mean(card.genuine for card in cards),
        "brightness": mean(min(card.brightness, 1.1) for card in cards),
        "dimmest": min(1.1, *(card.brightness for card in cards)),
        "shortened": mean(max(0, 1 - card.size[1]) for card in cards),
        "lengthened": mean(max(0, card.size[1] - 1) for card in cards),
        "card_width": mean(card.size[0] for card in cards),
        "touched": mean(card.touched for card in cards),
        "free": log_seconds(mean(track.free_s for track in group)),
        "held": log_seconds(mean(track.held_s for track in group)),
        "width": max(gaps),
        "closest": min(gaps),
        "came_over": log_seconds(group[-1].arrived - group[0].arrived),
        "came_at_once": mean(1 - ramp(group[-1].arrived - track.arrived, 0.3, 1) for track in group),
        "age": _age(group, t),
        "outside": min(mean(track.outside for track in group), 3),
        "in_centre": mean(not track.outside for track in group),
        "unwatched": mean(track.unwatched for track in group),
    }
