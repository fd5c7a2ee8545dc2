"""After the game: which gesture was each team's signal?"""

from __future__ import annotations

from dataclasses import dataclass
from math import comb, exp

from referee.game.calls import likeliest
from referee.game.events import Gesture
from referee.game.rules import Call
from referee.game.seats import Team
from referee.game.state import Game, Round

NOTICED_WITHIN_S = 8.0  # how long a partner may take to see a signal and call
LEAST_CALLS = 2  # one gesture before one call is a coincidence
MOST_CHANCE = 0.1  # the likelihood that idle fidgeting would have matched the calls as well


@dataclass(frozen=True)
class Signal:
    gesture: str
    before_calls: tuple[Gesture, ...]
    """One sighting for each "Lights on!" that it came before."""
    calls: int
    """How many times the team called "Lights on!"."""
    otherwise: int
    """How often the team made it with no call after."""
    chance: float


def likeliest_signal(game: Game, team: Team) -> Signal | None:
    """The gesture that best predicts `team`'s "Lights on!" calls, or None when there is not enough evidence."""
    seen = [gesture for round_ in game.rounds for gesture in round_.gestures if gesture.seat.team is team]
    lead_ups = [found for round_ in game.rounds if (found := _lead_up(round_, team)) is not None]
    played_s = sum(_length_s(round_) for round_ in game.rounds)
    other_seat_s = max(2 * played_s - len(lead_ups) * NOTICED_WITHIN_S, NOTICED_WITHIN_S)
    candidates = []
    for name in sorted({gesture.gesture for gesture in seen}):
        matches = [[gesture for gesture in lead_up if gesture.gesture == name] for lead_up in lead_ups]
        hits = tuple(found[-1] for found in matches if found)
        otherwise = sum(gesture.gesture == name for gesture in seen) - sum(map(len, matches))
        # Half a sighting is added, since a short game cannot show that a gesture never comes by chance.
        by_chance = 1 - exp(-(otherwise + 0.5) * NOTICED_WITHIN_S / other_seat_s)
        candidates.append(Signal(name, hits, len(lead_ups), otherwise, _at_least(len(hits), len(lead_ups), by_chance)))
    likely = [s for s in candidates if len(s.before_calls) >= LEAST_CALLS and s.chance <= MOST_CHANCE]
    return min(likely, key=lambda signal: signal.chance, default=None)


def calls_on(game: Game, team: Team) -> int:
    """How many rounds ended with `team` calling "Lights on!"."""
    return sum(_lead_up(round_, team) is not None for round_ in game.rounds)


def _lead_up(round_: Round, team: Team) -> list[Gesture] | None:
    """What the shown player did just before `team` called "on". None if it made no such call."""
    reading = round_.reading
    if not (reading and round_.calls and reading.call is Call.ON and reading.shown_by.team is team):
        return None
    called = likeliest(round_.calls)[0].t
    return [g for g in round_.gestures if g.seat is reading.shown_by and 0 <= called - g.t <= NOTICED_WITHIN_S]


def _length_s(round_: Round) -> float:
    times = [event.t for event in (*round_.calls, *round_.swaps, *round_.gestures)]
    return max([round_.began, *times]) - round_.began


def _at_least(hits: int, tries: int, chance: float) -> float:
    return sum(comb(tries, n) * chance**n * (1 - chance) ** (tries - n) for n in range(hits, tries + 1))
