"""Judging an uploaded video, with the real background processes."""

import time
from unittest.mock import Mock

import cv2
import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from referee.cards.boxes import Box
from referee.cards.deck.teaching import Specimen
from referee.pipeline import background
from referee.pipeline.film import MAX_FILM_GB, Step
from referee.pipeline.film_work import Survey
from referee.server.app import create_app
from referee.table.geometry import Table
from tests.browser import PHONE
from tests.media.films import film
from tests.pipeline.first_round import CALL_S, ENDS_S, RATE_HZ, RULED, SIZE_WH, outcomes, picture_at

SLOW_MS = 90_000


@pytest.fixture(autouse=True)
def _usual_priority(monkeypatch):
    """At low priority, a busy machine would take ten times as long."""
    monkeypatch.setattr(background, "LOW_PRIORITY", psutil.Process().nice())


def begin(client, name="évening.mp4", size=10):
    return client.post("/review/video", json={"name": name, "size": size})


def send(client, film_id, offset, piece):
    return client.post(f"/review/video/{film_id}/from/{offset}", data=piece).json


def test_a_new_user_sends_a_video_from_a_phone_marks_the_call_and_gets_the_ruling(store, server, open_page, tmp_path):
    video = film(
        tmp_path / "a.mp4", paint=picture_at, size_wh=SIZE_WH, sound=None, times=np.arange(0, ENDS_S, 1 / RATE_HZ)
    )
    store.change_settings(gestures=False)
    page = open_page(f"{server.url}review", size=PHONE)
    page.get_by_role("link", name="Judge a video").click()
    page.get_by_label("Choose a video").set_input_files(video)
    expect(page.get_by_text("Is this your table?")).to_be_visible(timeout=SLOW_MS)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.get_by_label("Place in the video").fill(str(CALL_S))
    page.get_by_role("button", name="Mark “Lights on!”").click()
    page.reload()
    expect(page.locator(".marked li")).to_have_count(1)
    for number, select in enumerate(page.locator(".groups select").all()):
        page.evaluate(f"() => {{ window.prompt = () => 'Kind {number}'; }}")
        select.select_option(label="another name…")
    page.get_by_role("button", name="Judge it").click()
    page.get_by_role("link", name="See its rounds").click(timeout=SLOW_MS)
    page.get_by_role("link", name="Round 1").click()
    page.wait_for_selector("#player.wide.ready")
    ((call, _, cards),) = outcomes(store.games.load(2))
    assert (call, len(cards), len(set(cards)), cards[0][:4]) == (RULED[0][0], 4, 1, "kind")
    assert not list(store.folder.glob("films/*"))
    store.delete_game(2)
    page.goto(f"{server.url}review/video")
    expect(page.get_by_text("have since been deleted")).to_be_visible()


def test_an_upload_carries_on_where_it_stopped_and_a_bad_one_is_named_and_deleted(store, client):
    film_id = begin(client).json["id"]
    assert [send(client, film_id, 0, b"not a")["received"] for _ in range(2)] == [5, 5]
    assert "busy with évening.mp4" in begin(client, "other.mp4").json["error"]
    assert (begin(client).json["id"], begin(client).json["received"]) == (film_id, 5)
    assert "more than" in send(client, film_id, 5, b" video!")["error"]
    send(client, film_id, 5, b" film")
    while client.get("/review/video/state").json["step"] != "failed":
        time.sleep(0.1)
    assert "évening.mp4 is not a video" in client.get("/review/video").text
    assert not list(store.folder.glob("films/*")) and begin(client, "other.mp4").status_code == 200


@pytest.mark.parametrize(("size", "cause"), [(0, "empty"), (MAX_FILM_GB * 10**9 + 1, f"over {MAX_FILM_GB} GB")])
def test_a_size_past_the_limits_is_refused_before_anything_is_sent(client, size, cause):
    assert cause in begin(client, size=size).json["error"]


def test_cancelling_ends_the_work_and_leaves_nothing(store, client):
    film_id = begin(client).json["id"]
    send(client, film_id, 0, b"0123456789")
    assert client.post(f"/review/video/{film_id}/cancel").status_code == 200
    assert not [child for child in psutil.Process().children() if "spawn_main" in " ".join(child.cmdline())]
    assert (list(store.folder.glob("films/*")), client.get("/review/video/state").json) == ([], {})
    assert "cancelled" in send(client, film_id, 0, b"0")["error"]


def test_a_copy_left_by_a_crash_is_deleted_at_the_next_start(runtime, store, equipment, client):
    send(client, begin(client).json["id"], 0, b"01234")
    create_app(runtime, equipment)
    assert not list(store.folder.glob("films/*"))


def test_stopping_or_looking_again_keeps_what_was_marked(client, monkeypatch):
    started = []
    monkeypatch.setattr(
        "referee.pipeline.film.Background", lambda _, done, failed: started.append(done) or Mock(progress=0)
    )
    table, patch = Table.whole_picture((64, 36)), np.zeros((64, 48, 3), np.uint8)
    groups = [[Specimen(Box(0, 0, 1, 1, 0), patch, name)] for name in ("red", "blue")]
    film_id = begin(client).json["id"]
    send(client, film_id, 0, b"0123456789")
    started[-1](Survey(9, False, table, groups))
    form = {"table": table.model_dump(mode="json"), "names": ["robin", "blue"], "calls": [[2.5, "off"]]}
    for step in ("judge", "stop"):
        assert client.post(f"/review/video/{film_id}/{step}", json=form).status_code == 200
    assert "<option selected>robin" in client.get("/review/video").text
    client.post(f"/review/video/{film_id}/survey", json=form)
    started[-1](Survey(9, False, table, groups))
    page = client.get("/review/video").text
    assert '[[2.5, "off"]]' in page and "<option selected>red" in page and "robin" not in page


def test_a_small_upright_video_is_shown_with_its_row_dealt_and_called_too_small(server, open_page, tmp_path):
    room = np.random.default_rng(0).integers(60, 200, (48, 36, 3), np.uint8).repeat(10, axis=0).repeat(10, axis=1)
    dealt = cv2.rectangle(room.copy(), (150, 220), (210, 260), (255, 255, 255), -1)
    paint = lambda t, _: dealt if t else room  # noqa: E731
    video = film(tmp_path / "a.mp4", paint=paint, size_wh=(360, 480), sound=None, times=[0, 1, 2])
    sent = server.app.extensions["film"].begin(server.app.extensions["referee"].runtime.store, "a.mp4", 1)
    sent.video, sent.step = video, Step.CHECKING
    sent.survey = Survey(2, False, Table.whole_picture((360, 480)), [], dealt_at_s=1)
    page = open_page(f"{server.url}review/video", size=PHONE)
    expect(page.get_by_text("too small for me to read")).to_be_visible()
    middle = "(canvas) => canvas.getContext('2d').getImageData(180, 240, 1, 1).data[0] > 240"
    picture = page.get_by_label("A picture from the video")
    page.wait_for_function(middle, arg=picture.element_handle())
    assert picture.bounding_box()["width"] > 250
