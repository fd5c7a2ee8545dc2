"""Chromium as the phone, with the demo's first call for its camera and microphone.

It reaches this computer over loopback, but by a name, so that it counts as another device and HTTP is not secure.
"""

import re
import wave
from html import unescape
from itertools import takewhile

import cv2
import numpy as np
import pytest
from flask import request
from playwright.sync_api import expect, sync_playwright

from referee.assets import DEMO
from referee.game import Call, Seat, Team
from referee.media.decode.recording import Recording
from referee.media.frames import SAMPLE_RATE_HZ
from referee.pipeline.equipment import Equipment, EquipmentOptions
from referee.server.serve import Server
from tests.browser import PHONE, launch
from tests.hearing.speech import speech_model
from tests.media.films import frames_of, sounds_of
from tests.server.setup.setup_family import PATIENCE_MS, wait_until

HOST = "laptop.test"
START_S, END_S = 14, 22  # the last swap, "Lights on!", and north's four yellow bulbs
SIZE_WH, RATE_HZ = (1280, 720), 7.5

# Chromium on a server has neither a battery nor a screen to keep on.
PHONE_PARTS = """
    navigator.getBattery = async () => ({ level: 0.1, charging: false });
    window.locks = [];
    Object.defineProperty(navigator, "wakeLock", { value: { request: async () => {
        locks.push({ released: false, release() { this.released = true; } });
        return locks.at(-1);
    } } });
"""


@pytest.fixture
def browser(tmp_path):
    with Recording(DEMO / "game.mp4") as game, (tmp_path / "camera.y4m").open("wb") as video:
        items = [item for item in takewhile(lambda item: item.t < END_S, game) if item.t >= START_S]
        video.write(b"YUV4MPEG2 W%d H%d F%d:2 Ip A1:1 C420\n" % (*SIZE_WH, 2 * RATE_HZ))
        for frame in frames_of(items)[::2]:
            picture = cv2.resize(frame.image, SIZE_WH, interpolation=cv2.INTER_AREA)
            video.write(b"FRAME\n" + cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420).tobytes())
    with wave.open(str(tmp_path / "microphone.wav"), "wb") as sound:
        sound.setparams((1, 2, SAMPLE_RATE_HZ, 0, "NONE", ""))
        sound.writeframes((np.concatenate([each.samples for each in sounds_of(items)]) * 32767).astype("<i2"))
    del items
    with sync_playwright() as playwright:
        chromium = launch(
            playwright,
            "--use-fake-device-for-media-stream",
            "--use-fake-ui-for-media-stream",
            f"--use-file-for-fake-video-capture={tmp_path / 'camera.y4m'}",
            f"--use-file-for-fake-audio-capture={tmp_path / 'microphone.wav'}",
            f"--host-resolver-rules=MAP {HOST} 127.0.0.1",
            "--no-proxy-server",
        )
        yield chromium
        chromium.close()
    (tmp_path / "camera.y4m").unlink()


@pytest.fixture
def equipment(runtime, demo_table, demo_deck, monkeypatch):
    monkeypatch.setattr("referee.server.network.lan_addresses", lambda: [HOST])
    monkeypatch.setattr("referee.server.access.is_loopback", lambda _: not request.host.startswith(HOST))
    runtime.store.change_settings(gestures=False)
    model = speech_model()
    equipment = Equipment(runtime, EquipmentOptions(demo_table, demo_deck, speech_model=lambda: model))
    yield equipment
    equipment.stop()


def see(page, text):
    expect(page.get_by_text(text)).to_be_visible(timeout=PATIENCE_MS)


def test_a_phone_is_the_camera_and_microphone_for_a_round_and_comes_back_by_itself(
    runtime, scorekeeper, equipment, server, open_page
):
    laptop = server.app.test_client()
    laptop.post("/api/lan", json={"on": True})
    link = unescape(re.search(r'href="(.*?)"', laptop.get("/pairing?to=camera").text)[1])
    phone = open_page(link, PHONE, expected=("net::ERR_", "409"), ignore_https_errors=True, has_touch=True)
    phone.add_init_script(PHONE_PARTS)
    see(phone, "the connection is not private")
    phone.get_by_role("link", name="Continue").tap()
    phone.get_by_role("button", name="Start the camera").tap()
    see(phone, "The referee is watching")
    see(phone, "battery is low")
    assert phone.url == f"https://{HOST}:{server.network.secure_port}/camera"

    def is_ruled():
        """The film is a loop, so a pass that a busy computer saw too little of is tried again."""
        round_ = scorekeeper.game.open_round
        if round_ and round_.question:
            runtime.game_night.new_game(leave=True)
        return scorekeeper.game.score.plugs(Team.NORTH_SOUTH)

    wait_until(is_ruled)
    ruled = next(round_ for round_ in scorekeeper.game.rounds if round_.reading)
    assert (ruled.reading.call, ruled.reading.shown_by, ruled.reading.cards) == (Call.ON, Seat.NORTH, ("yellow",) * 4)
    assert ruled.calls and equipment.sound.name == "the phone"

    # The phone loses its camera and its wake lock, as in a telephone call, while the referee is started again.
    server.stop()
    equipment.stop()
    phone.evaluate("document.querySelector('video').srcObject.getVideoTracks()[0].stop(); locks[0].release()")
    equipment.watch(runtime.store.settings.source)
    again = Server(runtime, equipment, server.network.port, lan=True)
    again.start()
    try:
        wait_until(lambda: equipment.frame_rate)
        assert phone.evaluate("locks.map((lock) => lock.released)") == [True, False]
        again.app.test_client().post("/setup/camera", json={"source": None})
        see(phone, "no longer using this phone")
    finally:
        again.stop()
