"""A player's skeleton in an upright view, whichever model drew it. Points are pixels of that view, y downwards.

Distances on a body are in head widths, so that they hold for a child and an adult, near and far.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from referee.table.geometry import Points

Vector = NDArray[np.float64]

HEAD_PER_SHOULDERS = 0.42  # ear to ear (15 cm) over shoulder joint to shoulder joint (36 cm), in adults

# The pose model's numbering. Each pair is left, right.
_NOSE, _EYES, _EARS, _MOUTH, _SHOULDERS = 0, [2, 5], [7, 8], [9, 10], [11, 12]
_ELBOW, _WRIST, _LITTLE_KNUCKLE, _INDEX_KNUCKLE = 13, 15, 17, 19
_BONES = ([15, 13, 11, 12, 14, 16], [7, 2, 0, 5, 8], [9, 10])


class Vantage(Enum):
    """From where the camera sees a player."""

    ABOVE = auto()
    FRONT = auto()
    SIDE = auto()
    BEHIND = auto()


EDGE_ON = (Vantage.SIDE, Vantage.BEHIND)
"""From these the ears and the shoulders do not show a player's size, and the player beyond is in the way."""


def length(vector: Vector) -> float:
    return math.hypot(*vector.tolist())


def unit(vector: Vector) -> Vector:
    return vector / max(length(vector), 1e-9)


@dataclass(frozen=True)
class Fingers:
    points: Points
    """(21, 2): the wrist, then four joints for each digit from the thumb on."""
    confidence: float

    @property
    def wrist(self) -> Vector:
        return np.asarray(self.points[0])

    @property
    def digits(self) -> NDArray[np.float64]:
        """(5, 4, 2): from thumb to little finger, each from base to tip."""
        return self.points[1:].reshape(5, 4, 2)

    @property
    def knuckles(self) -> Vector:
        return np.asarray(self.digits[1:, 0].mean(axis=0))

    @property
    def thumb_tip(self) -> Vector:
        return np.asarray(self.digits[0, -1])

    @property
    def leading_tip(self) -> Vector:
        """The tip of the index or the middle finger, whichever reaches further."""
        return np.asarray(max(self.digits[1:3, -1], key=lambda tip: length(tip - self.wrist)))


@dataclass(frozen=True)
class Arm:
    elbow: Vector
    wrist: Vector
    knuckles: Vector
    """By the pose model. From above it leaves them at the wrist."""
    hand: Fingers | None

    @property
    def drop_px(self) -> float:
        """How far the wrist is below the elbow. From above, that is also how far it is out over the table."""
        return float(self.wrist[1] - self.elbow[1])


@dataclass(frozen=True)
class Body:
    points: Points
    """(33, 2), in the pose model's numbering."""
    hands: tuple[Fingers | None, Fingers | None] = (None, None)
    known_head_px: float | None = None
    """Where the skeleton cannot measure it."""

    @property
    def nose(self) -> Vector:
        return np.asarray(self.points[_NOSE])

    @property
    def eyes(self) -> Vector:
        return np.asarray(self.points[_EYES].mean(axis=0))

    @property
    def mouth(self) -> Vector:
        return np.asarray(self.points[_MOUTH].mean(axis=0))

    @cached_property
    def head(self) -> Vector:
        """The point between the ears."""
        return np.asarray(self.points[_EARS].mean(axis=0))

    @property
    def shoulders(self) -> Vector:
        """From the right shoulder to the left."""
        return np.asarray(np.subtract(*self.points[_SHOULDERS]))

    @cached_property
    def head_px(self) -> float:
        """The head's width. A turned head hides an ear and a raised arm pulls a shoulder in, so take the larger."""
        return self.known_head_px or max(
            length(np.subtract(*self.points[_EARS])), HEAD_PER_SHOULDERS * length(self.shoulders), 1.0
        )

    @cached_property
    def arms(self) -> tuple[Arm, ...]:
        knuckles = (self.points[_LITTLE_KNUCKLE:][:2] + self.points[_INDEX_KNUCKLE:][:2]) / 2
        return tuple(
            Arm(self.points[_ELBOW + side], self.points[_WRIST + side], knuckles[side], hand)
            for side, hand in enumerate(self.hands)
        )

    def hand_gap(self, arm: Arm) -> float:
        """From the middle of the face to `arm`'s knuckles, in head widths. It is infinite unless the hand is raised."""
        return length(arm.knuckles - (self.head + self.nose) / 2) / self.head_px if arm.drop_px < 0 else math.inf

    @property
    def nearest_hand_gap(self) -> float:
        return min(map(self.hand_gap, self.arms))

    def lines(self) -> list[Points]:
        """The skeleton as lines to draw."""
        fingers = [np.vstack([hand.wrist, digit]) for hand in self.hands if hand for digit in hand.digits]
        return [self.points[bone] for bone in _BONES] + fingers
