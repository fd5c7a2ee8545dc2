"""Who brought or took a card: by the arm that moved near it, and by the way it travelled. Needs no view of faces."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from referee.cards.boxes import Box
from referee.game.seats import Seat
from referee.judge.observations import Point
from referee.table.surface import Mask, Surface
from referee.table.thresholds import TrackingThresholds
from referee.table.top_view import TopView

Odds = NDArray[np.float64]
"""A weight for each seat."""

REMEMBER_S = 6.0
COARSER = 2  # arms are traced on every second cell of the sketch
LONGEST_ARM_CELLS = 56
RIVAL_CELLS = 4.0  # where arms touch, a way out that is this much longer is e times less likely
FINGERS = 0.6  # card lengths: an arm this much further from a card is e times less likely to have moved it
NO_VOTE = 0.04  # every seat's share before any arm is seen, in frames
ARRIVED_AT_PLACE, HEADED_FOR_PLACE = 3.5, 1.5  # log odds for a card seen leaving the centre zone, or only on its way

_NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class _MovingArms:
    t: float
    cells: NDArray[np.intp]
    """The (x, y) of each cell in which an arm moved."""
    seats: Odds
    """For each of those cells, the probability that the arm is each seat's."""


class Arms:
    def __init__(self, view: TopView, thresholds: TrackingThresholds) -> None:
        self._view, self._limits = view, thresholds
        self._history: deque[_MovingArms] = deque()
        self._places_px = view.from_table([view.table.place(seat) for seat in Seat])
        rim = view.rim[::COARSER, ::COARSER]
        cells = np.dstack(np.meshgrid(np.arange(rim.shape[1]), np.arange(rim.shape[0])))
        away = np.linalg.norm(cells[:, :, None] - self._places_px / (COARSER * view.cell_px), axis=3)
        # For each seat this is 255 on its own stretch of the table's edge, less on its neighbours', and 0 inside.
        self._entries = ((255 - (away - away.min(axis=2, keepdims=True))) * rim[..., None]).astype(np.uint8)
        self.reach: tuple[Point | None, ...] = (None,) * len(Seat)
        """For each seat, the point of its arms that is furthest from the table's edge along them."""

    def see(self, t: float, surface: Surface) -> None:
        arms, moving = surface.arms[::COARSER, ::COARSER], surface.moving[::COARSER, ::COARSER]
        rows, columns = np.nonzero(arms)
        cells, nearness = np.column_stack([columns, rows]), self._trace(arms)[rows, columns]
        moved = moving[rows, columns]
        weights = np.exp((nearness[moved] - 255.0) / RIVAL_CELLS)
        self._history.append(_MovingArms(t, cells[moved], weights / weights.sum(axis=1, keepdims=True)))
        while self._history[0].t < t - REMEMBER_S:
            self._history.popleft()
        self.reach = self._reach(cells, nearness)

    def _reach(self, cells: NDArray[np.intp], nearness: NDArray[np.uint8]) -> tuple[Point | None, ...]:
        by_seat = np.ascontiguousarray(nearness.T)
        nearest = by_seat.max(axis=0)
        theirs = (by_seat.argmax(axis=0) == np.arange(len(Seat))[:, None]) & (nearest > 0)
        along_arm = theirs * (255 - nearest)
        return tuple(self._on_table(cells[steps.argmax()]) if steps.any() else None for steps in along_arm)

    def _trace(self, arms: Mask) -> NDArray[np.uint8]:
        """For each cell and seat, 255 less the number of steps along an arm from that seat's stretch of the edge."""
        within = cv2.merge([arms * np.uint8(255)] * len(Seat))
        nearness = cv2.bitwise_and(self._entries, within)
        step = cv2.max(~within, np.ones_like(within))  # off an arm it costs all that there is
        for _ in range(LONGEST_ARM_CELLS):
            before, nearness = nearness, cv2.max(nearness, cv2.subtract(cv2.dilate(nearness, _NEIGHBOURS), step))
            if nearness.tobytes() == before.tobytes():
                break
        return np.asarray(nearness, np.uint8)

    def _on_table(self, cell: NDArray[np.intp]) -> Point:
        x, y = self._view.to_table(cell * COARSER * self._view.cell_px).round(2).tolist()
        return x, y

    def near(self, box: Box, start: float, end: float) -> Odds:
        """How likely each seat's arm is to be the one that moved at `box` between `start` and `end`."""
        votes = np.full(len(Seat), NO_VOTE)
        for arms in self._history:
            if start <= arms.t <= end and len(arms.cells):
                away = np.linalg.norm(arms.cells * COARSER * self._view.cell_px - (box.x, box.y), axis=1) / box.length
                nearest = np.argsort(away)[:6]
                votes += np.exp(-np.maximum(away[nearest] - 0.5, 0) / FINGERS) @ arms.seats[nearest] / 6
        return np.asarray(votes / votes.sum())

    def along(self, home: Box, t: float, glimpses: Sequence[tuple[float, Box]]) -> Odds:
        """For each seat, how well it fits the chain of `glimpses`, nearest in time first, that leads from `home`."""
        far = home
        for when in dict.fromkeys(when for when, _ in glimpses):
            reach_px = home.length * min(4, 0.3 + self._limits.fastest_per_s * abs(when - t))
            then = (box for seen, box in glimpses if seen == when and box.distance(far) <= reach_px)
            if onward := [box for box in then if box.distance(home) >= far.distance(home)]:
                far, t = max(onward, key=lambda box: box.score), when
        if far.distance(home) < home.length:
            return np.ones(len(Seat))
        ways = self._places_px - (home.x, home.y)
        heading = np.array([far.x - home.x, far.y - home.y]) / far.distance(home)
        agreement = np.exp(6 * (ways @ heading / np.linalg.norm(ways, axis=1)))
        worth = HEADED_FOR_PLACE if self._view.table.in_centre(*self._view.on_table(far)) else ARRIVED_AT_PLACE
        return np.asarray(np.exp(worth * agreement / agreement.sum()))
