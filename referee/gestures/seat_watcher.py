"""One player, watched: when to look for their skeleton, and what the looks add up to."""

from __future__ import annotations

import math
from collections import deque
from functools import cache, partial

import cv2
import numpy as np

from referee.game.seats import Seat
from referee.gestures import signs
from referee.gestures.body import EDGE_ON, Body, Vantage, Vector
from referee.gestures.episodes import Hold, SeenGesture
from referee.gestures.landmarks import Landmarker
from referee.gestures.motion import LEAST_MOVING_AREA, STILL, Movement, Zone
from referee.gestures.posture import Posture
from referee.gestures.repetition import Repetition
from referee.gestures.seat_view import MINIATURE_STEP, SeatView, View
from referee.media.decode.pictures import encode_jpeg
from referee.media.frames import Frame, Image
from referee.table.geometry import Points

# A gesture is a movement that stops, so the time to look is when a movement near the head has all but ended.
# Areas are what changes from one miniature to the next, in square head widths.
SWAY_AREA = 0.35  # someone who sits still changes less than this, and a hand on its way to the face 1 to 3
SLOW_AREA = 0.8  # a reach over the table changes 3 to 7, and mostly more than this even as it turns round
SLOWED = 0.5  # of the movement's peak
SOONEST_LOOK_S = 0.12
MOVING_LOOK_S = 0.55  # a small movement that never stops, such as rubbing the nose, gets two looks in a second or so
IDLE_LOOK_S = 6.0  # keeps up with slow drift
EMPTY_LOOK_S = 3.0  # and this with someone who sits down

# Players keep coming back to a few ways of sitting. One that has been looked at, and showed nothing, is not again.
KNOWN_POSES = 12
SAME_POSE_AREA = 0.25  # in square head widths: half a hand

# How long each must be held. A hand on its way to somewhere else passes the face, or opens, for less.
TOUCH_S = 0.15
SHAPE_S = 0.35
LEAN_S = 0.35

SETTLED_S = 1.0  # whoever walks past a chair is gone again by then
GONE_S = 1.0  # a skeleton lost for less than this is the model's slip, not an empty chair

THUMBNAIL_PX = 192
THUMBNAIL_HEADS = 6.0  # wide enough for both elbows


class SeatWatcher:
    def __init__(self, seat: Seat | None, view: View, landmarker: Landmarker, only_when_moving: bool) -> None:
        self._seat = seat
        self._view = view
        self._landmarker = landmarker
        self._only_when_moving = only_when_moving
        self._touch, self._shape, self._lean = (Hold(seat, least_s) for least_s in (TOUCH_S, SHAPE_S, LEAN_S))
        self._holds = (self._touch, self._shape, self._lean)
        self._repetition = Repetition(seat)
        self._posture = Posture()
        self._body: Body | None = None
        self._watched: tuple[float, Zone, Image] | None = None
        self._known_poses: deque[tuple[Image, Body]] = deque(maxlen=KNOWN_POSES)
        self._peak_area = 0.0  # of the movement since the last look
        self._looked_at = self._moving_since = self._present_at = self._arrived_at = -math.inf

    def see(self, frame: Frame) -> list[SeenGesture]:
        since, movement = self._movement(frame)
        seen = [self._repetition.see(since, frame.t, movement)]
        area = self._telling_area(movement)
        # Less than a sway is enough to finish a movement, or to begin a touch with a hand that is up already.
        is_delicate = self._peak_area or self.is_busy or (self._body and signs.has_hand_up(self._body))
        area = area if area >= (LEAST_MOVING_AREA if is_delicate else SWAY_AREA) else 0
        self._moving_since = self._moving_since if self._peak_area else frame.t
        self._peak_area = max(self._peak_area, area)
        if not self._only_when_moving or self._look_is_due(frame.t, area):
            has_stopped = self._peak_area >= SWAY_AREA
            seen += self._look(frame)
            self._watched = None
            self._movement(frame)  # the zone has moved with the head, so it is watched afresh from this frame
            # The models slip now and then, so a hand that stops near the head and shows nothing gets a second look.
            is_doubtful = has_stopped and not self.is_busy and self._body and signs.has_hand_up(self._body)
            self._peak_area = max(area if has_stopped else 0, LEAST_MOVING_AREA if is_doubtful else 0)
        elif self._peak_area < SWAY_AREA:
            for hold in self._holds:
                hold.keep(frame.t)
        if self._body:
            self._present_at = frame.t
            self._posture.note(frame.t, self._body)
        return list(filter(None, seen))

    def finish(self, still_picture: bool = False) -> list[SeenGesture]:
        """End what is under way. The next frame, if there is one, is not compared with the last."""
        self._watched = None
        self._looked_at = -math.inf
        return list(filter(None, [*(hold.finish(still_picture) for hold in self._holds), self._repetition.finish()]))

    @property
    def is_busy(self) -> bool:
        """Whether a gesture may be under way."""
        return any(hold.active for hold in self._holds)

    @property
    def head_astray(self) -> Points | None:
        """Where the player's head usually is in the frame, if the view is aimed elsewhere and nothing is under way."""
        usual = self._posture.usual
        if usual is None or self.is_busy or not self._posture.is_settled or self._view.is_aimed_at(usual):
            return None
        return np.asarray(self._view.to_frame(np.array([usual.head]))[0])

    def aim(self, view: SeatView) -> None:
        """Watch the same player through a view that has their head where they usually hold it."""
        if usual := self._posture.usual:
            self._posture.shift(view.head - usual.head)
        self._view, self._body = view, self._body and self._posture.usual
        self._known_poses.clear()
        self._repetition.forget()
        self._watched = None

    def skeleton(self) -> list[Points]:
        return [self._view.to_frame(line) for line in self._body.lines()] if self._body else []

    def _movement(self, frame: Frame) -> tuple[float, Movement]:
        """When the zone round the head was last seen, and what has changed in it since."""
        if self._body is None:
            return frame.t, STILL
        zone = self._watched[1] if self._watched else self._zone(self._body)
        now = self._view.miniature(frame, zone.part)
        since, _, before = self._watched or (frame.t, zone, now)
        self._watched = frame.t, zone, now
        return since, zone.movement(before, now)

    def _zone(self, body: Body) -> Zone:
        return Zone(body.head / MINIATURE_STEP, (self._posture.usual or body).head_px / MINIATURE_STEP)

    def _telling_area(self, movement: Movement) -> float:
        # From the front, hands at the chest may be making a shape; from elsewhere they are only holding cards.
        return movement.high_area + (movement.low_area if self._view.vantage is Vantage.FRONT else 0)

    def _look_is_due(self, t: float, area: float) -> bool:
        # Swap after swap bobs the head as a nod does, and only a skeleton can tell them apart.
        is_telling, waited_s = area < SLOW_AREA or self._repetition.is_under_way, t - self._looked_at
        slowed = is_telling and area < SLOWED * self._peak_area
        just_lost = self._body is None and t - self._present_at < GONE_S
        if slowed or just_lost or any(hold.undecided for hold in self._holds):
            return waited_s >= SOONEST_LOOK_S
        if self._peak_area and (is_telling or self.is_busy):
            return min(waited_s, t - self._moving_since) >= MOVING_LOOK_S
        return waited_s >= (IDLE_LOOK_S if self._body else EMPTY_LOOK_S)

    def _known_pose(self, miniature: Image) -> Body | None:
        for known, body in reversed(self._known_poses):
            if self._telling_area(self._zone(body).difference(known, miniature)) < SAME_POSE_AREA:
                return body
        return None

    def _look(self, frame: Frame) -> list[SeenGesture | None]:
        t, picture, miniature = frame.t, cache(partial(self._view.picture, frame)), self._view.miniature(frame)
        known = self._known_pose(miniature) if self._only_when_moving else None
        found = known or self._landmarker.find(self._view.alone(picture()), self._view.vantage, self._posture.usual)
        body = found if found and self._view.could_be_player(found) else None
        if self._body is None and t - self._present_at > GONE_S:
            self._posture = Posture()
            # Whoever is there in the very first picture was there before it.
            self._arrived_at = t if self._looked_at > -math.inf else -math.inf
        self._body, self._looked_at = body, t
        if body is None or (self._seat and t - self._arrived_at < SETTLED_S):
            self._repetition.forget()
            return [hold.see(t, None, bytes) for hold in self._holds]

        vantage, head, head_px = self._view.vantage, body.head, body.head_px

        def thumbnail() -> bytes:
            return _thumbnail(picture(), head, head_px)

        shown = (
            signs.touch(body, vantage, self._posture.usual),
            signs.hand_shape(body) if vantage is Vantage.FRONT else None,
            None if vantage in EDGE_ON else self._posture.lean(body, vantage),
        )
        if not (known or any(shown) or self._touch.active or signs.has_hand_up(body)):
            self._known_poses.append((miniature, body))
        seen = [hold.see(t, sign, thumbnail) for hold, sign in zip(self._holds, shown, strict=True)]
        if self._touch.active or vantage is Vantage.BEHIND or (self._seat and self._posture.reaching(body)):
            self._repetition.forget()
        elif self._repetition.wants_thumbnail:
            self._repetition.illustrate(thumbnail())
        return seen


def _thumbnail(picture: Image, head: Vector, head_px: float) -> bytes:
    scale = THUMBNAIL_PX / (THUMBNAIL_HEADS * head_px)
    x, y = np.array([0.5, 0.35]) * THUMBNAIL_PX - head * scale
    crop = cv2.warpAffine(picture, np.array([[scale, 0, x], [0, scale, y]]), (THUMBNAIL_PX, THUMBNAIL_PX))
    return encode_jpeg(np.asarray(crop, np.uint8))
