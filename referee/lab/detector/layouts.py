"""The ways in which people lay and hold cards."""

from __future__ import annotations

import numpy as np

from referee.lab.detector import paint
from referee.lab.detector.paint import Rng, pick
from referee.table.geometry import Points

Placement = tuple[Points, float]
"""A card's centre, in card widths from its group's, and its angle."""


_OVERLAPS = [(0.18, 0.5), (0.25, 1), (0.75, 1)]  # ranges of the step from one card of a row to the next


def single(rng: Rng, aspect: float) -> list[Placement]:
    return [(np.zeros(2), 0)]


def grid(rng: Rng, aspect: float) -> list[Placement]:
    columns, rows, gap = rng.integers(2, 5), pick(rng, [1, 1, 1, 2, 3]), pick(rng, [0.0, 0.05, 0.12, 0.3])
    spots = [(x - columns / 2 + 0.5, y - rows / 2 + 0.5) for x in range(columns) for y in range(rows)]
    step = np.array([1 + gap, aspect + gap])
    return [(spot * step + rng.normal(0, 0.03, 2), rng.normal(0, 0.03 + gap / 5)) for spot in spots]


def overlapping_row(rng: Rng, aspect: float) -> list[Placement]:
    count, step = pick(rng, [2, 3, 4, 4, 4, 5]), pick(rng, [1, 1, -1]) * rng.uniform(*pick(rng, _OVERLAPS))
    slope, wobble = pick(rng, [0, 0, rng.normal(0, 0.5)]), rng.uniform(0.01, 0.14)
    along = (np.arange(count) - (count - 1) / 2) * step
    return [(np.array([x, x * slope + rng.normal(0, wobble)]), rng.normal(0, wobble)) for x in along]


def neat_row(rng: Rng, aspect: float) -> list[Placement]:
    """Cards that are slid apart until they about touch, so that only their faces show where one ends."""
    count, step, wobble = pick(rng, [3, 4, 4, 4, 5]), rng.uniform(0.7, 1.05), rng.uniform(0.003, 0.04)
    along = (np.arange(count) - (count - 1) / 2) * step * pick(rng, [1, -1])
    return [(np.array([x, 0]) + rng.normal(0, wobble, 2), rng.normal(0, wobble)) for x in along]


def fan(rng: Rng, aspect: float) -> list[Placement]:
    """Cards turned about a point below them, which in a hand is near their lower edge."""
    count, reach = pick(rng, [2, 3, 4, 4, 4, 4, 5]), paint.log_uniform(rng, 0.5, 2.4)
    step = pick(rng, [1, 1, 1, -1]) * min(0.55, rng.uniform(0.16, 0.65) / reach)
    angles = (np.arange(count) - (count - 1) / 2 + rng.normal(0, 0.08, count)) * step
    return [(paint.turned((0, -reach), angle) + np.array([0, reach]), angle) for angle in angles]


def spread(rng: Rng, aspect: float) -> list[Placement]:
    """Many cards in a tight and uneven fan, with little but their indices in sight."""
    count, reach = int(rng.integers(5, 14)), paint.log_uniform(rng, 0.6, 6)
    steps = rng.uniform(0.13, 0.26) * np.exp(rng.normal(0, 0.3, count)) / (reach + aspect / 2)
    angles, wobble = np.cumsum(steps) - steps.sum() / 2, rng.uniform(0, 0.08)
    places = [paint.turned((0, rng.normal(-reach, wobble)), angle) + np.array([0, reach]) for angle in angles]
    return [(at, angle + rng.normal(0, wobble)) for at, angle in zip(places, angles, strict=True)]


def column(rng: Rng, aspect: float) -> list[Placement]:
    """Cards that overlap lengthwise, as in patience."""
    down = np.cumsum(rng.uniform(0.18, 0.7, rng.integers(2, 7)))
    slope, wobble = rng.normal(0, 0.25), rng.uniform(0.01, 0.1)
    return [(np.array([y * slope + rng.normal(0, wobble), y]), rng.normal(0, wobble)) for y in down - down.mean()]


def heap(rng: Rng, aspect: float) -> list[Placement]:
    """Cards thrown down together."""
    spread, twist = rng.uniform(0.4, 0.9), pick(rng, [0.3, 1.5])
    return [(rng.normal(0, spread, 2), rng.normal(0, twist)) for _ in range(rng.integers(2, 6))]


def pile(rng: Rng, aspect: float) -> list[Placement]:
    mess = rng.uniform(0.01, 0.05)
    return [(rng.normal(0, mess, 2), rng.normal(0, mess)) for _ in range(rng.integers(2, 5))]
