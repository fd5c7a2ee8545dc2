"""What the phone's page posts, and who may post it."""

from io import BytesIO

import numpy as np
import pytest

from referee.media.decode.pictures import encode_jpeg
from referee.pipeline.equipment import Equipment, EquipmentOptions
from tests.server.setup.setup_family import wait_for_picture

JPEG = encode_jpeg(np.full((180, 320, 3), 150, np.uint8))


@pytest.fixture
def equipment(runtime):
    equipment = Equipment(runtime, EquipmentOptions(speech_model=None))
    yield equipment
    equipment.stop()


def send(device, sender="kitchen", taken="1.5", **fields):
    form = {"sender": sender, "sent_at": 2, "picture": (BytesIO(JPEG), taken), "sound": (BytesIO(b"odd"), "1.5")}
    return device.post("/camera/send", data=form | fields)


def test_only_a_paired_phone_may_send_and_starting_makes_it_the_remembered_camera(store, client, stranger):
    client.post("/setup/camera", json={"source": "phone"})
    assert send(stranger).status_code == stranger.post("/camera/start", json={"sender": "hall"}).status_code == 403
    client.post("/setup/camera", json={"source": None})

    assert stranger.get("/pair", query_string={"key": store.settings.secret, "to": "camera"}).location == "/camera"
    assert send(stranger).status_code == 409
    stranger.post("/camera/start", json={"sender": "kitchen"})
    assert send(stranger).json == {"warning": None, "listening": True}
    wait_for_picture(client)
    assert store.settings.source == "phone"


def test_the_phone_that_was_the_camera_is_told_when_another_takes_over(client):
    for sender in ("kitchen", "hall"):
        client.post("/camera/start", json={"sender": sender})
    assert (send(client, "kitchen").status_code, send(client, "hall").status_code) == (409, 200)


def test_a_page_that_reloads_carries_on_but_displaces_no_other_camera(client):
    def resume():
        return client.post("/camera/start", json={"sender": "kitchen again", "resumes": "kitchen"}).status_code

    assert resume() == 409
    client.post("/camera/start", json={"sender": "hall"})
    assert resume() == 409
    client.post("/camera/start", json={"sender": "kitchen"})
    assert resume() == send(client, "kitchen again").status_code == 200


def test_a_low_battery_is_on_the_phone_and_the_tv_until_it_is_charging(client):
    client.post("/camera/start", json={"sender": "kitchen"})
    warning = send(client, battery_percent=12).json["warning"]
    assert "battery is low" in warning and warning in client.get("/api/score").json["notices"]
    send(client)
    assert warning not in client.get("/api/score").json["notices"]


@pytest.mark.parametrize("change", [{"taken": "nan"}, {"taken": "blob"}, {"sent_at": "1e99"}, {"rate_hz": 0}])
def test_a_post_that_makes_no_sense_is_refused_and_the_next_is_taken(client, change):
    client.post("/camera/start", json={"sender": "kitchen"})
    assert (send(client, **change).status_code, send(client).status_code) == (400, 200)
