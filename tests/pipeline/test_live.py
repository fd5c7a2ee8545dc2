"""Live play, with real threads, on a stream from loopback."""

import time

import numpy as np
import pytest
from playwright.sync_api import expect

from referee.game import Call, actions
from referee.game.events import Gap
from referee.media.capture.phone import Batch, PhoneFeed
from referee.media.decode.pictures import encode_jpeg
from referee.pipeline.equipment import Equipment, EquipmentOptions
from referee.pipeline.player_stage import PlayerStage
from referee.pipeline.table_stage import TableStage
from referee.server.serve import Server
from tests.browser import PHONE, browser, open_page  # noqa: F401
from tests.media.capture.portaudio import PortAudio
from tests.media.films import film
from tests.pipeline.first_round import CALL_S, CALLS, ENDS_S, RATE_HZ, RULED, SIZE_WH, outcomes, picture_at
from tests.pipeline.waiting import until
from tests.streams import MjpegServer


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path, times = tmp_path_factory.mktemp("equipment") / "round.mp4", np.arange(0, ENDS_S, 1 / RATE_HZ)
    return film(path, paint=picture_at, size_wh=SIZE_WH, sound=None, times=times)


@pytest.fixture
def phone(video):
    """Paused just before the call."""
    with MjpegServer(video) as server:
        server.seek(CALL_S)
        yield server


@pytest.fixture
def equipment(runtime, scorekeeper, phone, demo_table, demo_deck):
    equipment = Equipment(runtime, EquipmentOptions(demo_table, demo_deck, speech_model=None))
    equipment.watch(phone.url)
    until(lambda: scorekeeper.game.playing)
    yield equipment
    equipment.stop()


def finish_the_round(runtime, phone):
    runtime.scorekeeper.act(lambda game, t: actions.call(game, t, CALLS[0][1]))
    phone.play()
    until(lambda: not runtime.scorekeeper.game.playing)
    assert outcomes(runtime.scorekeeper.game) == RULED


def test_a_call_pressed_on_a_phone_is_ruled_on_the_tv_and_leaves_a_clip(
    runtime,
    store,
    scorekeeper,
    equipment,
    phone,
    open_page,  # noqa: F811
):
    server = Server(runtime, equipment, port=0)
    server.start()
    tv, control = open_page(server.url), open_page(server.url + "control", PHONE)
    control.get_by_role("button", name=f"Lights {CALLS[0][1]}!").click()
    until(lambda: scorekeeper.game.round.calls)
    phone.play()
    expect(tv.locator("body")).to_contain_text(f"{RULED[0][1].title()} had")
    until(lambda: store.clips.of_game(scorekeeper.game_id))
    tv.close()
    control.close()
    server.stop()
    assert outcomes(scorekeeper.game) == RULED


@pytest.mark.parametrize("fault", ["freeze", "drop"])
def test_a_lost_picture_is_said_and_logged_and_play_resumes_by_itself(
    runtime, scorekeeper, status, equipment, phone, fault
):
    getattr(phone, fault)()
    until(lambda: status.trouble)
    phone.resize((1600, 900))
    phone.recover()
    until(lambda: any(isinstance(event, Gap) for event in scorekeeper.game.log))
    finish_the_round(runtime, phone)


def test_a_phone_that_turns_goes_on_being_judged(runtime, store, scorekeeper, demo_table, demo_deck):
    store.change_settings(gestures=False)
    equipment, feed = Equipment(runtime, EquipmentOptions(demo_table, demo_deck, CALLS, None)), PhoneFeed()
    feed.now = lambda: now_s
    now_s = 0
    equipment.watch(feed)
    try:
        for now_s in np.arange(CALL_S - 1.5, ENDS_S, 2 / RATE_HZ).tolist():
            picture = np.rot90(picture_at(now_s), -1 if now_s > CALL_S else 0)
            feed.receive(Batch("phone", now_s, [(now_s, encode_jpeg(np.ascontiguousarray(picture)))], [], 48_000))
            until(lambda sent_s=now_s: equipment._pipeline._judged_t > sent_s - 0.01)
    finally:
        equipment.stop()
    assert outcomes(scorekeeper.game) == RULED


def test_a_crashed_worker_is_said_and_starts_again(runtime, status, equipment, phone, monkeypatch, logged_errors):
    see, looks = TableStage.see, []

    def crashing_once(*arguments):
        looks.append(arguments)
        return see(*arguments) if len(looks) > 1 else 1 / 0

    monkeypatch.setattr(TableStage, "see", crashing_once)
    until(lambda: len(looks) > 10)
    assert "start again" in status.notices["cards"] and logged_errors.pop()
    finish_the_round(runtime, phone)


def test_when_the_cards_lag_the_players_are_dropped_first(status, equipment, monkeypatch):
    see, looks_at_players = TableStage.see, []
    monkeypatch.setattr(TableStage, "see", lambda *arguments: time.sleep(0.3) or see(*arguments))
    until(lambda: equipment.lag_s > 1)
    monkeypatch.setattr(PlayerStage, "see", lambda *arguments: looks_at_players.append(arguments))
    dropped = status.dropped["frames of the players"]
    until(lambda: status.dropped["frames of the players"] > dropped + 2)
    assert looks_at_players == []


def test_a_dispute_with_no_call_saves_what_just_happened(store, scorekeeper, equipment):
    scorekeeper.act(actions.dispute)
    until(lambda: store.clips.of_game(scorekeeper.game_id))
    (clip,) = store.clips.of_game(scorekeeper.game_id).values()
    assert (clip.start < clip.moment, clip.hands) == (True, ())


def test_with_no_microphone_one_line_says_so_and_buttons_work(runtime, scorekeeper, status, phone, monkeypatch):
    PortAudio(monkeypatch).plugged_in.clear()
    equipment = Equipment(runtime, EquipmentOptions())
    equipment.watch(phone.url)
    until(lambda: "hearing" in status.notices)
    notice = status.notices["hearing"]
    scorekeeper.act(lambda game, t: actions.call(game, t, Call.ON))
    equipment.stop()
    assert ("buttons" in notice, len(scorekeeper.game.round.calls)) == (True, 1)
