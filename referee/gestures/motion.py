"""Movement near a player's head, from tiny pictures. It costs a fiftieth of a skeleton, and says when one is due."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np

from referee.gestures.body import Vector
from referee.media.frames import Image, Mask

CHANGED_LEVELS = 14  # of 255, after blurring: above a dim webcam's noise, below a dark hand on a dark sleeve
LEAST_MOVING_AREA = (
    0.06  # in square head widths: two fingers. Breathing and slow swaying change less between miniatures
)

# The zone that is watched, in head widths from the head. Above the chin line is the head's part; below, the hands'.
BESIDE = 2.0
ABOVE = 1.5
CHIN_LINE = 1.4  # from above, a finger at the nose is over it and hands that sort cards are under it
BELOW = 3.0

Part = tuple[slice, slice]
"""Rows and columns."""

_UNCHANGED = np.zeros(3), np.full(3, CHANGED_LEVELS, float)
_SPECK = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Movement:
    """What has changed since the last miniature. Areas are in square head widths."""

    high_area: float
    low_area: float
    shift: Vector
    """How far whatever moved above the chin line has moved, in head widths."""


STILL = Movement(0, 0, np.zeros(2))


class Zone:
    """The part of a view's miniatures round one head. `head` and `head_px` are in their pixels."""

    def __init__(self, head: Vector, head_px: float) -> None:
        x, y = head.tolist()
        left, right = (int(max(x + side * head_px, 0)) for side in (-BESIDE, BESIDE))
        top, chin, bottom = (int(max(y + down * head_px, 0)) for down in (-ABOVE, CHIN_LINE, BELOW))
        self.part: Part = np.s_[top:bottom, left:right]
        self._high_rows, self._head_px = chin - top, head_px

    def difference(self, before: Image, after: Image) -> Movement:
        """How much two whole miniatures differ, leaving out the thin outlines that a slight sway makes."""
        changed = _changed(before[self.part], after[self.part])
        return (
            self._areas(np.asarray(cv2.morphologyEx(changed, cv2.MORPH_OPEN, _SPECK), np.uint8))
            if changed.size
            else STILL
        )

    def movement(self, before: Image, after: Image) -> Movement:
        """Between the `part` of one miniature and that of the next."""
        changed = _changed(before, after)
        areas, high = self._areas(changed), slice(self._high_rows)
        if areas.high_area < LEAST_MOVING_AREA:
            return areas
        return replace(areas, shift=_shift_px(before[high], after[high], changed[high] > 0) / self._head_px)

    def _areas(self, changed: Image) -> Movement:
        high, low = np.count_nonzero(changed[: self._high_rows]), np.count_nonzero(changed[self._high_rows :])
        return Movement(high / self._head_px**2, low / self._head_px**2, STILL.shift)


def _changed(before: Image, after: Image) -> Image:
    if not before.size:
        return np.zeros((0, 0), np.uint8)
    # A lamp that flickers or a camera that changes its exposure scales the whole zone.
    gain = (sum(cv2.mean(after)) + 1) / (sum(cv2.mean(before)) + 1)
    difference = cv2.absdiff(cv2.convertScaleAbs(before, alpha=gain), after)
    return np.asarray(~cv2.inRange(difference, *_UNCHANGED), np.uint8)


def _shift_px(before: Image, after: Image, changed: Mask) -> Vector:
    first, second = (cv2.cvtColor(zone, cv2.COLOR_BGR2GRAY) for zone in (before, after))
    flow = cv2.calcOpticalFlowFarneback(
        first,
        second,
        np.empty(0, np.float32),
        0.5,
        levels=2,
        winsize=11,
        iterations=2,
        poly_n=5,
        poly_sigma=1.1,
        flags=0,
    )
    return np.asarray(flow[changed].mean(axis=0), np.float64)
