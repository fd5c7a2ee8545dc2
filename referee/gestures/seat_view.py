"""An upright picture of each player."""

from __future__ import annotations

from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from referee.game.seats import Seat
from referee.gestures.body import EDGE_ON, Body, Vantage, Vector, length
from referee.gestures.motion import Part
from referee.gestures.room import ALL_OF_THEM, ARMS, HEAD, TRUNK, UP, Camera, Shape
from referee.media.frames import Frame, Image, Mask
from referee.table.geometry import Points

# The pose model is at its best on a square this wide, centred this far below the head. 15 cm off does no harm.
VIEW_WIDTH_M = 1.4
VIEW_BELOW_HEAD_M = 0.3
VIEW_PX = 512  # twice the pose model's input, so that a hand is still some 60 px long
PX_PER_M = VIEW_PX / VIEW_WIDTH_M
WHOLE_VIEW_PX = 768  # someone standing across a room still has a hand of 30 px
MINIATURE_STEP = 4  # a miniature has a quarter of its view's side: about a pixel to the centimetre

# The pose model draws skeletons on some empty chairs, and on people behind them; those fail one of these.
SHOULDERS_M = (0.15, 0.6)  # a six-year-old's are 0.25 and a large adult's 0.45, and the table's size may be a guess
HEAD_ASTRAY_M = 0.42  # a lean or a reach moves the head by 0.25, and a chair may stand 0.15 off
WELL_AIMED_M = 0.08

BACKDROP = 128
WHOLE: Part = np.s_[:, :]
_NOTHING = np.zeros((0, 0, 3), np.uint8)


class View(Protocol):
    """A square picture in which one player is upright."""

    vantage: Vantage

    def picture(self, frame: Frame) -> Image: ...

    def miniature(self, frame: Frame, part: Part = WHOLE) -> Image:
        """The picture `MINIATURE_STEP` times smaller, and smoothed. Only that `part` of it is worked out."""

    def alone(self, picture: Image) -> Image:
        """`picture` without whoever else the pose model might take for the player."""

    def could_be_player(self, body: Body) -> bool: ...

    def is_aimed_at(self, body: Body) -> bool:
        """Whether the head is where the view was made to have it."""

    def to_frame(self, points_px: Points) -> Points:
        """Pixels of the view to pixels of the camera's own picture."""


class SeatView:
    """What the same camera would see if it were turned to one player and held so that they are upright."""

    def __init__(self, camera: Camera, seat: Seat) -> None:
        self.vantage = camera.vantage(seat)
        head = camera.head(seat) - camera.position
        aim = head - UP * VIEW_BELOW_HEAD_M
        distance_m = length(aim)
        forward = aim / distance_m
        # From straight above, the room's "up" has no direction in the picture; away from the table always has.
        right = np.cross(forward, UP + camera.outward(seat) * (self.vantage is Vantage.ABOVE))
        right /= np.linalg.norm(right)
        axes = np.array([right, np.cross(forward, right), forward])
        focal_px = VIEW_PX * distance_m / VIEW_WIDTH_M

        steps = (np.arange(VIEW_PX) - (VIEW_PX - 1) / 2) / focal_px
        rays = np.stack([*np.meshgrid(steps, steps), np.ones((VIEW_PX, VIEW_PX))], axis=-1)
        self._source = camera.pixels_along(rays @ axes).reshape(VIEW_PX, VIEW_PX, 2).astype(np.float32)
        smaller = cv2.resize(self._source, (VIEW_PX // MINIATURE_STEP,) * 2, interpolation=cv2.INTER_AREA)
        self._miniature_source = np.asarray(smaller, np.float32)

        def in_view(from_lens: NDArray[np.float64]) -> Points:
            seen = from_lens @ axes.T
            return np.asarray(seen[..., :2] / np.maximum(seen[..., 2:], 0.1) * focal_px + VIEW_PX / 2)

        def covered_by(player: Seat, *shapes: Shape) -> Mask:
            mask = np.zeros((VIEW_PX, VIEW_PX), np.uint8)
            for shape in shapes:
                corners = in_view(camera.space(player, shape) - camera.position)
                cv2.fillConvexPoly(mask, cv2.convexHull(corners.astype(np.int32)), (1,))
            return mask.view(bool)

        self._picture_wh = camera.table.picture
        self._expected_head = in_view(camera.usual_head(seat) - camera.position)
        others = {other: camera.head(other) - camera.position for other in Seat if other is not seat}
        self._heads = in_view(np.array([head, *others.values()]))
        self.head: Vector = self._heads[0]
        # The pose model prefers a face to a profile or the back of a head, and so would take a neighbour's.
        self._others = np.zeros((VIEW_PX, VIEW_PX), bool)
        if self.vantage in EDGE_ON:
            own_head, own_body = covered_by(seat, HEAD), covered_by(seat, HEAD, TRUNK, ARMS)
            for other, other_head in others.items():
                self._others |= covered_by(other, HEAD) & ~own_head
                if length(other_head) > length(head):
                    self._others |= covered_by(other, ALL_OF_THEM) & ~own_body

    def picture(self, frame: Frame) -> Image:
        return frame.sample(self._source)

    def miniature(self, frame: Frame, part: Part = WHOLE) -> Image:
        points = self._miniature_source[part]
        return _smooth(frame.sample(points)) if points.size else _NOTHING

    def alone(self, picture: Image) -> Image:
        if self.vantage not in EDGE_ON:
            return picture
        return np.asarray(cv2.copyTo(np.full_like(picture, BACKDROP), self._others.view(np.uint8), picture.copy()))

    def could_be_player(self, body: Body) -> bool:
        of_human_size = SHOULDERS_M[0] < length(body.shoulders) / PX_PER_M < SHOULDERS_M[1]
        in_the_chair = length(body.head - self._expected_head) / PX_PER_M < HEAD_ASTRAY_M
        is_own_head = np.linalg.norm(self._heads - body.head, axis=1).argmin() == 0
        # The model imagines a head on shoulders that the picture's edge cuts off, but the chin must be there at least.
        lowest = self.to_frame(np.array([body.mouth]))[0]
        in_picture = ((lowest >= 0) & (lowest <= self._picture_wh)).all()
        return bool(in_the_chair and is_own_head and in_picture and (of_human_size or self.vantage in EDGE_ON))

    def is_aimed_at(self, body: Body) -> bool:
        return length(body.head - self.head) / PX_PER_M < WELL_AIMED_M

    def to_frame(self, points_px: Points) -> Points:
        x, y = np.clip(np.rint(points_px), 0, VIEW_PX - 1).astype(int).T
        return np.asarray(self._source[y, x], np.float64)


class WholeView:
    """The whole picture of a level camera, padded to a square."""

    def __init__(self) -> None:
        self.vantage = Vantage.FRONT
        self._longest_px = WHOLE_VIEW_PX

    def picture(self, frame: Frame) -> Image:
        self._longest_px = max(frame.size_wh)
        return _fit(frame.image, WHOLE_VIEW_PX)

    def miniature(self, frame: Frame, part: Part = WHOLE) -> Image:
        return _smooth(_fit(frame.image, WHOLE_VIEW_PX // MINIATURE_STEP))[part]

    def alone(self, picture: Image) -> Image:
        return picture

    def could_be_player(self, body: Body) -> bool:
        return True

    def is_aimed_at(self, body: Body) -> bool:
        return True

    def to_frame(self, points_px: Points) -> Points:
        return np.asarray(points_px * self._longest_px / WHOLE_VIEW_PX)


def _smooth(image: Image) -> Image:
    return np.asarray(cv2.GaussianBlur(image, (3, 3), 0), np.uint8)


def _fit(image: Image, side_px: int) -> Image:
    scale = side_px / max(image.shape[:2])
    height, width = (max(round(side * scale), 1) for side in image.shape[:2])
    square = np.zeros((side_px, side_px, 3), np.uint8)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    square[:height, :width] = cv2.resize(image, (width, height), interpolation=method)
    return square
