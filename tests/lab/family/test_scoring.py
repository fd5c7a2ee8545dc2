from dataclasses import replace

import pytest

from referee.game import Call, Reading, Seat
from referee.game import events as ev
from referee.lab.family.people import TrueRound
from referee.lab.family.scoring import details, marks

TRUE = Reading(Call.ON, Seat.NORTH, has_set=True)
SWAP = ev.Swap(15, 1, Seat.EAST, "red", "blue", began=14)
ROUNDS = [TrueRound(1, set(), 10, 30, 32, 40, TRUE, swaps=[SWAP]), TrueRound(2, set(), 60, 80, 82, 90, TRUE)]
DEALT = ev.Dealt(10, 1, Seat.SOUTH)


def asked(t):
    return ev.Question(t, 1, ev.Reason.NO_CALL, (TRUE,))


@pytest.mark.parametrize(
    ("events", "result"),
    [
        ([ev.Ruling(33, 1, TRUE)], "right"),
        ([ev.Ruling(33, 1, replace(TRUE, shown_by=Seat.SOUTH))], "right"),
        ([asked(32), ev.Ruling(35, 1, TRUE)], "right"),
        ([ev.Ruling(33, 1, TRUE), asked(35)], "asked"),
        ([asked(32), ev.Ruling(35, 1, TRUE, by_person=True)], "asked"),
        ([asked(63)], "asked"),
        ([], "silent"),
        ([asked(20), ev.Withdrawn(22, 1)], "silent"),
        ([ev.Ruling(33, 1, replace(TRUE, has_set=False)), asked(35)], "wrong"),
        ([ev.Ruling(20, 1, TRUE)], "wrong"),
        ([ev.Dealt(42, 2, Seat.WEST), ev.Ruling(45, 2, TRUE)], "wrong"),
        ([ev.Ruling(33, 1, TRUE), ev.Dealt(35, 2, Seat.WEST), ev.Ruling(37, 2, TRUE)], "wrong"),
    ],
)
def test_a_round_is_marked_as_the_family_would_meet_it(events, result):
    assert [mark.result for mark in marks(ROUNDS, [DEALT, *events])] == [result, "silent"]


def test_rounds_and_swaps_that_were_invented_or_lost_are_counted():
    log = [DEALT, replace(SWAP, t=16), replace(SWAP, seat=Seat.WEST), ev.Dealt(20, 2, Seat.WEST)]
    assert +details(ROUNDS, log) == {"rounds_invented": 1, "rounds_lost": 1, "swaps_right": 1, "swaps_extra": 1}
