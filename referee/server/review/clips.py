"""A clip's video, frames and overlay, its showing on the TV, and the report that is made from it."""

from __future__ import annotations

from dataclasses import replace
from tempfile import TemporaryFile
from typing import Annotated

from flask import Blueprint, Response, abort, request, send_file
from flask.typing import ResponseReturnValue
from pydantic import Field

from referee.game.state import Game
from referee.server.context import display, store
from referee.server.forms import Form, parse
from referee.server.review import replay
from referee.server.review.lookup import asks_for_secrets, find_clip, openness
from referee.server.scoreboard.replays import of_clip
from referee.store.clips import Clip
from referee.store.report import write_report

blueprint = Blueprint("clips", __name__, url_prefix="/<int:game_id>/clips")


class TvReplay(Form):
    position_s: Annotated[float, Field(ge=0)] = 0
    rate: Annotated[float, Field(ge=0.0625, le=4)] = 1
    playing: bool = True
    overlay: bool = True
    directed: bool = False
    """Play only the call, slowed at the instant that matters."""


@blueprint.get("/<int:clip_id>.mp4")
def video(game_id: int, clip_id: int) -> Response:
    game, clip, wide = _requested(game_id, clip_id)
    return send_file(
        replay.video_path(store().clips, clip, game, wide),
        mimetype="video/mp4",
        as_attachment="download" in request.args,
        download_name=f"lights-on-game-{game_id}-round-{clip.round}{'-wide' if wide else ''}.mp4",
    )


@blueprint.get("/<int:clip_id>/frames")
def frames(game_id: int, clip_id: int) -> ResponseReturnValue:
    game, clip, wide = _requested(game_id, clip_id)
    return replay.frame_times_s(replay.video_path(store().clips, clip, game, wide))


@blueprint.get("/<int:clip_id>/seen")
def seen(game_id: int, clip_id: int) -> ResponseReturnValue:
    game, clip, wide = _requested(game_id, clip_id)
    return replay.overlay(store().clips, clip, game, wide)


@blueprint.post("/<int:clip_id>/throw")
def show_on_tv(game_id: int, clip_id: int) -> ResponseReturnValue:
    """The TV gets only what is public, whatever this screen shows."""
    asked, (game, clip) = parse(TvReplay), find_clip(game_id, clip_id)
    shown = of_clip(game_id, game, clip, asked.overlay, asked.directed)
    steered = replace(shown, position_s=asked.position_s, rate=asked.rate, playing=asked.playing)
    display().show(shown if asked.directed else steered)
    return {}


@blueprint.post("/<int:clip_id>/report")
def report(game_id: int, clip_id: int) -> Response:
    """A report holds the wide picture, so while a game may go on it takes the same second step."""
    game, clip = find_clip(game_id, clip_id)
    _require_wide(game_id, game, clip)
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        write_report(file, store(), game_id, clip, request.form.get("note", "").replace("\r\n", "\n"))
    except BaseException:
        file.close()
        raise
    file.seek(0)
    name = f"lights-on-report-game-{game_id}-round-{clip.round}.zip"
    return send_file(file, mimetype="application/zip", as_attachment=True, download_name=name)


def _requested(game_id: int, clip_id: int) -> tuple[Game, Clip, bool]:
    """The game, the clip, and whether its wide picture is asked for."""
    game, clip = find_clip(game_id, clip_id)
    if wide := request.args.get("view") == "wide":
        _require_wide(game_id, game, clip)
    return game, clip, wide


def _require_wide(game_id: int, game: Game, clip: Clip) -> None:
    """A page left open on a finished game gets no wide picture once that game is reopened."""
    if not openness(game_id, game, clip, asks_for_secrets()).wide:
        abort(403, "This game may go on, so the wide picture is secret. Ask for it on the round's page.")
