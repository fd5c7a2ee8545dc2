"""Which call counts, and what becomes of those that bring no hand out."""

import pytest

from referee.game import actions
from referee.game import events as ev
from referee.game.events import NoScore, Reason
from referee.judge.observations import State
from tests.judge.table import OFF, ON, REDS, E, N, S, W


def test_a_stray_call_and_its_ignored_question_do_not_spoil_the_real_call(table):
    table.hear(OFF)
    table.wait(14)
    assert table.asked == [Reason.NO_HAND]
    table.play_on()
    assert (table.game.questions, table.game.round.calls, len(table.swaps)) == ([], [], 3)
    table.hear(ON)
    table.wait(2)
    table.show(N, REDS)
    table.wait(1)
    assert table.rulings == [(ON, N, True)]


def test_with_no_hand_it_prompts_then_asks_and_still_reads_a_late_one(called):
    called.wait(3)
    assert (called.judge.hint, called.asked) == ("Show your cards", [])
    called.wait(8)
    assert called.asked == [Reason.NO_HAND]
    called.show(N, REDS)
    called.wait(1)
    assert (called.rulings, called.game.questions) == ([(ON, N, True)], [])


def test_a_doubtful_sound_with_no_hand_troubles_nobody(table):
    table.hear(ON, sure=False, p_on=0.9, p_call=0.4)
    table.wait(6)
    assert table.judge.hint is None
    table.wait(9)
    assert (table.asked, table.game.round.calls) == ([], [])


@pytest.mark.parametrize(("p_on", "rulings"), [(0.9995, [(ON, N, True)]), (0.7, [])])
def test_a_doubtful_sound_with_a_hand_was_a_call_and_only_its_word_is_in_question(table, p_on, rulings):
    table.hear(ON, sure=False, p_on=p_on, p_call=0.4)
    table.wait(2)
    table.show(N, REDS)
    table.wait(6)
    assert (table.rulings, table.asked) == (rulings, [] if rulings else [Reason.UNCLEAR_CALL])


def test_a_question_about_a_hand_outlasts_the_gathering_even_if_its_call_was_doubtful(table):
    table.hear(ON, sure=False, p_on=0.7, p_call=0.4)
    table.wait(2)
    table.show(N, REDS)
    table.wait(4)
    table.swap(W, "blue")
    table.swap(W, "bubble")
    table.clear()
    table.wait(20)
    assert [question.reason for question in table.game.questions] == [Reason.UNCLEAR_CALL]


def test_a_pressed_word_beats_a_sure_heard_one(table):
    table.hear(OFF)
    table.wait(0.25)
    table.show(N, REDS)
    table.wait(0.75)
    table.press(ON)
    table.wait(2)
    assert table.rulings == [(ON, N, True)]


def test_a_word_that_is_pressed_just_after_the_ruling_corrects_it_and_an_old_press_does_not(table):
    table.strays.append(ev.Called(1, 0, ON))
    table.hear(OFF)
    table.wait(1.75)
    table.show(N, REDS)
    table.wait(1)
    assert table.rulings == [(OFF, N, True)]
    table.press(ON)
    table.wait(2)
    assert table.rulings[1:] == [(ON, N, True)]


@pytest.mark.parametrize(("later_s", "asked"), [(0.125, [Reason.TIE]), (1, []), (14, [Reason.UNCLEAR_CALL])])
def test_of_two_different_calls_the_earlier_counts_unless_it_may_have_been_let_go(table, later_s, asked):
    table.hear(ON)
    table.wait(later_s)
    table.hear(OFF)
    table.wait(2)
    table.show(N, REDS)
    table.wait(7)
    assert [reason for reason in table.asked if reason is not Reason.NO_HAND] == asked
    assert table.rulings == ([] if asked else [(ON, N, True)])


def test_no_ruling_is_made_while_an_earlier_call_may_still_be_decoded(table):
    table.heard_until = table.t - 4
    table.press(OFF)
    table.wait(1)
    table.show(N, REDS)
    table.wait(2)
    assert table.rulings == []
    table.hear(ON, ago_s=6.5)
    table.heard_until = table.t
    table.wait(3)
    assert (OFF, N, True) not in table.rulings


def test_a_call_that_comes_two_seconds_after_the_hand_is_its_call_once_the_cards_are_gathered(table):
    table.show(N, REDS)
    table.wait(2)
    table.hear(ON)
    table.wait(2)
    table.clear()
    assert (table.rulings, table.asked) == ([(ON, N, True)], [])


def test_a_question_about_a_hand_with_no_call_is_withdrawn_when_play_goes_on_and_later_calls_count(table):
    hand = table.show(S, ["blue"] * 4)
    table.wait(4)
    assert table.asked == [Reason.NO_CALL]
    table.take(hand, S)
    table.play_on()
    table.play_on()
    assert table.game.questions == []
    table.hear(OFF)
    table.wait(2)
    table.show(S, REDS)
    table.wait(1)
    assert table.rulings == [(OFF, S, True)]


def test_a_hand_is_not_asked_about_again_after_play_on(table):
    table.show(N, REDS)
    table.wait(4)
    table.do(actions.answer(table.game, table.t, 1, table.game.questions[0].answers.index(NoScore.PLAY_ON)))
    table.wait(6)
    assert table.asked == [Reason.NO_CALL]


def test_swaps_that_go_on_through_the_call_and_three_cards_end_in_a_question(called):
    called.swap(W, "bubble")
    called.swap(E, "blue")
    called.show(N, REDS[:3])
    called.wait(8)
    assert called.asked == [Reason.UNCLEAR_HAND]
    assert called.game.questions[0].readings[0].call is ON


@pytest.mark.parametrize(("seat", "asked"), [(N, [Reason.LATE_SWAP]), (W, [])])
def test_a_late_swap_is_asked_about_only_if_it_changes_the_award(called, seat, asked):
    called.swap(seat, "blue")
    called.show(N, ["green"] * 4)
    called.wait(2)
    assert (called.asked, called.rulings) == (asked, [] if asked else [(ON, N, True)])


def test_a_hand_that_lacks_a_card_which_its_owner_took_is_noted(table):
    table.swap(N, "blue")
    table.wait(4)
    table.hear(ON)
    table.wait(2)
    table.show(N, REDS)
    table.wait(1)
    assert [ruling.contradicts_swaps for ruling in table.logged(ev.Ruling)] == [True]


@pytest.mark.parametrize(("seat", "rulings"), [(N, [(ON, N, True)]), (E, [])])
def test_a_caller_who_is_known_can_only_have_called_on_their_partner(table, seat, rulings):
    table.press(ON, caller=S)
    table.wait(1)
    table.show(seat, REDS)
    table.wait(4)
    assert (table.rulings, table.asked) == (rulings, [] if rulings else [Reason.WRONG_PLAYER])


def test_a_recording_that_ends_on_a_call_ends_in_a_question(called):
    called.wait(0.125, final=True)
    assert called.asked == [Reason.NO_HAND]


@pytest.mark.parametrize(("p_on", "rulings"), [(0.002, [(OFF, S, True)]), (0.08, [])])
def test_the_odds_of_a_word_decide_whether_it_is_ruled_on(table, p_on, rulings):
    table.hear(OFF, p_on=p_on, p_call=0.98)
    table.wait(2)
    table.show(S, REDS)
    table.wait(2)
    assert (table.rulings, table.asked) == (rulings, [])


def test_a_hand_is_due_from_the_call_until_the_ruled_cards_are_gathered(called):
    called.show(N, REDS)
    called.wait(2)
    assert called.rulings and called.judge.hand_due
    called.clear()
    called.wait(1)
    assert not called.judge.hand_due


def test_asking_for_the_call_again_adds_no_doubt_if_nobody_answers(table):
    table.hear(ON, p_on=0.994, p_call=0.99)
    table.wait(2)
    table.show(N, (*REDS[:3], "blue"))
    table.wait(3)
    assert table.judge.hint == "Say it again"
    table.wait(6)
    assert table.rulings == [(ON, N, False)]


def test_a_late_swap_is_seen_although_the_card_that_was_given_hides_the_place_of_the_one_taken(called):
    taken = called.row[0]
    called.change([taken], state=State.BURIED)
    called.wait(0.5)
    called.lay("blue", called.cards[taken].at, N)
    called.wait(1)
    called.show(N, ["green"] * 4)
    called.wait(4)
    assert (called.asked, called.rulings, called.swaps) == ([Reason.LATE_SWAP], [], [(N, "green", "blue")])


def test_a_swap_between_a_call_and_its_repeat_is_late(called):
    called.swap(N, "blue")
    called.hear(ON)
    called.wait(1.5)
    called.show(N, ["green"] * 4)
    called.wait(3)
    assert (called.asked, called.rulings) == ([Reason.LATE_SWAP], [])


def test_cards_that_are_gathered_in_a_heap_are_no_swaps_and_withdraw_no_question(table):
    table.hear(ON)
    table.hear(OFF, ago_s=0.1)
    table.wait(2)
    hand = table.show(N, REDS)
    table.wait(6)
    table.take(hand, N)
    for n, (seat, kind) in enumerate({N: "red", E: "blue", S: "bubble", W: "pink"}.items()):
        table.show(seat, [kind] * 4, at=(0.42 + 0.05 * n, 0.4 + 0.06 * n), gap=0.05)
        table.wait(0.5)
    for card in list(table.cards):
        table.take([card], E)
        table.wait(0.125)
    table.wait(20)
    assert ([question.reason for question in table.game.questions], table.swaps) == ([Reason.TIE], [])


def test_a_table_that_is_cleared_for_good_with_nothing_heard_or_shown_is_asked_about(table):
    table.play_on()
    table.clear()
    table.wait(5)
    assert table.asked == []
    table.wait(15)
    assert table.asked == [Reason.NO_HAND]


def test_an_ignored_question_is_put_afresh_when_a_later_call_brings_out_a_hand(table):
    sorting = table.show(S, ["blue"] * 4)
    table.wait(4)
    table.take(sorting, S)
    table.wait(6)
    table.hear(ON)
    table.hear(OFF, ago_s=0.1)
    table.wait(2)
    table.show(E, REDS)
    table.wait(6)
    assert (table.asked[0], table.game.questions[0].readings[0].shown_by) == (Reason.NO_CALL, E)
