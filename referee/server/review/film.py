"""The "Judge a video" page: upload, check the table, name the cards, mark the calls, and wait."""

from __future__ import annotations

from typing import Annotated

import numpy as np
from flask import Blueprint, Response, abort, current_app, render_template, request, send_file
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue
from pydantic import Field, StringConstraints

from referee.cards.deck.kinds import Deck
from referee.cards.deck.teaching import check_kinds
from referee.errors import RefereeError
from referee.game.rules import BACK, BOX_KINDS, NEVER_IN_A_HAND, Call
from referee.media.decode.pictures import encode_jpeg
from referee.media.decode.recording import still_at
from referee.media.frames import Image
from referee.pipeline.film import MAX_FILM_GB, Film, FilmSlot, Step, remove_leftovers
from referee.pipeline.film_work import Choices, Survey
from referee.server.context import equipment, settings, store
from referee.server.forms import Form, parse
from referee.table.finder import in_line
from referee.table.geometry import Table

PIECE_BYTES = 900_000  # under the limit on every request, so that no device can make the server buffer a whole video
TINY_FILM_PX = 480  # the longer side of what an iPhone films from a web page

blueprint = Blueprint("film", __name__, url_prefix="/video")


class Upload(Form):
    name: Annotated[str, StringConstraints(min_length=1, max_length=255)]
    size: Annotated[int, Field(ge=0)]


class Checked(Form):
    table: Table
    names: list[Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]] | None = None
    """One for each group, empty to leave it out. Without them, the deck from set-up is used."""
    playing_cards: bool = False
    calls: list[tuple[Annotated[float, Field(ge=0)], Call]] | None = None
    """Without them, the referee listens."""


@blueprint.record_once
def _attach(state: BlueprintSetupState) -> None:
    remove_leftovers(state.app.extensions["referee"].runtime.store)
    state.app.extensions["film"] = FilmSlot()


def film_slot() -> FilmSlot:
    slot: FilmSlot = current_app.extensions["film"]
    return slot


@blueprint.get("")
def page() -> str:
    film = film_slot().film
    return render_template(
        "review-film.html",
        film=film,
        step=film.step if film else None,
        game_ids=[game_id for game_id in film.game_ids if store().games.has(game_id)] if film else [],
        tiny_px=TINY_FILM_PX,
        max_gb=MAX_FILM_GB,
        deck=_taught_deck(),
        can_listen=bool(film and film.survey and film.survey.has_sound and equipment().options.speech_model),
        kinds=[*BOX_KINDS, BACK, *sorted(NEVER_IN_A_HAND - {BACK})],
        names=settings().names,
    )


@blueprint.get("/state")
def state() -> ResponseReturnValue:
    film = film_slot().film
    return {"id": film.id, "step": film.step, "progress": round(film.progress, 2)} if film else {}


@blueprint.post("")
def begin() -> ResponseReturnValue:
    upload = parse(Upload)
    film = film_slot().begin(store(), upload.name, upload.size)
    return {"id": film.id, "received": film.received_bytes, "piece_bytes": PIECE_BYTES}


@blueprint.post("/<film_id>/from/<int:offset>")
def receive(film_id: str, offset: int) -> ResponseReturnValue:
    film = _film(film_id)
    film.receive(offset, request.get_data())
    return {"received": film.received_bytes}


@blueprint.get("/<film_id>/video")
def video(film_id: str) -> Response:
    """As it was sent. A browser goes by a video's contents, not by the type that is named here."""
    return send_file(_surveyed(film_id)[0].video, mimetype="video/mp4")


@blueprint.get("/<film_id>/still.jpg")
def still(film_id: str) -> Response:
    film, survey = _surveyed(film_id)
    t = max(0.0, min(survey.duration_s, request.args.get("t", 0.0, type=float)))
    return Response(encode_jpeg(still_at(film.video, t).image), mimetype="image/jpeg")


@blueprint.get("/<film_id>/table.jpg")
def table_picture(film_id: str) -> Response:
    """The table with its first row dealt, moved to where it lies in the first frame, which the outline refers to."""
    film, survey = _surveyed(film_id)
    *_, dealt = in_line(still_at(film.video, t).image for t in (0, survey.dealt_at_s))
    return Response(encode_jpeg(dealt.image), mimetype="image/jpeg")


@blueprint.get("/<film_id>/groups/<int:index>.jpg")
def group_picture(film_id: str, index: int) -> Response:
    groups = _surveyed(film_id)[1].groups
    if index >= len(groups):
        abort(404, "There is no such group of cards.")
    return Response(encode_jpeg(np.hstack([card.picture for card in groups[index]])), mimetype="image/jpeg")


@blueprint.post("/<film_id>/survey")
def survey_again(film_id: str) -> ResponseReturnValue:
    (film, survey), checked = _surveyed(film_id), parse(Checked)
    film.survey_again(checked.table.scaled_to(survey.table.picture))
    film.form = checked.model_dump(mode="json") | {"names": []}  # the groups will be new ones
    return {}


@blueprint.post("/<film_id>/judge")
def judge(film_id: str) -> ResponseReturnValue:
    (film, survey), checked = _surveyed(film_id), parse(Checked)
    calls = equipment().options.speech_model if checked.calls is None else sorted(set(checked.calls))
    if calls is None or (checked.calls is None and not survey.has_sound):
        raise RefereeError("I cannot listen to this video, so mark its calls.")
    film.judge(Choices(checked.table.scaled_to(survey.table.picture), _deck(checked, survey), calls))
    film.form = checked.model_dump(mode="json")
    return {}


@blueprint.post("/<film_id>/stop")
def stop(film_id: str) -> ResponseReturnValue:
    _film(film_id).stop()
    return {}


@blueprint.post("/<film_id>/cancel")
def cancel(film_id: str) -> ResponseReturnValue:
    film_slot().discard(_film(film_id))
    return {}


def _deck(checked: Checked, survey: Survey) -> Deck | list[tuple[str, Image]] | None:
    names = checked.names
    if checked.playing_cards:
        return None
    if names is None:
        return _taught_deck() or abort(400, "No deck has been taught, so name the cards.")
    if len(names) != len(survey.groups):
        raise RefereeError("The cards have been grouped again. Reload the page.")
    check_kinds(set(names) - {""})
    return [(name, card.picture) for name, group in zip(names, survey.groups, strict=True) if name for card in group]


def _taught_deck() -> Deck | None:
    deck = equipment().deck
    return deck if deck and deck.patches else None


def _film(film_id: str) -> Film:
    film = film_slot().film
    return film if film and film.id == film_id else abort(404, "That video was cancelled.")


def _surveyed(film_id: str) -> tuple[Film, Survey]:
    film = _film(film_id)
    if film.survey is None or film.step in (Step.DONE, Step.FAILED):
        abort(404, "That video is not waiting to be judged.")
    return film, film.survey
