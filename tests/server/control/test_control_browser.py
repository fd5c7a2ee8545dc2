"""Scoring by hand, and choosing the players, on a phone."""

import pytest
from playwright.sync_api import expect

from referee.game import Call, Reading, Seat, Team, actions
from referee.game.events import NoScore, Reason
from tests.browser import PHONE
from tests.server.situations import PLUG_FOR_NORTH, ask, rule


@pytest.fixture
def phone(server, open_page):
    return open_page(server.url + "control", PHONE)


def choose(phone, *labels):
    for label in labels:
        phone.locator(".choice").get_by_text(label, exact=True).click()


def test_the_hand_form_follows_a_corrected_word_and_is_cleared_when_nobody_called(runtime, scorekeeper, phone):
    phone.keyboard.press("o")
    expect(phone.get_by_role("button", name="It was “off”")).to_be_visible()
    choose(phone, "Lights on!", "East")
    phone.locator(".hand-kinds [data-kind=red]").click()
    phone.get_by_role("button", name="Nobody called").click()
    expect(phone.locator(".hand-form :checked, .hand-picked button")).to_have_count(0)

    scorekeeper.act(lambda game, t: actions.call(game, t, Call.ON))
    expect(phone.get_by_role("button", name="It was “off”")).to_be_visible()
    choose(phone, "Lights on!", "North", "Four of a kind")
    phone.keyboard.press("w")
    expect(phone.locator("[name=call][value=off]")).to_be_checked()
    phone.get_by_role("button", name="Score it").click()
    expect(phone.locator(".team.north-south .brokens .won")).to_have_count(1)
    assert scorekeeper.game.round.reading == Reading(Call.OFF, Seat.NORTH, True)

    scorekeeper.act(lambda game, t: actions.call(game, t, Call.ON))
    expect(phone.get_by_role("button", name="It was “off”")).to_be_visible()
    choose(phone, "West")
    ask(runtime, Reason.NO_HAND, PLUG_FOR_NORTH, NoScore.REPLAY)
    expect(phone.locator(".question")).to_be_visible()
    expect(phone.locator("[name=shown_by][value=west]")).to_be_checked()


def test_a_new_calls_hand_goes_to_its_own_round_while_an_undone_one_waits(runtime, scorekeeper, phone):
    rule(runtime, PLUG_FOR_NORTH)
    scorekeeper.act(actions.deal)
    scorekeeper.act(actions.undo)
    expect(phone.get_by_text("That result was undone.")).to_be_visible()
    expect(phone.locator("[name=round][value='1']")).to_be_checked()
    phone.keyboard.press("f")
    expect(phone.locator("[name=round][value='2']")).to_be_checked()
    choose(phone, "East", "Four of a kind")
    phone.get_by_role("button", name="Score it").click()
    expect(phone.locator(".team.east-west .brokens .won")).to_have_count(1)
    assert [bool(round_.reading) for round_ in scorekeeper.game.rounds] == [False, True]


def test_with_no_camera_the_round_being_played_can_be_voided(runtime, scorekeeper, phone):
    rule(runtime, PLUG_FOR_NORTH)
    phone.get_by_role("button", name="Fix it").click()
    phone.get_by_role("button", name="Void round 2, being played").click()
    phone.get_by_role("button", name="Fix it").click()
    expect(phone.get_by_role("button", name="Void round 3, being played")).to_be_visible()
    assert (scorekeeper.game.score.plugs(Team.NORTH_SOUTH), scorekeeper.game.dealer) == (1, Seat.NORTH)


def test_new_players_are_seated_though_another_phone_has_started_a_game(runtime, scorekeeper, phone):
    rule(runtime, *[PLUG_FOR_NORTH] * 3)
    phone.get_by_role("link", name="New players").click()
    phone.get_by_label("North").fill("Ed")
    runtime.game_night.new_game()
    scorekeeper.act(actions.deal)
    expect(phone.locator(".notice")).to_contain_text("This game is not finished")
    phone.get_by_role("button", name="Start their game").click()
    expect(phone.locator(".team h2").first).to_have_text("Ed & South")
