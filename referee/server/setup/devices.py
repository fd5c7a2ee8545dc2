"""Set-up's routes for the camera and the microphone."""

from __future__ import annotations

from base64 import b64encode
from typing import Annotated

from flask import Blueprint, Response
from flask.typing import ResponseReturnValue
from pydantic import StringConstraints

from referee.errors import RefereeError
from referee.media.capture.camera import list_cameras
from referee.media.capture.microphone import list_microphones
from referee.media.capture.source import NAMED_CAMERA
from referee.media.capture.stream import masked_address
from referee.media.decode.pictures import encode_jpeg
from referee.media.frames import Image
from referee.server.cameras import change_camera
from referee.server.context import equipment, settings, store
from referee.server.forms import Form, parse
from referee.server.pairing import Switch

PICTURE_WIDTH_PX = 1280  # enough to put a corner within a finger's width on the table

blueprint = Blueprint("devices", __name__)

_DeviceName = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]


class CameraChoice(Form):
    source: _DeviceName | None


class MicrophoneChoice(Form):
    name: _DeviceName | None


@blueprint.get("/picture.jpg")
def picture() -> ResponseReturnValue:
    image = equipment().picture()
    return ("", 204) if image is None else Response(encode_jpeg(image, PICTURE_WIDTH_PX), mimetype="image/jpeg")


@blueprint.post("/cameras")
def cameras() -> ResponseReturnValue:
    """A post, because looking switches every camera on for a moment."""
    return [
        {
            "source": NAMED_CAMERA + camera.name,
            "name": camera.name,
            "picture": camera.jpeg and data_url(camera.jpeg),
            "problem": camera.problem,
        }
        for camera in list_cameras(in_use=equipment().source_name)
    ]


@blueprint.post("/camera")
def choose_camera() -> ResponseReturnValue:
    source, address = parse(CameraChoice).source, settings().stream_address
    change_camera(address if address and source == masked_address(address) else source)
    return {}


@blueprint.post("/gestures")
def watch_gestures() -> ResponseReturnValue:
    store().change_settings(gestures=parse(Switch).on)
    return {}


@blueprint.post("/microphones")
def microphones() -> ResponseReturnValue:
    """A post, because looking interrupts the microphone for a moment."""
    return list_microphones()


@blueprint.post("/microphone")
def choose_microphone() -> ResponseReturnValue:
    store().change_settings(microphone=parse(MicrophoneChoice).name or None)
    equipment().set_listening(True)
    return {}


@blueprint.post("/listening")
def listen() -> ResponseReturnValue:
    equipment().set_listening(parse(Switch).on)
    return {}


def require_picture() -> Image:
    image = equipment().picture()
    if image is None:
        raise RefereeError("The camera is giving no picture. Check it, or choose another.")
    return image


def data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"
