"""What truly lies on the table or is held over it.

A position is a complex number in card lengths: east of the west edge, and south of the north edge.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from random import Random

from referee.game.seats import Seat
from referee.judge.observations import GRID, Layout, Point

CARD_WIDTH = 0.7
ARM_HALF_WIDTH = 0.55
CENTRE_ZONE = (0.3, 0.3, 0.7, 0.7)
EDGE_MIDDLES = {Seat.NORTH: (0.5, 0.0), Seat.EAST: (1.0, 0.5), Seat.SOUTH: (0.5, 1.0), Seat.WEST: (0.0, 0.5)}
TWO_TO_A_SIDE = {Seat.NORTH: (0.3, 0.14), Seat.EAST: (0.7, 0.14), Seat.SOUTH: (0.7, 0.86), Seat.WEST: (0.3, 0.86)}


class Pose(Enum):
    LYING = auto()
    HELD = auto()
    """In a player's own fan, and so tilted away from the camera."""
    HELD_FLAT = auto()
    CARRIED = auto()


@dataclass(eq=False, slots=True)
class Handful:
    """Cards that belong together: a hand, a dealt row, a pile of discards, or one card by itself."""

    put_out_by: Seat | None = None
    """Who has put them out in view as their hand, for whatever reason."""
    has_set: bool = False
    shown: bool = False
    """They are the hand that was called on."""


@dataclass(eq=False, slots=True)
class Face:
    """One side of a card, for as long as it stays in about one place."""

    kind: str | None
    """None for a thing that is not a card."""
    at: complex
    along: complex
    """The direction of its long sides."""
    by: Seat | None
    """Whose arm last brought or took it, as it would seem from above."""
    handled: float
    """When that was."""
    handful: Handful
    pose: Pose = Pose.LYING
    touched_until: float = 0.0
    covered_until: float = 0.0
    beneath: dict[Face, float] = field(default_factory=dict)
    """The faces above this one, each with the share that it hides."""
    gone: bool = False

    @property
    def showing(self) -> float:
        return 1 - max(self.beneath.values()) if self.beneath else 1.0


@dataclass(frozen=True, slots=True)
class Chair:
    edge: complex
    inward: complex

    def spot(self, depth: float, right: float = 0.0) -> complex:
        return self.edge + self.inward * complex(depth, right)


@dataclass(frozen=True, slots=True)
class Limb:
    """An arm or a head over the table."""

    seat: Seat
    root: complex
    tip: complex
    half_width: float
    until: float

    @property
    def is_head(self) -> bool:
        return self.half_width > ARM_HALF_WIDTH

    def distance(self, at: complex) -> float:
        """From its outline, and negative under it."""
        length = self.tip - self.root
        share = min(max(((at - self.root) / length).real, 0), 1)
        return abs(self.root + length * share - at) - self.half_width


class Table:
    def __init__(self, width: float, depth: float, places: Mapping[Seat, Point], askew: Mapping[Seat, float]) -> None:
        """Each player sits `askew` card lengths to the side of their marked place."""
        self.layout = Layout((width, depth), CENTRE_ZONE, places)
        self.middle = complex(width, depth) / 2
        self.chairs = {seat: self._chair(*place, askew[seat]) for seat, place in places.items()}
        self.t = 0.0
        self.faces: list[Face] = []
        self.changed: list[Face] = []
        """For the camera to look at, and then to empty."""
        self.limbs: list[Limb] = []

    def point(self, at: complex) -> Point:
        return at.real / self.layout.size[0], at.imag / self.layout.size[1]

    def anywhere(self, rng: Random) -> complex:
        return complex(rng.uniform(0, self.layout.size[0]), rng.uniform(0, self.layout.size[1]))

    def lay(
        self,
        kind: str | None,
        at: complex,
        along: complex,
        by: Seat | None,
        handful: Handful | None = None,
        pose: Pose = Pose.LYING,
    ) -> Face:
        face = Face(kind, at, along, by, self.t, handful or Handful(), pose)
        self._put_on_top(face)
        return face

    def lift(self, face: Face, by: Seat) -> None:
        if not face.gone:
            self._take_out(face)
            face.gone, face.by, face.handled = True, by, self.t

    def move(self, face: Face, to: complex, by: Seat) -> Face:
        """A card that moves by about its own length is a new face."""
        if abs(to - face.at) >= 0.8 or face.gone:
            self.lift(face, by)
            return self.lay(face.kind, to, face.along, by, face.handful, face.pose)
        self._take_out(face)
        face.at, face.beneath, face.by, face.handled = to, {}, by, self.t
        self._put_on_top(face)
        return face

    def touch(self, face: Face, seconds: float) -> None:
        face.touched_until = max(face.touched_until, self.t + seconds)
        self.changed.append(face)

    def reach(self, seat: Seat, to: complex, seconds: float, half_width: float = ARM_HALF_WIDTH) -> None:
        """Cover what lies between a player's shoulder and `to`, or with a greater `half_width` under their head."""
        root = self.chairs[seat].spot(-1, 1.5 if half_width <= ARM_HALF_WIDTH else 0)
        limb = Limb(seat, root, to, half_width, self.t + seconds)
        self.limbs = [*(old for old in self.limbs if old.until > self.t), limb]
        for face in self.faces:
            if face.pose is Pose.LYING or limb.is_head:
                self._cover(face, limb)

    def cells(self, limb: Limb) -> int:
        """A bit for each cell of the observations' grid that is under `limb`, row after row."""
        (width, depth), bits = self.layout.size, 0
        steps = 1 + int(abs(limb.tip - limb.root) / 0.5)
        for step in range(steps + 1):
            at = limb.root + (limb.tip - limb.root) * step / steps
            left, right, top, bottom = (
                min(max(round((side + sign * limb.half_width) / size * GRID), 0), GRID)
                for side, size in ((at.real, width), (at.imag, depth))
                for sign in (-1, 1)
            )
            for row in range(top, bottom):
                bits |= ((1 << right) - (1 << left)) << row * GRID
        return bits

    def _cover(self, face: Face, limb: Limb) -> None:
        if (distance := limb.distance(face.at)) < 0:
            face.covered_until = max(face.covered_until, limb.until)
        if distance < 0.5:
            self.touch(face, limb.until - self.t + 0.2)

    def _put_on_top(self, face: Face) -> None:
        face.at = complex(
            min(max(face.at.real, 0.5), self.layout.size[0] - 0.5),
            min(max(face.at.imag, 0.5), self.layout.size[1] - 0.5),
        )
        for limb in self.limbs:
            if limb.until > self.t and (face.pose is Pose.LYING or limb.is_head):
                self._cover(face, limb)
        if face.pose is not Pose.CARRIED:
            for other in self.faces:
                if abs(face.at - other.at) < 1 and other.pose is not Pose.CARRIED and (share := overlap(other, face)):
                    lower, upper = (other, face) if other.pose.value <= face.pose.value else (face, other)
                    lower.beneath[upper] = share
                    self.changed.append(lower)
        self.faces.append(face)
        self.changed.append(face)

    def _take_out(self, face: Face) -> None:
        self.faces.remove(face)
        self.changed.append(face)
        for other in self.faces:
            if face in other.beneath:
                del other.beneath[face]
                self.changed.append(other)

    def _chair(self, x: float, y: float, askew: float) -> Chair:
        width, depth = self.layout.size
        if y == 0.5:
            return Chair(complex(x * width, depth / 2 + askew), 1 if x < 0.5 else -1)
        return Chair(complex(x * width + askew, round(y) * depth), 1j if y < 0.5 else -1j)


def overlap(lower: Face, upper: Face) -> float:
    """About what share of `lower` is hidden by `upper`."""
    offset = (upper.at - lower.at) / lower.along
    return max(0.0, 1 - abs(offset.real)) * max(0.0, 1 - abs(offset.imag) / CARD_WIDTH)
