"""The public picture: a drawing of the table from above, with the real pictures of its public cards laid on it.

Arms are drawn too, as mittens, from where the referee saw them reach. No other pixel of the camera is used.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from referee.errors import RefereeError
from referee.game.seats import Seat, Team
from referee.judge.explanation import Role
from referee.judge.observations import Layout, SeenCard
from referee.media.clips.encoder import writing_mp4
from referee.media.clips.writer import encode_frames
from referee.media.frames import Frame, Image
from referee.replay.reel import Reel
from referee.replay.secrecy import Clearance, LyingCard, PublicTable
from referee.table.geometry import Points, Table

LONGEST_SIDE_PX = 800  # a card is then about as large as a 1080p camera sees it
RIM = 0.55  # card lengths of floor round the table, where the players' names go
CARD_M = 0.088
HAND_MARGIN = 0.1  # card lengths round a shown hand
ARM_SMOOTHED_S = (
    -0.14,
    -0.07,
    0,
    0.07,
    0.14,
)  # observations are half as frequent as frames, and an arm jitters in them
SAME_TIME_S = 0.05  # between a frame and an observation of it, since a clip's times are rounded
MAP_STEP_PX = 8
STILL_SHAPE = (1.4, 1.0)
SUBPIXEL_BITS = 3
SLEEVE, MITTEN = (135, 120, 105), (232, 228, 222)
CUFFS = {Team.NORTH_SOUTH: (107, 214, 255), Team.EAST_WEST: (255, 208, 143)}
FLOOR, CLOTH, EDGE, WITHHELD = (43, 27, 11), (78, 59, 42), (112, 88, 66), (150, 140, 130)

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class DrawnTable:
    """The table, squared up with north at the top."""

    def __init__(self, reel: Reel) -> None:
        table = self._table = reel.table
        unobserved = Layout(
            (table.size_m[0] / CARD_M, table.size_m[1] / CARD_M), table.centre, {s: table.place(s) for s in Seat}
        )
        self.layout = reel.moments[0].explained.seen.layout if reel.moments else unobserved
        cards = np.array(self.layout.size) + 2 * RIM
        self.card_px = float(LONGEST_SIDE_PX / cards.max())
        width, height = (cards * self.card_px / 2).round().astype(int).tolist()
        self.size_wh = (2 * width, 2 * height)

    def to_pixels(self, points: ArrayLike) -> Points:
        return np.asarray((np.reshape(points, (-1, 2)) * self.layout.size + RIM) * self.card_px)

    def place(self, points: ArrayLike) -> Points:
        """From table coordinates to 0..1 of the picture."""
        return np.asarray(self.to_pixels(points) / self.size_wh)

    def edge_of(self, seat: Seat) -> tuple[float, float]:
        """The point of the table's edge at which `seat`'s player sits."""
        offset = np.subtract(self.layout.places[seat], 0.5)
        if self._table.shape == "round":
            offset *= 0.5 / max(float(np.linalg.norm(offset)), 1e-6)
        else:
            axis = np.abs(offset).argmax()
            offset[axis] = np.copysign(0.5, offset[axis])
        return float(offset[0] + 0.5), float(offset[1] + 0.5)

    def sample(self, frame: Frame, table: Table, box: Box, size_wh: tuple[int, int]) -> Image:
        """The camera's picture of `box`, which is in the canvas's pixels."""
        steps = [max(2, side // MAP_STEP_PX) for side in size_wh]
        xs, ys = (np.linspace(box[axis], box[axis + 2], steps[axis] + 1) for axis in (0, 1))
        on_table = (np.dstack(np.meshgrid(xs, ys)) / self.card_px - RIM) / self.layout.size
        # Corners lie between pixels, and OpenCV counts from the middle of one.
        coarse = table.to_picture(on_table) / table.picture * frame.size_wh - 0.5
        x, y = np.divide(size_wh, steps)
        enlarge = np.array([[x, 0, -0.5], [0, y, -0.5]])
        grid = coarse.reshape(on_table.shape).astype(np.float32)
        return frame.sample(np.asarray(cv2.warpAffine(grid, enlarge, size_wh, borderMode=cv2.BORDER_REPLICATE)))

    def mask(self, box: Box = (0, 0, 1, 1)) -> Image:
        """255 where `box` lies, which is in table coordinates."""
        mask = np.zeros(self.size_wh[::-1], np.uint8)
        low, high = self.to_pixels(box).round().astype(int).tolist()
        if self._table.shape == "round" and box == (0, 0, 1, 1):
            cv2.ellipse(mask, (np.add(low, high) / 2, np.subtract(high, low), 0), [255], cv2.FILLED, cv2.LINE_AA)
        else:
            cv2.rectangle(mask, low, high, [255], cv2.FILLED)
        return mask

    @cached_property
    def bare(self) -> Image:
        top = cv2.GaussianBlur(self.mask(), (0, 0), 4)
        inside, edge = top > 170, top > 60
        glow = cv2.resize(cv2.GaussianBlur(self.mask(self.layout.centre)[::16, ::16], (0, 0), 7), self.size_wh)
        picture = np.full((*self.size_wh[::-1], 3), FLOOR, np.uint8)
        picture[edge] = EDGE
        lit = cv2.add(cv2.cvtColor(glow // 8, cv2.COLOR_GRAY2BGR), np.array([CLOTH], np.float64))
        return np.asarray(cv2.copyTo(lit, inside.astype(np.uint8), picture), np.uint8)


@dataclass(frozen=True)
class Patch:
    """Part of the camera's picture, cut out along an outline."""

    where: tuple[slice, slice]
    pixels: Image
    opacity: NDArray[np.float32]

    def lay_on(self, picture: Image) -> None:
        picture[self.where] = cv2.blendLinear(self.pixels, picture[self.where], self.opacity, 1 - self.opacity)


class PublicPicture:
    """Reads a reel once, and keeps only what is public of it."""

    def __init__(self, reel: Reel, clearance: Clearance) -> None:
        self._reel, self.canvas, self.public = reel, DrawnTable(reel), PublicTable(reel.moments, clearance)
        self._faces: dict[LyingCard, Patch] = {}
        self._hands: list[Patch | None] = []
        self.times: list[float] = []
        for frame in reel.frames():
            self._read(frame)
        if not self.times:
            raise RefereeError("There is no replay, because the camera gave no picture at that time.")
        self._laid: tuple[list[LyingCard], Image] = ([], self.canvas.bare)

    def frames(self) -> Iterator[Frame]:
        return (Frame(t, self.canvas.size_wh, partial(self.draw, index)) for index, t in enumerate(self.times))

    def draw(self, index: int, only_hands: bool = False) -> Image:
        t = self.times[index]
        lying = [card for card in self.public.lying_at(t) if card in self._faces]
        lying = [card for card in lying if card.role is Role.SHOWN or not only_hands]
        if lying != self._laid[0]:
            self._laid = (lying, self.canvas.bare.copy())
            for card in sorted(lying, key=lambda card: card.since):
                self._faces[card].lay_on(self._laid[1])
        picture = self._laid[1].copy()
        for seat in () if only_hands else Seat:
            self._draw_arm(picture, seat, t)
        for withheld in self.public.withheld_at(t):
            outline = self.canvas.to_pixels(self.canvas.layout.outline(withheld)).round().astype(np.int32)
            cv2.fillConvexPoly(picture, outline, WITHHELD, cv2.LINE_AA)
            cv2.polylines(picture, [outline], True, CLOTH, 2, cv2.LINE_AA)
        if hand := self._hands[index]:
            hand.lay_on(picture)
        return picture

    def _read(self, frame: Frame) -> None:
        """A frame that holds nothing new is never converted to pixels."""
        table = self._reel.table_at(frame.t)
        for lying in self.public.lying:
            # Not the ends of a clear stretch, when something may be on its way over the card.
            clear = lying.clear_at[1:-1] or lying.clear_at
            if lying not in self._faces and any(abs(t - frame.t) < SAME_TIME_S for t in clear):
                self._faces[lying] = self._cut_out(frame, table, [lying.card], 0)
        shown = self.public.shown_at(frame.t)
        self._hands.append(self._cut_out(frame, table, shown, HAND_MARGIN) if shown else None)
        self.times.append(frame.t)

    def _cut_out(self, frame: Frame, table: Table, cards: Sequence[SeenCard], margin: float) -> Patch:
        corners = self.canvas.to_pixels([self.canvas.layout.outline(card) for card in cards])
        margin_px, limit = round(margin * self.canvas.card_px), np.array(self.canvas.size_wh)
        left, top = (corners.min(axis=0) - margin_px - 2).clip(0, limit - 2).astype(int).tolist()
        right, bottom = (corners.max(axis=0) + margin_px + 3).clip((left + 2, top + 2), limit).astype(int).tolist()
        mask = np.zeros((bottom - top, right - left), np.uint8)
        hull = cv2.convexHull((corners - (left, top)).round().astype(np.int32))
        cv2.fillConvexPoly(mask, hull, [255], cv2.LINE_AA)
        if margin_px:
            cv2.polylines(mask, [hull], True, [255], margin_px)
            mask = np.asarray(cv2.blur(mask, (margin_px // 2 + 1,) * 2), np.uint8)
        pixels = self.canvas.sample(frame, table, (left, top, right, bottom), (right - left, bottom - top))
        return Patch(np.s_[top:bottom, left:right], pixels, mask.astype(np.float32) / 255)

    def _draw_arm(self, picture: Image, seat: Seat, t: float) -> None:
        """A sleeve from the player's edge of the table, a cuff and a mitten."""
        shoulder, card_px = self.canvas.edge_of(seat), self.canvas.card_px
        reached = [self.public.reach_at(seat, t + offset_s) or shoulder for offset_s in ARM_SMOOTHED_S]
        start, tip = self.canvas.to_pixels([shoulder, np.mean(reached, axis=0)])
        length = float(np.linalg.norm(tip - start)) / card_px
        if length < 0.7:
            return
        along = (tip - start) / length
        across = np.array([-along[1], along[0]])
        strokes = [
            (start, tip - 1.05 * along, 0.52, SLEEVE),
            (tip - 0.8 * along, tip - 0.35 * along, 0.68, MITTEN),
            (tip - 0.8 * along, tip - 0.55 * along + 0.42 * across, 0.28, MITTEN),
            (tip - 1.1 * along - 0.24 * across, tip - 1.1 * along + 0.24 * across, 0.26, CUFFS[seat.team]),
        ]
        for first, last, width, colour in strokes:
            ends = (np.array([first, last]) * 2**SUBPIXEL_BITS).round().astype(int).tolist()
            cv2.line(picture, ends[0], ends[1], colour, round(width * card_px), cv2.LINE_AA, SUBPIXEL_BITS)


def real_table_top(canvas: DrawnTable, frame: Frame, table: Table) -> Image:
    """The camera's picture of the table top, laid on the drawing. It may hold hands and heads, so it is not public."""
    real = canvas.sample(frame, table, (0, 0, *canvas.size_wh), canvas.size_wh)
    return np.asarray(cv2.copyTo(real, canvas.mask(), canvas.bare.copy()), np.uint8)


def write_public_video(reel: Reel, clearance: Clearance, path: Path) -> None:
    """The reel's public picture with its sound. The file's time 0 is the reel's start."""
    picture = PublicPicture(reel, clearance)
    with writing_mp4(path) as container:
        encode_frames(container, picture.frames(), reel.start, picture.canvas.size_wh, reel.samples())


def public_still(reel: Reel, clearance: Clearance, t: float) -> Image:
    """A close-up of the hands, from as near to `t` as shows most of them. With no hand, it is of the centre."""
    picture = PublicPicture(reel, clearance)
    public, canvas = picture.public, picture.canvas
    best = max(picture.times, key=lambda at: (len(public.hands_at(at)), -abs(at - t)))
    cards = [*public.hands_at(best), *public.withheld_at(best)]
    image, size = picture.draw(picture.times.index(best), only_hands=bool(cards)), np.array(canvas.size_wh)
    corners = canvas.to_pixels([canvas.layout.outline(card) for card in cards] or canvas.layout.centre)
    low, high = corners.min(axis=0) - canvas.card_px / 3, corners.max(axis=0) + canvas.card_px / 3
    side = np.minimum(((high - low) / STILL_SHAPE).max() * np.array(STILL_SHAPE), size)
    (left, top), (width, height) = ((low + high - side) / 2).clip(0, size - side).astype(int), side.astype(int)
    part = image[top : top + height, left : left + width]
    return np.asarray(cv2.resize(part, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC), np.uint8)
