"""Set-up: the three screens of the first evening, and the one button of every other."""

from __future__ import annotations

from typing import Any

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue
from pydantic import Field

from referee.game import actions
from referee.game.events import MAX_NAME_LENGTH
from referee.game.rules import BACK, Call
from referee.game.seats import Seat, Team
from referee.media.capture.stream import masked_address
from referee.pipeline.scorekeeper import StaleTapError
from referee.server.context import (
    equipment,
    game_night,
    practice,
    scorekeeper,
    seating,
    settings,
    status,
    store,
)
from referee.server.forms import Form, Tap, parse
from referee.server.review.story import cause
from referee.server.setup import deck, devices, table

blueprint = Blueprint("setup", __name__, url_prefix="/setup")
for step in (devices, table, deck):
    blueprint.register_blueprint(step.blueprint)


class Beginning(Form):
    afresh: bool = False


class Players(Form):
    """Only what has changed, so that a page that has long been open does not undo what a phone has typed since."""

    players: dict[Seat, str] = Field({})
    teams: dict[Team, str] = Field({})
    house: dict[str, bool] = Field({})


class PracticeCall(Form):
    call: Call


class Start(Tap):
    new_game: bool = False
    leave: bool = False
    """Even though the game in hand has an open dispute or question."""


@blueprint.get("")
def page() -> str:
    stream = settings().stream_address
    return render_template(
        "setup.html",
        **_live(),
        address=masked_address(stream) if stream else "",
        expected_kinds={cards: [*kinds, BACK] for cards, kinds in deck.KINDS.items()},
        max_name_length=MAX_NAME_LENGTH,
    )


@blueprint.get("/live")
def live_parts() -> str:
    return render_template("setup-live.html", **_live())


@blueprint.post("/begin")
def begin() -> ResponseReturnValue:
    practice().begin(parse(Beginning).afresh)
    return {}


@blueprint.post("/attend")
def attend() -> ResponseReturnValue:
    practice().attend()
    return {}


@blueprint.post("/leave")
def leave() -> ResponseReturnValue:
    practice().end()
    return {}


@blueprint.post("/play")
def play() -> ResponseReturnValue:
    start = parse(Start)
    is_as_shown = start.game in (None, scorekeeper().game_id)
    store().change_settings(set_up=True)
    practice().end()
    if equipment().recording:
        # The recording played on during set-up, so it starts again, in a game that has seen none of it.
        equipment().rewind(lambda: game_night().new_game(leave=True))
    elif not start.new_game:
        game_night().resume()
        seating().agree(rename=True)
    elif is_as_shown:
        game_night().new_game(leave=start.leave)
    return {}


@blueprint.post("/players")
def name_players() -> ResponseReturnValue:
    saved = settings().model_dump()
    store().change_settings(**{field: saved[field] | changes for field, changes in parse(Players)})
    seating().agree()
    return {}


@blueprint.post("/practice-call")
def practice_call() -> ResponseReturnValue:
    word, game_id = parse(PracticeCall).call, scorekeeper().game_id
    if not scorekeeper().practising:
        raise StaleTapError("The practice is over, so that call would have counted.")
    scorekeeper().act(lambda game, t: actions.call(game, t, word), game_id=game_id)
    return {}


def _live() -> dict[str, Any]:
    return {
        "equipment": equipment(),
        "scorekeeper": scorekeeper(),
        "device_status": status(),
        "settings": settings(),
        "cause": cause,
        "game": practice().real_game,
    }
