"""The TV's page, its pictures, and the score as JSON. Everything here is public."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from flask import Blueprint, Response, abort, render_template, request, send_file
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue

from referee.game.actions import findings_allowed
from referee.replay.programme import SLOW_RATE
from referee.server.access import public
from referee.server.context import Parts, display, store
from referee.server.review.replay import whole_video
from referee.server.scoreboard.display import Replay
from referee.server.scoreboard.drawing import board, drawn, polled
from referee.server.scoreboard.replays import instant_replay, picture_of
from referee.server.scoreboard.reveals import reveals, signal_video

PICTURE_KEPT_S = 60  # each step of a question draws its picture again, under the same address

blueprint = Blueprint("scoreboard", __name__)
blueprint.add_app_template_global(reveals)
blueprint.add_app_template_global(findings_allowed)


class NotOnTheTvError(Exception):
    """A picture or a video was asked for that the TV does not show."""


@blueprint.record_once
def _install(state: BlueprintSetupState) -> None:
    parts: Parts = state.app.extensions["referee"]
    state.app.jinja_env.globals["SLOW_RATE"] = SLOW_RATE
    parts.display.on_sound = partial(parts.runtime.own_sound.lasts, "replay")


@blueprint.before_request
def _renew_the_replay() -> None:
    if subject := display().take_outdated():
        instant_replay(subject)


@blueprint.errorhandler(NotOnTheTvError)
def _not_on_the_tv(_: NotOnTheTvError) -> ResponseReturnValue:
    """A screen is always a moment behind the game, so it is no fault of its page to ask for what has just left."""
    return ("", 204) if request.referrer else ({"error": "That is not on the TV."}, 404)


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


@blueprint.get("/tv/rounds/<int:number>.jpg")
@public
def round_picture(number: int) -> Response:
    """Only for a round that has an open question or is being fixed."""
    now = board()
    asked = any(step.round == number for step in now.steps)
    response = _jpeg(picture_of(now.game_id, now.game, number) if asked else None)
    response.cache_control.max_age, response.cache_control.private = PICTURE_KEPT_S, True
    return response


@blueprint.get("/tv/signals/<int:number>.jpg")
@public
def signal_picture(number: int) -> Response:
    """Only the pictures on the TV, and only while the signals are revealed."""
    now = board()
    shown = {seen.thumbnail for signal in now.signals.values() if signal for seen in signal.before_calls}
    return _jpeg(store().games.thumbnail(now.revealed[0], number) if now.revealed and number in shown else None)


@blueprint.get("/tv/signals/<team>.mp4")
@public
def signal_film(team: str) -> Response:
    revealed = board().revealed
    return _video(signal_video(*revealed, team) if revealed else None)


@blueprint.get("/tv/winning-call.mp4")
@public
def winning_call() -> Response:
    """Only while the settled game is on the TV."""
    shown = board().winning_call
    return _video(whole_video(store().clips, shown.clip) if shown else None)


@blueprint.get("/tv/replay/<token>.mp4")
@public
def replay(token: str) -> Response:
    path = display().video(_shown_replay(token))
    _shown_replay(token)  # it may have been taken down while it was being made
    return _video(path)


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
        raise NotOnTheTvError
    return shown


def _jpeg(jpeg: bytes | None) -> Response:
    if jpeg is None:
        raise NotOnTheTvError
    return Response(jpeg, mimetype="image/jpeg")


def _video(path: Path | None) -> Response:
    if path is None:
        raise NotOnTheTvError
    response = send_file(path, mimetype="video/mp4")
    response.headers["Cache-Control"] = "no-store"
    return response
