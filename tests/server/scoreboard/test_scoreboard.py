"""The public routes: what they say, and what they must not."""

import re

import pytest

from referee.game import actions
from referee.game import events as ev
from referee.game.events import NoScore, Reading, Reason
from referee.game.rules import Call
from referee.game.seats import Seat
from referee.server.scoreboard.display import BEAT_S, Replay
from tests.server import situations
from tests.server.situations import PLUG_FOR_NORTH, SITUATIONS, add, ask, rule, signal_and_win

PAGES = ("/", "/tv/parts", "/api/score")


def everything_public(device):
    return [(response.text, response.headers.get("ETag")) for response in map(device.get, PAGES)]


def test_a_new_game_as_json(stranger):
    score = stranger.get("/api/score").json
    assert score["teams"] == {"north-south": {"plugs": 0, "broken": 0}, "east-west": {"plugs": 0, "broken": 0}}
    assert (score["winner"], score["dealer"], score["last_ruling"]) == (None, "south", None)


def test_a_finished_game_as_json(runtime, display, stranger):
    situations.winner(runtime, display)
    score = stranger.get("/api/score").json
    assert score["teams"] == {"north-south": {"plugs": 3, "broken": 0}, "east-west": {"plugs": 1, "broken": 1}}
    assert (score["winner"], score["provisional"]) == ("north-south", False)
    assert score["last_ruling"]["reason"] == "North had four red bulbs. The signal worked!"


@pytest.mark.parametrize("situation", SITUATIONS, ids=lambda situation: situation.__name__)
def test_every_situation_is_drawn_with_no_script_and_no_pairing_secret(
    runtime, store, display, client, stranger, situation
):
    situation(runtime, display)
    assert SITUATIONS[situation] in " ".join(re.sub("<[^>]*>", "", stranger.get("/").text).split())
    assert client.get("/control").status_code == 200
    assert store.settings.secret not in str(everything_public(stranger) + everything_public(client))


def test_a_poll_is_answered_in_full_only_after_a_change(status, stranger):
    seen = {"If-None-Match": stranger.get("/tv/parts").headers["ETag"]}
    assert stranger.get("/tv/parts", headers=seen).status_code == 304
    status.notices["hearing"] = "There is no microphone."
    assert "There is no microphone." in stranger.get("/tv/parts", headers=seen).text


def test_swaps_and_gestures_change_not_one_public_byte(runtime, display, stranger):
    situations.watching(runtime, display)
    before = everything_public(stranger)
    add(runtime, ev.Swap(5, 4, Seat.EAST, "pink", "blue", 4), ev.Gesture(6, 4, Seat.EAST, "touch_nose", 7, 0.9))
    assert everything_public(stranger) == before


def test_a_hand_that_was_only_inferred_is_not_shown(runtime, stranger):
    earlier = Reading(Call.ON, Seat.NORTH, False, ("red", "red", "red", "purple"))
    ask(runtime, Reason.LATE_SWAP, PLUG_FOR_NORTH, earlier, NoScore.REPLAY)
    public = str(everything_public(stranger))
    assert "Judge the hand before it" in public
    assert "purple" not in public


def test_signals_are_public_only_between_the_reveal_and_the_games_reopening(
    runtime, store, scorekeeper, client, stranger
):
    unrelated = store.games.keep_thumbnail(scorekeeper.game_id, b"a gesture that was no signal")
    picture = f"/tv/signals/{signal_and_win(runtime)[0]}.jpg"

    def assert_secret():
        assert not re.search(r"touch_ear|Touching|tv/signals", str(everything_public(stranger)))
        assert stranger.get(picture).status_code == 404

    assert_secret()
    client.post("/api/reveal")
    assert stranger.get("/api/score").json["signals"] == {"north-south": "touch_ear", "east-west": None}
    assert all(text in stranger.get("/").text for text in (picture, "Touching an ear", "Too few calls to tell"))
    assert stranger.get(picture).data.startswith(b"\xff\xd8")
    assert stranger.get(f"/tv/signals/{unrelated}.jpg").status_code == 404
    client.post("/api/undo")
    assert_secret()


def test_a_dispute_takes_the_signals_off_the_tv_and_upholding_does_not_bring_them_back(runtime, client, stranger):
    signal_and_win(runtime)
    client.post("/api/reveal")
    assert "Touching an ear" in stranger.get("/").text
    for path, body in (("/api/dispute", {}), ("/review/1/3/end", {"finding": "upheld"})):
        assert client.post(path, json=body).status_code == 200
        assert not re.search(r"touch_ear|Touching|tv/signals", str(everything_public(stranger)))


def test_an_unsure_call_is_not_shown_as_a_call(runtime, display, client, stranger):
    situations.unsure_call(runtime, display)
    assert "Lights off" not in stranger.get("/").text and "<h2>Was that a call?" in client.get("/control").text


def test_signals_cannot_be_revealed_in_mid_game(runtime, client):
    rule(runtime, PLUG_FOR_NORTH)
    assert "stay secret" in client.post("/api/reveal").json["error"]


@pytest.fixture
def thrown(display, stranger, tmp_path):
    """The address of a file that is on the TV."""
    (tmp_path / "replay.mp4").write_bytes(b"0123456789")
    display.show(Replay(tmp_path / "replay.mp4", "Round 1"))
    return re.search(r'<video src="([^"]+)"', stranger.get("/").text)[1]


def test_a_thrown_replay_is_served_in_ranges_until_it_is_taken_down(client, stranger, thrown):
    with stranger.get(thrown, headers={"Range": "bytes=2-4"}) as part:
        assert (part.status_code, part.data) == (206, b"234")
    assert stranger.get("/tv/replay/another.mp4").status_code == 404
    client.post("/api/replay/close")
    assert stranger.get(thrown).status_code == 404
    late = stranger.get(thrown, headers={"Referer": "http://localhost/"})
    assert (late.status_code, late.data) == (204, b""), "the TV's own page has only not yet heard"
    assert "No replay" in client.post("/api/replay/steer", json={"playing": True}).json["error"]


def test_a_replay_makes_way_for_the_next_deal(scorekeeper, stranger, thrown):
    scorekeeper.act(actions.deal)
    assert stranger.get(thrown).status_code == 404


def test_a_replay_whose_file_is_deleted_leaves_the_tv(stranger, thrown, tmp_path):
    (tmp_path / "replay.mp4").unlink()
    assert "<video" not in stranger.get("/").text
    assert stranger.get(thrown).status_code == 404


def test_the_countdown_runs_once_however_often_it_is_asked_for(display):
    seen = []
    for beat in range(4):
        display.clock = lambda beat=beat: beat * BEAT_S
        display.count_down()
        seen.append(display.countdown)
    display.clock = lambda: 4 * BEAT_S
    assert [*seen, display.countdown] == ["3", "2", "1", "Go!", None]
