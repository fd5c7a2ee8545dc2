"""What has lately been going on in front of each player, whether or not any card could be read there."""

from __future__ import annotations

from math import dist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from referee.game.rules import BACK
from referee.judge.observations import Area, Layout, Observation, Point, SeenCard, State
from referee.judge.odds import SEATS

STEP_S, STEPS = 0.5, 256
# In card lengths.
FROM_EDGE = 2.0  # hands are usually laid about this far in
HALF_WIDTH = 1.2
NEARBY = 3.0
IN_SHADE = 0.8  # a card that is no brighter is probably tilted towards its owner


class Activity(NamedTuple):
    """In front of one seat, over some time."""

    hidden: float
    """The share of the place that could not be seen."""
    reach: float
    """How far in from the table's edge the player's arms came."""
    held: float
    """How many cards were seen being held."""
    held_out: float
    """How far in from the edge those were."""
    moving: float
    """How many cards were on the move."""
    backs: float
    lying: float
    """How many cards lay free and face up."""


class Places:
    def __init__(self) -> None:
        self.fronts: list[Point] = []
        """The middle of each seat's place, in card lengths."""
        self.now: list[Activity] = []
        """For each seat, in the latest observation."""
        self._areas: list[Area] = []
        self._layout: Layout | None = None
        self._history = np.zeros((STEPS, len(SEATS), len(Activity._fields)))
        self._step = self._first_step = -1

    def see(self, seen: Observation) -> None:
        if seen.layout is not self._layout:
            self._layout, self.fronts = seen.layout, [_front(seen.layout, seen.layout.places[seat]) for seat in SEATS]
            self._areas = [_area(seen.layout, front) for front in self.fronts]
        self.now = self._measure(seen)
        step, now = int(seen.t / STEP_S), np.array(self.now)
        if self._first_step < 0:
            self._step, self._first_step = step - 1, step
        for later in range(max(self._step + 1, step - STEPS), step + 1):
            self._history[later % STEPS] = now
        np.maximum(self._history[step % STEPS], now, out=self._history[step % STEPS])
        self._step = step

    def usual(self, start: float, end: float) -> list[Activity]:
        """The mean for each seat."""
        steps = self._between(start, end)
        return list(map(Activity._make, (steps.sum(axis=0) / len(steps)).tolist()))

    def most(self, start: float, end: float) -> list[Activity]:
        return list(map(Activity._make, self._between(start, end).max(axis=0).tolist()))

    def nearest(self, at: Point) -> int:
        distances = [dist(at, front) for front in self.fronts]
        return distances.index(min(distances))

    def _between(self, start: float, end: float) -> NDArray[np.float64]:
        oldest = max(self._first_step, self._step - STEPS + 1)
        last = min(max(int(max(end, 0) / STEP_S), oldest), self._step)
        first = min(max(int(max(start, 0) / STEP_S), oldest), last)
        return self._history.take(np.arange(first, last + 1), axis=0, mode="wrap")

    def _measure(self, seen: Observation) -> list[Activity]:
        layout, nearby = seen.layout, [list[SeenCard]() for _ in SEATS]
        for card in seen.cards:
            if card.state in (State.MOVING, State.RESTING) and layout.outside_centre(card.at):
                at = layout.in_lengths(card.at)
                if dist(at, self.fronts[seat := self.nearest(at)]) < NEARBY:
                    nearby[seat].append(card)
        now = []
        for area, tip, cards in zip(self._areas, seen.reach, nearby, strict=True):
            faces = [card for card in cards if card.kind != BACK]
            resting = [card for card in faces if card.state is State.RESTING]
            held = [layout.from_edge(card.at) for card in resting if card.touched > 0.5 or card.brightness < IN_SHADE]
            now.append(
                Activity(
                    hidden=seen.hidden_share(area),
                    reach=layout.from_edge(tip) if tip else 0,
                    held=len(held),
                    held_out=max(held, default=0),
                    moving=len(faces) - len(resting),
                    backs=len(cards) - len(faces),
                    lying=len(resting) - len(held),
                )
            )
        return now


def _front(layout: Layout, place: Point) -> Point:
    x, y = (min(max(side * size, FROM_EDGE), size - FROM_EDGE) for side, size in zip(place, layout.size, strict=True))
    return x, y


def _area(layout: Layout, front: Point) -> Area:
    x, y = front
    return *layout.on_table((x - HALF_WIDTH, y - HALF_WIDTH)), *layout.on_table((x + HALF_WIDTH, y + HALF_WIDTH))
