"""Four players at a table, the small things that they do with cards, and the true record of their game.

Anything that takes time is an `Activity`: a generator that yields the seconds until it goes on.
"""

from __future__ import annotations

from cmath import rect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from math import exp, inf
from random import Random

from referee.game import events as ev
from referee.game.decks import BOX, PACK
from referee.game.rules import HAND_SIZE, Call
from referee.game.seats import Seat
from referee.lab.family.rates import TELLING, Rates
from referee.lab.family.table import EDGE_MIDDLES, TWO_TO_A_SIDE, Chair, Face, Handful, Pose, Table

Activity = Iterator[float]
MOST_EMPHASISED = 0.25


@dataclass(eq=False)
class Player:
    seat: Seat
    chair: Chair
    fan_depth: float
    lay_depth: float
    """How far in from the edge they hold their cards, and lay them down."""
    cards_open: bool = False
    fan_pose: Pose = Pose.HELD
    hand: list[str] = field(default_factory=list)
    faces: list[Face] = field(default_factory=list)
    """Their cards, while a camera could see them."""
    busy: bool = False

    @property
    def has_set(self) -> bool:
        return max(map(self.hand.count, self.hand)) >= HAND_SIZE

    @property
    def is_holding(self) -> bool:
        return bool(self.faces) and self.faces[0].handful.put_out_by is None


@dataclass
class TrueRow:
    handful: Handful
    began: float
    down: float = inf


@dataclass
class TrueRound:
    number: int
    habits: set[str]
    began: float = inf
    """When the centre row was complete."""
    stopped: float = inf
    """When the call, or a hand that came before it, stopped play."""
    readable: float = inf
    """When the last card of the shown hand was first face up."""
    gathered: float = inf
    """When the cards began to be gathered."""
    reading: ev.Reading | None = None
    first_out: float = inf
    """When the first card of the shown hand was face up."""
    shown_has_set: bool = False
    """After a late swap this differs from the `reading`, which is of the hand as it was at the call."""
    heard_at: set[float] = field(default_factory=set)
    """The times that the microphone gave for the call that counts, and for its repeats."""
    rows: list[TrueRow] = field(default_factory=list)
    swaps: list[ev.Swap] = field(default_factory=list)
    weight: float = 1
    """How much likelier such a round is at the true rates than at those by which it was drawn."""


@dataclass(frozen=True)
class Shout:
    t: float
    word: Call | None
    """None for a sound that is no call."""
    counts: bool
    """It is the call that ends the round, or a repeat of it."""


class Family:
    def __init__(self, rng: Random, rates: Rates, emphasis: float = 1) -> None:
        """The `TELLING` habits show `emphasis` times as often as their rates say."""
        self.rng, self._rates, self._emphasis = rng, rates.of_one_family(rng), emphasis
        self.rounds = [TrueRound(1, set())]
        self.table = self._choose_table()
        self.deck = PACK if self.does("ordinary_cards") else BOX
        self.players = {
            seat: Player(seat, self.table.chairs[seat], rng.uniform(0.9, 2.3), rng.uniform(1.5, 2.9)) for seat in Seat
        }
        self.anyone().cards_open = self.does("open_cards")
        self.anyone().fan_pose = Pose.HELD_FLAT if self.does("open_fan") else Pose.HELD
        self.discards_face_up = self.does("face_up_discards")
        self.swap_every_s = rng.uniform(0.9, 2.8)
        self.answer_s = rng.uniform(1.4, 2.8)
        """The usual time from a call to the first card of the hand."""

        self.dealer = self.anyone()
        self.pile: list[str] = []
        self.discards: list[Face] = []
        self.row: list[Face] = []
        """The cards of the centre that nobody is reaching for."""
        self.clearing = False
        """From when the centre begins to be cleared until a new row is down."""
        self.kept: list[Face] = []
        """What stays on the table from round to round."""
        self.lasting_habits: set[str] = set()

        self.hint: str | None = None
        """What the TV says would help."""
        self.scored = False
        """Whether the TV shows this round's result."""
        self.shouts: list[Shout] = []
        """For the microphone to hear, and then to empty."""
        self.story: list[tuple[float, str]] = []
        self._waiting: list[tuple[float, int, Activity, TrueRound | None]] = []
        self._order = count()

    @property
    def t(self) -> float:
        return self.table.t

    @property
    def round(self) -> TrueRound:
        return self.rounds[-1]

    @property
    def finished(self) -> bool:
        return not self._waiting

    def next_round(self) -> None:
        self.rounds.append(TrueRound(len(self.rounds) + 1, set(self.lasting_habits)))
        self.dealer = self.players[self.dealer.seat.left]

    def start(self, activity: Activity, after_s: float = 0.0, all_game: bool = False) -> None:
        """Unless it is for `all_game`, an activity stops when the cards are gathered."""
        heappush(self._waiting, (self.t + after_s, next(self._order), activity, None if all_game else self.round))

    def run_until(self, t: float) -> None:
        while self._waiting and self._waiting[0][0] <= t:
            self.table.t, _, activity, round_ = heappop(self._waiting)
            if (round_ is None or round_.gathered == inf) and (wait_s := next(activity, None)) is not None:
                heappush(self._waiting, (self.t + max(wait_s, 0), next(self._order), activity, round_))
        self.table.t = t

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def does(self, habit: str, marked: bool = True) -> bool:
        """Whether a habit, named as in `Rates`, shows this time. If so, the round is `marked` with it."""
        drawn_at = rate = self._rates[habit]
        if habit in TELLING:
            drawn_at = max(rate, min(rate * self._emphasis, MOST_EMPHASISED))
        shows = self.chance(drawn_at)
        if drawn_at != rate:
            self.round.weight *= rate / drawn_at if shows else (1 - rate) / (1 - drawn_at)
        if shows and marked:
            self.round.habits.add(habit)
        return shows

    def about(self, usual: float, spread: float = 0.4) -> float:
        """A time with a long tail."""
        return usual * exp(self.rng.gauss(0, spread))

    def tell(self, what: str, faces: Sequence[Face] = ()) -> None:
        cards = (f"{face.kind} ({face.at.real:.1f}, {face.at.imag:.1f})" for face in faces)
        self.story.append((self.t, " ".join([what, *cards])))

    def shout(self, word: Call | None, why: str, *, counts: bool = False) -> None:
        self.shouts.append(Shout(self.t, word, counts))
        self.tell(f'"Lights {word}!" {why}' if word else why)

    def anyone(self, but: Player | None = None) -> Player:
        return self.rng.choice(self.others(but))

    def others(self, but: Player | None) -> list[Player]:
        return [player for player in self.players.values() if player is not but]

    def near(self, at: complex, spread: float) -> complex:
        return at + complex(self.rng.gauss(0, spread), self.rng.gauss(0, spread))

    def askew(self, along: complex, spread_rad: float = 0.1) -> complex:
        return along * rect(1, self.rng.gauss(0, spread_rad))

    def free_spot(self, around: complex, spread: float) -> complex:
        """A place near `around` that is clear of cards, or the clearest of a few."""
        best, most_room = around, 0.0
        for attempt in range(12):
            spot = self.near(around, spread + 0.04 * attempt)
            room = min((abs(face.at - spot) for face in self.table.faces), default=inf)
            if room > 0.9:
                return spot
            if room > most_room:
                best, most_room = spot, room
        return best

    def line(self, middle: complex, along: complex, gap: float, cards: int = HAND_SIZE) -> list[complex]:
        """The places of cards that lie side by side, with their long sides in the direction `along`."""
        return [self.near(middle + along * 1j * gap * (n - (cards - 1) / 2), gap * 0.06) for n in range(cards)]

    def lay_hand(self, player: Player, middle: complex, gap: float, handful: Handful, pose: Pose = Pose.LYING) -> None:
        """Put a player's cards side by side, all at once. Cards that overlap much are splayed like a fan."""
        self.hide_hand(player)
        along, splay_rad = self.askew(player.chair.inward, 0.2), 0.6 * gap * (gap < 0.5)
        for n, spot in enumerate(self.line(middle, along, gap, len(player.hand))):
            turned = self.askew(along * rect(1, splay_rad * (n - 1.5)), 0.04)
            player.faces.append(self.table.lay(player.hand[n], spot, turned, player.seat, handful, pose))

    def hide_hand(self, player: Player) -> None:
        for face in player.faces:
            self.table.lift(face, player.seat)
        player.faces = []

    def hold_hand(self, player: Player, pose: Pose | None = None) -> None:
        middle = self.near(player.chair.spot(player.fan_depth), 0.1)
        self.lay_hand(player, middle, self.rng.uniform(0.15, 0.42), Handful(), pose or player.fan_pose)

    def carry(self, kind: str | None, start: complex, end: complex, player: Player) -> Activity:
        """A card passes over the table face up, and now and then pauses on its way."""
        pauses = self.chance(0.12)
        at = start + (end - start) * self.rng.choice([0.1, 0.9, self.rng.random()])
        along, pose = self.askew(player.chair.inward, 0.5), Pose.HELD_FLAT if pauses else Pose.CARRIED
        face = self.table.lay(kind, at, along, player.seat, pose=pose)
        yield self.rng.uniform(0.3, 0.6) if pauses else self.rng.uniform(0.1, 0.25)
        self.table.lift(face, player.seat)

    def _choose_table(self) -> Table:
        askew = {seat: self.rng.gauss(0, 0.4) for seat in Seat}
        if self.does("oblong_table"):
            return Table(self.rng.uniform(12, 18), self.rng.uniform(8.5, 11.5), TWO_TO_A_SIDE, askew)
        side = self.rng.triangular(8.5, 14, 10)
        return Table(side * self.rng.uniform(1, 1.15), side, EDGE_MIDDLES, askew)


def kind_of(face: Face) -> str:
    assert face.kind is not None
    return face.kind
