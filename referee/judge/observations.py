"""What the camera saw, with no pixels: all that the judge knows of the table.

Observations show cards that players are hiding, so they are as secret as the wide picture.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from math import cos, hypot, sin

from referee.game.seats import Seat

Point = tuple[float, float]
"""In table coordinates, from (0, 0) at the north-west corner to (1, 1) at the south-east one."""

Area = tuple[float, float, float, float]
"""The left, top, right and bottom of a rectangle, in table coordinates."""

SeatOdds = tuple[float, ...]
"""A probability for each seat, in the order of `Seat`."""

ANY_SEAT: SeatOdds = (0.25, 0.25, 0.25, 0.25)

NAMED = 0.9
"""The confidence at which a card's kind is stated as a fact."""

GRID = 16
"""The table is cut into this many rows and columns to say which parts of it are hidden."""


class State(StrEnum):
    MOVING = "moving"
    """Not yet seen still for a quarter of a second. It may be passing or a phantom, and can vanish unannounced."""
    RESTING = "resting"
    """In sight and about still, on the table or in a hand."""
    COVERED = "covered"
    """It was resting, and something hides its place. It may have been taken meanwhile."""
    BURIED = "buried"
    """It was resting, and other cards now lie over its place. It may have been taken before they came."""


@dataclass(frozen=True, slots=True)
class SeenCard:
    """A card that moves off by about its own length, or is lost and found, comes back with a new `id`."""

    id: int
    state: State
    at: Point
    since: float
    """When it was first seen."""
    kind: str | None
    """The likeliest, or None if it looks like no kind of the deck."""
    confidence: float
    """The probability that `kind` is right."""
    genuine: float = 1.0
    """The probability that it is a card at all."""
    touched: float = 0.0
    """The probability that fingers hold it or rest on it."""
    brought_by: SeatOdds = ANY_SEAT
    """By the arm that reached it and the way it came, and not by where it lies. Known once it rests."""
    angle: float = 0.0
    """Of its long sides, in radians clockwise from east."""
    size: tuple[float, float] = (0.7, 1.0)
    """The width and length of the part in sight, in card lengths."""
    rivals: tuple[tuple[str, float], ...] = ()
    """The probability of each kind other than `kind`, less those that are negligible."""
    brightness: float = 1.0
    """Of its paper, against that of the cards in the centre. A fan that faces its owner is usually in shade."""

    @property
    def odds(self) -> dict[str, float]:
        """The probability of each kind. What they lack of 1 is the probability that the card cannot be named."""
        return {**dict(self.rivals), self.kind: self.confidence} if self.kind else {}


@dataclass(frozen=True, slots=True)
class GoneCard:
    """A card that had rested, and whose place has now been seen without it."""

    id: int
    t: float
    """When it was last seen."""
    taken_by: SeatOdds = ANY_SEAT


@dataclass(frozen=True, slots=True)
class Layout:
    size: tuple[float, float]
    """The table from west to east and from north to south, in card lengths."""
    centre: Area
    """The zone in which the centre row is dealt."""
    places: Mapping[Seat, Point]
    """The point of the table that is each seat's own."""

    def in_lengths(self, at: Point) -> Point:
        """From table coordinates to card lengths."""
        return at[0] * self.size[0], at[1] * self.size[1]

    def on_table(self, at: Point) -> Point:
        """From card lengths to table coordinates."""
        return at[0] / self.size[0], at[1] / self.size[1]

    def from_edge(self, at: Point) -> float:
        """In card lengths."""
        return min(min(at[0], 1 - at[0]) * self.size[0], min(at[1], 1 - at[1]) * self.size[1])

    def outside_centre(self, at: Point) -> float:
        """How far a point is from the centre zone, in card lengths."""
        (x, y), (left, top, right, bottom) = at, self.centre
        return hypot(max(left - x, x - right, 0) * self.size[0], max(top - y, y - bottom, 0) * self.size[1])

    def outline(self, card: SeenCard) -> tuple[Point, ...]:
        """The four corners of `card`."""
        along, across = cos(card.angle), sin(card.angle)
        width, length = card.size
        return tuple(
            (
                card.at[0] + (u * length * along - v * width * across) / self.size[0],
                card.at[1] + (u * length * across + v * width * along) / self.size[1],
            )
            for u, v in ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))
        )


@dataclass(frozen=True, slots=True)
class Observation:
    """The table at one moment. They may come at any rate, and a card that has not changed is the same object."""

    t: float
    layout: Layout
    cards: tuple[SeenCard, ...] = ()
    gone: tuple[GoneCard, ...] = ()
    """Since the observation before."""
    after_gap: bool = False
    """The table could not be seen until now, so what seems to change in the next moment happened unseen."""
    hidden: tuple[int, ...] = ()
    """For each row of the grid from the north, a bit for each cell from the west that an arm or a head is over."""
    reach: tuple[Point | None, ...] = (None, None, None, None)
    """For each seat, the point of the table that its arms stretch furthest to, if they are over the table."""

    def hidden_share(self, area: Area) -> float:
        """How much cannot be seen of an area that lies within the table."""
        left, top, right, bottom = [int(side * GRID) for side in area]
        columns = (2 << right) - (1 << left)
        covered = sum([(row & columns).bit_count() for row in self.hidden[top : bottom + 1]])
        return covered / ((right - left + 1) * (bottom - top + 1))
