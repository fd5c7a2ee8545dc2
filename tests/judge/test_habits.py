"""Things that families do at the end of a round, each of which could pass for the hand that was called on."""

import pytest

from referee.game import actions
from referee.game import events as ev
from referee.game.events import Reason
from referee.judge import Judge, Model
from referee.judge.ending.wording import IN_YOUR_PLACE, LOOKING, SAY_IT_AGAIN
from referee.judge.explanation import Role
from referee.judge.model import Choice
from referee.judge.observations import State
from tests.judge.table import FANS, MODEL, OFF, ON, REDS, E, N, S, W

ODD = ["blue", "green", "blue", "pink"]
NEXT_ROW = ["blue", "bubble", "red", "blue"]


def is_never_wrong(table, true):
    return set(table.rulings) <= {true} and (table.rulings or table.game.questions)


@pytest.mark.parametrize("later_s", [1, 2, 5, 9])
@pytest.mark.parametrize(("word", "caller"), [(ON, S), (OFF, E)])
def test_cards_that_the_caller_slaps_down_with_the_shout_are_no_answer_to_it(table, word, caller, later_s):
    table.hear(word)
    table.wait(0.25)
    table.show(caller, ODD)
    table.wait(later_s)
    table.show(N, REDS)
    table.wait(4)
    assert table.rulings == [(word, N, True)]


def test_nor_are_they_when_the_hand_that_was_called_on_is_no_set_either(table):
    table.hear(OFF)
    table.wait(0.25)
    table.show(E, ODD)
    table.wait(2)
    table.show(N, ["red", "red", "red", "yellow"])
    table.wait(6)
    assert table.rulings == [(OFF, N, False)]


def test_an_opponent_who_drops_their_cards_first_is_not_ruled_on(called):
    called.show(E, ODD)
    called.wait(1)
    called.show(N, REDS)
    called.wait(7)
    assert is_never_wrong(called, (ON, N, True))


def test_laying_the_hand_again_as_the_tv_asks_settles_which_of_two_it_was(called):
    called.show(E, ODD)
    called.wait(0.625)
    hand = called.show(N, ["red", "red", "red", "yellow"])
    called.wait(5)
    assert (called.rulings, called.judge.hint) == ([], IN_YOUR_PLACE)
    called.wait(1)
    called.take(hand, N)
    called.show(N, ["red", "red", "red", "yellow"], at=(0.5, 0.25))
    called.wait(4)
    assert (called.rulings, called.game.questions) == ([(ON, N, False)], [])


@pytest.mark.parametrize("p_call", [0.06, 0.3])
def test_a_child_who_sorts_their_cards_after_a_faint_sound_is_not_ruled_on(table, p_call):
    table.hear(ON, sure=False, p_on=0.99, p_call=p_call)
    table.wait(2)
    sorting = table.show(S, ODD)
    table.wait(5)
    table.take(sorting, S)
    table.play_on()
    table.play_on()
    assert (table.rulings, table.game.questions, table.game.round.calls) == ([], [], [])


def test_a_fan_that_is_turned_outwards_where_it_was_held_is_the_hand(table):
    fan = table.hold_fan(N, REDS[:2])
    table.play_on()
    table.hear(ON)
    table.wait(2)
    table.take(fan, N)
    table.show(N, REDS, at=(0.5, FANS[N][1] + 0.02), gap=0.033, touched=1)
    table.wait(3)
    assert table.rulings == [(ON, N, True)]


def test_a_pile_is_ruled_on_once_it_is_spread(called):
    top = called.show(N, REDS[:1])
    called.wait(3.5)
    called.take(top, N)
    called.show(N, REDS)
    called.wait(1)
    assert (called.rulings, called.game.questions) == ([(ON, N, True)], [])


def test_a_hand_that_is_tossed_in_front_of_another_player_is_not_taken_for_theirs(called):
    called.show(N, REDS, at=(0.74, 0.45))
    called.wait(6)
    assert is_never_wrong(called, (ON, N, True))


def test_while_a_head_hides_one_place_the_cards_that_others_throw_in_are_not_ruled_on(table):
    table.hear(ON)
    table.wait(1)
    table.stoop_over(N)
    table.wait(2.5)
    table.show(E, ODD)
    table.wait(1)
    table.show(W, ["bubble", "yellow", "bubble", "purple"])
    table.wait(3)
    assert table.rulings == []
    table.hidden = ()
    table.show(N, REDS, brought_by=(0.25,) * 4)
    table.wait(7)
    assert is_never_wrong(table, (ON, N, True))


def test_new_lights_may_be_dealt_on_top_of_the_old_row(table):
    for old, kind in zip(list(table.row), NEXT_ROW, strict=True):
        table.lay(kind, table.cards[old].at, S)
        table.change([old], state=State.BURIED)
        table.wait(0.5)
    table.wait(5)
    assert (len(table.logged(ev.NewLights)), table.swaps, table.asked) == (1, [], [])
    assert sorted(table.judge.centre) == sorted(NEXT_ROW)


def test_or_beside_it(table):
    table.show(S, NEXT_ROW, at=(0.5, 0.63), gap=0.09, every_s=0.5)
    table.wait(5)
    assert (len(table.logged(ev.NewLights)), table.swaps, table.asked) == (1, [], [])
    assert list(table.judge.centre) == NEXT_ROW


@pytest.mark.parametrize(
    ("taken_after_s", "asked"), [(0.5, [Reason.LATE_SWAP]), (0.125, [Reason.LATE_SWAP]), (-0.75, [])]
)
def test_a_swap_that_may_have_begun_after_the_call_is_asked_about(table, taken_after_s, asked):
    at = table.cards[table.row[0]].at
    table.take(table.row[:1], N)
    table.hear(ON, ago_s=taken_after_s)
    table.wait(0.75)
    table.lay("blue", at, N)
    table.wait(1.5)
    table.show(N, ["green"] * 4)
    table.wait(2)
    assert (table.asked, table.rulings) == (asked, [] if asked else [(ON, N, True)])


def test_so_is_a_card_of_the_set_that_left_the_centre_while_the_camera_saw_nothing(called):
    called.wait(0.5)
    at = called.cards[called.row[0]].at
    called.take(called.row[:1])
    called.t += 2
    called.lay("blue", at)
    called.wait(1, after_gap=True)
    called.show(N, ["green"] * 4)
    called.wait(6)
    assert (called.rulings, called.asked) == ([], [Reason.LATE_SWAP])


def test_a_hand_is_not_judged_by_how_it_was_before_its_last_swap(table):
    fan = table.show(N, ["green", "green", "green", "blue"], at=FANS[N], gap=0.04)
    table.wait(2)
    table.take(fan[-1:], N)
    table.swap(N, "blue")
    table.hear(ON)
    table.lay("green", (0.56, FANS[N][1]), N, touched=1, size=(0.5, 0.8))
    table.wait(14)
    assert is_never_wrong(table, (ON, N, True))


def test_a_hand_that_an_opponent_draws_near_to_check_is_still_its_owners(called):
    hand = called.show(N, ODD)
    called.wait(2)
    called.take(hand, E)
    called.show(E, ODD)
    called.wait(14)
    assert is_never_wrong(called, (ON, N, False))


def test_a_call_from_an_earlier_recording_is_not_raised_by_the_first_deal_of_the_next(called):
    called.show(N, REDS)
    called.wait(1)
    called.do([ev.Resumed(0)])
    called.t, called.judge, called.cards = 0, Judge(MODEL), {}
    called.wait(1)
    called.deal(NEXT_ROW, by=W)
    called.wait(20)
    assert (len(called.game.rounds), called.game.round.calls, called.asked) == (2, [], [])


def test_a_recording_that_ends_just_after_a_call_gives_no_ruling_on_a_held_fan(table):
    table.hold_fan(E, ODD)
    table.play_on()
    table.hear(ON)
    table.wait(1)
    table.wait(0.125, final=True)
    (question,) = table.game.questions
    assert (table.rulings, question.reason, question.hand) == ([], Reason.NO_HAND, None)


def test_nor_is_a_held_fan_ruled_on_when_it_first_shows_after_a_gap(table):
    table.hear(ON)
    table.t += 3
    table.hold_fan(E, ODD)
    table.wait(14, after_gap=True)
    assert (table.rulings, table.asked) == ([], [Reason.NO_HAND])


def test_while_it_weighs_a_hand_that_is_no_set_it_says_that_it_is_looking_and_names_no_card(called):
    hand = called.show(N, ODD)
    called.wait(0.75)
    assert (called.rulings, called.judge.hint) == ([], LOOKING)
    assert Role.SHOWN not in {called.judge.explain().roles[card] for card in hand}
    called.wait(3.25)
    assert (called.rulings, called.judge.hint) == ([(ON, N, False)], None)


def test_a_word_in_doubt_is_asked_for_again_and_the_repeat_settles_it(table):
    table.hear(OFF, sure=False, p_on=0.35, p_call=0.99)
    table.wait(2)
    table.show(N, REDS)
    table.wait(2.5)
    assert (table.rulings, table.judge.hint) == ([], SAY_IT_AGAIN)
    table.wait(1)
    table.hear(ON, p_on=0.999, p_call=0.99)
    table.wait(1.5)
    assert (table.rulings, table.game.questions) == ([(ON, N, True)], [])


def test_with_no_word_heard_it_never_rules_however_plain_the_hand(table):
    table.show(N, REDS)
    table.wait(30)
    assert (table.rulings, table.asked) == ([], [Reason.NO_CALL])
    table.do(actions.call(table.game, table.t, OFF))
    assert table.rulings == [(OFF, N, True)]


@pytest.mark.parametrize(("thrown_in", "rulings"), [([], [(ON, N, False)]), (NEXT_ROW, [])])
def test_odds_that_would_do_for_a_lone_hand_do_not_beside_a_rivals_cards(called, monkeypatch, thrown_in, rulings):
    def all_but_sure(choice, options, described):
        if choice is not Choice.ENDING:
            return Model.one_of(MODEL, choice, options, described)
        true = [bool(o.call and o.hand) and (o.word, o.seat, o.has_set) == (ON, N, False) for o in options]
        return [0.992 / sum(true) if is_true else 0.008 / len(true) for is_true in true]

    monkeypatch.setattr(MODEL, "one_of", all_but_sure)
    called.show(N, ODD)
    called.show(E, thrown_in)
    called.wait(8)
    assert called.rulings == rulings
