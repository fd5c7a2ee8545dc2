"""What a player's hands are doing in one picture. Distances are in head widths unless they say otherwise."""

from __future__ import annotations

import math

import numpy as np

from referee.judge.gestures import Gesture, Sign
from referee.vision.body import Arm, Body, Hand, Vector, length, unit

# The mouth lies 3.5 cm below the tip of the nose and 2 cm behind it, so the gap between them has halved by here.
MOUTH_HIDDEN_DEG = 35.0
# Above this the head hides the face, and "up" in the picture is no longer up: thumbs and palms cannot be read.
FROM_ABOVE_DEG = 50.0

# The head's outline with a finger's thickness round it, from between the ears.
HALF_WIDTH = 0.8
HALF_WIDTH_FROM_ABOVE = 1.05  # a hand at the ear is nearer the lens than the shoulders are, and the hair hides the tip
CROWN = 1.15
EAR_BEYOND = 0.45
EAR_BEYOND_FROM_ABOVE = 0.62  # from above, the ear landmarks lie inside the hair's outline
EAR_HALF_HEIGHT = 0.4
CHIN = 0.42  # from the mouth
NOSE_FROM_ABOVE = 0.7  # a finger just in front of the nose shows below it
FROM_BELOW = 0.6  # a hand at the face has its wrist at least this far below the nose; one on the head has not

HAND_LENGTH = 1.0
WITHOUT_FINGERS = 0.55  # the confidence of a touch that is guessed from the arm alone

STRAIGHT = 1.2  # a straight finger's tip is this much further from the wrist than its middle joint; a curled one, 1
THUMB_CLEAR = 0.45  # in palm lengths from the index finger: a thumb that holds cards lies against it
UPRIGHT_DEG = 45.0
FACING = 0.4  # the row of knuckles over the palm's length: 0.65 face on, and 0 edge on


def from_above(elevation_deg: float) -> bool:
    return elevation_deg > FROM_ABOVE_DEG


def touch(body: Body, elevation_deg: float) -> Sign | None:
    """The part of the face or head that a hand is at."""
    return _surest([_touch_by(body, arm, elevation_deg) for arm in body.arms])


def hand_shape(body: Body, elevation_deg: float) -> Sign | None:
    """A thumb up or down or an open palm, away from the face."""
    if from_above(elevation_deg):
        return None
    hands = [arm.hand for arm in body.arms if arm.hand and not _touch_by(body, arm, elevation_deg)]
    return _surest([Sign(shape, hand.confidence) for hand in hands if (shape := _shape(hand))])


def _surest(signs: list[Sign | None]) -> Sign | None:
    return max(filter(None, signs), key=lambda sign: sign.confidence, default=None)


def _touch_by(body: Body, arm: Arm, elevation_deg: float) -> Sign | None:
    if hand := arm.hand:
        wrist, confidence, points = hand.wrist, hand.confidence, [hand.leading_tip]
        if not from_above(elevation_deg):
            points += [hand.digits[0, -1], hand.knuckles]
    elif arm.drop_px < 0:
        # Hair or the head itself hides the fingers, but a raised forearm points at where they are.
        wrist, confidence = arm.wrist, WITHOUT_FINGERS
        ahead = unit(arm.wrist - arm.elbow) * HAND_LENGTH * body.head_px
        points = [arm.wrist + ahead] if from_above(elevation_deg) else [arm.knuckles, 2 * arm.knuckles - arm.wrist]
    else:
        return None
    parts = (_part_at(body, point, wrist, elevation_deg) for point in points)
    return next((Sign(part, confidence) for part in parts if part), None)


def _part_at(body: Body, point: Vector, wrist: Vector, elevation_deg: float) -> Gesture | None:
    above = from_above(elevation_deg)
    to_nose, to_mouth = (length(point - part) / body.head_px for part in (body.nose, body.mouth))
    across, down = (point - body.head) / body.head_px
    at_side = abs(across) > (EAR_BEYOND_FROM_ABOVE if above else EAR_BEYOND)

    if point[1] > body.eyes[1] and not at_side and (not above or wrist[1] - body.nose[1] > FROM_BELOW * body.head_px):
        if elevation_deg > MOUTH_HIDDEN_DEG:
            return Gesture.TOUCH_NOSE if to_nose < NOSE_FROM_ABOVE else None
        if min(to_nose, to_mouth) < CHIN:
            return Gesture.TOUCH_NOSE if to_nose < to_mouth else Gesture.TOUCH_MOUTH
    half_width = HALF_WIDTH_FROM_ABOVE if above else HALF_WIDTH
    lowest = max((body.nose[1] - body.head[1]) / body.head_px, EAR_HALF_HEIGHT)
    if down > lowest or math.hypot(across / half_width, min(down, 0) / CROWN) > 1:
        return None
    return Gesture.TOUCH_EAR if at_side and down > -EAR_HALF_HEIGHT else Gesture.TOUCH_HEAD


def _shape(hand: Hand) -> Gesture | None:
    thumb, fingers = hand.digits[0], hand.digits[1:]
    reach = np.linalg.norm(fingers - hand.wrist, axis=2)
    straight = reach[:, -1] > STRAIGHT * reach[:, 1]
    palm_px = length(hand.knuckles - hand.wrist)
    knuckle_row_px = length(fingers[0, 0] - fingers[-1, 0])
    upright = math.cos(math.radians(UPRIGHT_DEG))

    if straight.sum() >= 3:
        raised = -unit(hand.leading_tip - hand.wrist)[1] > upright
        return Gesture.OPEN_PALM if straight.all() and raised and knuckle_row_px > FACING * palm_px else None
    # A fist that points at the lens has a short palm in the picture, but its row of knuckles keeps its length.
    clear = np.linalg.norm(fingers[0] - thumb[-1], axis=1).min() > THUMB_CLEAR * max(palm_px, knuckle_row_px)
    down = unit(thumb[-1] - thumb[1])[1]
    if straight.any() or not clear or abs(down) < upright:
        return None
    return Gesture.THUMBS_DOWN if down > 0 else Gesture.THUMBS_UP
