"""The phone's page, and what it posts. Like every private route, these are for paired devices only."""

from __future__ import annotations

from typing import Annotated

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import Field, StringConstraints, TypeAdapter, ValidationError

from referee.errors import RefereeError
from referee.media.capture.phone import PHONE, Batch, OtherPhoneError, PhoneFeed
from referee.server.cameras import change_camera
from referee.server.context import equipment, network, settings, status
from referee.server.forms import Form, parse

LOW_BATTERY_PERCENT = 20  # filming takes about a fifth of a battery in half an hour

blueprint = Blueprint("phone_camera", __name__, url_prefix="/camera")

_Seconds = Annotated[float, Field(ge=0, le=1e8, allow_inf_nan=False)]
_SECONDS = TypeAdapter[float](_Seconds)


class Sender(Form):
    sender: Annotated[str, StringConstraints(min_length=1, max_length=64)]


class Start(Sender):
    resumes: str | None = None
    """The sender that the page was before it reloaded. Nobody has tapped, so it may not displace another camera."""


class Post(Sender):
    """The fields of a post. Its files are each a `picture` or a `sound`, with a time for a name."""

    sent_at: _Seconds
    rate_hz: int = Field(48_000, ge=8000, le=192_000)
    battery_percent: int | None = Field(None, ge=0, le=100, description="left out while charging, or if unknown")


@blueprint.get("")
def page() -> str:
    return render_template("camera.html", secure_link=network().secure_camera_url(request.host, settings().secret))


@blueprint.post("/start")
def start() -> ResponseReturnValue:
    """Make the sender the camera, in place of any other."""
    start = parse(Start)
    if not (start.resumes or isinstance(equipment().source, PhoneFeed)):
        change_camera(PHONE)
    _feed().hand_over(start.sender, only_from=start.resumes)
    return {}


@blueprint.post("/send")
def receive() -> ResponseReturnValue:
    try:
        post = Post.model_validate(request.form.to_dict())
        batch = Batch(post.sender, post.sent_at, _timed_files("picture"), _timed_files("sound"), post.rate_hz)
    except ValidationError as error:
        raise RefereeError("That is not what the camera page sends. Load the page again.") from error
    _feed().receive(batch)
    is_low = post.battery_percent is not None and post.battery_percent <= LOW_BATTERY_PERCENT
    warning = "The camera phone's battery is low. Plug it in." if is_low else None
    status().notice("battery", warning)
    return {"warning": warning, "listening": settings().listen}


@blueprint.errorhandler(OtherPhoneError)
def _taken_over(error: OtherPhoneError) -> ResponseReturnValue:
    return {"error": str(error)}, 409


def _feed() -> PhoneFeed:
    source = equipment().source
    return source if isinstance(source, PhoneFeed) else abort(409, "The referee is no longer using this phone.")


def _timed_files(field: str) -> list[tuple[float, bytes]]:
    return [(_SECONDS.validate_python(file.filename), file.read()) for file in request.files.getlist(field)]
