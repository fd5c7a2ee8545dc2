"""A game's own page: its highlights, its signals and its log of gestures."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from flask import Blueprint, Response, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue

from referee.game import actions
from referee.game.seats import Seat
from referee.game.state import Game
from referee.replay.highlights import write_highlights
from referee.replay.secrecy import Openness
from referee.server.context import display, scorekeeper, store
from referee.server.review.lookup import asks_for_secrets, find_game
from referee.server.review.replay import made_from
from referee.server.scoreboard.display import Replay
from referee.server.scoreboard.reveals import signal_video
from referee.store.clips import Clip

HIGHLIGHTS_S_A_ROUND = 20.0  # more than it takes, since the referee must not listen while the film plays

blueprint = Blueprint("afterwards", __name__, url_prefix="/<int:game_id>")


@blueprint.get("")
def page(game_id: int) -> str:
    game = find_game(game_id)
    gestures = [gesture for round_ in game.rounds for gesture in round_.gestures]
    return render_template(
        "review-game.html",
        game_id=game_id,
        game=game,
        info=store().games.info(game_id),
        has_highlights=_kept_beside(game_id, game) is not None,
        asked=asks_for_secrets(),
        openness=Openness.of(game, asks_for_secrets()),
        gestures={seat: [gesture for gesture in gestures if gesture.seat is seat] for seat in Seat},
    )


@blueprint.get("/highlights.mp4")
def highlights(game_id: int) -> Response:
    path = _highlights(game_id)()
    name = f"lights-on-game-{game_id}-highlights.mp4"
    return send_file(path, mimetype="video/mp4", as_attachment="download" in request.args, download_name=name)


@blueprint.post("/highlights")
def show_highlights(game_id: int) -> ResponseReturnValue:
    length_s = HIGHLIGHTS_S_A_ROUND * (len(find_game(game_id).rounds) + 1)
    display().show(Replay(None, "Highlights", make=_highlights(game_id), length_s=length_s))
    return {}


@blueprint.post("/reveal")
def reveal(game_id: int) -> ResponseReturnValue:
    """The game need not be the one on the TV."""
    keeper = scorekeeper()
    keeper.act(actions.reveal_signals, game_id=game_id)
    display().take_down()
    if game_id != keeper.game_id:
        display().earlier_signals = game_id, keeper.load(game_id)
    return {}


@blueprint.get("/signals/<team>.mp4")
def signal_film(game_id: int, team: str) -> Response:
    path = signal_video(game_id, _with_gestures(game_id), team)
    return send_file(path or abort(404, "That signal is in no clip."), mimetype="video/mp4")


@blueprint.get("/gestures/<int:number>.jpg")
def gesture_picture(game_id: int, number: int) -> Response:
    _with_gestures(game_id)
    jpeg = store().games.thumbnail(game_id, number) if number < 2**63 else None
    return Response(jpeg or abort(404, "There is no such picture."), mimetype="image/jpeg")


def _with_gestures(game_id: int) -> Game:
    game = find_game(game_id)
    if not Openness.of(game, asks_for_secrets()).gestures:
        abort(403, "The gestures are secret until the signals are revealed.")
    return game


def _kept_beside(game_id: int, game: Game) -> Clip | None:
    """The clip beside which a game's highlights are kept, if it has any."""
    clips = [clip for clip in store().clips.of_game(game_id).values() if not clip.for_dispute]
    return clips[-1] if clips and any(round_.reading for round_ in game.rounds) else None


def _highlights(game_id: int) -> Callable[[], Path]:
    """Gives the film, which takes a few seconds a round to make."""
    game = find_game(game_id)
    clip = _kept_beside(game_id, game) or abort(404, "This game has no filmed call, so it has no highlights.")
    version = (game.revision, len(game.rounds), game.settled, game.signals_were_revealed, game.names)
    write = partial(write_highlights, store(), game_id)
    return partial(made_from, store().clips, clip, "highlights", version, write)
