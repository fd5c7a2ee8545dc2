"""Which game is on the TV, and whose it is, through an evening."""

import csv
import time

import pytest

from referee.game import Seat, Team, actions
from referee.game.records import records
from referee.pipeline.runtime import Runtime
from referee.server.scoreboard.game_night import tonight
from referee.store.games import Origin
from tests.server import situations
from tests.server.situations import PLUG_FOR_EAST, PLUG_FOR_NORTH, rule

FAMILY = dict(zip(Seat, ["Ann", "Bo", "Cy", "Di"], strict=True))
GUESTS = dict(zip(Seat, ["Ed", "Flo", "Gus", "Hal"], strict=True))
OVERTURN = {"finding": "overturned", "hand": {"call": "on", "shown_by": "east", "has_set": True}}


def score(client):
    return client.get("/api/score").json


def type_names(runtime, players):
    runtime.practice.begin(afresh=True)
    runtime.store.change_settings(players=players)
    runtime.seating.agree()
    runtime.practice.end()


@pytest.fixture
def won(runtime, scorekeeper):
    """The id of the game that Ann and Cy have just won."""
    type_names(runtime, FAMILY)
    rule(runtime, *[PLUG_FOR_NORTH] * 3)
    return scorekeeper.game_id


@pytest.mark.parametrize("situation", [situations.disputed_win, situations.provisional])
def test_a_win_in_doubt_is_not_left_by_a_deal_a_restart_or_one_tap(runtime, scorekeeper, display, client, situation):
    situation(runtime, display)
    game_id = scorekeeper.game_id
    assert not runtime.game_night.dealt_again()
    assert "Settle it" in client.post("/api/new-game").json["error"]
    assert scorekeeper.game_id == Runtime(runtime.store, Origin.PLAY).scorekeeper.game_id == game_id


def test_a_game_that_was_left_and_then_reopened_is_carried_on_with_its_own_names(runtime, client, won):
    client.post("/api/dispute")
    client.post("/api/new-game", json={"leave": True, "names": {"players": GUESTS}})
    rule(runtime, PLUG_FOR_EAST)
    guests_game = score(client)["game"]
    client.post(f"/review/{won}/3/end", json=OVERTURN)
    assert "This game is not finished" in client.get(f"/control/carry-on/{won}").text
    assert client.post("/api/carry-on", json={"chosen": won}).json == {}
    assert (score(client)["game"], score(client)["teams"]["north-south"]["plugs"]) == (won, 2)

    restarted = Runtime(runtime.store, Origin.PLAY).scorekeeper
    assert (restarted.game_id, restarted.game.names.players) == (won, FAMILY)
    assert restarted.load(guests_game).names.players == GUESTS


def test_a_settled_or_missing_game_cannot_be_carried_on(client, won):
    client.post("/api/new-game")
    assert "is over" in client.post("/api/carry-on", json={"chosen": won}).json["error"]
    assert "no game 99" in client.post("/api/carry-on", json={"chosen": 99}).json["error"]
    assert "is over" in client.get(f"/control/carry-on/{won}").json["error"]


def test_a_dispute_just_after_the_deal_that_began_a_new_game_brings_the_win_back(runtime, scorekeeper, client, won):
    assert runtime.game_night.dealt_again()
    scorekeeper.act(actions.deal)
    assert "the last game&#39;s win" in client.get("/control").text
    client.post("/api/dispute", json={"game": scorekeeper.game_id, "revision": 0})
    assert (score(client)["game"], score(client)["disputed"]) == (won, [3])


def test_names_typed_at_the_winners_screen_are_for_the_next_game(runtime, scorekeeper, client, won):
    type_names(runtime, GUESTS)
    assert score(client)["names"]["north"] == "Ann"
    client.post("/api/new-game")
    assert (score(client)["names"]["north"], scorekeeper.load(won).names.players) == ("Ed", FAMILY)


def test_a_reopened_game_does_not_take_the_next_players_names(runtime, client, won):
    type_names(runtime, GUESTS)
    client.post("/api/undo")
    assert Runtime(runtime.store, Origin.PLAY).scorekeeper.game.names.players == FAMILY


def test_a_round_reopened_after_a_restart_hears_calls_on_the_new_clock(runtime):
    runtime.scorekeeper.act(lambda game, _: actions.rule_by_hand(game, 500, PLUG_FOR_NORTH))
    restarted = Runtime(runtime.store, Origin.PLAY)
    restarted.scorekeeper.act(actions.undo)
    restarted.calls.hear(60, PLUG_FOR_NORTH.call)
    assert len(restarted.scorekeeper.game.round.calls) == 1


def test_a_game_that_no_camera_watched_offers_no_replay_or_reveal(client, won):
    pages = client.get("/").text + client.get("/control").text
    assert not any(offer in pages for offer in ("<video", "Reveal", "winning call"))
    assert client.get("/tv/winning-call.mp4").status_code == 404
    client.post("/api/dispute")
    assert "Round 3 is disputed" in client.get("/").text and "<video" not in client.get("/").text


def test_the_winning_call_is_public_only_while_the_win_is_settled(runtime, scorekeeper, display, client, stranger):
    situations.game_night(runtime, display)
    with (
        stranger.get("/tv/winning-call.mp4") as shown,
        client.get(f"/review/{scorekeeper.game_id}/clips/1.mp4?view=wide") as whole,
    ):
        assert shown.data == whole.data
    client.post("/api/dispute")
    assert stranger.get("/tv/winning-call.mp4").status_code == 404
    assert scorekeeper.game.score.winner is Team.NORTH_SOUTH


@pytest.fixture
def wait_hours(monkeypatch):
    now = time.time()

    def wait(hours):
        nonlocal now
        now += hours * 3600

    monkeypatch.setattr(time, "time", lambda: now)
    return wait


def tally(runtime):
    return tonight(runtime.store, runtime.scorekeeper, runtime.scorekeeper.game_id)


def test_games_are_dated_by_their_play_and_tonight_counts_those_won_tonight(runtime, client, wait_hours):
    def day():
        return time.strftime("%Y-%m-%d", time.localtime(time.time()))

    type_names(runtime, FAMILY)
    rule(runtime, PLUG_FOR_EAST)
    first_day = day()
    client.post("/api/new-game")
    wait_hours(48)
    rule(runtime, *[PLUG_FOR_NORTH] * 3)
    client.post("/api/carry-on", json={"chosen": 1})
    rule(runtime, PLUG_FOR_EAST, PLUG_FOR_EAST)
    assert tally(runtime) == [("Ann & Cy", 1), ("Bo & Di", 1)]
    rows = csv.DictReader(client.get("/records/games.csv").data.decode("utf-8-sig").splitlines())
    assert [(row["began"][:10], row["ended"][:10]) for row in rows] == [(first_day, day()), (day(), day())]

    wait_hours(24)
    client.post("/review/1/1/dispute")
    client.post("/review/1/1/end", json={"finding": "upheld"})
    client.post("/api/new-game")
    rule(runtime, *[PLUG_FOR_NORTH] * 3)
    assert tally(runtime) == [("Ann & Cy", 1), ("Bo & Di", 0)]


def test_a_game_with_no_names_adds_nobody_to_the_tally_or_the_records(runtime, client):
    rule(runtime, *[PLUG_FOR_EAST] * 3)
    assert tally(runtime) == [("East & West", 1), ("North & South", 0)]
    client.post("/api/new-game", json={"names": {"players": FAMILY}})
    rule(runtime, *[PLUG_FOR_NORTH] * 3)
    assert tally(runtime) == [("Ann & Cy", 1), ("Bo & Di", 0)]
    assert "North" not in client.get("/records").text


def test_two_players_of_one_name_keep_their_own_records_through_a_swap(runtime, scorekeeper, client):
    client.post("/api/new-game", json={"names": {"players": FAMILY | {"north": "Sam", "east": "sam"}}})
    rule(runtime, *[PLUG_FOR_NORTH] * 3)
    first = scorekeeper.game
    runtime.game_night.new_game(names=first.names.with_partners_swapped())
    rule(runtime, *[PLUG_FOR_EAST] * 3)
    found = {record.name: (record.games, record.wins) for record in records([first, scorekeeper.game])}
    assert found == {"Sam": (2, 2), "sam 2": (2, 1), "Cy": (2, 1), "Di": (2, 0)}


def test_the_deal_passes_left_into_the_next_game(scorekeeper, client, won):
    assert scorekeeper.game.round.dealer is Seat.NORTH
    for _ in range(2):
        client.post("/api/new-game")
        assert (score(client)["dealer"], score(client)["undo"], scorekeeper.game.begun) == ("east", None, False)


def test_a_restart_keeps_the_winners_screen_for_the_evening(runtime, won, wait_hours):
    runtime.scorekeeper.act(actions.reveal_signals)
    wait_hours(3)
    restarted = Runtime(runtime.store, Origin.PLAY)
    keeper = restarted.scorekeeper
    assert (keeper.game_id, keeper.paused, keeper.game.signals_revealed) == (won, False, True)
    assert tally(restarted) == [("Ann & Cy", 1), ("Bo & Di", 0)]
    wait_hours(20)
    next_day = Runtime(runtime.store, Origin.PLAY).scorekeeper.game
    assert (next_day.begun, next_day.dealer, next_day.names.players) == (False, Seat.EAST, FAMILY)


def test_a_corrected_word_remembers_who_called(client):
    client.post("/api/call", json={"call": "on", "caller": "south"})
    client.post("/api/call/correct", json={"call": "off"})
    refusal = client.post("/api/hand", json={"call": "off", "shown_by": "north", "has_set": True})
    assert "South called “off”" in refusal.json["error"]
