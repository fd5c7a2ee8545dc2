"""Small arithmetic on odds, and the scales on which features are given."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import copysign, log, log1p, prod

from referee.game.seats import Seat
from referee.judge.observations import SeatOdds

SEATS = tuple(Seat)
SMALLEST = 1e-4  # no probability is trusted to be nearer than this to 0 or 1
LONGEST_S = 30.0  # all longer times mean the same


def combined(first: SeatOdds, second: SeatOdds) -> SeatOdds:
    """Two independent pieces of evidence about one seat."""
    weights = [a * b for a, b in zip(first, second, strict=True)]
    return tuple(weight / sum(weights) for weight in weights)


def one_player(evidence: Sequence[SeatOdds]) -> float:
    """How much better one player explains all of `evidence` than any mix of players does."""
    if not evidence:
        return 1
    return float(sum(map(prod, zip(*evidence, strict=True))) * len(SEATS) ** (len(evidence) - 1))


def mean(values: Iterable[float]) -> float:
    """Several times faster than `statistics.fmean` for the few values of a hand."""
    listed = list(values)
    return sum(listed) / len(listed)


def ramp(value: float, low: float, high: float) -> float:
    """0 up to `low`, and 1 from `high`."""
    return 0 if value <= low else 1 if value >= high else (value - low) / (high - low)


def log_chance(chance: float) -> float:
    return log(max(chance, SMALLEST))


def logit(chance: float) -> float:
    return log_chance(chance) - log_chance(1 - chance)


def log_seconds(seconds: float) -> float:
    """A signed scale on which the first second counts for as much as the next three."""
    return copysign(log1p(2 * min(abs(seconds), LONGEST_S)), seconds)
