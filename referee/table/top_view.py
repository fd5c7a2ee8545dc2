"""The table as seen from straight above, with north at the top."""

from __future__ import annotations

from dataclasses import replace
from math import degrees
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from referee.cards.boxes import Box
from referee.media.frames import Frame, Image, Mask, PixelMap
from referee.table.geometry import Table

MARGIN = 0.03  # of the table, all round: a card may overhang, and corners are marked by eye
LARGEST_PX = 1600  # a longer side would only cost time
CLOSE_UP_REACH = 0.75  # card lengths from the middle of a close-up to its edge
SKETCH_PX = 128  # the longer side of the small picture in which movement and arms are found
RIM_M = 0.03  # corners are marked by eye, so an arm may seem to begin this far in
PICTURE_RIM = 0.01  # of the picture: where it ends before the table does, arms come in over its edge

_SPAN = 1 + 2 * MARGIN
_EDGE_PX = 2  # the outermost pixels of a video are often dark
_TOUCHING_PX = 3


class Region(NamedTuple):
    """An upright rectangle of the view, in pixels."""

    left: int
    top: int
    right: int
    bottom: int

    def holds(self, box: Box) -> bool:
        return self.left <= box.x < self.right and self.top <= box.y < self.bottom


class TopView:
    """In true proportions, and at about the camera's own resolution, since a card may be only 25 pixels wide.

    It is built once. `PictureCheck` gives frames in which the table stays where it was marked.
    """

    def __init__(self, table: Table) -> None:
        size_m = np.array(table.size_m)
        camera_px_per_m = float((table.edge_lengths_px() / size_m).max())
        self.px_per_m = min(camera_px_per_m, float(LARGEST_PX / size_m.max()))
        self.spare_zoom = camera_px_per_m / self.px_per_m
        """How many times finer than this view the camera's own picture is."""
        sides = (size_m * self.px_per_m * _SPAN).clip(64)
        self.size_wh = (round(sides[0]), round(sides[1]))
        self.cell_px = float(sides.max() / SKETCH_PX)
        self.sketch_wh = (max(8, round(sides[0] / self.cell_px)), max(8, round(sides[1] / self.cell_px)))
        self.table = table
        # Beyond the picture its edge is repeated, since the detector misses cards beside a black border.
        self._map = self._picture_points(self.size_wh).clip(
            _EDGE_PX, np.subtract(table.picture, 1 + _EDGE_PX, dtype=np.float32)
        )
        self._sketch_map = self._picture_points((2 * self.sketch_wh[0], 2 * self.sketch_wh[1]))
        depth_m = table.depth_m(self.table_grid(self.sketch_wh))
        from_middle = np.abs((self._picture_points(self.sketch_wh) + 0.5) / table.picture - 0.5).max(axis=2)
        self.on_cloth: Mask = (depth_m >= 0) & (from_middle <= 0.5)
        """The cells of the sketch that show the table."""
        self.rim: Mask = (depth_m < RIM_M) | (from_middle > 0.5 - PICTURE_RIM)
        """The cells through which arms come in: the outermost of the table, and all beyond."""

    def crop(self, frame: Frame, region: Region) -> Image:
        return frame.sample(self._map[region.top : region.bottom, region.left : region.right])

    def close_up(self, frame: Frame, box: Box) -> tuple[Image, Box]:
        """The surroundings of `box` at the camera's full resolution, and the box in that picture."""
        reach = round(CLOSE_UP_REACH * box.length * self.spare_zoom)
        steps = np.arange(-reach, reach + 1) / self.spare_zoom + 0.5
        grid = self.to_table(np.dstack(np.meshgrid(box.x + steps, box.y + steps)))
        points = (self.table.to_picture(grid) - 0.5).reshape(grid.shape).astype(np.float32)
        return frame.sample(points), replace(box.scaled(self.spare_zoom), x=reach, y=reach)

    def sketch(self, frame: Frame) -> Image:
        """The whole view, `cell_px` times smaller."""
        return np.asarray(cv2.resize(frame.sample(self._sketch_map), self.sketch_wh, interpolation=cv2.INTER_AREA))

    def cells(self, box: Box, grown: float = 1) -> Mask:
        """A mask of the sketch where `box` is."""
        mask = np.zeros(self.sketch_wh[::-1], np.uint8)
        scale, middle = grown / self.cell_px, (box.x / self.cell_px - 0.5, box.y / self.cell_px - 0.5)
        corners = cv2.boxPoints((middle, (box.length * scale, box.width * scale), degrees(box.angle)))
        cv2.fillConvexPoly(mask, np.rint(corners).astype(np.int32), (1,))
        return mask.view(bool)

    def is_clear_of_edges(self, box: Box) -> bool:
        """False when `box` touches the edge of this view, or of the camera's picture."""
        in_picture = self.table.to_picture(self.to_table(box.corners))
        return _within(box.corners, self.size_wh) and _within(in_picture, self.table.picture)

    def on_table(self, box: Box) -> tuple[float, float]:
        x, y = self.to_table((box.x, box.y)).tolist()
        return x, y

    def to_table(self, points: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(np.divide(points, self.size_wh) * _SPAN - MARGIN, np.float64)

    def from_table(self, points: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(np.add(points, MARGIN) / _SPAN * self.size_wh, np.float64)

    def table_grid(self, size_wh: tuple[int, int]) -> NDArray[np.float64]:
        """(height, width, 2): the table coordinates of each pixel of the view, at another size."""
        x, y = ((np.arange(side) + 0.5) / side * full for side, full in zip(size_wh, self.size_wh, strict=True))
        return self.to_table(np.dstack(np.meshgrid(x, y)))

    def _picture_points(self, size_wh: tuple[int, int]) -> PixelMap:
        grid = self.table_grid(size_wh)
        return (self.table.to_picture(grid) - 0.5).reshape(grid.shape).astype(np.float32)


def _within(points: ArrayLike, size_wh: tuple[int, int]) -> bool:
    return bool(np.all(np.minimum(points, np.subtract(size_wh, points)) > _TOUCHING_PX))
