"""Everything that can happen in a game. A game is a list of these, and is only ever added to."""

from __future__ import annotations

import unicodedata
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, ClassVar

from referee.game.decks import BOX, DeckSpec
from referee.game.rules import Award, Call, HouseRules, Verdict, verdict
from referee.game.seats import Seat, Team

Cards = tuple[str | None, ...]
MAX_NAME_LENGTH = 24  # what fits on the TV


def identity(name: str) -> str:
    """Two names are one player's if they differ only in their capitals, or in how their letters are encoded."""
    return unicodedata.normalize("NFKC", name).casefold()


@dataclass(frozen=True)
class Names:
    """What the family calls its seats and teams."""

    players: dict[Seat, str] = field(default_factory=dict)
    teams: dict[Team, str] = field(default_factory=dict)

    def player(self, seat: Seat) -> str:
        """A player who has the same name as one in an earlier seat is numbered, as in "Sam 2"."""
        name = self.players.get(seat) or seat.title()
        namesakes = [other for other in Seat if identity(self.players.get(other, "")) == identity(name)]
        if seat not in namesakes[1:]:
            return name
        taken = {identity(other) for other in self.players.values()}
        numbered = (f"{name[: MAX_NAME_LENGTH - 2]} {number}" for number in range(2, 2 + len(Seat)))
        return [free for free in numbered if identity(free) not in taken][namesakes.index(seat) - 1]

    def team(self, team: Team) -> str:
        return self.teams.get(team) or " & ".join(self.player(seat) for seat in team.seats)

    def with_partners_swapped(self) -> Names | None:
        """South stays and the others move one seat on, so three swaps bring every pairing. Needs all four names."""
        if not all(self.players.get(seat) for seat in Seat):
            return None
        takes_from = {Seat.NORTH: Seat.WEST, Seat.EAST: Seat.NORTH, Seat.SOUTH: Seat.SOUTH, Seat.WEST: Seat.EAST}
        return Names({seat: self.player(old) for seat, old in takes_from.items()})


@dataclass(frozen=True)
class Reading:
    """One account of how a round ended. `cards` is empty when only set or no set is known."""

    call: Call
    shown_by: Seat
    has_set: bool
    cards: Cards = ()

    @property
    def verdict(self) -> Verdict:
        return verdict(self.call, self.shown_by, self.has_set)


@dataclass(frozen=True)
class HandSeen:
    """Where and when the camera saw a shown hand."""

    area: tuple[float, float, float, float]
    """Left, top, right and bottom, in table coordinates."""
    began: float
    """When the first card came out."""
    clear: float
    """When the hand was best seen."""


class NoScore(StrEnum):
    """The ways to answer a question without an award."""

    PLAY_ON = "play_on"
    """Nobody called, so the round goes on."""
    REPLAY = "replay"
    """The round is played again, with the same dealer."""
    VOID = "void"
    """The round is given up, and the deal passes."""


Outcome = Reading | NoScore


class Reason(StrEnum):
    """Why the referee asks instead of ruling."""

    UNCLEAR_HAND = "unclear_hand"
    NO_CALL = "no_call"
    NO_HAND = "no_hand"
    UNCLEAR_CALL = "unclear_call"
    TIE = "tie"
    TWO_HANDS = "two_hands"
    WRONG_PLAYER = "wrong_player"
    LATE_SWAP = "late_swap"
    WHOSE_HAND = "whose_hand"
    UNDONE = "undone"
    """A person took back the round's result after the next round had begun."""


class Finding(StrEnum):
    """How a review ends."""

    UPHELD = "upheld"
    OVERTURNED = "overturned"
    REPLAY = "replay"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Event:
    name: ClassVar[str]
    t: float
    """Seconds into the recording."""

    def as_json(self) -> dict[str, Any]:
        """The event as `referee judge --json` prints it."""
        return {"t": 0, "event": self.name} | asdict(self) | {"t": round(self.t, 2)}


@dataclass(frozen=True)
class RoundEvent(Event):
    round: int
    """Counted from 1."""


@dataclass(frozen=True)
class Agreed(Event):
    """The names, house rules and deck from here on."""

    name = "agreed"
    names: Names
    house: HouseRules
    deck: DeckSpec = BOX


@dataclass(frozen=True)
class Resumed(Event):
    """A new recording began, and with it a new clock."""

    name = "resumed"


@dataclass(frozen=True)
class Gap(Event):
    """The referee could not see from `since` until now."""

    name = "gap"
    since: float
    reason: str


@dataclass(frozen=True)
class Dealt(RoundEvent):
    name = "round_started"
    dealer: Seat
    cards: Cards = ()
    implied: bool = False
    """Nobody saw this deal. It is logged only because a person pressed something that needs a round."""
    played_on: bool = False
    """A win was in doubt, so this round may turn out to be the next game's."""


@dataclass(frozen=True)
class NewLights(RoundEvent):
    name = "new_lights"
    cards: Cards = ()
    by_person: bool = False


@dataclass(frozen=True)
class Swap(RoundEvent):
    name = "swap"
    seat: Seat | None
    took: str | None
    gave: str | None
    began: float
    spread_s: float = 0.3
    """The standard deviation of `began`, which is an estimate."""
    took_at: float | None = None
    gave_at: float | None = None


@dataclass(frozen=True)
class Gesture(RoundEvent):
    name = "gesture"
    seat: Seat
    gesture: str
    end: float
    confidence: float
    thumbnail: int | None = None
    """The number under which the store keeps its picture."""


@dataclass(frozen=True)
class Called(RoundEvent):
    name = "call"
    call: Call
    caller: Seat | None = None
    sure: bool = True
    heard: bool = False
    """The word came from the microphone or a calls file, and not from a button."""
    p_on: float | None = None
    """For a heard call, the probability that the word was "on"."""
    p_call: float | None = None
    """For a heard call, the probability that it was a call at all."""

    @property
    def pressed(self) -> bool:
        return not self.heard


@dataclass(frozen=True)
class Lapsed(RoundEvent):
    """The calls made up to `until` no longer stand: play went on, or a person `dismissed` them."""

    name = "call_lapsed"
    until: float
    dismissed: bool = False


@dataclass(frozen=True)
class Flipped(RoundEvent):
    """A person said which word the standing call was."""

    name = "call_corrected"
    call: Call


@dataclass(frozen=True)
class Ruling(RoundEvent):
    name = "ruling"
    reading: Reading
    by_person: bool = False
    contradicts_swaps: bool = False
    """The shown hand lacks a card that its owner was seen to take and keep."""
    why: str = ""
    """One sentence of cause, for Review."""
    hand: HandSeen | None = None

    def as_json(self) -> dict[str, Any]:
        fields = super().as_json()
        reading: dict[str, Any] = fields.pop("reading")
        return fields | reading | asdict(self.reading.verdict)


@dataclass(frozen=True)
class Question(RoundEvent):
    name = "question"
    reason: Reason
    answers: tuple[Outcome, ...]
    """The likeliest first."""
    why: str = ""
    """One sentence of cause, for Review."""
    hand: HandSeen | None = None

    @property
    def readings(self) -> list[Reading]:
        """The answers that score."""
        return [answer for answer in self.answers if isinstance(answer, Reading)]


@dataclass(frozen=True)
class Withdrawn(RoundEvent):
    """The referee took back its open question, so the round is in play again."""

    name = "question_withdrawn"


@dataclass(frozen=True)
class Unscored(RoundEvent):
    """A person's decision that nobody scores."""

    name = "unscored"
    how: NoScore


@dataclass(frozen=True)
class Disputed(RoundEvent):
    name = "disputed"


@dataclass(frozen=True)
class Reviewed(RoundEvent):
    name = "reviewed"
    finding: Finding
    reading: Reading | None = None
    """What replaces an overturned ruling."""


@dataclass(frozen=True)
class ScoreCorrected(Event):
    name = "score_corrected"
    team: Team
    award: Award
    change: int


@dataclass(frozen=True)
class Absorbed(Event):
    """The decision just before this does what one card of an earlier `ScoreCorrected` did, and takes its place."""

    name = "correction_absorbed"
    position: int
    """Where that correction stands in the game's log."""


@dataclass(frozen=True)
class CountsCapped(Event):
    """From here on no count is given as more than three. Games stored in format 1 lack it, and keep their counts."""

    name = "counts_capped"


@dataclass(frozen=True)
class DealerCorrected(Event):
    name = "dealer_corrected"
    dealer: Seat


@dataclass(frozen=True)
class FirstDealer(Event):
    """The deal passed to `dealer` from the game before."""

    name = "first_dealer"
    dealer: Seat


@dataclass(frozen=True)
class HandedOn(Event):
    """The win stood, so the rounds that were played after it went to the next game."""

    name = "rounds_handed_on"
    game: int
    positions: tuple[int, ...]
    """Where their events stand in this game's log. They no longer count here."""


@dataclass(frozen=True)
class TookOver(Event):
    """The rounds so far were played while the last game's win was in doubt."""

    name = "rounds_taken_over"
    winners: str


@dataclass(frozen=True)
class Lost(Event):
    """Holds the place of an event that a damaged file no longer gives."""

    name = "lost"


@dataclass(frozen=True)
class Undone(Event):
    """An event no longer counts. Undoing an `Undone` is a redo."""

    name = "undone"
    position: int
    """Where that event stands in the game's log, from 0."""
    also: tuple[int, ...] = ()
    """The positions of the events that were only there because of it."""
    question: Question | None = None
    """Opened on an earlier round that is left with no result."""
    dealer: Seat | None = None
    """Who the dealer is now, if a corrected dealer had dealt already."""


@dataclass(frozen=True)
class SignalsRevealed(Event):
    name = "signals_revealed"


@dataclass(frozen=True)
class SignalsHidden(Event):
    name = "signals_hidden"


@dataclass(frozen=True)
class GameOver(Event):
    """Announced when a game gains a winner. It follows from the rest, so it is never stored."""

    name = "game_over"
    winner: Team
    provisional: bool
