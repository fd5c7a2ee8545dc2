"""Who may see what. Every public picture, overlay and sentence about a round is made from what this module allows.

A hand is secret until its round is over, and a signal until the game is. Nothing here looks for a secret in order to
hide it: a card is public only on evidence that everyone could see it, so whatever was missed or mistaken stays out.
"""

from __future__ import annotations

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, groupby

from referee.game import events as ev
from referee.game.calls import likeliest
from referee.game.round import Round
from referee.game.seats import Seat
from referee.game.state import Game
from referee.judge.explanation import Role
from referee.judge.observations import Point, SeenCard, State
from referee.replay.clocks import as_filmed
from referee.store.observations import Moment

SURELY_A_CARD = 0.9
FLAT_WITHIN = 0.08  # of a card's length. A card that is tilted looks shorter, and one that is raised looks longer
FLAT_IN_CENTRE_WITHIN = 0.17  # fingers that swap, and cards that overlap, spoil the measure there
LIT = 0.75  # of the brightness of the cards in the centre. A fan that faces its owner is in shade
UNTOUCHED = 0.2
LET_GO_S = 0.35  # the tracker takes two or three observations to notice fingers
SPREAD = 1.3  # card lengths between a hand's outer cards. One hand cannot hold four cards this far apart and flat
BESIDE_HAND = 1.0  # card lengths
SAME_PLACE = 0.2  # card lengths
AFTER_HAND_S = 3.0  # the cards are not yet being gathered, so nothing of the next round can be seen
SIGNAL_OUTLASTS_CALL_S = 1.5  # for a player to hear the call and take their hand from their ear
OUT_OF_DATE_S = 1.0  # this long after the last observation, nothing is known of the table


@dataclass(frozen=True)
class Clearance:
    """How much of one round is public, as its game now stands. Times are as the round was filmed."""

    settled: bool
    """The whole picture is public."""
    over: bool
    """The round cannot go on, so who swapped may be said."""
    hands: tuple[ev.HandSeen, ...] = ()
    """Those of the ruling or the question that stands, the latest last."""
    shown_by: Seat | None = None
    in_fingers: bool = False
    """The latest hand is known to have been shown, so it is public even while it is held."""
    ending: tuple[float, float] | None = None
    """From the call until the hand was down, in a round that is over: the arm that shows the hand is public."""

    @classmethod
    def of(cls, game: Game, number: int) -> Clearance:
        game = as_filmed(game, number)
        round_ = game.rounds[number - 1]
        dealt_again = number < len(game.rounds)
        over = round_.outcome is not None or dealt_again
        decisions = list(_standing(game, number)) if round_.reading or round_.question else []
        hands = tuple(dict.fromkeys(event.hand for event in reversed(decisions) if event.hand))
        ruled = next((event.reading for event in decisions[:1] if isinstance(event, ev.Ruling)), None)
        shown_by = round_.reading.shown_by if round_.reading else None
        calls = [call.t for call in likeliest(round_.calls)[:1]]
        ending = (calls[0], max([*calls, *(hand.clear for hand in hands)])) if over and calls else None
        as_ruled = ruled is not None and ruled.shown_by is shown_by
        settled = game.settled and number <= len(game.counted_rounds)
        return cls(settled, over, hands, shown_by if as_ruled else None, as_ruled or dealt_again, ending)


NOTHING_KNOWN = Clearance(settled=False, over=False)
"""For footage of a round that the referee has not reached."""


@dataclass(frozen=True)
class Openness:
    """How much of a game a paired device may show in Review."""

    wide: bool
    """The whole picture, and who swapped what."""
    gestures: bool

    @classmethod
    def of(cls, game: Game, asked_for_secrets: bool, from_own_film: bool = False) -> Openness:
        """A question or a dispute may yet reopen a game, and children use the same signal in the next one."""
        if asked_for_secrets or game.signals_were_revealed:
            return cls(wide=True, gestures=True)
        return cls(wide=game.settled or from_own_film, gestures=False)


@dataclass(frozen=True)
class LyingCard:
    """A card of the centre or of a laid hand, which lay in one place in sight of everyone."""

    card: SeenCard
    role: Role
    since: float
    until: float
    clear_at: tuple[float, ...]
    """The times at which nothing covered it, and so the only ones from which its picture may be taken."""


class PublicTable:
    """The cards and the arms in some observations that `clearance` makes public."""

    def __init__(self, moments: Sequence[Moment], clearance: Clearance) -> None:
        self.clearance, self._moments = clearance, moments
        self._laid: set[int] = set()
        self._spread: set[int] = set()
        self._latest: set[int] = set()
        for hand in clearance.hands:
            looks = self._looks_at(hand)
            self._latest = {card.id for cards in looks for card in cards}
            # The top card of a fan can pass for a card that lies flat, but not three of its cards together.
            flat = [three for cards in looks if len(three := list(filter(_is_flat, cards))) > 2]
            spread = any(self._apart(a, b) >= SPREAD for cards in flat for a, b in combinations(cards, 2))
            self._laid |= self._latest if flat else set()
            self._spread |= self._latest if spread else set()
        self.lying = [lying for stay in self._stays() if (lying := self._lying(stay))]

    def lying_at(self, t: float) -> list[LyingCard]:
        return [lying for lying in self.lying if lying.since <= t <= lying.until]

    def hands_at(self, t: float) -> list[SeenCard]:
        """The public cards of the hands."""
        lying = {lying.card.id: lying.card for lying in self.lying_at(t) if lying.role is Role.SHOWN}
        return list(({card.id: card for card in self.shown_at(t) if card.state is State.RESTING} | lying).values())

    def shown_at(self, t: float) -> list[SeenCard]:
        """The cards of a hand that is known to have been shown, whose moving picture is public."""
        return self._latest_hand_at(t) if self.clearance.in_fingers else []

    def withheld_at(self, t: float) -> list[SeenCard]:
        """The cards that a question is about, but that may be held. Only their outlines are public."""
        lying = {lying.card.id for lying in self.lying_at(t)}
        resting = (card for card in self._latest_hand_at(t) if card.state is State.RESTING)
        return [] if self.clearance.in_fingers else [card for card in resting if card.id not in lying]

    def reach_at(self, seat: Seat, t: float) -> Point | None:
        """Where a player's arm is. Outside the centre it may be signalling, unless it is showing the hand."""
        moment, ending = self._moment_at(t), self.clearance.ending
        reach = moment.explained.seen.reach[list(Seat).index(seat)] if moment and self.clearance.over else None
        if not (moment and reach):
            return None
        in_centre = not moment.explained.seen.layout.outside_centre(reach)
        showing = seat is self.clearance.shown_by and ending and ending[0] <= t <= ending[1]
        return reach if in_centre or showing else None

    def _latest_hand_at(self, t: float) -> list[SeenCard]:
        moment, hands = self._moment_at(t), self.clearance.hands
        if not (moment and hands and hands[-1].began <= t <= hands[-1].clear + AFTER_HAND_S):
            return []
        in_sight = (card for card in moment.explained.seen.cards if card.state in (State.MOVING, State.RESTING))
        return [card for card in in_sight if card.id in self._latest]

    def _moment_at(self, t: float) -> Moment | None:
        after = bisect(self._moments, t + 1e-3, key=lambda moment: moment.t)
        return self._moments[after - 1] if after and t - self._moments[after - 1].t < OUT_OF_DATE_S else None

    def _looks_at(self, hand: ev.HandSeen) -> list[list[SeenCard]]:
        """A hand's cards in each observation from when it was clear. Its last card may land later, beside the rest.

        Both the role and the place must agree, since older clips give the role to guesses that were dropped.
        """
        moments = [m.explained for m in self._moments if -1e-3 <= m.t - hand.clear <= AFTER_HAND_S]
        shown = {card for each in moments for card, role in each.roles.items() if role is Role.SHOWN}
        left, top, right, bottom = hand.area

        def belongs(card: SeenCard) -> bool:
            nearest = replace(card, at=(min(max(card.at[0], left), right), min(max(card.at[1], top), bottom)))
            return card.id in shown and self._apart(card, nearest) <= (BESIDE_HAND if card.since >= hand.began else 0)

        return [list(filter(belongs, each.seen.cards)) for each in moments]

    def _stays(self) -> Iterator[list[tuple[Moment, SeenCard]]]:
        """For each card and each place in which it rested, the observations of it there."""
        stays: dict[int, list[list[tuple[Moment, SeenCard]]]] = defaultdict(list)
        for moment in self._moments:
            for card in moment.explained.seen.cards:
                own = stays[card.id]
                if own and self._apart(own[-1][0][1], card) < SAME_PLACE:
                    own[-1].append((moment, card))
                elif card.state is State.RESTING:
                    own.append([(moment, card)])
        return (stay for own in stays.values() for stay in own)

    def _lying(self, stay: Sequence[tuple[Moment, SeenCard]]) -> LyingCard | None:
        laid = stay[0][1].id in self._laid

        def is_clear(moment: Moment, card: SeenCard) -> bool:
            let_go = card.touched < UNTOUCHED and card.brightness >= LIT
            if laid:
                return _is_flat(card) and (let_go or card.id in self._spread)
            in_centre = moment.explained.roles.get(card.id) is Role.CENTRE
            return in_centre and let_go and _is_flat(card, FLAT_IN_CENTRE_WITHIN)

        runs = [list(run) for clear, run in groupby(stay, lambda seen: is_clear(*seen)) if clear]
        clear = [seen for run in runs if run[-1][0].t - run[0][0].t >= LET_GO_S for seen in run]
        if not clear:
            return None
        card, role = clear[len(clear) // 2][1], Role.SHOWN if laid else Role.CENTRE
        # A card that is covered may have been taken already, which is known only once its place is seen again.
        still_there = stay[-1][0] is self._moments[-1]
        last_seen = max(moment.t for moment, seen in stay if seen.state is State.RESTING)
        until = stay[-1][0].t + OUT_OF_DATE_S if still_there else last_seen
        return LyingCard(card, role, stay[0][0].t, until, tuple(moment.t for moment, _ in clear))

    def _apart(self, first: SeenCard, second: SeenCard) -> float:
        layout = self._moments[0].explained.seen.layout
        return math.dist(layout.in_lengths(first.at), layout.in_lengths(second.at))


def public_row(row: ev.Cards, moments: Sequence[Moment]) -> ev.Cards:
    """The cards of the judge's centre row that `moments` show to be lying there."""
    lying = Counter(each.card.kind for each in PublicTable(moments, NOTHING_KNOWN).lying_at(moments[-1].t))
    public: list[str | None] = []
    for kind in row:
        if kind is None or public.count(kind) < lying[kind]:
            public.append(kind)
    return tuple(public)


def signalling_until(round_: Round, clearance: Clearance) -> float:
    """From when a film that is to show no signal may show the real table top. Until the game is settled, never."""
    if not (clearance.settled and round_.calls):
        return math.inf
    called = likeliest(round_.calls)[-1].t
    under_way = (gesture.end for gesture in round_.gestures if gesture.t < called + SIGNAL_OUTLASTS_CALL_S)
    return max([called + SIGNAL_OUTLASTS_CALL_S, *under_way, *(hand.began for hand in clearance.hands)])


def _is_flat(card: SeenCard, within: float = FLAT_WITHIN) -> bool:
    return card.state is State.RESTING and card.genuine >= SURELY_A_CARD and abs(card.size[1] - 1) <= within


def _standing(game: Game, number: int) -> Iterator[ev.Ruling | ev.Question]:
    """The referee's last word on a round and, if it asked which of two hands counts, the ruling before it."""
    for _, event in game.newest_first():
        if isinstance(event, ev.RoundEvent) and event.round == number:
            if isinstance(event, ev.Withdrawn | ev.Unscored):
                return
            if isinstance(event, ev.Question) or (isinstance(event, ev.Ruling) and not event.by_person):
                yield event
                if not (isinstance(event, ev.Question) and event.reason is ev.Reason.TWO_HANDS):
                    return
