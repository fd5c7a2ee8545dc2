"""Choosing the game on the TV: the next one and its players, or an earlier one to carry on."""

from __future__ import annotations

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from referee.errors import RefereeError
from referee.game.events import MAX_NAME_LENGTH, Names
from referee.game.seats import Seat, Team
from referee.game.state import Game
from referee.server.context import display, game_night, practice, scorekeeper, settings
from referee.server.control.taps import game_on_the_tv
from referee.server.forms import Form, Tap, parse
from referee.store.settings import Name

blueprint = Blueprint("game_night", __name__)


class Leaving(Tap):
    leave: bool = False
    """The table has been told that a dispute or a deciding question is open, and leaves the game all the same."""


class NamesForm(Form):
    players: dict[Seat, Name] = {}  # noqa: RUF012  (pydantic copies a default)
    teams: dict[Team, Name] = {}  # noqa: RUF012


class NewGame(Leaving):
    names: NamesForm | None = None


class CarryOn(Leaving):
    chosen: int


@blueprint.get("/control/players")
def players_page() -> str:
    keeper = scorekeeper()
    return render_template(
        "players.html", game_id=keeper.game_id, game=keeper.game, names=settings().names, longest=MAX_NAME_LENGTH
    )


@blueprint.get("/control/carry-on/<int:chosen>")
def carry_on_page(chosen: int) -> str:
    keeper = scorekeeper()
    earlier = _unsettled(chosen)
    return render_template("carry-on.html", game_id=keeper.game_id, game=keeper.game, chosen=chosen, earlier=earlier)


@blueprint.get("/control/leaving")
def leaving() -> str:
    """The part of those two pages that follows the game on the TV, which another phone may change meanwhile."""
    keeper = scorekeeper()
    chosen = request.args.get("chosen", type=int)
    return render_template("leaving.html", game_id=keeper.game_id, game=keeper.game, chosen=chosen)


@blueprint.post("/api/new-game")
def new_game() -> ResponseReturnValue:
    tap = parse(NewGame)
    game_on_the_tv(tap)
    game_night().new_game(leave=tap.leave, names=Names(tap.names.players, tap.names.teams) if tap.names else None)
    display().take_down()
    return {}


@blueprint.post("/api/carry-on")
def carry_on() -> ResponseReturnValue:
    tap = parse(CarryOn)
    _unsettled(tap.chosen)
    if tap.chosen != scorekeeper().game_id:
        game_on_the_tv(tap)
    practice().end()
    game_night().carry_on(tap.chosen, leave=tap.leave)
    display().take_down()
    return {}


@blueprint.post("/api/resume")
def resume() -> ResponseReturnValue:
    game_night().resume()
    return {}


@blueprint.post("/api/end-practice")
def end_practice() -> ResponseReturnValue:
    practice().end()
    return {}


def _unsettled(game_id: int) -> Game:
    game = scorekeeper().load(game_id)
    if game.settled:
        raise RefereeError("That game is over. To reopen it, overturn one of its rounds.")
    return game
