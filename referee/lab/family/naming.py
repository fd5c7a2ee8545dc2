"""How the simulated camera names a card, and says whose arm moved it."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from random import Random
from typing import NamedTuple

from referee.game.rules import BACK
from referee.game.seats import Seat
from referee.judge.observations import ANY_SEAT, SeatOdds
from referee.lab.family.optics import Optics
from referee.lab.family.table import Face, Pose

ONE_MOVEMENT_S = 0.5  # cards that one player handles within this time share one error about whose arm it was
UNNAMED = 0.15  # of the cards that are hard to name: these look like no kind of the deck
SURE_AND_WRONG = 0.0001  # for a whole card


class Name(NamedTuple):
    kind: str | None
    confidence: float
    rivals: tuple[tuple[str, float], ...]


class Naming:
    def __init__(self, kinds: Sequence[str], optics: Optics, rng: Random) -> None:
        self._kinds, self._optics, self._rng = kinds, optics, rng
        self.glare: tuple[complex, float] | None = None
        """The middle and the radius of a patch of strong light."""
        self._washed_out = {kind: rng.choice(kinds) for kind in kinds}
        self._arms: dict[Seat, tuple[float, Seat | None, float]] = {}

    def name(self, face: Face) -> Name:
        """An unsure name is wrong about as often as it says, and more often in a glare."""
        rng, kind = self._rng, face.kind
        if kind is None:
            return Name(rng.choice([None, rng.choice(self._kinds)]), rng.uniform(0.05, 0.8), ())
        if face.pose is Pose.HELD and face.by and self._optics.fan_from_behind[face.by]:
            return Name(BACK, round(rng.uniform(0.6, 1), 2), ())
        other, narrow = rng.choice(self._kinds), (1 - face.showing) ** 3
        if rng.random() < UNNAMED * (self._optics.unsure_kind + narrow):
            return Name(None, round(rng.uniform(0, 0.09), 3), ())
        if self.glare and abs(face.at - self.glare[0]) < self.glare[1]:
            confidence, other = rng.uniform(0.2, 0.93), self._washed_out.get(kind, kind)
            wrong = rng.random() < 0.5
        elif rng.random() < self._optics.unsure_kind + 0.6 * (face.pose in (Pose.HELD, Pose.CARRIED)) + narrow:
            confidence = rng.triangular(0.3, 0.99, 0.98) if rng.random() < 0.5 else rng.uniform(0.92, 0.99)
            wrong = rng.random() < 1 - confidence
        else:
            confidence = 1 - 10 ** rng.uniform(-3.3, -1.8 + narrow)
            wrong = rng.random() < SURE_AND_WRONG + (1 - confidence) * narrow
        first, second = (other, kind) if wrong else (kind, other)
        rival = round((1 - confidence) * rng.random(), 3)
        return Name(first, round(confidence, 3), ((second, rival),) if first != second and rival else ())

    def whose_arm(self, face: Face) -> SeatOdds:
        rng, seat = self._rng, face.by
        if seat is None:
            return ANY_SEAT if rng.random() < 0.5 else _leaning(rng.choice(list(Seat)), rng.uniform(0.3, 0.6), None)
        when, seems, chance = self._arms.get(seat, (-inf, None, 0.0))
        if abs(face.handled - when) > ONE_MOVEMENT_S:
            luck, seems, chance = rng.random(), seat, rng.triangular(0.72, 0.98, 0.97)
            if luck < self._optics.arm_mistaken:
                seems, chance = rng.choice([seat.left, seat.partner.left]), rng.triangular(0.4, 0.9, 0.5)
            elif luck < self._optics.arm_mistaken + self._optics.arm_unknown:
                chance = rng.uniform(0.25, 0.6)
            self._arms[seat] = (face.handled, seems, chance)
        if seems is None or rng.random() < self._optics.arm_unknown / 2:
            return ANY_SEAT
        return _leaning(seems, min(0.977, max(0.25, chance + rng.gauss(0, 0.03))), None if seems is seat else seat)


def _leaning(first: Seat, probability: float, second: Seat | None) -> SeatOdds:
    rest = 1 - probability
    other = rest * (0.2 if second else 1 / 3)
    return tuple([probability if seat is first else rest * 0.6 if seat is second else other for seat in Seat])
