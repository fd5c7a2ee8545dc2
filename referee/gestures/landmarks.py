"""Skeletons from MediaPipe's pose and hand models."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np

from referee.gestures.body import EDGE_ON, Arm, Body, Fingers, Vantage, Vector, length, unit
from referee.gestures.graphs import Graph, RegionGraph
from referee.media.frames import Image
from referee.table.geometry import Points

# The pose model loses raised arms when its square is a fifth too large or too small, as it is for a child or for a
# table of unknown size. So the square is fitted to whoever sits there, in their head widths.
BODY_SQUARE = {Vantage.ABOVE: 8.8, Vantage.FRONT: 11.0}
BODY_BELOW_HEAD = {Vantage.ABOVE: 0.7, Vantage.FRONT: 2.0}
EDGE_ON_HEAD = 0.12  # of the view's side, or 17 cm: a head in profile
BODY_SQUARE_LIMITS = (0.5, 1.5)  # of the view, so that one bad skeleton cannot run away with the next

# Where a hand is worth looking for, in head widths. An arm lying on the table drops 1.0 to 1.5 in a view from above.
NEAR_HEAD = 2.6  # a wrist is a hand's length (1.2) from what it touches, and that is up to 1.3 from between the ears
NEAR_PROFILE = 1.7  # of the knuckles, from the side
LIFTED_DROP = 1.0
RAISED_DROP = 0.6
HAND_SQUARES = (1.8, 2.15)  # a hand and half as much again; the wider one is for a hand close to the lens
WRIST_TO_PALM = 0.6
HAND_MARGIN = 1.8  # a found hand's longest side to the square that the model was trained on

_POSE_GRAPH = """
    input_stream: "image" input_stream: "region" output_stream: "landmarks"
    input_side_packet: "complexity" input_side_packet: "segmentation"
    node {
      calculator: "PoseLandmarkByRoiCpu"
      input_side_packet: "MODEL_COMPLEXITY:complexity" input_side_packet: "ENABLE_SEGMENTATION:segmentation"
      input_stream: "IMAGE:image" input_stream: "ROI:region" output_stream: "LANDMARKS:landmarks"
    }
"""
_HAND_GRAPH = """
    input_stream: "image" input_stream: "region" output_stream: "landmarks" input_side_packet: "complexity"
    node {
      calculator: "HandLandmarkCpu" input_side_packet: "MODEL_COMPLEXITY:complexity"
      input_stream: "IMAGE:image" input_stream: "ROI:region" output_stream: "LANDMARKS:landmarks"
    }
"""
_HAND_PRESENCE = "handlandmarkcpu__hand_presence_score"


class Landmarker(Protocol):
    def find(self, picture: Image, vantage: Vantage, usual: Body | None) -> Body | None:
        """The one upright person in a square picture. `usual` is how they have been sitting, if that is known."""

    def close(self) -> None: ...


class SeatLandmarker:
    """For seat views. It skips the face detector, which fails from above, and keeps nothing from call to call."""

    def __init__(self) -> None:
        self._pose = RegionGraph(_POSE_GRAPH, {"complexity": 1, "segmentation": False})
        self._hands = _HandFinder()

    def find(self, picture: Image, vantage: Vantage, usual: Body | None) -> Body | None:
        rgb, side_px = to_rgb(picture), len(picture)
        middle, square_px = np.full(2, side_px / 2), float(side_px)
        head_px = EDGE_ON_HEAD * side_px if vantage in EDGE_ON else None
        if usual and not head_px:
            square_px = float(np.clip(BODY_SQUARE[vantage] * usual.head_px, *np.multiply(BODY_SQUARE_LIMITS, side_px)))
            middle = usual.head + np.array([0, BODY_BELOW_HEAD[vantage] * usual.head_px])
        found = self._pose.run(rgb, middle, square_px, up=np.array([0.0, -1.0])).landmarks
        body = found and Body(points_of(found, side_px), known_head_px=head_px)
        return self._hands.add_to(body, rgb, vantage) if body else None

    def close(self) -> None:
        self._pose.close()
        self._hands.close()


class AnywhereLandmarker:
    """For one person anywhere in the picture: finds them by the face, and follows them from call to call."""

    def __init__(self) -> None:
        self._pose = stock_pose()
        self._hands = _HandFinder()

    def find(self, picture: Image, vantage: Vantage, usual: Body | None) -> Body | None:
        rgb = to_rgb(picture)
        found = self._pose.process(rgb).pose_landmarks
        return self._hands.add_to(Body(points_of(found, len(rgb))), rgb, vantage) if found else None

    def close(self) -> None:
        self._pose.close()
        self._hands.close()


class _Region(NamedTuple):
    """A square of the picture, and which way is up in it."""

    middle: Vector
    side_px: float
    up: Vector


class _HandFinder:
    """Runs the hand model on squares placed from the pose, which finds more hands than the palm detector does."""

    def __init__(self) -> None:
        self._lite, self._full = (RegionGraph(_HAND_GRAPH, {"complexity": n}, _HAND_PRESENCE) for n in (0, 1))

    def add_to(self, body: Body, rgb: Image, vantage: Vantage) -> Body:
        if vantage is Vantage.BEHIND:
            return body
        left, right = (
            (self._in_plain_sight(body, arm, rgb) if vantage is Vantage.FRONT else None)
            or (
                None if vantage is Vantage.SIDE and body.hand_gap(arm) > NEAR_PROFILE else self._at_head(body, arm, rgb)
            )
            for arm in body.arms
        )
        return replace(body, hands=(left, right))

    def close(self) -> None:
        self._lite.close()
        self._full.close()

    def _at_head(self, body: Body, arm: Arm, rgb: Image) -> Fingers | None:
        """The model finds only a hand that points up its square, so a square aimed at the head ignores the rest."""
        if length(body.head - arm.wrist) > NEAR_HEAD * body.head_px or arm.drop_px > LIFTED_DROP * body.head_px:
            return None
        up = unit(body.head - arm.wrist)
        middle = arm.wrist + up * WRIST_TO_PALM * body.head_px
        tight, wide = (_Region(middle, side * body.head_px, up) for side in HAND_SQUARES)
        return _hand(self._lite, rgb, tight) or _hand(self._full, rgb, wide)

    def _in_plain_sight(self, body: Body, arm: Arm, rgb: Image) -> Fingers | None:
        if arm.drop_px > RAISED_DROP * body.head_px:
            return None
        guess = _Region(arm.knuckles, HAND_SQUARES[-1] * body.head_px, arm.knuckles - arm.wrist)
        rough = _hand(self._lite, rgb, guess) or _hand(self._full, rgb, guess)
        if not rough:
            return None
        low, high = rough.points.min(axis=0), rough.points.max(axis=0)
        fitted = _Region((low + high) / 2, HAND_MARGIN * float((high - low).max()), rough.knuckles - rough.wrist)
        return _hand(self._full, rgb, fitted) or rough


def stock_pose() -> Graph:
    # Its smoothing counts calls, not time, and would lag behind frames that come irregularly.
    return Graph(lambda mediapipe: mediapipe.solutions.pose.Pose(smooth_landmarks=False), "pose_landmarks")


def _hand(model: RegionGraph, rgb: Image, region: _Region) -> Fingers | None:
    found = model.run(rgb, *region)
    return Fingers(points_of(found.landmarks, len(rgb)), getattr(found, _HAND_PRESENCE)) if found.landmarks else None


def points_of(found: Any, side_px: int) -> Points:
    return np.array([(mark.x * side_px, mark.y * side_px) for mark in found.landmark])


def to_rgb(picture: Image) -> Image:
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), np.uint8)
