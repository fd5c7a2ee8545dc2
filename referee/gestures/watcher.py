"""Frames in, the players' gestures out."""

from __future__ import annotations

import math
from collections.abc import Callable

from referee.game.seats import Seat
from referee.gestures.body import EDGE_ON
from referee.gestures.episodes import SeenGesture
from referee.gestures.landmarks import AnywhereLandmarker, Landmarker, SeatLandmarker
from referee.gestures.room import Camera, seats_out_of_view
from referee.gestures.seat_view import SeatView, View, WholeView
from referee.gestures.seat_watcher import SeatWatcher
from referee.media.frames import LOOKS_HZ, Frame
from referee.table.geometry import Points, Table

__all__ = ["PlayerWatcher", "SeenGesture"]

EARLY_S = 0.02  # frames come unevenly, and one that is a little early will do
AIM_EVERY_S = 4.0  # at the most
BREAK_S = 1.5  # after this long without a frame, nobody can say that a gesture went on


class PlayerWatcher:
    """Watches every seat that `table` has in view, or with no table one upright person anywhere in the picture.

    `table` is at the frames' size. Movement is looked for `every_s`, and skeletons `only_when_moving` or each time.
    With `new_landmarker`, each player gets one of those instead of sharing the referee's own.
    """

    def __init__(
        self,
        table: Table | None,
        every_s: float = 1 / LOOKS_HZ,
        only_when_moving: bool = True,
        new_landmarker: Callable[[], Landmarker] | None = None,
    ) -> None:
        self.out_of_view: frozenset[Seat] = seats_out_of_view(table) if table else frozenset()
        views: dict[Seat | None, View] = {None: WholeView()}
        self._camera = camera = table and Camera.over(table)
        if camera:
            views = {seat: SeatView(camera, seat) for seat in Seat if seat not in self.out_of_view}
        landmarkers: list[Landmarker] = []
        if new_landmarker:
            landmarkers = [new_landmarker() for _ in views]
        elif views:
            landmarkers = [SeatLandmarker() if table else AnywhereLandmarker()] * len(views)
        self._landmarkers = set(landmarkers)
        self._players = {
            seat: SeatWatcher(seat, view, landmarker, only_when_moving and table is not None)
            for (seat, view), landmarker in zip(views.items(), landmarkers, strict=True)
        }
        self._aimed_at = -math.inf
        self._every_s = every_s
        self._due = -math.inf
        self._last_t = -math.inf
        self._frames = 0

    def see(self, frame: Frame) -> list[SeenGesture]:
        """The gestures that have just ended."""
        seen = [] if 0 <= frame.t - self._last_t <= BREAK_S else self._break_off()
        self._last_t = frame.t
        self._frames += 1
        if frame.t >= self._due - EARLY_S:
            # Keeping to a timetable gives the same rate from 10 frames a second as from 15 or 30.
            was_due = self._due if math.isfinite(self._due) else frame.t
            self._due = max(was_due + self._every_s, frame.t + self._every_s / 2)
            seen += [gesture for player in self._players.values() for gesture in player.see(frame)]
            if self._camera and not 0 <= frame.t - self._aimed_at < AIM_EVERY_S:
                self._aim(self._camera, frame.t)
        return seen

    def finish(self) -> list[SeenGesture]:
        """The gestures that were under way at the last frame. If that was the only one, whatever it shows."""
        return self._break_off(still_picture=self._frames == 1)

    def skeletons(self) -> list[Points]:
        """Lines to draw on the frame, from the latest look at each player."""
        return [line for player in self._players.values() for line in player.skeleton()]

    def close(self) -> None:
        while self._landmarkers:
            self._landmarkers.pop().close()

    def _aim(self, camera: Camera, t: float) -> None:
        """Turn the views to where the heads have been found. A view that paints out its neighbours follows them too."""
        players = {seat: player for seat, player in self._players.items() if seat}
        astray = {seat: head for seat, player in players.items() if (head := player.head_astray) is not None}
        for seat, head in astray.items():
            camera = camera.with_head(seat, head)
        for seat, player in players.items() if astray else ():
            if seat in astray or (camera.vantage(seat) in EDGE_ON and not player.is_busy):
                player.aim(SeatView(camera, seat))
            self._camera, self._aimed_at = camera, t

    def _break_off(self, still_picture: bool = False) -> list[SeenGesture]:
        self._due = -math.inf
        return [gesture for player in self._players.values() for gesture in player.finish(still_picture)]
