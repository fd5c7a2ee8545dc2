"""The game, round or clip that an address names, and how much of it the request may see."""

from __future__ import annotations

from flask import abort, request

from referee.errors import RefereeError
from referee.game.state import Game, Round
from referee.replay.secrecy import Openness
from referee.server.context import scorekeeper, store
from referee.store.clips import Clip


def find_game(game_id: int) -> Game:
    try:
        return scorekeeper().load(game_id)
    except RefereeError as error:
        abort(404, str(error))


def find_round(game_id: int, number: int) -> tuple[Game, Round]:
    game = find_game(game_id)
    if not 1 <= number <= len(game.rounds):
        abort(404, f"This game has no round {number}.")
    return game, game.rounds[number - 1]


def find_clip(game_id: int, clip_id: int) -> tuple[Game, Clip]:
    game = find_game(game_id)
    return game, store().clips.of_game(game_id).get(clip_id) or abort(404, "That clip has been deleted.")


def asks_for_secrets() -> bool:
    """`?secrets=1` is the deliberate second step to the wide picture and the gestures."""
    return request.args.get("secrets") == "1"


def openness(game_id: int, game: Game, clip: Clip | None, asked: bool) -> Openness:
    """An uploaded video has no secrets, unless its game is being carried on at the table."""
    return Openness.of(game, asked, bool(clip and clip.uploaded and game_id != scorekeeper().game_id))
