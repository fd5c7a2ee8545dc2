"""Movement near a player's head, from tiny pictures. It costs a fiftieth of a skeleton, and says when one is due."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from referee.media.frames import Image
from referee.vision.body import Vector

CHANGED_LEVELS = 14  # of 255, after blurring: above a dim webcam's noise, below a dark hand on a dark sleeve
STIRRING_AREA = 0.06  # in square head widths: two fingers. Breathing and slow swaying change less between glimpses

# The zones that are watched, in head widths from the head.
BESIDE = 2.0
ABOVE = 1.5
BELOW_FACE = 1.4  # a finger at the nose is inside, and hands that sort cards are outside
BELOW_CHEST = 3.0  # a low camera also looks for thumbs and palms


@dataclass(frozen=True)
class Stir:
    area: float
    """How much has changed since the last glimpse, in square head widths."""
    shift: Vector
    """How far whatever moved at the height of the head has moved, in head widths."""

    @property
    def moving(self) -> bool:
        return self.area >= STIRRING_AREA


def stir_between(before: Image, after: Image, head: Vector, head_px: float, from_above: bool) -> Stir:
    """Compare two glimpses of one view. `head` and `head_px` are in their pixels."""
    left, top = np.maximum(head - np.array([BESIDE, ABOVE]) * head_px, 0).astype(int)
    right, bottom = (head + np.array([BESIDE, BELOW_FACE if from_above else BELOW_CHEST]) * head_px).astype(int)
    before, after = (glimpse[top : max(bottom, 0), left : max(right, 0)] for glimpse in (before, after))
    if not before.size:
        return Stir(0, np.zeros(2))
    # A lamp that flickers or a camera that changes its exposure scales the whole zone.
    gain = (sum(cv2.mean(after)) + 1) / (sum(cv2.mean(before)) + 1)
    changed = cv2.absdiff(cv2.convertScaleAbs(before, alpha=gain), after).max(axis=2) > CHANGED_LEVELS
    area = float(changed.sum()) / head_px**2

    rows = max(int(head[1] + BELOW_FACE * head_px) - top, 0)
    if changed[:rows].sum() < STIRRING_AREA * head_px**2:
        return Stir(area, np.zeros(2))
    first, second = (cv2.cvtColor(zone[:rows], cv2.COLOR_BGR2GRAY) for zone in (before, after))
    flow = cv2.calcOpticalFlowFarneback(first, second, np.empty(0, np.float32), 0.5, 2, 11, 2, 5, 1.1, 0)
    return Stir(area, np.asarray(flow[changed[:rows]].mean(axis=0) / head_px, np.float64))
