"""Finds the table, the seats round it and the centre row in pictures that nobody has marked."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from referee.cards.detector import FOUND, Detector, whole_cards
from referee.game.rules import HAND_SIZE
from referee.game.seats import Seat
from referee.media.decode.recording import stills
from referee.media.frames import Frame, Image
from referee.table.edge_search import find_outline, like_cloth
from referee.table.geometry import Points, Table
from referee.table.picture_check import PictureCheck
from referee.table.top_view import Region, TopView

STILLS = 9  # enough for a passing arm to drop out of their median
SMALL_PX = 320  # the longer side of the picture in which the edge is looked for
LEAST_EDGE = 0.06  # with less of its outline to be seen, the table is taken to fill the picture
NORTH_LEANS = 0.1  # radians: of two edges that face the top about equally, north is the one on the right

ROW_VIEW_PX = (480, 720)  # sizes of the top view at which the cards of a usual table suit the detector
ROW_WITHIN = 0.3  # of the table from its middle; further out lie the players' own cards
ROW_LENGTHS = 2.5  # of a card: how far the others of a row lie from an inner one
FEWEST_ROWS = 3  # in one picture, a shown hand can pass for the row
ROW_STRAYS = 0.06  # a row that is nearer the middle than this needs no zone of its own

ARMS_DEPTH_M = (0.02, 0.1)  # the strip of table on which players rest their arms
CLEAR_DEPTH_M, HIDDEN_BELOW = 0.25, 0.1  # what is this unlike the table further in hides the cloth
CLEAR_OF_CORNERS = 0.3  # of the table, from the middle of an edge: cups and plates stand at the corners
SEATED_SHARE, EMPTY_SHARE = 0.1, 0.35  # of that strip hidden on a side with players; and at an empty end, of theirs
OBLONG = 1.25  # a shorter table does not seat two to a side
# Clockwise from the top left, so that partners sit diagonally.
ALONG_TOP_AND_BOTTOM = ((0.3, 0.14), (0.7, 0.14), (0.7, 0.86), (0.3, 0.86))
ALONG_LEFT_AND_RIGHT = ((0.14, 0.3), (0.86, 0.3), (0.86, 0.7), (0.14, 0.7))


def find_table_in_video(path: Path, detector: Detector | None = None) -> Table:
    """The table where it lies in the video's first frame."""
    return _find((frame.image for frame in stills(path, STILLS)), detector)


def find_table(images: Sequence[Image], detector: Detector | None = None) -> Table:
    """The table where it lies in the first of one camera's `images`, with north at the top. Cards are not needed.

    Where no edge can be found, the whole picture is the table.
    """
    return _find(images[:: -(-len(images) // STILLS)], detector)


def _find(images: Iterable[Image], detector: Detector | None) -> Table:
    frames = in_line(images)
    size_wh = frames[0].size_wh
    small_wh = [max(16, round(side * SMALL_PX / max(size_wh))) for side in size_wh]
    small = [cv2.resize(frame.image, small_wh, interpolation=cv2.INTER_AREA) for frame in frames]
    usual = np.median(small, axis=0).astype(np.uint8)
    outline = find_outline(usual)
    table = Table.whole_picture(size_wh)
    if outline.edge_share >= LEAST_EDGE:
        corners = _from_north(outline.corners * size_wh / small_wh).round()
        table = Table(picture=size_wh, corners=corners.tolist(), shape=outline.shape)
    centre = _centre(table, frames, detector or Detector()) if len(frames) >= FEWEST_ROWS else table.centre
    return table.model_copy(update={"centre": centre, "places": _places(table, usual)})


def in_line(images: Iterable[Image]) -> list[Frame]:
    """The pictures as if the camera had stayed where it took the first, without those that cannot be used."""
    first, *others = (Frame.of(number, image) for number, image in enumerate(images))
    check = PictureCheck(Table.whole_picture(first.size_wh))
    same_size = (frame for frame in (first, *others) if frame.size_wh == first.size_wh)
    return list(filter(None, map(check.see, same_size))) or [first]


def _from_north(corners: Points) -> Points:
    """The same clockwise corners, beginning with the edge that faces the top of the picture."""
    dx, dy = (np.roll(corners, -1, axis=0) - corners).T
    return np.roll(corners, -np.abs(np.arctan2(dy, dx) - NORTH_LEANS).argmin(), axis=0)


def _centre(table: Table, frames: list[Frame], detector: Detector) -> tuple[float, float, float, float]:
    """The usual centre zone, moved to where a row of cards lies in most of the pictures that show one."""
    view = TopView(table)
    rows = [row for frame in frames if (row := _row(view, frame, detector)) is not None]
    shift = np.median(rows, axis=0) - 0.5 if len(rows) >= FEWEST_ROWS else np.zeros(2)
    if np.abs(shift).max() < ROW_STRAYS:
        return table.centre
    left, top, right, bottom = (table.centre + np.tile(shift, 2)).round(2).clip(0, 1).tolist()
    return left, top, right, bottom


def _row(view: TopView, frame: Frame, detector: Detector) -> Points | None:
    """The middle of the cards that lie together nearest to the middle of the table, in table coordinates."""
    scales = [side_px / min(view.size_wh) for side_px in ROW_VIEW_PX]
    found = detector.find_at_scales(view.crop(frame, Region(0, 0, *view.size_wh)), scales)
    cards = whole_cards([box for box in found if box.score >= FOUND])
    groups = [sorted(cards, key=card.distance)[:HAND_SIZE] for card in cards if len(cards) >= HAND_SIZE]
    middles = [
        np.mean([view.on_table(box) for box in group], axis=0)
        for group in groups
        if group[0].distance(group[-1]) < ROW_LENGTHS * group[0].length
    ]
    central = (middle for middle in middles if np.abs(middle - 0.5).max() < ROW_WITHIN)
    return min(central, key=lambda middle: math.dist(middle, (0.5, 0.5)), default=None)


def _places(table: Table, picture: Image) -> dict[Seat, tuple[float, float]]:
    """Two seats to a side, if arms lie along the long sides of an oblong table and not at its ends. Otherwise none."""
    width_m, height_m = table.size_m
    if table.shape == "round" or max(width_m, height_m) < OBLONG * min(width_m, height_m):
        return {}
    pixels = (np.indices(picture.shape[1::-1]).T + 0.5) * table.picture / picture.shape[1::-1]
    spots = table.to_table(pixels).reshape(pixels.shape)
    depth_m = table.depth_m(spots)
    hidden = like_cloth(picture, depth_m > CLEAR_DEPTH_M) < HIDDEN_BELOW
    along, across = np.abs(spots - 0.5).transpose(2, 0, 1)[:: 1 if width_m > height_m else -1]
    strip = (depth_m > ARMS_DEPTH_M[0]) & (depth_m < ARMS_DEPTH_M[1])
    sides, ends = strip & (along < CLEAR_OF_CORNERS), strip & (across < CLEAR_OF_CORNERS)
    if not (sides.any() and ends.any()) or hidden[sides].mean() < max(SEATED_SHARE, hidden[ends].mean() / EMPTY_SHARE):
        return {}
    return dict(zip(Seat, ALONG_TOP_AND_BOTTOM if width_m > height_m else ALONG_LEFT_AND_RIGHT, strict=True))
