from referee.game import Call, Game, Reading, Seat, Team
from referee.game import events as ev
from referee.game.signals import likeliest_signal


def game_with(*rounds):
    """Each round is north's gestures, as (seconds into it, name). South calls "on" at 60."""
    log = []
    for number, gestures in enumerate(rounds, 1):
        start = 100 * number
        log += [ev.Dealt(start, number, Seat.SOUTH), ev.Called(start + 60, number, Call.ON)]
        log += [ev.Gesture(start + t, number, Seat.NORTH, name, start + t + 1, 0.9) for t, name in gestures]
        log += [ev.Ruling(start + 63, number, Reading(Call.ON, Seat.NORTH, True))]
    return Game(log)


FIDGETS = [(t, "touch_nose") for t in range(3, 60, 6)]


def test_the_gesture_before_each_call_is_found_among_fidgeting():
    signal = likeliest_signal(game_with(*[[*FIDGETS, (57, "touch_ear")]] * 3), Team.NORTH_SOUTH)
    assert (signal.gesture, len(signal.before_calls), signal.calls, signal.otherwise) == ("touch_ear", 3, 3, 0)


def test_a_habit_is_no_signal():
    assert likeliest_signal(game_with(FIDGETS, FIDGETS), Team.NORTH_SOUTH) is None


def test_one_call_is_not_enough_evidence_and_nor_is_the_other_teams_play():
    assert likeliest_signal(game_with([(57, "lean")]), Team.NORTH_SOUTH) is None
    assert likeliest_signal(game_with(*[[(57, "lean")]] * 3), Team.EAST_WEST) is None
