from itertools import product

import pytest

from referee.errors import RefereeError
from referee.game import Call, Game, Reading, Seat, actions
from referee.game import events as ev
from referee.game.events import Finding, NoScore, Reason
from referee.game.steps import Said, decide, is_complete, step_of

EVERY_ENDING = [Reading(*ending) for ending in product(Call, Seat, (True, False))]
PLUG = Reading(Call.ON, Seat.NORTH, True, ("red",) * 4)


def asked(reason, *answers, sure=True):
    call = ev.Called(1, 1, Call.ON, sure=sure, heard=True)
    return Game([ev.Dealt(0, 1, Seat.SOUTH), call, ev.Question(2, 1, reason, answers)])


def paths(game, said=Said()):  # noqa: B008
    """Each way through the steps: what was asked and pressed, and the round as it is then."""
    if is_complete(game, 1, said):
        yield (), game.after(decide(game, 3, 1, said)).round
        return
    step = step_of(game, 1, said)
    assert 2 <= len(step.options) <= 4
    for option in step.options:
        yield from (((step.text, option.label, *rest), round_) for rest, round_ in paths(game, option.said))


def test_a_hand_that_was_not_seen_takes_two_steps():
    game = asked(Reason.NO_HAND, *EVERY_ENDING[:8], NoScore.PLAY_ON)
    endings = {path: round_.reading for path, round_ in paths(game)}
    assert list(endings.values()) == EVERY_ENDING[:8]
    assert endings["Who showed?", "East", "Four of a kind?", "No"] == Reading(Call.ON, Seat.EAST, False)
    assert step_of(game, 1, Said()).others == ((8, "Nobody called: play on"),)


def test_a_word_that_nobody_surely_called_is_asked_and_not_stated():
    game = asked(Reason.NO_HAND, *EVERY_ENDING[:8], sure=False)
    assert "Lights" not in step_of(game, 1, Said()).context
    assert [round_.reading for _, round_ in paths(game)] == EVERY_ENDING


@pytest.mark.parametrize("reason", sorted(set(Reason)))
@pytest.mark.parametrize(
    "answers", [(PLUG,), (PLUG, EVERY_ENDING[1]), (PLUG, EVERY_ENDING[2]), (EVERY_ENDING[9], PLUG)]
)
def test_every_answer_can_be_reached(reason, answers):
    reached = {
        (round_.reading.call, round_.reading.shown_by, round_.reading.has_set)
        for _, round_ in paths(asked(reason, *answers))
    }
    assert reached >= {(answer.call, answer.shown_by, answer.has_set) for answer in answers}


def test_a_late_swap_is_asked_about_as_a_swap():
    before = Reading(Call.ON, Seat.NORTH, False, ("red", "red", "red", "blue"))
    endings = {path: round_.reading for path, round_ in paths(asked(Reason.LATE_SWAP, PLUG, before))}
    assert endings == {
        ("Does the swap count?", "Yes, count it"): PLUG,
        ("Does the swap count?", "No, too late"): before,
    }


def test_a_fix_can_give_any_ending_and_ends_the_dispute():
    game = Game([ev.Dealt(0, 1, Seat.SOUTH), ev.Ruling(1, 1, PLUG)])
    game = game.after(actions.dispute(game, 2))
    same, *others = [round_ for _, round_ in paths(game, Said(fixing=True))]
    assert (same.reading, same.finding, same.disputed) == (PLUG, Finding.UPHELD, False)
    assert [(r.reading, r.finding, r.disputed) for r in others] == [
        (e, Finding.OVERTURNED, False) for e in EVERY_ENDING[1:]
    ]


@pytest.mark.parametrize(
    "said", [Said(shown_by=Seat.WEST), Said(shown_by=Seat.WEST, has_set=True), Said(True, has_set=True)]
)
def test_what_was_not_offered_or_skips_a_step_is_refused(said):
    with pytest.raises(RefereeError):
        is_complete(asked(Reason.UNCLEAR_HAND, PLUG, EVERY_ENDING[1]), 1, said)
