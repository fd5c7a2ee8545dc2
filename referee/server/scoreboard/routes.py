"""The TV's page and the score as JSON. Everything here is public."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from flask import Blueprint, Response, abort, render_template, send_file
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue

from referee.server.access import public
from referee.server.context import Parts, display, store
from referee.server.review.replay import video_path
from referee.server.scoreboard.display import Replay
from referee.server.scoreboard.drawing import board, drawn, polled

blueprint = Blueprint("scoreboard", __name__)


@blueprint.record_once
def _install(state: BlueprintSetupState) -> None:
    parts: Parts = state.app.extensions["referee"]
    parts.display.on_sound = partial(parts.runtime.own_sound.lasts, "replay")


@blueprint.get("/")
@public
def page() -> str:
    return render_template("tv.html", parts=drawn("tv-parts.html"))


@blueprint.get("/tv/parts")
@public
def parts() -> Response:
    return polled("tv-parts.html")


@blueprint.get("/api/score")
@public
def score() -> ResponseReturnValue:
    return board().as_json()


@blueprint.get("/tv/signals/<int:number>.jpg")
@public
def signal_picture(number: int) -> Response:
    """Only the pictures on the TV, and only while the signals are revealed."""
    now = board()
    shown = {seen.thumbnail for signal in now.signals.values() if signal for seen in signal.before_calls}
    jpeg = store().games.thumbnail(now.game_id, number) if number in shown else None
    if jpeg is None:
        abort(404, "That picture is not on the TV.")
    return Response(jpeg, mimetype="image/jpeg")


@blueprint.get("/tv/winning-call.mp4")
@public
def winning_call() -> Response:
    """Only the centre and the shown hand, and only while the settled game is on the TV."""
    shown = board().winning_call or abort(404, "No winning call is on the TV.")
    return _video(video_path(store().clips, shown.clip, wide=False))


@blueprint.get("/tv/replay/<token>.mp4")
@public
def replay(token: str) -> Response:
    return _video(_shown_replay(token).path)


@blueprint.get("/tv/replay/<token>.json")
@public
def replay_overlay(token: str) -> ResponseReturnValue:
    return dict(_shown_replay(token).overlay or abort(404, "That replay has no overlay."))


@blueprint.get("/tv/replay/<token>/position")
@public
def replay_position(token: str) -> ResponseReturnValue:
    """For a screen that joins late. It is not in the polled parts, which must not change as time passes."""
    return {"position_s": _shown_replay(token).position_at(display().clock())}


def _shown_replay(token: str) -> Replay:
    shown = display().replay
    if not shown or shown.token != token:
        abort(404, "That replay is no longer on the TV.")
    return shown


def _video(path: Path) -> Response:
    response = send_file(path, mimetype="video/mp4")
    response.headers["Cache-Control"] = "no-store"
    return response
