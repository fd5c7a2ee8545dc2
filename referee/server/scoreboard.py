"""The TV's page and the score as JSON. Everything here is public."""

from __future__ import annotations

from flask import Blueprint, abort, render_template, send_file
from flask.typing import ResponseReturnValue

from referee.game.seats import Team
from referee.server.access import public
from referee.server.context import desk, stage

blueprint = Blueprint("scoreboard", __name__)


@blueprint.get("/")
@public
def page() -> str:
    return render_template("base.html")


@blueprint.get("/api/score")
@public
def score() -> ResponseReturnValue:
    score = desk().game.score
    return {"teams": {t: {"plugs": score.plugs(t), "broken": score.broken(t)} for t in Team}, "winner": score.winner}


@blueprint.get("/tv/replay/<token>.mp4")
@public
def replay(token: str) -> ResponseReturnValue:
    thrown = stage().replay
    if not thrown or thrown.token != token:
        abort(404, "That replay is no longer on the TV.")
    return send_file(thrown.path, mimetype="video/mp4")
