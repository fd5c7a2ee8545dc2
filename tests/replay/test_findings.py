import pytest

from referee.game import Call, Game, Reading, Seat
from referee.game import events as ev
from referee.replay.findings import findings
from referee.replay.programme import direct

ON = ev.Called(10, 1, Call.ON, heard=True)
RULED = ev.Ruling(14, 1, Reading(Call.ON, Seat.NORTH, True))


def game_of(*events):
    return Game([ev.Dealt(0, 1, Seat.SOUTH), *events])


def found(*events):
    return [str(note).replace("\N{NO-BREAK SPACE}", " ") for note in findings(game_of(*events), 1)]


def swap(began, seat=Seat.EAST, **fields):
    return ev.Swap(began + 0.5, 1, seat, "red", "blue", began, **{"spread_s": 0.1} | fields)


@pytest.mark.parametrize(
    ("calls", "sentence"),
    [
        ([], "I heard no call"),
        ([ON], "The call was “Lights on!”"),
        ([ev.Called(10, 1, Call.OFF, Seat.WEST)], "West called “Lights off!”"),
        ([ev.Called(10, 1, Call.ON, sure=False, heard=True)], "I may have heard a call"),
        ([ON, ev.Called(9.6, 1, Call.OFF, heard=True)], "“Lights off!” came first, by 0.4 s"),
        ([ON, ev.Called(10.1, 1, Call.OFF, heard=True)], "Two calls came together: too close to tell"),
        ([ev.Called(10, 1, Call.ON), ev.Called(10.6, 1, Call.OFF)], "Two calls came together: too close to tell"),
        ([ON, ev.Called(9, 1, Call.OFF, sure=False, heard=True)], "I may have heard two calls, not clearly"),
        ([ON, ev.Called(4, 1, Call.OFF, sure=False, heard=True)], "The call was “Lights on!”"),
    ],
)
def test_which_call_came_first(calls, sentence):
    assert found(*calls) == [sentence]


def test_each_swap_near_the_call_is_timed_unless_it_is_too_close_to_tell():
    assert found(swap(5), swap(8.8), swap(9.7, Seat.WEST, spread_s=0.3), ON, swap(10.3, None), RULED) == [
        "East's swap began 1.2 s before the call",
        "West's swap, or the call first? Too close to tell",
        "The call was “Lights on!”",
        "A swap began 0.3 s after the call",
    ]


def test_nobody_is_named_as_swapping_while_the_round_may_go_on():
    greedy = [swap(3, took_at=3, gave_at=5), swap(9, took_at=4, gave_at=9.4)]
    assert found(*greedy, ON) == ["A swap began 1.0 s before the call", "The call was “Lights on!”"]
    assert [mark.label for mark in direct(game_of(*greedy, ON), 1, (0, 12), 0, None).marks][1:] == ["Swap", "Swap"]


@pytest.mark.parametrize(("first_given_at", "noted"), [(5, True), (4.05, False), (3.5, False), (2, False)])
def test_taking_two_cards_before_giving_one_back_is_noted(first_given_at, noted):
    swaps = swap(3, took_at=3, gave_at=first_given_at), swap(4, took_at=4, gave_at=6)
    assert ("East seemed to take two cards before giving one back" in found(*swaps, ON, RULED)) == noted


@pytest.mark.parametrize(("events", "instant"), [([], 13), ([swap(10.3)], 10), ([swap(8.5)], 13)])
def test_the_replay_slows_at_the_call_if_that_was_close_and_otherwise_at_the_hand(events, instant):
    ruled = ev.Ruling(14, 1, RULED.reading, hand=ev.HandSeen((0.4, 0.1, 0.6, 0.3), 12, 13))
    slow_from, slow_until = direct(game_of(ON, *events, ruled), 1, (7.5, 14), 0, None).slow_s
    assert instant - 1 < slow_from < instant < slow_until < instant + 1
