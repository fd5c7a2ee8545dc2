"""The Flask app."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flask import Flask, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from referee.errors import RefereeError
from referee.game import words
from referee.game.notices import damage_words
from referee.game.rules import Award, Call
from referee.game.seats import Seat, Team
from referee.pipeline.runtime import Runtime
from referee.pipeline.scorekeeper import StaleTapError
from referee.server import access, pairing, records
from referee.server.context import Parts, deck_in_play, hand_kinds
from referee.server.control import routes as control
from referee.server.network import Network
from referee.server.phone_camera import routes as phone_camera
from referee.server.review import routes as review
from referee.server.scoreboard import routes as scoreboard
from referee.server.scoreboard.display import Display
from referee.server.setup import routes as setup
from referee.server.web import serve_web_files

if TYPE_CHECKING:
    from referee.pipeline.equipment import Equipment

MAX_UPLOAD_BYTES = 1_000_000  # pages post short JSON, or pictures and films a piece at a time


def create_app(runtime: Runtime, equipment: Equipment, network: Network | None = None) -> Flask:
    app = Flask(__name__, static_folder=None)
    serve_web_files(app)
    app.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD_BYTES
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(Seat=Seat, Team=Team, Call=Call, Award=Award, words=words, hand_kinds=hand_kinds)
    app.add_template_global(damage_words)
    app.add_template_global(deck_in_play)

    display = Display()
    runtime.scorekeeper.observers.append(display.observe)
    app.extensions["referee"] = Parts(runtime, equipment, display, network or Network(lan=runtime.store.settings.lan))

    app.before_request(access.guard)
    app.before_request(_refuse_long_body)
    app.before_request(runtime.practice.end_if_unattended)  # the TV asks several times a second
    app.after_request(access.protect)
    app.register_error_handler(RefereeError, lambda error: _problem(str(error), 400))
    app.register_error_handler(StaleTapError, lambda error: _problem(str(error), 409))
    app.register_error_handler(RequestEntityTooLarge, lambda _: _problem("A request may hold at most 1 MB.", 413))
    app.register_error_handler(HTTPException, lambda error: _problem(error.description, error.code))

    app.register_blueprint(scoreboard.blueprint)
    app.register_blueprint(control.blueprint)
    app.register_blueprint(pairing.blueprint)
    app.register_blueprint(phone_camera.blueprint)
    app.register_blueprint(records.blueprint)
    app.register_blueprint(review.blueprint)
    app.register_blueprint(setup.blueprint)
    return app


def _refuse_long_body() -> None:
    """Flask would notice only in a view that reads the body."""
    if (request.content_length or 0) > MAX_UPLOAD_BYTES:
        raise RequestEntityTooLarge


def _problem(message: str, status: int) -> ResponseReturnValue:
    """A page for someone who followed a link, and JSON for a script."""
    if request.accept_mimetypes.best_match(["application/json", "text/html"]) == "text/html":
        return render_template("problem.html", message=message), status
    return {"error": message}, status
