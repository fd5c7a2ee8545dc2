"""Where the table lies in the picture, and the zones on it.

Table coordinates run from (0, 0) at the north-west corner to (1, 1) at the south-east one.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Annotated, Literal, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

from referee.errors import RefereeError
from referee.game.seats import Seat
from referee.media.frames import Frame

Coordinate = Annotated[float, Field(allow_inf_nan=False, ge=-1e5, le=1e5)]
Point = tuple[Coordinate, Coordinate]
Side = Annotated[int, Field(ge=16, le=16384)]
Metres = Annotated[float, Field(ge=0.3, le=5)]
Points = NDArray[np.float64]
"""(n, 2) of x, y."""
Homography = NDArray[np.float64]
"""(3, 3)."""

UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
EDGE_MIDDLES = {Seat.NORTH: (0.5, 0.0), Seat.EAST: (1.0, 0.5), Seat.SOUTH: (0.5, 1.0), Seat.WEST: (0.0, 0.5)}
SAME_SHAPE = 0.02  # 854 x 480 and 1920 x 1088 both pass for 16:9
USUAL_TABLE_M = 0.9  # a square table for four; also the short side of most dining tables
USUAL_FOV_DEG = 90.0  # between an ordinary webcam (78) and the wide lenses that the mount calls for (100 to 120)
FOV_DOUBT_DEG = 20.0  # how far lenses stray from the usual one
SQUARENESS_DOUBT = 0.02  # the cosine of the angle between two edges, when their corners are marked by eye
ROUND_OUTLINE_POINTS = 48


class Table(BaseModel):
    """The contents of a table file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    picture: tuple[Side, Side] = Field(description="the width and height that the pixels below refer to")
    corners: tuple[Point, Point, Point, Point] = Field(description="clockwise; the first two bound north's edge")
    fov: float | None = Field(None, ge=20, le=170, description="the lens's diagonal, in degrees")
    heads: dict[Seat, Point] = Field({}, description="where each seated player's head is, in pixels")
    size: tuple[Metres, Metres] | None = Field(None, description="the lengths of north's and east's edges")
    centre: tuple[Coordinate, Coordinate, Coordinate, Coordinate] = Field(
        (0.3, 0.3, 0.7, 0.7), description="the centre zone's left, top, right and bottom, in table coordinates"
    )
    places: dict[Seat, Point] = Field({}, description="where each seat shows its hand, in table coordinates")
    distortion: float = Field(0, ge=0, le=0.6, description="a wide lens's barrel distortion; 0 is none")
    shape: Literal["rectangle", "round"] = Field(
        "rectangle", description="a round or oval table touches the middle of each edge that `corners` give"
    )

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        edges = np.roll(self.corners, -1, axis=0) - np.array(self.corners)
        following = np.roll(edges, -1, axis=0)
        turns = edges[:, 0] * following[:, 1] - edges[:, 1] * following[:, 0]
        if not (turns > 0).all():
            raise ValueError("corners must go clockwise round the table, without crossing or repeating")
        left, top, right, bottom = self.centre
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            raise ValueError("centre must be [left, top, right, bottom], each between 0 and 1")
        if self.places and len(self.places) != len(Seat):
            raise ValueError("places must name all four seats, or none")
        return self

    @classmethod
    def whole_picture(cls, size_wh: tuple[int, int]) -> Table:
        width, height = size_wh
        return cls(picture=size_wh, corners=((0, 0), (width, 0), (width, height), (0, height)))

    def fitted_to(self, frame: Frame) -> Table:
        """The same table in `frame`. A video with oblong pixels may have been marked as displayed or as stored."""
        as_stored = abs(frame.size_wh[0] / frame.size_wh[1] / frame.stretch * self.picture[1] / self.picture[0] - 1)
        return self._resized(frame.size_wh) if as_stored <= SAME_SHAPE else self.scaled_to(frame.size_wh)

    def scaled_to(self, size_wh: tuple[int, int]) -> Table:
        """The same table in a picture of another size but the same shape."""
        x, y = size_wh[0] / self.picture[0], size_wh[1] / self.picture[1]
        if abs(x / y - 1) > SAME_SHAPE:
            raise RefereeError(
                f"The table was marked in a {self.picture[0]} x {self.picture[1]} picture, but this one is "
                f"{size_wh[0]} x {size_wh[1]}, another shape. Mark the table again."
            )
        return self._resized(size_wh)

    def moved(self, homography: Homography) -> Table:
        """The same table after the whole picture has been moved by `homography`."""
        corners = tuple(map(tuple, project(homography, self.corners).tolist()))
        heads = {seat: tuple(project(homography, at)[0].tolist()) for seat, at in self.heads.items()}
        return self.model_copy(update={"corners": corners, "heads": heads})

    @property
    def focal_px(self) -> float:
        """From `fov`, or else that of the likeliest lens through which the corners are right angles."""
        if self.fov:
            return self._focal_px(self.fov)

        def unlikeliness(fov_deg: float) -> float:
            east, south = self.to_rays(self._focal_px(fov_deg)).T[:2]
            cosine = float(east @ south / np.linalg.norm(east) / np.linalg.norm(south))
            return (cosine / SQUARENESS_DOUBT) ** 2 + ((fov_deg - USUAL_FOV_DEG) / FOV_DOUBT_DEG) ** 2

        return self._focal_px(min(range(40, 131, 2), key=unlikeliness))

    @property
    def size_m(self) -> tuple[float, float]:
        """From `size`, or else the proportions that the perspective gives, with a short side of the usual length."""
        return self.size or _estimated_size_m(self.picture, self.corners, self.fov, self.distortion)

    def to_picture(self, points: ArrayLike) -> Points:
        """Table coordinates to pixels."""
        return self.distort(project(self._homography(), points))

    def to_table(self, pixels: ArrayLike) -> Points:
        """Pixels to table coordinates."""
        return project(np.linalg.inv(self._homography()).astype(np.float64), self.undistort(pixels))

    def undistort(self, pixels: ArrayLike) -> Points:
        """Where `pixels` would be through a lens with no distortion (the one-parameter division model)."""
        middle, radius = self._lens()
        offset = (np.reshape(pixels, (-1, 2)) - middle) / radius
        squared = (offset**2).sum(axis=1, keepdims=True)
        return np.asarray(middle + radius * offset / np.maximum(1 - self.distortion * squared, 0.1))

    def distort(self, pixels: ArrayLike) -> Points:
        """The inverse of `undistort`."""
        middle, radius = self._lens()
        offset = (np.reshape(pixels, (-1, 2)) - middle) / radius
        squared = (offset**2).sum(axis=1, keepdims=True)
        return np.asarray(middle + radius * offset * 2 / (1 + np.sqrt(1 + 4 * self.distortion * squared)))

    def edge_lengths_px(self) -> tuple[float, float]:
        """How long the table is in the picture, west to east and north to south."""
        north, east, south, west = np.linalg.norm(np.roll(self.corners, -1, axis=0) - np.array(self.corners), axis=1)
        return float(north + south) / 2, float(east + west) / 2

    def place(self, seat: Seat) -> tuple[float, float]:
        """The point of the table that is `seat`'s own."""
        return self.places.get(seat, EDGE_MIDDLES[seat])

    def depth_m(self, points: ArrayLike) -> NDArray[np.float64]:
        """How far inside the table's edge `points` are, which is negative beyond it."""
        offsets = np.abs(np.subtract(points, 0.5))
        if self.shape == "round":
            return np.asarray((0.5 - np.linalg.norm(offsets, axis=-1)) * min(self.size_m))
        return np.asarray(((0.5 - offsets) * self.size_m).min(axis=-1))

    def outline(self) -> Points:
        """The table's edge, in pixels."""
        if self.shape == "rectangle":
            return np.array(self.corners, np.float64)
        angles = np.linspace(0, 2 * np.pi, ROUND_OUTLINE_POINTS, endpoint=False)
        return self.to_picture(0.5 + 0.5 * np.column_stack([np.cos(angles), np.sin(angles)]))

    def in_centre(self, x: float, y: float) -> bool:
        left, top, right, bottom = self.centre
        return left <= x <= right and top <= y <= bottom

    def to_rays(self, focal_px: float) -> Homography:
        """From table coordinates to directions from the lens: x right, y down and z ahead."""
        x, y = self._lens()[0]
        return np.asarray(np.array([[1, 0, -x], [0, 1, -y], [0, 0, focal_px]]) @ self._homography())

    def _resized(self, size_wh: tuple[int, int]) -> Table:
        return self.moved(np.diag([*np.divide(size_wh, self.picture), 1])).model_copy(update={"picture": size_wh})

    def _focal_px(self, fov_deg: float) -> float:
        return self._lens()[1] / math.tan(math.radians(fov_deg) / 2)

    def _homography(self) -> Homography:
        return _homography(self.picture, self.corners, self.distortion)

    def _lens(self) -> tuple[Points, float]:
        middle = np.array(self.picture, np.float64) / 2
        return middle, float(np.hypot(*middle))


@lru_cache(maxsize=16)
def _homography(picture: tuple[int, int], corners: tuple[Point, Point, Point, Point], distortion: float) -> Homography:
    straightened = Table.model_construct(picture=picture, corners=corners, distortion=distortion).undistort(corners)
    return np.asarray(cv2.getPerspectiveTransform(UNIT_SQUARE, straightened.astype(np.float32)), np.float64)


@lru_cache(maxsize=16)
def _estimated_size_m(
    picture: tuple[int, int], corners: tuple[Point, Point, Point, Point], fov: float | None, distortion: float
) -> tuple[float, float]:
    table = Table.model_construct(picture=picture, corners=corners, fov=fov, distortion=distortion)
    sides = np.linalg.norm(table.to_rays(table.focal_px)[:, :2], axis=0)
    north, east = (sides / sides.min() * USUAL_TABLE_M).tolist()
    return north, east


def project(homography: Homography, points: ArrayLike) -> Points:
    mapped = np.reshape(points, (-1, 2)) @ homography[:, :2].T + homography[:, 2]
    return np.asarray(mapped[:, :2] / mapped[:, 2:], np.float64)
