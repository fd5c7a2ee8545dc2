"""What a player's hands are doing in one picture. Distances are in head widths unless they say otherwise."""

from __future__ import annotations

import math

import numpy as np

from referee.gestures.body import Arm, Body, Fingers, Vantage, Vector, length, unit
from referee.gestures.episodes import GestureName, Sign

# The head's outline with a finger's thickness round it, from between the ears.
HALF_WIDTH = 0.8
HALF_WIDTH_FROM_ABOVE = 1.05  # a hand at the ear is nearer the lens than the shoulders are, and the hair hides the tip
CROWN = 1.15
EAR_BEYOND = 0.45  # the ears themselves are at 0.5
EAR_BEYOND_FROM_ABOVE = 0.62  # from above, the ear landmarks lie inside the hair's outline
EAR_HALF_HEIGHT = 0.4
CHIN = 0.42  # from the mouth
NOSE_FROM_ABOVE = 0.7  # a finger just in front of the nose shows below it
FROM_BELOW = 0.6  # a hand at the face has its wrist at least this far below the nose; one on the head has not
LEVEL_NOSE = 0.1  # below the ears, in a face seen from straight ahead
BEFORE_THE_FACE = 0.5  # where a finger on the nose or lips is, beyond them, as a share of the way from ears to nose

# From behind, as shares of the way from the elbow up to the head.
WRIST_RAISED = 0.48  # a hand of cards is held at 0.35 to 0.45
KNUCKLES_NEAR = 0.7

# Gaps between a raised hand's knuckles and the middle of the face.
AT_PROFILE = 1.0
NEARER_THAN_USUAL = 0.2

HAND_UP = 1.8  # of its knuckles from between the ears: a finger at the nose has them at 1.5
HAND_LENGTH = 1.0  # wrist to fingertip, a little curled
WITHOUT_FINGERS = 0.55  # the confidence of a touch that is guessed from the arm alone

STRAIGHT = 1.2  # a straight finger's tip is this much further from the wrist than its middle joint; a curled one, 1
THUMB_CLEAR = 0.45  # in palm lengths from the index finger: a thumb that holds cards lies against it
UPRIGHT_DEG = 45.0
HELD_UP = 0.3  # a wrist above its elbow: an open hand that is merely held out shows nothing
FACING = 0.4  # the row of knuckles over the palm's length: 0.65 face on, and 0 edge on


def touch(body: Body, vantage: Vantage, usual: Body | None = None) -> Sign | None:
    """The part of the face or head that a hand is at. `usual` is how the player has been sitting."""
    if vantage is Vantage.BEHIND:
        return _touch_from_behind(body)
    if vantage is Vantage.SIDE:
        return _touch_from_side(body, usual)
    at = _touch_from_above if vantage is Vantage.ABOVE else _touch_from_front
    return _surest([at(body, arm) for arm in body.arms])


def hand_shape(body: Body) -> Sign | None:
    """A thumb up or down or an open palm, away from the face. It needs a view from the front."""
    return _surest([_shape_of(body, arm) for arm in body.arms if not _touch_from_front(body, arm)])


def has_hand_up(body: Body) -> bool:
    """Whether a hand is so near the head that a small movement would make it a touch."""
    return any(length((arm.hand or arm).knuckles - body.head) < HAND_UP * body.head_px for arm in body.arms)


def _surest(signs: list[Sign | None]) -> Sign | None:
    return max(filter(None, signs), key=lambda sign: sign.confidence, default=None)


def _touch_from_behind(body: Body) -> Sign | None:
    """The body hides the far arm, which the model then guesses at, and the head hides where the near hand is."""
    arm = max(body.arms, key=lambda arm: arm.elbow[1])
    to_head = body.head - arm.elbow
    hangs = -to_head[1] > length(arm.wrist - arm.elbow)
    raised = arm.drop_px < WRIST_RAISED * to_head[1]
    near = length(arm.knuckles - body.head) < KNUCKLES_NEAR * length(to_head)
    return Sign(GestureName.TOUCH, WITHOUT_FINGERS) if hangs and raised and near else None


def _touch_from_side(body: Body, usual: Body | None) -> Sign | None:
    """Cards or a neighbour's arm can seem to be at a profile all evening, so a hand must come nearer than usual."""
    gap = body.nearest_hand_gap
    has_come = usual is None or gap < usual.nearest_hand_gap - NEARER_THAN_USUAL
    by_arm = Sign(GestureName.TOUCH, WITHOUT_FINGERS) if has_come and gap < AT_PROFILE else _touch_from_behind(body)
    by_fingers = [_part_from_side(body, arm.hand) for arm in body.arms if arm.hand and (has_come or by_arm)]
    return _surest([by_arm, *by_fingers])


def _part_from_side(body: Body, hand: Fingers) -> Sign | None:
    tip = hand.leading_tip
    to_ear, to_nose = (length(tip - part) / body.head_px for part in (body.head, body.nose))
    if to_ear > HALF_WIDTH and to_nose > CHIN:
        return None
    if tip[1] < min(body.eyes[1], body.head[1]) - EAR_HALF_HEIGHT / 2 * body.head_px:
        return Sign(GestureName.TOUCH_HEAD, hand.confidence)
    return Sign(GestureName.TOUCH_EAR if to_ear < to_nose else GestureName.TOUCH_NOSE, hand.confidence)


def _touch_from_above(body: Body, arm: Arm) -> Sign | None:
    """The head hides the mouth from here, so any finger at the face counts as at the nose."""
    if arm.hand:
        tip, wrist, confidence = arm.hand.leading_tip, arm.hand.wrist, arm.hand.confidence
    elif arm.drop_px < 0:
        # Hair hides the fingers, but a raised forearm points at where they are.
        tip = arm.wrist + unit(arm.wrist - arm.elbow) * HAND_LENGTH * body.head_px
        wrist, confidence = arm.wrist, WITHOUT_FINGERS
    else:
        return None
    across, down = (tip - body.head) / body.head_px
    at_side = abs(across) > EAR_BEYOND_FROM_ABOVE
    if not at_side and wrist[1] - body.nose[1] > FROM_BELOW * body.head_px:
        at_nose = arm.hand and length(tip - body.nose) < NOSE_FROM_ABOVE * body.head_px
        return Sign(GestureName.TOUCH_NOSE, confidence) if at_nose else None
    if not _on_head(body, tip, HALF_WIDTH_FROM_ABOVE, CROWN):
        return None
    return Sign(GestureName.TOUCH_EAR if at_side and down > -EAR_HALF_HEIGHT else GestureName.TOUCH_HEAD, confidence)


def _touch_from_front(body: Body, arm: Arm) -> Sign | None:
    if hand := arm.hand:
        # People also touch with a thumb, or put their chin on a fist.
        points, knuckles, confidence = [hand.leading_tip, hand.thumb_tip, hand.knuckles], hand.knuckles, hand.confidence
    elif arm.drop_px < 0:
        points, knuckles, confidence = [2 * arm.knuckles - arm.wrist, arm.knuckles], arm.knuckles, WITHOUT_FINGERS
    else:
        return None
    parts = (_part_from_front(body, point, knuckles) for point in points)
    return next((Sign(part, confidence) for part in parts if part), None)


def _part_from_front(body: Body, point: Vector, knuckles: Vector) -> GestureName | None:
    facing = body.nose - body.head
    bowed = max(0, facing[1] / body.head_px - LEVEL_NOSE)
    # The more a head is bowed, the more of its top is seen beyond the outline that the model draws.
    on_head = _on_head(body, point, HALF_WIDTH + bowed, CROWN + bowed)
    beside = all(
        abs(part[0] - middle[0]) > EAR_BEYOND * body.head_px
        for part in (point, knuckles)
        for middle in (body.head, body.nose)
    )
    # As a head bows, its eyes drop below its ears.
    if point[1] < (min(body.eyes[1], body.head[1] - bowed * body.head_px) if beside else body.eyes[1]):
        return GestureName.TOUCH_HEAD if on_head else None
    if beside:
        return GestureName.TOUCH_EAR if on_head else None
    to_nose, to_mouth = (
        length(point - part - BEFORE_THE_FACE * facing) / body.head_px for part in (body.nose, body.mouth)
    )
    if min(to_nose, to_mouth) > CHIN:
        return None
    return GestureName.TOUCH_NOSE if to_nose < to_mouth else GestureName.TOUCH_MOUTH


def _on_head(body: Body, point: Vector, half_width: float, crown: float) -> bool:
    """Whether a point is under the dome of the head, and no lower than the ear lobes or the nose."""
    across, down = (point - body.head) / body.head_px
    lowest = max((body.nose[1] - body.head[1]) / body.head_px, EAR_HALF_HEIGHT)
    return bool(down <= lowest and math.hypot(across / half_width, min(down, 0) / crown) <= 1)


def _shape_of(body: Body, arm: Arm) -> Sign | None:
    hand = arm.hand
    if hand is None:
        return None
    thumb, fingers = hand.digits[0], hand.digits[1:]
    reach = np.linalg.norm(fingers - hand.wrist, axis=2)
    straight = reach[:, -1] > STRAIGHT * reach[:, 1]
    palm_px = length(hand.knuckles - hand.wrist)
    knuckle_row_px = length(fingers[0, 0] - fingers[-1, 0])
    upright = math.cos(math.radians(UPRIGHT_DEG))

    if straight.all():
        held_up = arm.drop_px < -HELD_UP * body.head_px and -unit(hand.leading_tip - hand.wrist)[1] > upright
        return Sign(GestureName.OPEN_PALM, hand.confidence) if held_up and knuckle_row_px > FACING * palm_px else None
    # A fist that points at the lens has a short palm in the picture, but its row of knuckles keeps its length.
    clear = np.linalg.norm(fingers[0] - hand.thumb_tip, axis=1).min() > THUMB_CLEAR * max(palm_px, knuckle_row_px)
    down = unit(hand.thumb_tip - thumb[1])[1]
    if straight.any() or not clear or abs(down) < upright:
        return None
    return Sign(GestureName.THUMBS_DOWN if down > 0 else GestureName.THUMBS_UP, hand.confidence)
