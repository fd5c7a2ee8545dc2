"""The highlights, the signals and the log of gestures."""

import json
import re

import av
import pytest

from referee.game import Call, Seat, actions
from referee.game import events as ev
from referee.replay import highlights
from referee.replay.lettering import writable
from tests.commands import referee
from tests.media.films import GREEN
from tests.replay.watching import on_the_tv, share_of, watch, words_on
from tests.server.review.review_games import HAND_AREA, YELLOWS, add, keep_clip, play_round


@pytest.fixture
def won(runtime, store):
    """North touches an ear just before each of three calls. The last is filmed."""
    for number in (1, 2, 3):
        t, thumbnail = 100 * number - 200, store.games.keep_thumbnail(1, b"a picture")
        add(
            runtime,
            ev.Dealt(t - 60, number, Seat.SOUTH),
            ev.Gesture(t + 0.3, number, Seat.NORTH, "touch_ear", t + 0.6, 0.9, thumbnail),
            ev.Called(t + 0.7, number, Call.ON),
            ev.Ruling(t + 2.5, number, YELLOWS, hand=ev.HandSeen(HAND_AREA, t + 1, t + 2)),
        )
    keep_clip(runtime, 3)


def first_real_picture_s(client, tmp_path):
    """In the filmed round, which comes after the title and two rounds that are told in words."""
    frames, has_sound = watch(client, "/review/1/highlights.mp4", tmp_path)
    assert has_sound
    return next((t - 0.6 for t, image in frames if share_of(GREEN, image[140:700:8, 24:844:8]) > 0.05), None)


def test_the_highlights_show_the_lead_up_to_a_call_only_after_a_reveal(client, won, tmp_path, monkeypatch):
    for still in ("TITLE_S", "RULING_S", "RESULT_S"):
        monkeypatch.setattr(highlights, still, 0.2)
    assert 2.2 < first_real_picture_s(client, tmp_path) < 2.8
    client.post("/api/reveal")
    client.post("/api/reveal/close")
    assert first_real_picture_s(client, tmp_path) < 0.2
    client.post("/review/1/3/dispute")
    assert first_real_picture_s(client, tmp_path) is None


def test_the_command_writes_h264_with_aac_even_for_a_game_with_no_clips(runtime, store, tmp_path):
    play_round(runtime)
    runtime.game_night.new_game()
    store.close()
    out = tmp_path / "film.mp4"
    run = referee("highlights", 1, "--out", out, "--data", store.folder, "--json")
    assert json.loads(run.stdout) == {"event": "highlights", "game": 1, "file": str(out), "signals": False}
    with av.open(out) as film:
        assert [stream.codec_context.name for stream in film.streams] == ["h264", "aac"]
    for game, name, cause in ((2, "a.mp4", "no ruled call"), (9, "a.mp4", "no game 9"), (1, "a.avi", "MP4")):
        run = referee("highlights", game, "--out", tmp_path / name, "--data", store.folder)
        assert run.returncode and cause in run.stderr and not (tmp_path / name).exists()


def test_a_name_that_the_font_cannot_write_gives_way_to_the_seat():
    names = writable(ev.Names({Seat.NORTH: "Łucja", Seat.SOUTH: "小明"}))
    assert names.team(Seat.NORTH.team) == "Łucja & South"


def test_the_gestures_are_logged_by_player_only_after_a_reveal(client, won):
    assert "Touching" not in client.get("/review/1").text
    assert {client.get(f"/review/1/{path}").status_code for path in ("gestures/1.jpg", "signals/north-south.mp4")} == {
        403
    }
    client.post("/api/reveal")
    assert re.search("North( Touching an ear Round .){3} East I saw none", words_on(client, "/review/1"))
    assert client.get("/review/1/gestures/1.jpg").data == b"a picture"


def test_an_earlier_games_signals_loop_on_the_tv_until_play_needs_it(runtime, client, stranger, won, tmp_path):
    runtime.game_night.new_game()
    runtime.begin_recording("the next evening", lambda: 0)
    client.post("/review/1/reveal")
    (url,) = on_the_tv(stranger, ".mp4")
    assert "The signals of game 1" in words_on(stranger) and len(watch(stranger, url, tmp_path)[0]) > 10
    runtime.scorekeeper.act(actions.deal)
    assert stranger.get(url).status_code == 404 and "Touching" not in stranger.get("/").text


def test_a_team_that_the_camera_could_not_see_is_said_to_be_out_of_the_picture(runtime, client, stranger, won):
    keep_clip(runtime, 3, table=((0.01, 0.33), (0.99, 0.33), (0.99, 0.67), (0.01, 0.67)))
    client.post("/api/reveal")
    assert "Out of the picture The camera could not see East or West." in words_on(stranger)
