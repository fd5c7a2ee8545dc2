import pytest

from referee.game import Call, Reading, Seat, words
from referee.game.events import Names

NAMES = Names({Seat.NORTH: "{0} <b>"})


@pytest.mark.parametrize(
    ("has_set", "cards", "said"),
    [
        (True, ("red",) * 4, "had four red bulbs."),
        (True, ("red", "red", "bubble", "red"), "with wild bubbles"),
        (False, ("red", "pink", "red", "red"), "had only three of a kind"),
        (False, ("red", "pink", "red", None), "did not have four of a kind"),
        (False, (), "did not have four of a kind"),
    ],
)
def test_the_reason_says_no_more_than_is_known(has_set, cards, said):
    reason = words.reason_words(Reading(Call.ON, Seat.NORTH, has_set, cards), NAMES)
    assert reason.startswith("{0} <b> ")
    assert said in reason
