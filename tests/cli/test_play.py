import json
import os
import re
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from functools import partial
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest

from referee.cli.play import play
from referee.game import Call, Reading, Seat, Team, actions
from referee.pipeline.runtime import Runtime
from referee.store.folder import Store
from referee.store.games import Origin
from tests.commands import REFEREE, referee, refusal
from tests.server.setup.setup_family import still_camera, wait_until
from tests.streams import MjpegServer


@contextmanager
def serving(*arguments):
    """Yields a function that fetches north-south's and east-west's cards."""
    command = [*REFEREE, *map(str, arguments), "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | {"HF_HUB_OFFLINE": "1"}) as run:
        try:
            url = next(found[0] for line in run.stdout if (found := re.search(r"http://\S+/", line)))
            yield lambda: json.load(build_opener(ProxyHandler({})).open(url + "api/score"))["teams"]
        finally:
            run.terminate()


def with_a_plug(folder):
    with Store(folder) as store:
        Runtime(store, Origin.PLAY).scorekeeper.act(
            lambda game, t: actions.rule_by_hand(game, t, Reading(Call.ON, Seat.NORTH, True))
        )
    return folder


def test_the_demo_rules_its_first_round():
    with serving("demo") as score:
        deadline = time.monotonic() + 120
        while not any(team["plugs"] + team["broken"] for team in score().values()) and time.monotonic() < deadline:
            time.sleep(0.2)
        assert score()["north-south"]["plugs"] == 1


def test_play_resumes_the_unfinished_game(tmp_path):
    with serving("play", "--no-camera", "--data", with_a_plug(tmp_path)) as score:
        assert score()["north-south"]["plugs"] == 1


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="Windows has no SIGHUP")
def test_closing_the_terminal_leaves_no_uploaded_film(tmp_path):
    command = [*REFEREE, "play", "--no-camera", "--data", str(tmp_path), "--port", "0", "--no-browser"]
    as_in_a_terminal = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=as_in_a_terminal) as run:
        try:
            url = re.search(r"http://\S+/", run.stdout.readline())[0]
            build_opener(ProxyHandler({})).open(url + "review/video", b'{"name": "film.mp4", "size": 9}').close()
            assert list((tmp_path / "films").iterdir())
        finally:
            run.send_signal(signal.SIGHUP)
    assert (run.returncode, list((tmp_path / "films").iterdir())) == (0, [])


def test_a_busy_port_and_a_missing_camera_each_get_one_line_and_lose_nothing(tmp_path):
    command = ["play", "--no-browser", "--data", with_a_plug(tmp_path)]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in refusal(referee(*command, "--no-camera", "--port", taken.getsockname()[1]))
    assert "camera 99" in refusal(referee(*command, "--source", "99", "--port", 0)).lower()
    with Store(tmp_path) as store:
        assert Runtime(store, Origin.PLAY).scorekeeper.game.score.plugs(Team.NORTH_SOUTH) == 1


def test_a_saved_stream_that_starts_late_is_shown_and_taken_up_while_the_laptop_stays_awake(
    tmp_path, monkeypatch, capsys
):
    awake = []

    @contextmanager
    def presenting(on_fail):
        awake.append(on_fail)
        yield
        awake.clear()

    def evening():
        url = re.search(r"http://\S+/", capsys.readouterr().out)[0]
        fetch = build_opener(ProxyHandler({})).open
        assert awake == ["pass"] and f'value="{phone.url}"' in fetch(url + "setup").read().decode()
        phone.recover()
        wait_until(lambda: fetch(url + "setup/picture.jpg").status == 200)
        raise KeyboardInterrupt

    monkeypatch.setattr("wakepy.keep.presenting", presenting)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("referee.media.capture.main_thread.serve", evening)
    with MjpegServer(still_camera(tmp_path, np.full((180, 320, 3), 150, np.uint8))) as phone:
        phone.drop()
        with Store(tmp_path / "data") as store:
            store.change_settings(source=phone.url, listen=False, gestures=False)
        play(data=tmp_path / "data", port=0, no_browser=True)
    assert not awake


def test_a_mistyped_option_gets_one_line():
    assert "--no-camra" in refusal(referee("play", "--no-camra"))
