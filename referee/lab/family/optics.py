"""How well one camera sees: drawn afresh for each game, from ranges that hold what the real tracker was seen to do."""

from __future__ import annotations

from dataclasses import dataclass
from math import exp, log
from random import Random

from referee.game.seats import Seat


@dataclass(frozen=True, kw_only=True)
class Optics:
    """Each is a probability unless its name has a unit, or its docstring says otherwise."""

    fan_seen: dict[Seat, float]
    """The share of the time for which a card of that seat's held fan is found."""
    fan_from_behind: dict[Seat, bool]
    """The camera sees the backs of that seat's fan."""
    fan_brightness: dict[Seat, float]
    paper_brightness: dict[Seat, float]
    """Of cards that lie flat in that seat's place, against those in the centre."""
    least_showing: float
    """The share of a card that must usually show for it to be found."""
    missed_card: float
    """A card that overlaps another is not found until it is moved."""
    slow_card: float
    """It is found only after a second or so."""
    unsure_kind: float
    double_outline: float
    arm_unknown: float
    arm_mistaken: float
    arms_unseen: float
    """An arm is taken for part of the table."""
    dropouts_per_card_minute: float
    phantoms_per_minute: float

    @staticmethod
    def drawn(rng: Random) -> Optics:
        def between(low: float, high: float) -> float:
            return exp(rng.uniform(log(low), log(high)))

        lit_from_above, fans_show = rng.random() < 0.8, rng.random() < 0.75
        shade = (0.55, 0.8) if lit_from_above else (0.7, 1.05)
        return Optics(
            fan_seen={seat: fans_show * rng.choice([0, 0.05, 0.2, 0.5, 0.8]) for seat in Seat},
            fan_from_behind={seat: rng.random() < 0.2 for seat in Seat},
            fan_brightness={seat: rng.uniform(*shade) if rng.random() < 0.9 else 1 for seat in Seat},
            paper_brightness={seat: rng.triangular(0.75, 1.1, 1) for seat in Seat},
            least_showing=rng.uniform(0.2, 0.4),
            missed_card=between(0.002, 0.04),
            slow_card=between(0.02, 0.2),
            unsure_kind=between(0.003, 0.06),
            double_outline=between(0.002, 0.03),
            arm_unknown=between(0.01, 0.15),
            arm_mistaken=between(0.004, 0.05),
            arms_unseen=between(0.01, 0.3),
            dropouts_per_card_minute=between(0.05, 1),
            phantoms_per_minute=between(0.2, 5),
        )
