import pytest

from referee.gestures.body import Vantage
from referee.gestures.posture import Posture
from referee.gestures.signs import hand_shape, touch
from tests.players import body, hand, pointing_at


def named(sign):
    return sign and sign.gesture


@pytest.mark.parametrize("head_px", [20, 120])
@pytest.mark.parametrize(
    ("tip", "start", "from_front", "from_above"),
    [
        ((0, 0.1), (-0.3, 2), "touch_nose", "touch_nose"),
        ((0, 0.4), (-0.3, 2), "touch_mouth", "touch_nose"),
        ((0, 0.7), (-0.3, 2), "touch_mouth", "touch_nose"),
        ((-0.65, 0.1), (-1.5, 1.5), "touch_ear", "touch_ear"),
        ((-0.2, -0.5), (-2, -0.3), "touch_head", "touch_head"),
        ((-0.65, -0.5), (-2, 0), "touch_head", "touch_head"),
        ((0, 1.2), (-0.3, 3), None, None),
        ((-1.4, -0.3), (-1.6, 2), None, None),
        ((-0.3, -2.8), (-0.8, 0), None, None),
    ],
)
def test_a_fingertip_names_what_it_touches(tip, start, from_front, from_above, head_px):
    player = body(hand=pointing_at(tip, start), head_px=head_px)
    assert named(touch(player, Vantage.FRONT)) == from_front
    assert named(touch(player, Vantage.ABOVE)) == from_above


@pytest.mark.parametrize("vantage", [Vantage.FRONT, Vantage.ABOVE])
def test_hidden_fingers_are_guessed_from_a_raised_arm_with_less_confidence(vantage):
    guessed = touch(body(elbow=(-2, 0.3), wrist=(-0.9, -0.4)), vantage)
    seen = touch(body(hand=pointing_at((-0.2, -0.5), (-2, -0.3))), vantage)
    assert guessed.gesture == "touch_head"
    assert guessed.confidence < seen.confidence
    assert touch(body(), vantage) is None


@pytest.mark.parametrize(
    ("elbow", "wrist", "name"),
    [((1, 3), (1.4, 1), "touch"), ((0.4, 3), (1.2, 1.9), None), ((0.5, 0.4), (0.7, -0.9), None)],
    ids=["at the face", "holding cards", "a garbled skeleton"],
)
def test_from_behind_a_touch_has_no_place(elbow, wrist, name):
    player = body(elbow=elbow, wrist=wrist)
    player.points[13:23:2] = player.points[11]  # the far arm is hidden
    player.points[13, 1] = min(player.points[13:15, 1]) - 1
    assert named(touch(player, Vantage.BEHIND)) == name


def test_in_profile_a_hand_touches_only_if_it_has_come_nearer_than_usual():
    raised = body(elbow=(-1, 3), wrist=(-0.8, 0.9))
    raised.points[13, 1] += 1  # the other arm is the nearer one
    assert named(touch(raised, Vantage.SIDE, usual=body())) == "touch"
    assert touch(raised, Vantage.SIDE, usual=raised) is None


def test_cards_held_up_are_no_touch_from_above():
    assert touch(body(elbow=(-0.5, 2.5), wrist=(-0.1, 1.2)), Vantage.ABOVE) is None


@pytest.mark.parametrize(
    ("points", "shape"),
    [
        (hand((-2, 1.5), (-2, 0), "imrl", thumb_out=True), "open_palm"),
        (hand((-1, 2), (1, 2), thumb_out=True), "thumbs_up"),
        (hand((-1, 2), (1, 2), thumb_out=True) * (1, -1) + (0, 4), "thumbs_down"),
        (hand((-1, 2), (1, 2)), None),  # a fist, or a thumb on a fan of cards
        (hand((-1, 2), (1, 2), "i", thumb_out=True), None),  # pointing
        (hand((-1, 2), (1, 2), "imrl"), None),  # a flat hand across the chest
        (hand((-2, 3), (-2, 0), "imrl"), None),  # held out, not up
        (hand((0, 1.3), (0, 0), "imrl"), None),  # over the mouth, which is a touch
    ],
)
def test_hand_shapes(points, shape):
    assert named(hand_shape(body(hand=points))) == shape


@pytest.fixture
def posture():
    posture = Posture()
    for t in range(30):
        posture.note(t, body())
    return posture


@pytest.mark.parametrize("side", [-1, 1])
def test_a_lean_is_sideways_with_the_hands_at_rest(posture, side):
    assert named(posture.lean(body(head=(side, 0.2)), Vantage.ABOVE)) == "lean"
    assert posture.lean(body(head=(0.4 * side, 0)), Vantage.ABOVE) is None
    assert posture.lean(body(head=(side, 1.3)), Vantage.ABOVE) is None
    assert posture.lean(body(head=(side, 0.2), wrist=(2 * side, 6)), Vantage.ABOVE) is None


@pytest.mark.parametrize("side", [-1, 1])
def test_from_the_front_a_step_aside_is_no_lean(posture, side):
    assert named(posture.lean(body(head=(side, 0), tilt=0.3 * side), Vantage.FRONT)) == "lean"
    assert posture.lean(body(head=(side, 0)), Vantage.FRONT) is None


def test_a_moved_chair_becomes_the_usual_place(posture):
    for t in range(30, 45):
        posture.note(t, body(head=(1, 0)))
    assert posture.lean(body(head=(1, 0)), Vantage.ABOVE) is None
