"""How a player usually sits, and so whether they are leaning or reaching now. Distances are in head widths."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import replace

import numpy as np

from referee.gestures.body import Body, Vantage, Vector, length
from referee.gestures.episodes import LONGEST_S, GestureName, Sign
from referee.table.geometry import Points

NOTED_EVERY_S = 1.0
# The median of this many notes moves only after LONGEST_S, so neither slumping nor sitting up again is a lean.
NOTES = int(2 * LONGEST_S / NOTED_EVERY_S) + 5
SETTLED_NOTES = 3

LEAN = 0.7  # about 11 cm. People sway by 0.3 and bend by 0.5 to deal
SURE_LEAN = 1.2
LEAN_TILT_DEG = 8.0  # a step to one side moves the head as far, but leaves the shoulders level
BENT = 0.5  # towards the table; a nod moves the head by less
REACH = 1.2  # of a wrist from where it rests: more than sorting cards moves it, less than the way to the centre row


class Posture:
    def __init__(self) -> None:
        self._notes: deque[Points] = deque(maxlen=NOTES)
        self._noted_at = -math.inf
        self.usual: Body | None = None

    def note(self, t: float, body: Body) -> None:
        if t - self._noted_at >= NOTED_EVERY_S:
            self._noted_at = t
            self._notes.append(body.points)
            self.usual = Body(np.median(self._notes, axis=0), known_head_px=body.known_head_px)

    def shift(self, by_px: Vector) -> None:
        """The view has been turned a little."""
        self._notes = deque((note + by_px for note in self._notes), NOTES)
        self.usual = self.usual and replace(self.usual, points=self.usual.points + by_px)

    @property
    def is_settled(self) -> bool:
        """Whether `usual` comes from enough looks for one reach not to decide it."""
        return len(self._notes) >= SETTLED_NOTES

    def reaching(self, body: Body) -> bool:
        """Whether the player is bent over the table, or has a hand out over it."""
        if self.usual is None:
            return False
        across, forward = (body.head - self.usual.head) / self.usual.head_px
        return forward > max(BENT, abs(across)) or any(
            arm.drop_px > 0 and length(arm.wrist - rest.wrist) > REACH * self.usual.head_px
            for arm, rest in zip(body.arms, self.usual.arms, strict=True)
        )

    def lean(self, body: Body, vantage: Vantage) -> Sign | None:
        if self.usual is None or self.reaching(body):
            return None
        across, forward = (body.head - self.usual.head) / self.usual.head_px
        tilt_deg = (_slope_deg(body) - _slope_deg(self.usual)) * math.copysign(1, across)
        if abs(across) < max(LEAN, abs(forward)) or (vantage is Vantage.FRONT and tilt_deg < LEAN_TILT_DEG):
            return None
        return Sign(GestureName.LEAN, float(np.interp(abs(across), (LEAN, SURE_LEAN), (0.5, 0.95))))


def _slope_deg(body: Body) -> float:
    """Positive when the shoulder on the picture's right is the lower."""
    x, y = body.shoulders
    return math.degrees(math.atan2(y * math.copysign(1, x), abs(x)))
