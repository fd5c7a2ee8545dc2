"""What people can decide, through the routes that /control and the TV's keys post to."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from referee.game.events import NoScore, Reason
from referee.game.rules import Call, HouseRules
from tests.server import situations
from tests.server.situations import PLUG_FOR_NORTH, ask, rule

HAND = {"call": "on", "shown_by": "north"}


def score(client):
    return client.get("/api/score").json


def stamp(client):
    return {key: score(client)[key] for key in ("game", "revision")}


def test_a_whole_game_is_scored_with_no_camera(client):
    def post(path, **body):
        assert client.post(f"/api/{path}", json=body | stamp(client)).json == {}
        return score(client)

    assert post("countdown")["new_lights_left"] == 3
    assert post("new-lights")["new_lights_left"] == 2
    assert post("call", call="off", caller="east")["call"] == "off"
    assert post("call/correct", call="on")["call"] == "on"
    assert post("call/dismiss")["call"] is None
    assert post("hand", **HAND, cards=["red"] * 4)["teams"]["north-south"] == {"plugs": 1, "broken": 0}
    assert post("void")["dealer"] == "west"
    assert post("dealer", dealer="east")["dealer"] == "east"
    assert post("hand", call="off", shown_by="south", has_set=False)["teams"]["east-west"]["broken"] == 1
    assert post("dispute")["disputed"] == [2]
    assert post("score/correct", team="east-west", award="broken", count=3)["winner"] == "north-south"
    assert post("undo")["winner"] is None
    assert post("new-game", leave=True)["round"] == 0


def test_an_entered_hand_follows_the_house_rules(runtime, store, scorekeeper, client):
    store.change_settings(house=HouseRules(wild_bubbles=True))
    runtime.seating.agree()
    client.post("/api/hand", json=HAND | {"cards": ["red", "bubble", "red", "red"]})
    assert score(client)["last_ruling"]["award"] == "plug"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("hand", HAND | {"has_set": True}),
        ("void", {}),
        ("undo", {}),
        ("call", {"call": "on"}),
        ("dispute", {}),
        ("countdown", {}),
        ("new-lights", {"so_far": 0}),
        ("new-game", {}),
    ],
)
def test_a_double_tap_counts_once(runtime, scorekeeper, client, path, body):
    rule(runtime, PLUG_FOR_NORTH, PLUG_FOR_NORTH)
    before, tap = scorekeeper.game, body | stamp(client)
    client.post(f"/api/{path}", json=tap)
    once = scorekeeper.game
    assert once is not before
    assert client.post(f"/api/{path}", json=tap).status_code in (200, 409)
    assert scorekeeper.game is once


def test_of_two_phones_that_answer_at_once_one_counts(runtime, scorekeeper, app, display, client):
    situations.question(runtime, display)
    revision, tap = scorekeeper.game.revision, {"round": 4} | stamp(client)

    def answer(choice):
        return app.test_client().post("/api/answer", json=tap | {"choice": choice}).status_code

    with ThreadPoolExecutor() as phones:
        assert sorted(phones.map(answer, (0, 1))) == [200, 409]
    assert scorekeeper.game.revision == revision + 1


def test_a_phone_that_slept_through_a_new_game_changes_neither(runtime, scorekeeper, client):
    client.post("/api/call", json={"call": "on"})
    old = stamp(client)
    runtime.game_night.new_game()
    assert client.post("/api/hand", json=HAND | {"has_set": True} | old).status_code == 409
    assert scorekeeper.game.revision == scorekeeper.load(old["game"]).revision == 0


def test_a_call_pressed_after_the_hand_answers_on_or_off(runtime, client):
    ask(runtime, Reason.NO_CALL, PLUG_FOR_NORTH, replace(PLUG_FOR_NORTH, call=Call.OFF), NoScore.PLAY_ON)
    client.post("/api/call", json={"call": "off"})
    assert (score(client)["round"], score(client)["teams"]["north-south"]) == (1, {"plugs": 0, "broken": 1})


def test_with_a_camera_the_countdown_leaves_the_deal_to_it(scorekeeper, status, display, client):
    status.watching = True
    client.post("/api/countdown")
    assert display.countdown
    assert not scorekeeper.game.rounds


def test_resuming_and_ending_practice(runtime, scorekeeper, practice, display, client):
    situations.resume(runtime, display)
    client.post("/api/resume")
    assert not scorekeeper.paused
    practice.begin(afresh=True)
    client.post("/api/end-practice")
    assert (score(client)["practice"], score(client)["round"]) == (False, 3)


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("call", '{"call": "out"}', "call"),
        ("call", "{", "JSON"),
        ("call", "[]", "object"),
        ("call", b"\xff", "JSON"),
        ("call/dismiss", "", "No call"),
        ("hand", '{"call": "on", "shown_by": "north"}', "all four"),
        ("hand", '{"call": "on", "shown_by": "north", "cards": ["red", "red", "red"]}', "all four"),
        ("hand", '{"call": "on", "shown_by": "north", "cards": ["red", "red", "red", "teal"]}', "this deck"),
        ("answer", '{"round": 7, "choice": 0}', "no round 7"),
        ("score/correct", '{"team": "east-west", "award": "plug", "count": 4}', "0 to 3"),
        ("undo", "", "nothing to undo"),
        ("replay/steer", '{"rate": 0}', "rate"),
        ("replay/steer", '{"position_s": NaN}', "position_s"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(scorekeeper, client, path, body, cause):
    response = client.post(f"/api/{path}", data=body, content_type="application/json")
    assert response.status_code == 400
    assert cause in response.json["error"]
    assert not scorekeeper.game.log


@pytest.mark.parametrize(("first", "second"), [("undo", "undo"), ("void", "void"), ("void", "undo")])
def test_two_phones_that_mend_one_mistake_count_once_though_the_second_has_redrawn(app, runtime, client, first, second):
    rule(runtime, PLUG_FOR_NORTH, PLUG_FOR_NORTH)

    def tap(path, screen, at_s):
        app.extensions["corrections"].clock = lambda: at_s
        return client.post(f"/api/{path}", json=stamp(client) | {"screen": screen}).status_code

    assert (tap(first, "one", 0), tap(second, "another", 0.6)) == (200, 409)
    assert score(client)["teams"]["north-south"]["plugs"] == 1
    assert (tap("undo", "one", 1), tap("redo", "another", 4)) == (200, 200)


def test_an_undo_acts_only_on_what_its_button_named(runtime, client):
    rule(runtime, PLUG_FOR_NORTH)
    tap = stamp(client) | {"named": score(client)["undo"]}
    client.post("/api/call", json={"call": "off"})
    assert client.post("/api/undo", json=tap).status_code == 409
    assert score(client)["call"] == "off"
