"""Set-up's routes for the table's outline."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from flask import Blueprint
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from referee.cards.deck.teaching import picture_advice
from referee.errors import RefereeError
from referee.media.frames import Image
from referee.server.context import equipment, settings, store
from referee.server.forms import Form, parse
from referee.server.setup.advice import signals_advice, view_advice
from referee.server.setup.devices import require_picture
from referee.table.finder import find_table, find_table_in_video
from referee.table.geometry import Table

blueprint = Blueprint("table", __name__, url_prefix="/table")

_PLAIN_PROBLEMS = {
    "fov": "A lens's angle is between 20 and 170 degrees. Leave it empty if you do not know.",
    "size": "Give both sides of the table, between 30 and 500 cm, or leave both empty.",
}


class Outline(Form):
    table: dict[str, Any]


@blueprint.get("")
def outline() -> ResponseReturnValue:
    """The present picture's size and the saved table in it. Either may be null."""
    image = equipment().picture()
    if image is None:
        return {"picture": None, "table": None}
    table = table_in(image)
    return {"picture": _size_wh(image), "table": table and table.model_dump(mode="json")}


@blueprint.post("/find")
def propose() -> ResponseReturnValue:
    """The table that the referee finds by itself. If it finds no edge, that is the whole picture. Nothing is saved."""
    recording = equipment().recording
    table = find_table_in_video(recording) if recording else find_table([require_picture()])
    has_edge = table.corners != Table.whole_picture(table.picture).corners
    return {"table": table.model_dump(mode="json"), "has_edge": has_edge}


@blueprint.post("/advice")
def advise() -> ResponseReturnValue:
    table, image = _posted_table(), require_picture()
    light = picture_advice(image, table.scaled_to(_size_wh(image)).corners, [])
    return {"advice": next(iter(light), None) or view_advice(table), "signals": signals_advice(table)}


@blueprint.post("")
def save() -> ResponseReturnValue:
    equipment().set_table(_posted_table())
    store().change_settings(round_table=False)
    return {}


def table_in(image: Image) -> Table | None:
    """The saved table, unless there is none or it was marked in a picture of another shape."""
    with suppress(RefereeError):
        if table := equipment().table:
            shape = "round" if settings().round_table else table.shape
            return table.scaled_to(_size_wh(image)).model_copy(update={"shape": shape})
    return None


def _size_wh(image: Image) -> tuple[int, int]:
    return image.shape[1], image.shape[0]


def _posted_table() -> Table:
    try:
        return Table.model_validate(parse(Outline).table)
    except ValidationError as error:
        fault = error.errors()[0]
        otherwise = f"That outline cannot be used: {fault['msg'].removeprefix('Value error, ')}."
        raise RefereeError(_PLAIN_PROBLEMS.get(str(fault["loc"][0]) if fault["loc"] else "", otherwise)) from error
