"""Deals, new lights and swaps are told apart, and a boundary that was missed or invented heals."""

from types import SimpleNamespace

import numpy as np
import pytest

from referee.game import events as ev
from referee.game.events import Reason
from referee.judge import Judge
from referee.judge.model import Choice
from referee.judge.observations import State
from tests.judge.table import MODEL, OFF, ON, REDS, ROW, E, N, S, Table, W

NEXT_ROW = ["blue", "bubble", "red", "blue"]


@pytest.fixture
def ruled(called):
    called.show(N, REDS)
    called.wait(7)
    return called


def test_a_hand_is_ruled_on_once_and_the_next_deal_starts_a_round(ruled):
    ruled.clear()
    ruled.deal(NEXT_ROW, by=W)
    assert ruled.rulings == [(ON, N, True)]
    assert [(deal.dealer, list(deal.cards)) for deal in ruled.logged(ev.Dealt)] == [(S, ROW), (W, NEXT_ROW)]


def test_a_card_that_stays_in_the_centre_does_not_stop_the_next_round(ruled):
    ruled.clear(keep=ruled.row[:1])
    ruled.deal(NEXT_ROW[:3], by=W, first=1)
    assert len(ruled.game.rounds) == 2


def test_nor_does_a_dealt_card_that_is_not_detected(ruled):
    ruled.clear()
    ruled.deal(NEXT_ROW[:3], by=W)
    ruled.wait(2)
    assert len(ruled.game.rounds) == 2


def test_a_deal_that_was_missed_is_made_good_by_the_call(ruled):
    ruled.clear()
    ruled.deal(NEXT_ROW[:2], by=W)
    ruled.wait(5)
    ruled.hear(OFF)
    ruled.wait(2)
    ruled.show(E, ["pink"] * 4)
    ruled.wait(1)
    assert (ruled.rulings[1:], len(ruled.game.rounds)) == ([(OFF, E, True)], 2)


def test_talk_and_thrown_cards_after_a_ruling_start_no_round(ruled):
    ruled.hear(ON)
    ruled.show(E, ["blue"] * 4, at=(0.55, 0.62))
    ruled.wait(3)
    ruled.take(ruled.row, W)
    ruled.wait(5)
    assert (len(ruled.rulings), len(ruled.game.rounds)) == (1, 1)


def test_cards_heaped_in_the_middle_start_no_round(ruled):
    heap = []
    for seat, y in ((E, 0.42), (S, 0.56), (W, 0.62)):
        heap += ruled.show(seat, NEXT_ROW, at=(0.5, y), gap=0.04)
        ruled.wait(1)
    for card in [*ruled.row, *heap]:
        ruled.take([card], W)
        ruled.wait(0.375)
    ruled.wait(5)
    assert len(ruled.game.rounds) == 1


def test_the_deal_after_a_missed_call_and_a_waved_hand_is_a_question_and_a_new_round(table):
    table.play_on()
    for _ in range(4):
        waved = table.show(N, REDS, at=(0.5, 0.27), gap=0.03, touched=1)
        table.wait(0.25)
        table.take(waved)
    table.wait(4)
    table.clear()
    table.wait(15)
    table.deal(NEXT_ROW, by=W)
    assert (table.asked, len(table.game.rounds), table.logged(ev.NewLights)) == ([Reason.NO_HAND], 2, [])


def test_a_deal_after_a_call_whose_hand_was_missed_asks_and_goes_on(called):
    called.wait(4)
    called.clear()
    called.deal(NEXT_ROW, by=W)
    assert (called.asked, len(called.game.rounds)) == ([Reason.NO_HAND], 2)


def test_a_round_that_was_begun_by_mistake_takes_the_real_deal_as_its_own(table):
    table.clear()
    table.wait(20)
    table.deal(NEXT_ROW)
    assert (table.asked, len(table.game.rounds), table.logged(ev.NewLights)) == ([], 1, [])


@pytest.mark.parametrize("every_s", [0.25, 2])
def test_a_swept_and_dealt_centre_is_new_lights(table, every_s):
    table.clear(by=S)
    table.deal(NEXT_ROW, every_s=every_s)
    table.wait(4)
    assert ([list(lights.cards) for lights in table.logged(ev.NewLights)], table.swaps) == ([NEXT_ROW], [])


def test_so_is_one_that_the_dealer_replaces_a_card_at_a_time(table):
    for kind in NEXT_ROW:
        table.swap(S, kind)
    table.wait(4)
    assert (len(table.logged(ev.NewLights)), table.swaps) == (1, [])


def test_new_lights_just_after_a_child_has_sorted_their_cards_are_no_deal(table):
    sorted_ = table.show(N, ["red", "green", "red", "pink"])
    table.wait(2)
    table.take(sorted_, N)
    table.wait(1)
    table.clear(by=S)
    table.deal(NEXT_ROW)
    assert (len(table.game.rounds), len(table.logged(ev.NewLights))) == (1, 1)


def test_cards_that_were_sorted_and_picked_up_at_once_are_not_asked_about(table):
    table.wait(13)
    sorted_ = table.show(N, ["red", "green", "red", "pink"])
    table.wait(2)
    table.take(sorted_, N)
    table.wait(4)
    assert table.asked == []


def test_a_centre_that_was_all_swapped_is_no_new_deal_while_a_question_waits(table):
    for seat, kind in zip((N, E, W, N), NEXT_ROW, strict=True):
        table.swap(seat, kind)
    table.hear(ON)
    table.wait(2)
    table.show(S, ["green", "green", "green", None])
    table.wait(10)
    assert (table.asked, len(table.game.rounds)) == ([Reason.UNCLEAR_HAND], 1)


def test_new_lights_misheard_as_a_call_start_no_round(table):
    table.hear(ON, sure=False, p_on=0.8, p_call=0.4)
    table.wait(1.5)
    table.clear(by=S)
    table.deal(NEXT_ROW)
    table.wait(14)
    assert (len(table.game.rounds), len(table.logged(ev.NewLights)), table.asked) == (1, 1, [])


def test_when_all_four_grab_at_once_those_are_swaps(table):
    places = [table.cards[card].at for card in table.row]
    for seat, card in zip((N, E, S, W), list(table.row), strict=True):
        table.take([card], seat)
    table.wait(1)
    for seat, kind, at in zip((N, E, S, W), NEXT_ROW, places, strict=True):
        table.lay(kind, at, seat)
    table.wait(4)
    assert table.logged(ev.NewLights) == []
    assert set(table.swaps) == set(zip((N, E, S, W), ROW, NEXT_ROW, strict=True))


def test_a_card_dropped_on_another_has_not_taken_it(table):
    table.lay("blue", table.cards[table.row[0]].at, W)
    table.change(table.row[:1], state=State.BURIED)
    table.wait(1.5)
    table.take(table.row[3:], W)
    table.wait(6)
    assert table.swaps == [(W, "purple", "blue")]


def test_a_card_that_is_lost_and_found_again_is_no_swap(table):
    at = table.cards[table.row[0]].at
    table.take(table.row[:1])
    table.wait(1)
    table.lay("green", at)
    table.wait(6)
    assert table.swaps == []


def test_a_restart_while_a_call_stands_and_an_arm_covers_the_row_invents_no_round(called):
    called.judge = Judge(MODEL)
    called.take(called.row)
    called.wait(2.5)
    called.deal(by=None, every_s=0)
    called.show(N, REDS)
    called.wait(1)
    assert (called.rulings, len(called.game.rounds), called.logged(ev.NewLights)) == ([(ON, N, True)], 1, [])


def test_what_changed_during_a_gap_is_no_swap(table):
    at = table.cards[table.row[0]].at
    table.t += 10
    table.take(table.row[:1])
    table.lay("blue", at)
    table.wait(6, after_gap=True)
    assert table.swaps == []


def test_switched_on_in_mid_round_it_joins():
    table = Table()
    table.judge = Judge(MODEL)
    table.deal(by=None, every_s=0)
    assert len(table.game.rounds) == 1


def test_a_quick_deal_after_a_faint_call_and_a_hand_that_is_no_set_loses_no_round(table):
    table.hear(ON, sure=False, p_on=0.998, p_call=0.45)
    table.wait(2.5)
    table.show(E, ["blue", "blue", "blue", "pink"])
    table.wait(3)
    table.take(table.cards, W)
    table.wait(0.75)
    table.deal(NEXT_ROW, by=W)
    assert (len(table.game.rounds), table.logged(ev.NewLights)) == (2, [])
    assert table.game.rounds[0].question or table.rulings == [(ON, E, False)]


def test_a_call_is_scored_once_even_if_the_swaps_before_it_are_later_taken_for_a_deal(table, monkeypatch):
    for seat, gave in zip((W, E, N, S), NEXT_ROW, strict=True):
        table.swap(seat, gave)
    table.hear(ON)
    table.wait(2)
    table.show(N, REDS)
    table.wait(1)
    assert table.rulings == [(ON, N, True)]
    monkeypatch.setitem(MODEL.networks, Choice.ROW, SimpleNamespace(odds=lambda _: np.array([1000.0])))
    table.wait(6)
    assert (len(table.game.rounds), table.rulings, table.asked) == (2, [(ON, N, True)], [])
