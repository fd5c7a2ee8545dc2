"""Where the camera hangs, and where the players sit.

The room's coordinates are metres from the middle of the table top: x east, y south, z down.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from referee.game.seats import Seat
from referee.gestures.body import Vantage, Vector, unit
from referee.media.frames import Mask
from referee.table.geometry import Points, Table

HEAD_ABOVE_TABLE_M = 0.42  # between a seated child (0.3) and a seated adult (0.5)
HEAD_BEHIND_EDGE_M = 0.12  # card players sit close and lean in
HEAD_SPREAD_M = (0.12, 0.1, 0.08)  # how far heads stray from there: along the table's edge, away from it, and upwards
ROOM_ROUND_HEAD_M = 0.15  # a camera that has to be moved anyway should get the whole head and a hand beside it
LOWEST_CAMERA_M = 0.55  # a corner guess that puts the lens among the heads is wrong
HIGHEST_CAMERA_M = 10.0

# From higher than this the nose hides the mouth, and a thumb that points up looks like one that points at the chest.
FROM_ABOVE_DEG = 40.0
OVERHEAD_DEG = 60.0  # from lower than this, a camera that is not in front of a player cannot see past their head
PROFILE_DEG = (50.0, 110.0)  # round from straight ahead: between these, one ear and the face's outline are seen

# The room that a player fills: (above the head, towards the table, away from it, to each side), in metres.
Shape = tuple[tuple[float, float, float, float], ...]
HEAD: Shape = ((0.15, 0.07, 0.07, 0.07), (0.06, 0.13, 0.11, 0.11), (-0.06, 0.13, 0.11, 0.11), (-0.15, 0.07, 0.07, 0.07))
TRUNK: Shape = ((-0.12, 0.05, 0.12, 0.16), (-0.55, 0.05, 0.2, 0.2))
ARMS: Shape = ((0.05, 0.22, 0, 0.14), (-0.2, 0.1, 0.1, 0.22), (-0.42, 0.3, 0.15, 0.28))
ALL_OF_THEM: Shape = ((0.17, 0.12, 0.12, 0.12), (0, 0.2, 0.2, 0.25), (-0.5, 0.4, 0.25, 0.3))

UP = np.array([0.0, 0.0, -1.0])


@dataclass(frozen=True)
class Camera:
    """The lens and its place in the room, worked out from the table's corners."""

    table: Table
    table_m: Vector
    focal_px: float
    rotation: NDArray[np.float64]
    """(3, 3): from the room's axes to the camera's."""
    position: Vector

    @classmethod
    def over(cls, table: Table) -> Camera:
        focal_px, table_m = table.focal_px, np.array(table.size_m)
        homography = table.to_rays(focal_px) @ np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
        homography /= homography[2, 2]
        sides = np.linalg.norm(homography[:, :2], axis=0)
        east, south = (homography[:, :2] / sides).T
        left, _, right = np.linalg.svd(np.column_stack([east, south, np.cross(east, south)]))
        rotation = left @ right
        position = -rotation.T @ homography[:, 2] * math.sqrt(table_m.prod() / sides.prod())
        return cls(table, table_m, focal_px, rotation, position)

    @property
    def height_m(self) -> float:
        return float(-self.position[2])

    def pixels_along(self, directions: ArrayLike) -> Points:
        """Where (n, 3) directions from the lens fall in the picture."""
        rays = np.reshape(directions, (-1, 3)) @ self.rotation.T
        flat = rays[:, :2] / np.maximum(rays[:, 2:], 1e-3)
        return self.table.distort(flat * self.focal_px + np.array(self.table.picture) / 2)

    def with_head(self, seat: Seat, pixel: Points) -> Camera:
        heads = self.table.heads | {seat: tuple(pixel.tolist())}
        return replace(self, table=self.table.model_copy(update={"heads": heads}))

    def head(self, seat: Seat) -> Vector:
        """Where `seat`'s head is in the room: the likeliest point under its place in the picture, if that is known."""
        usual = self.usual_head(seat)
        if seat not in self.table.heads:
            return usual
        flat = (self.table.undistort(self.table.heads[seat])[0] - np.array(self.table.picture) / 2) / self.focal_px
        ray = self.rotation.T @ np.append(flat, 1)
        in_spreads = self._axes(seat) / np.array(HEAD_SPREAD_M)[:, None]
        along, offset = in_spreads @ ray, in_spreads @ (usual - self.position)
        return np.asarray(self.position + ray * max(along @ offset / (along @ along), 0.1))

    def usual_head(self, seat: Seat) -> Vector:
        """Behind the edge that is nearest to `seat`'s place."""
        outward = self.outward(seat)
        place = np.append((np.array(self.table.place(seat)) - 0.5) * self.table_m, -HEAD_ABOVE_TABLE_M)
        to_edge_m = np.abs(outward[:2]) @ self.table_m / 2 - outward @ place
        return np.asarray(place + outward * (to_edge_m + HEAD_BEHIND_EDGE_M))

    def outward(self, seat: Seat) -> Vector:
        """The level direction from the table to whoever sits at `seat`."""
        offset = np.array(self.table.place(seat)) - 0.5
        axis = int(np.abs(offset).argmax())
        return np.asarray(np.eye(3)[axis] * math.copysign(1, offset[axis]))

    def vantage(self, seat: Seat) -> Vantage:
        to_lens = unit(self.position - self.head(seat))
        height_deg = math.degrees(math.asin(to_lens @ UP))
        aside, back, _ = self._axes(seat) @ to_lens
        round_deg = math.degrees(math.atan2(abs(aside), -back))
        if height_deg < OVERHEAD_DEG and round_deg > PROFILE_DEG[0]:
            return Vantage.SIDE if round_deg < PROFILE_DEG[1] else Vantage.BEHIND
        return Vantage.ABOVE if height_deg > FROM_ABOVE_DEG else Vantage.FRONT

    def space(self, seat: Seat, shape: Shape) -> NDArray[np.float64]:
        """(n, 3): points of the room whose hull holds that part of `seat`'s player."""
        outward = self.outward(seat)
        offsets = [
            UP * above + outward * back + np.cross(outward, UP) * aside
            for above, towards, away, side in shape
            for back in (-towards, away)
            for aside in (-side, side)
        ]
        return np.asarray(self.head(seat) + offsets)

    def may_see_head(self, seat: Seat) -> bool:
        """Whether the head is in the picture, or could be if its owner sits a little otherwise than most."""
        strays = np.diag(HEAD_SPREAD_M) @ self._axes(seat) * (seat not in self.table.heads)
        heads = self.head(seat) + np.vstack([strays, -strays])
        return self.height_m >= LOWEST_CAMERA_M and bool(self._in_picture(heads).any())

    def would_see_head(self, seat: Seat, raised_m: float, room_m: float = ROOM_ROUND_HEAD_M) -> bool:
        """Whether the head and `room_m` round it would be in the picture with the camera `raised_m` higher."""
        rim = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]]) * room_m
        return bool(self._in_picture(self.head(seat) + rim - UP * raised_m).all())

    def _in_picture(self, points: NDArray[np.float64]) -> Mask:
        pixels = self.pixels_along(points - self.position)
        return np.asarray(((pixels >= 0) & (pixels <= self.table.picture)).all(axis=1))

    def _axes(self, seat: Seat) -> NDArray[np.float64]:
        """(3, 3): along `seat`'s edge of the table, away from it, and upwards."""
        outward = self.outward(seat)
        return np.array([np.cross(outward, UP), outward, UP])


def seats_out_of_view(table: Table) -> frozenset[Seat]:
    """The seats that are not worth watching."""
    camera = Camera.over(table)
    return frozenset(seat for seat in Seat if not camera.may_see_head(seat))


def heads_in_view(table: Table) -> int:
    """How many heads are in the picture if the players sit as most do."""
    camera = Camera.over(table)
    return sum(camera.may_see_head(seat) and camera.would_see_head(seat, 0, 0) for seat in Seat)


def camera_height_m(table: Table) -> float:
    """How far the lens is above the table top."""
    return Camera.over(table).height_m


def height_needed_m(table: Table) -> float:
    """The least height above the table top, to 5 cm, from which this camera, aimed as it is, sees all four heads."""
    camera = Camera.over(table)
    heights_m = (float(height_m) for height_m in np.arange(LOWEST_CAMERA_M, HIGHEST_CAMERA_M, 0.05).round(2))
    enough = (h for h in heights_m if all(camera.would_see_head(seat, h - camera.height_m) for seat in Seat))
    return next(enough, HIGHEST_CAMERA_M)
