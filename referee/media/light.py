"""Whether a picture is too dark to judge by."""

from __future__ import annotations

from referee.media.frames import Image

TOO_DARK = "It is too dark to see the cards. Switch a light on, or uncover the camera."
GLANCE_STEP_PX = 16  # between the pixels from which light and colour are judged
DARKEST, LIT_SHARE = 28, 0.03  # of 255, and how much of the picture must be brighter than that


def is_dark(image: Image) -> bool:
    return bool((image[::GLANCE_STEP_PX, ::GLANCE_STEP_PX] >= DARKEST).mean() < LIT_SHARE)
