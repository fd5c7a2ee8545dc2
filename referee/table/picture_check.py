"""Makes each frame fit to judge by, or says why it is not: the camera may move, and the light may flicker or fail."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from referee.media.frames import Frame, Image, PixelMap
from referee.media.light import TOO_DARK, glance, is_dark
from referee.table.camera_motion import CameraMotion
from referee.table.flicker import Bands
from referee.table.geometry import Homography, Table, project

NO_COLOUR = "The picture has lost its colour. Please switch a light on, or turn the camera's night mode off."
MOVING = "The camera was bumped. Finding the table again…"
LOST = "The camera has moved or is covered. Put it back, or mark the table again in set-up."

FAINTEST_COLOUR, COLOURED_SHARE = 8, 0.002  # of 255 from grey, and how much of the picture: a card or two
COLOURLESS_AFTER_S = 0.3
SMALL_PX = 384  # the longer side of the grey picture in which movement and bands are found
CALM_CHECK_S = 0.25  # while the camera is at rest and the light steady, or the table lost; otherwise every frame
LOST_AFTER_S = 2.0  # of looking for the table
REPORTED_MOVE = 0.01  # of the picture's width


class SteadyFrame(Frame):
    """A frame as the camera would have seen it from where the table was marked, in steady light.

    Only what is sampled is worked out. `image` is the whole picture, which costs far more.
    """

    def __init__(self, raw: Frame, size_wh: tuple[int, int], move: Homography, gains: NDArray[np.float32] | None):
        """`move` leads from this frame's pixels to those of `raw`. `gains` are a small picture, laid over `raw`."""
        self._steadied = _Steadied(raw, None if np.abs(move - np.eye(3)).max() < 1e-9 else move, gains)
        # Not a method of this frame: that would make a cycle, and its pixels would wait for the garbage collector.
        super().__init__(raw.t, size_wh, partial(self._steadied.whole, size_wh), raw.packets)

    def sample(self, points: PixelMap) -> Image:
        return self._steadied.sample(points)


@dataclass(frozen=True)
class _Steadied:
    raw: Frame
    move: Homography | None
    gains: NDArray[np.float32] | None

    def sample(self, points: PixelMap) -> Image:
        if self.move is not None:
            points = np.asarray(cv2.perspectiveTransform(points, self.move), np.float32)
        picture = self.raw.sample(points)
        if self.gains is None:
            return picture
        scale = np.divide(self.gains.shape[::-1], self.raw.size_wh)
        in_gains = cv2.transform(points, np.column_stack([np.diag(scale), (scale - 1) / 2]))
        gains = cv2.remap(self.gains, in_gains, np.empty(0), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(cv2.multiply(picture, cv2.cvtColor(gains, cv2.COLOR_GRAY2BGR), dtype=cv2.CV_8U), np.uint8)

    def whole(self, size_wh: tuple[int, int]) -> Image:
        if self.move is None and self.gains is None:
            return self.raw.image
        return self.sample(np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size_wh))))


class PictureCheck:
    def __init__(self, table: Table) -> None:
        self.table = table
        """Where the table is in the camera's own picture now, to within `REPORTED_MOVE`."""
        self.trouble: str | None = None
        """A sentence for the TV."""
        self._marked = table
        scale = SMALL_PX / max(table.picture)
        self._small_wh = (max(16, round(table.picture[0] * scale)), max(16, round(table.picture[1] * scale)))
        self._motion: CameraMotion | None = None
        self._move: Homography = np.eye(3)  # from the marked table's pixels to the camera's
        self._rows, self._columns = Bands(self._small_wh[1]), Bands(self._small_wh[0])
        self._gains: NDArray[np.float32] | None = None
        self._last: tuple[float, Image, Homography] | None = None
        self._checked_at = self._coloured_at = -math.inf
        self._lost_at: float | None = None

    @property
    def colourless(self) -> bool:
        """Whether cards can be followed but not named."""
        return self.trouble == NO_COLOUR

    def see(self, frame: Frame) -> Frame | None:
        """`frame` with the table where it was marked and no flicker, or None while the table cannot be seen."""
        if frame.size_wh != self.table.picture:
            self.table, self._checked_at = self._marked.fitted_to(frame), -math.inf
        glimpse = glance(frame)
        if is_dark(glimpse):
            self.trouble, self._checked_at = TOO_DARK, -math.inf
        elif self._is_due(frame.t):
            self.trouble, self._checked_at = self._check(frame, glimpse), frame.t
        if self.trouble not in (None, NO_COLOUR):
            return None
        return SteadyFrame(frame, self._marked.picture, self._move, self._gains)

    def unchecked(self, frame: Frame) -> Frame | None:
        """`frame` steadied as the last one was. None if the camera or the light may have changed since."""
        holds = self._is_calm(frame.t) and frame.size_wh == self.table.picture
        return SteadyFrame(frame, self._marked.picture, self._move, None) if holds else None

    def _is_calm(self, t: float) -> bool:
        return self._motion is not None and self._motion.is_at_rest(t) and self._gains is None

    def _is_due(self, t: float) -> bool:
        return not (self._is_calm(t) or self.trouble == LOST) or t >= self._checked_at + CALM_CHECK_S

    def _check(self, frame: Frame, glimpse: Image) -> str | None:
        width, height = self._small_wh
        twice = frame.coarse_grey((2 * width, 2 * height))
        grey = cast(Image, cv2.resize(twice, (width, height), interpolation=cv2.INTER_AREA))
        if self._motion is None:
            self._motion = CameraMotion(grey, self._marked.outline() * self._small_wh / self._marked.picture)
        if not (self._motion.follow(frame.t, grey) and self._place_table(self._motion.move, frame.size_wh)):
            self._lost_at = frame.t if self._lost_at is None else self._lost_at
            return MOVING if frame.t < self._lost_at + LOST_AFTER_S else LOST
        self._lost_at = None
        self._follow_bands(frame.t, grey, self._motion.move)
        if _has_colour(glimpse):
            self._coloured_at = frame.t
        return NO_COLOUR if frame.t > self._coloured_at + COLOURLESS_AFTER_S else None

    def _place_table(self, small_move: Homography, size_wh: tuple[int, int]) -> bool:
        """False if the camera has turned so far that the middle of the centre zone is out of the picture."""
        self._move = _resizing(self._small_wh, size_wh) @ small_move @ _resizing(self._marked.picture, self._small_wh)
        if np.abs(project(self._move, self._marked.corners) - self.table.corners).max() <= REPORTED_MOVE * size_wh[0]:
            return True
        table = self._marked.moved(self._move).model_copy(update={"picture": size_wh})
        middle = table.to_picture(np.reshape(table.centre, (2, 2)).mean(axis=0))
        if not ((middle >= 0) & (middle <= size_wh)).all():
            return False
        self.table = table
        return True

    def _follow_bands(self, t: float, grey: Image, move: Homography) -> None:
        last_t, before, last_move = self._last or (-math.inf, grey, move)
        if self._gains is None and t < last_t + CALM_CHECK_S:
            return
        self._last = (t, grey, move)
        if move is not last_move:
            step = move @ np.linalg.inv(last_move)
            before = np.asarray(
                cv2.warpPerspective(before, step, self._small_wh, grey.copy(), borderMode=cv2.BORDER_TRANSPARENT)
            )
        # The sensor's lines run down the picture when a phone is held upright.
        self._rows.see(before, grey, t - last_t)
        self._columns.see(before.T, grey.T, t - last_t)
        rows, columns = self._rows.gains, self._columns.gains
        self._gains = rows[:, None] if rows is not None else columns[None] if columns is not None else None


def _resizing(size_wh: tuple[int, int], new_wh: tuple[int, int]) -> Homography:
    """From a picture's pixels to those of a resized copy. OpenCV counts from the middle of the first pixel."""
    x, y = np.divide(new_wh, size_wh)
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def _has_colour(image: Image) -> bool:
    blue, green, red = cv2.split(image)
    return bool((cv2.max(cv2.absdiff(blue, green), cv2.absdiff(red, green)) > FAINTEST_COLOUR).mean() > COLOURED_SHARE)
