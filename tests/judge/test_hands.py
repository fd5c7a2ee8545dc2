"""Which cards are the shown hand, however and wherever they are shown."""

import pytest

from referee.game import HouseRules, actions
from referee.game import events as ev
from referee.game.events import Reason
from referee.judge.ending.wording import IN_YOUR_PLACE
from referee.judge.explanation import Role
from referee.judge.observations import State
from tests.judge.table import OFF, ON, REDS, ROW, E, N, S, Table, W

MIXED = ["blue", "blue", "blue", "pink"]
HELD = {"gap": 0.03, "touched": 1}


@pytest.mark.parametrize(("kinds", "has_set"), [(REDS, True), (MIXED, False)])
@pytest.mark.parametrize(
    "how",
    [{}, {"gap": 0.035}, {"touched": 1}, {"at": (0.5, 0.69), **HELD}, {"at": (0.5, 0.62)}, {"gap": 0.15}],
    ids=["row", "fan", "under fingers", "held out", "beside the row", "scattered"],
)
def test_however_it_is_shown_a_set_is_ruled_on_within_a_second_and_no_set_within_four(called, how, kinds, has_set):
    called.show(S, kinds, **how)
    called.wait(1 if has_set else 4)
    assert (called.rulings, called.asked) == ([(ON, S, has_set)], [])


def test_a_hand_tossed_onto_the_row_is_told_from_it(called):
    called.show(E, MIXED, at=(0.6, 0.5))
    called.change(called.row[2:], state=State.BURIED)
    called.wait(6)
    assert (called.rulings, called.logged(ev.NewLights), called.swaps) == ([(ON, E, False)], [], [])


def test_a_hand_that_was_snatched_back_before_the_call_was_known_is_still_ruled_on(table):
    hand = table.show(N, REDS)
    table.wait(0.75)
    table.take(hand, N)
    table.wait(0.5)
    table.hear(OFF, ago_s=2.75)
    table.wait(2)
    assert table.rulings == [(OFF, N, True)]


def test_one_slow_card_at_a_time(called):
    called.show(W, MIXED, every_s=2.5)
    called.wait(4)
    assert (called.rulings, called.asked) == ([(ON, W, False)], [])


def test_a_fan_that_an_opponent_holds_still_is_neither_ruled_on_nor_shown(called):
    fan = called.hold_fan(E, ["blue"] * 4)
    called.wait(14)
    (question,) = called.logged(ev.Question)
    assert (called.rulings, question.reason, question.hand) == ([], Reason.NO_HAND, None)
    assert not any(reading.cards for reading in question.readings)
    assert all(called.judge.explain().roles[card].secret for card in fan)


def test_a_card_of_a_fan_stays_secret_while_it_is_out_of_sight(table):
    fan = table.show(E, MIXED, at=(0.84, 0.5), **HELD)
    table.wait(1)
    table.change(fan[:1], state=State.COVERED, touched=0)
    table.wait(0.5)
    assert table.judge.explain().roles[fan[0]].secret


def test_a_fan_that_was_held_in_the_open_all_round_does_not_get_in_the_way(table):
    table.show(E, ["blue"] * 4, at=(0.74, 0.5), **HELD)
    table.play_on()
    table.hear(ON)
    table.wait(7)
    table.show(N, REDS)
    table.wait(1)
    assert (table.rulings, table.game.questions) == ([(ON, N, True)], [])


def test_a_child_caught_in_mid_swap_lays_five_cards_and_has_the_set(table):
    table.take(table.row[:1], W)
    table.wait(1.5)
    table.hear(ON)
    table.wait(1)
    table.show(W, ["blue", *["green"] * 4], at=(0.15, 0.5), every_s=1)
    table.wait(1)
    assert table.rulings == [(ON, W, True)]


def test_a_doubtful_glimpse_of_the_fan_beside_a_slow_hand_does_not_make_it_a_set(called):
    called.lay("blue", (0.13, 0.5), W, confidence=0.45)
    called.wait(1)
    called.show(W, MIXED, every_s=1)
    called.wait(5)
    assert (ON, W, True) not in called.rulings
    assert called.rulings or called.asked


def test_a_centre_card_that_was_never_seen_does_not_hold_up_a_hand_of_three_and_one():
    table = Table()
    table.deal(ROW[:3])
    table.wait(3)
    table.hear(ON)
    table.wait(2)
    table.show(N, MIXED)
    table.wait(4)
    assert table.rulings == [(ON, N, False)]


@pytest.mark.parametrize("x", [0.72, 0.76])
def test_near_a_corner_the_arm_decides(called, x):
    called.show(S, REDS, at=(x, 0.74), gap=0.05)
    called.wait(1)
    assert called.rulings == [(ON, S, True)]


def test_near_a_corner_with_no_arm_seen_it_asks_only_whose_they_are(called):
    called.show(None, REDS, at=(0.75, 0.74), gap=0.05)
    called.wait(6)
    (question,) = called.logged(ev.Question)
    assert question.reason is Reason.WHOSE_HAND
    assert [(reading.call, reading.shown_by, reading.has_set) for reading in question.readings[:2]] == [
        (ON, E, True),
        (ON, S, True),
    ]


def test_face_up_discards_that_are_pushed_aside_after_a_call_are_no_hand(table):
    table.take(table.row, S)
    table.wait(0.5)
    pile = table.show(S, ROW, at=(0.75, 0.85), gap=0.02)
    table.deal(["blue", "blue", "bubble", "green"])
    table.wait(5)
    assert {table.judge.explain().roles[card] for card in pile} == {Role.DISCARD}
    table.hear(ON)
    table.wait(1)
    table.take(pile, S)
    table.show(S, ROW, at=(0.55, 0.8))
    table.wait(7)
    assert table.rulings == []
    table.show(N, REDS)
    table.wait(3)
    assert table.rulings == [(ON, N, True)]


def test_a_stray_card_is_not_joined_to_three_reds(called):
    called.lay("blue", (0.84, 0.8), S)
    called.wait(1)
    called.show(S, REDS[:3])
    called.wait(6)
    assert (called.rulings, called.asked) == ([], [Reason.UNCLEAR_HAND])


def test_a_row_that_comes_out_from_under_an_arm_in_two_parts_is_one_hand(called):
    called.lay("red", (0.38, 0.8), S)
    called.wait(1.5)
    called.show(S, REDS[:3], at=(0.54, 0.8))
    called.wait(1)
    assert called.rulings == [(ON, S, True)]


def test_the_two_ends_of_a_row_are_joined_by_the_cards_between_them(called):
    called.show(S, REDS[:2], gap=0.285)
    called.wait(1)
    called.show(S, REDS[:2], gap=0.095)
    called.wait(1)
    assert called.rulings == [(ON, S, True)]


def test_a_hand_that_is_being_spread_out_is_not_passed_over_for_one_that_was_thrown_in(called):
    fan = called.show(S, REDS[:2], gap=0.015)
    called.wait(1.25)
    called.show(E, MIXED)
    called.wait(2)
    called.change(fan, state=State.COVERED)
    called.show(S, REDS[:2], gap=0.28)
    called.wait(1)
    called.change(fan, state=State.RESTING)
    called.wait(1)
    assert called.rulings == [(ON, S, True)]


def test_cards_that_anyone_may_have_tossed_in_are_ruled_on_once_they_are_taken_home(called):
    tossed = called.show(None, REDS, at=(0.58, 0.58), gap=0.06)
    called.wait(2.5)
    assert called.judge.hint == IN_YOUR_PLACE
    called.take(tossed, E)
    called.show(E, REDS)
    called.wait(1.5)
    assert called.rulings == [(ON, E, True)]


def test_a_single_card_from_a_tight_fan_is_not_passed_over_for_a_hand_that_is_thrown_in(called):
    called.show(S, REDS[:1])
    called.wait(1.25)
    called.show(E, MIXED)
    called.wait(6)
    (question,) = called.game.questions
    assert called.rulings == []
    assert (S, True) in [(each.shown_by, each.has_set) for each in question.readings]


def test_discards_that_are_laid_one_by_one_are_no_hand(table):
    for n, (old, new) in enumerate(zip(ROW, ["blue", "bubble", "red", "blue"], strict=True)):
        table.swap(S, new)
        table.lay(old, (0.74 + 0.02 * n, 0.82), S)
    table.wait(8)
    assert table.asked == []


def test_a_card_that_showed_in_the_fan_all_round_does_not_date_the_hand(table):
    (peeping,) = table.show(S, ["red"], at=(0.38, 0.8), touched=1)
    table.play_on()
    table.hear(ON)
    table.wait(1.5)
    table.show(S, REDS[:3], at=(0.54, 0.8), every_s=0.6)
    table.change([peeping], touched=0)
    table.wait(2)
    assert table.rulings == [(ON, S, True)]


def test_cards_that_were_glimpsed_in_a_fan_are_brought_out_when_they_are_laid_beside_it(table):
    fan = table.show(S, MIXED[1:], at=(0.62, 0.77), gap=0.1, touched=1)
    table.wait(1)
    table.change(fan, state=State.COVERED)
    table.play_on()
    table.hear(ON)
    table.wait(2)
    table.take(fan[:2], S)
    table.show(S, MIXED[:3], at=(0.54, 0.8))
    table.wait(0.375)
    table.change(fan[2:], state=State.RESTING, at=(0.7, 0.8), touched=0)
    table.wait(4)
    assert table.rulings == [(ON, S, False)]


def test_a_hand_that_began_to_show_just_before_the_call_is_still_the_likeliest(table):
    table.lay("pink", (0.62, 0.8), S)
    table.wait(0.5)
    table.hear(ON)
    table.wait(2)
    table.show(S, MIXED[:3], at=(0.46, 0.8))
    table.wait(7)
    likeliest = table.game.round.reading or table.game.questions[0].readings[0]
    assert (likeliest.call, likeliest.shown_by, likeliest.has_set) == (ON, S, False)


def test_scoring_cards_and_backs_are_no_part_of_a_hand(called):
    called.show(S, ["plug", *REDS, "back"])
    called.wait(1)
    assert called.rulings == [(ON, S, True)]


def test_it_says_what_would_help_and_rules_when_that_is_done(called):
    fan = called.show(S, REDS[:3], gap=0.02)
    called.wait(2.25)
    assert called.judge.hint == "Spread them out"
    called.wait(3)
    assert called.asked == [Reason.UNCLEAR_HAND]
    called.take(fan, S)
    called.show(S, REDS)
    called.wait(1)
    assert (called.rulings, called.game.questions, called.judge.hint) == ([(ON, S, True)], [], None)


@pytest.mark.parametrize(
    ("kinds", "rulings"), [(["red", "red", "blue", "green"], [(ON, N, False)]), (["red", "red", "red", "green"], [])]
)
def test_doubt_about_a_card_matters_only_if_the_award_hangs_on_it(called, kinds, rulings):
    called.change(called.show(N, kinds)[-1:], confidence=0.5)
    called.wait(6)
    assert (called.rulings, called.asked) == (rulings, [] if rulings else [Reason.UNCLEAR_HAND])


def test_two_cards_that_are_misread_alike_are_no_surer_than_one(called):
    hand = called.show(N, ["red", "red", "blue", "blue"])
    called.change(hand[2:], confidence=0.9)
    called.wait(6)
    assert (called.rulings, called.asked) == ([], [Reason.UNCLEAR_HAND])


@pytest.mark.parametrize("last", ["red", None])
def test_the_deck_has_only_five_of_a_kind(last):
    table = Table()
    table.deal(["red", "red", "green", "pink"])
    table.hear(ON)
    table.wait(2)
    table.show(N, ["red", "red", "red", last])
    table.wait(6)
    assert (table.rulings, table.asked) == ([], [Reason.UNCLEAR_HAND])


@pytest.mark.parametrize("wild", [True, False])
def test_bubbles_are_wild_by_the_house_rule(wild):
    table = Table(HouseRules(wild_bubbles=wild))
    table.deal()
    table.hear(ON)
    table.wait(2)
    table.show(N, ["red", "bubble", "red", "bubble"])
    table.wait(4)
    assert table.rulings == [(ON, N, wild)]


def with_open_cards(kinds):
    table = Table()
    table.deal()
    table.open_hand = table.show(S, kinds)
    table.play_on()
    table.hear(ON)
    return table


def test_cards_that_lie_open_all_round_are_not_the_shown_hand():
    table = with_open_cards(MIXED)
    table.wait(5)
    table.show(E, REDS)
    table.wait(1)
    assert (table.rulings, table.asked) == ([(ON, E, True)], [])


@pytest.mark.parametrize("kinds", [REDS, MIXED])
def test_open_cards_that_nobody_moves_are_asked_about(kinds):
    table = with_open_cards(kinds)
    table.wait(14)
    (question,) = table.game.questions
    assert table.rulings == []
    assert (ON, S, kinds == REDS) in [(each.call, each.shown_by, each.has_set) for each in question.readings]


@pytest.mark.parametrize("kinds", [REDS, MIXED])
def test_open_cards_are_ruled_on_when_they_are_pushed_forward(kinds):
    table = with_open_cards(kinds)
    table.wait(1.5)
    table.change(table.open_hand, state=State.COVERED)
    table.wait(0.5)
    for card in table.open_hand:
        table.change([card], state=State.RESTING, at=(table.cards[card].at[0], 0.73))
    table.wait(4)
    assert table.rulings == [(ON, S, kinds == REDS)]


@pytest.mark.parametrize(
    ("first", "later_s", "seat", "second", "rulings"),
    [
        (REDS, 1, E, ["blue"] * 4, [(ON, N, True)]),
        (REDS, 1, E, MIXED, [(ON, N, True)]),
        (MIXED, 1, S, REDS, [(ON, S, True)]),
        (MIXED, 1, E, ["red", "green", "red", "red"], []),
        (REDS, 0.25, E, ["blue"] * 4, []),
    ],
)
def test_of_two_hands_a_set_explains_the_call_and_otherwise_it_asks(called, first, later_s, seat, second, rulings):
    called.show(N, first)
    called.wait(later_s)
    called.show(seat, second)
    called.wait(7)
    assert (called.rulings, called.asked) == (rulings, [] if rulings else [Reason.TWO_HANDS])


def test_a_hand_that_was_only_waved_is_not_passed_over_for_one_that_is_thrown_in(called):
    for _ in range(4):
        waved = called.show(N, REDS, at=(0.5, 0.27), **HELD)
        called.wait(0.25)
        called.take(waved)
    called.wait(2)
    assert called.judge.hint == "Show your cards"
    called.show(E, MIXED)
    called.wait(6)
    assert (called.rulings, called.asked) == ([], [Reason.TWO_HANDS])


def test_an_undone_ruling_does_not_come_straight_back(called):
    called.show(N, REDS)
    called.wait(1)
    called.do(actions.undo(called.game, called.t))
    called.wait(5)
    assert (len(called.rulings), called.game.round.outcome) == (1, None)


def test_a_ruling_that_could_not_be_stored_is_offered_again(called):
    called.show(N, REDS)
    called.do = lambda events: offered.extend(events)
    offered = []
    called.wait(1.25)
    assert len(offered) > 1
    assert {type(event) for event in offered} == {ev.Ruling}
