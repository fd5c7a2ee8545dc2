"""Who sits where."""

from __future__ import annotations

from enum import StrEnum


class Team(StrEnum):
    NORTH_SOUTH = "north-south"
    EAST_WEST = "east-west"

    @property
    def opponents(self) -> Team:
        return Team.EAST_WEST if self is Team.NORTH_SOUTH else Team.NORTH_SOUTH

    @property
    def seats(self) -> tuple[Seat, ...]:
        return tuple(seat for seat in Seat if seat.team is self)


class Seat(StrEnum):
    """The four chairs, clockwise as seen from above."""

    NORTH = "north"
    EAST = "east"
    SOUTH = "south"
    WEST = "west"

    @property
    def left(self) -> Seat:
        """The neighbour to whom the deal passes."""
        seats = list(Seat)
        return seats[(seats.index(self) + 1) % len(seats)]

    @property
    def partner(self) -> Seat:
        return self.left.left

    @property
    def team(self) -> Team:
        return Team.NORTH_SOUTH if self in (Seat.NORTH, Seat.SOUTH) else Team.EAST_WEST
