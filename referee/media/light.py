"""Whether a picture is too dark to judge by."""

from __future__ import annotations

from functools import cache

import numpy as np

from referee.media.frames import Frame, Image, PixelMap

TOO_DARK = "It is too dark to see the cards. Switch a light on, or uncover the camera."
GLANCE_STEP_PX = 16  # between the pixels from which light and colour are judged
DARKEST, LIT_SHARE = 28, 0.03  # of 255, and how much of the picture must be brighter than that


def glance(frame: Frame) -> Image:
    """Enough of the picture's pixels to judge its light and colour by."""
    return frame.sample(_grid(frame.size_wh))


def is_dark(glimpse: Image) -> bool:
    return np.count_nonzero(glimpse >= DARKEST) < LIT_SHARE * glimpse.size


@cache
def _grid(size_wh: tuple[int, int]) -> PixelMap:
    return np.dstack(np.meshgrid(*(np.arange(0, side, GLANCE_STEP_PX, np.float32) for side in size_wh)))
