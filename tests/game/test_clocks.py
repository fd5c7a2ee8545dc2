from dataclasses import asdict

from referee.game import Call, Game, Reading, Seat, actions
from referee.game import events as ev

PLUG = Reading(Call.ON, Seat.NORTH, True)
HAND = ev.HandSeen((0, 0, 1, 1), 505, 506)
EVENING = [
    ev.Dealt(400, 1, Seat.SOUTH),
    ev.Swap(450, 1, Seat.NORTH, "red", "blue", 449),
    ev.Gesture(498, 1, Seat.NORTH, "lean", 499, 0.9),
    ev.Called(470, 1, Call.OFF),
    ev.Lapsed(480, 1, until=470),
    ev.Called(500, 1, Call.ON),
    ev.Question(510, 1, ev.Reason.UNCLEAR_HAND, (PLUG,), hand=HAND),
    ev.Ruling(520, 1, PLUG, hand=HAND),
    ev.Disputed(530, 1),
]


def numbers(value):
    if isinstance(value, dict | list | tuple):
        return [n for part in (value.values() if isinstance(value, dict) else value) for n in numbers(part)]
    return [value] if isinstance(value, int | float) else []


def test_no_time_of_an_earlier_recording_can_pass_for_one_of_the_latest():
    game = Game([*EVENING, ev.Resumed(0), ev.Gap(3, 1, "dark"), ev.Resumed(0)])
    seen = numbers([asdict(game.round), *(asdict(event) for _, event in game.newest_first())])
    assert not [number for number in seen if number >= 400]
    assert game.round.calls[0].t - game.round.gestures[0].t == 2
    times = [event.t for _, event in game.newest_first() if isinstance(event, ev.Gap | ev.Disputed)]
    assert times[1] < times[0] < 0
    assert game.log[: len(EVENING)] == tuple(EVENING)


def test_a_dispute_is_not_taken_for_a_repeat_of_one_at_the_same_time_of_another_recording():
    assert actions.dispute(Game(EVENING), 531) == []
    assert actions.dispute(Game([*EVENING, ev.Resumed(0)]), 531) == [ev.Disputed(531, 1)]
