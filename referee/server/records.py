"""Each player's record, and the games as a spreadsheet."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from flask import Blueprint, Response, render_template, send_file

from referee.game import words
from referee.game.records import records
from referee.game.seats import Seat, Team
from referee.game.state import Game
from referee.server.context import scorekeeper, store
from referee.store.database import DamagedError
from referee.store.games import GameInfo, Origin

blueprint = Blueprint("records", __name__, url_prefix="/records")

COLUMNS = (
    *("game", "began", "from", "state", "rounds"),
    *Seat,
    *(f"{team}{detail}" for team in Team for detail in ("", " plugs", " broken")),
    *("winner", "won by", "ended"),
)
# What a spreadsheet would take for a formula, a number, a truth value or a date such as "May 5".
_NOT_TEXT = re.compile(
    r"""[-=+@#$£€(.,'"\d\s]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d""", re.IGNORECASE
)
_FORMULA_WITHIN = re.compile(r"""[;,|\t\r\n](?=["\s]*[-=+@\uff0d\uff1d\uff0b\uff20])""")


@blueprint.get("")
def page() -> str:
    """The demo is nobody's game, and a judged film may show a game that is here already."""
    at_the_table = (game for info, game in _games() if info.origin is Origin.PLAY)
    return render_template("records.html", records=records(at_the_table))


@blueprint.get("/games.csv")
def games_csv() -> Response:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    writer.writerows(_row(info, game) for info, game in _games())
    body = io.BytesIO(text.getvalue().encode("utf-8-sig"))  # Excel reads UTF-8 only after a byte order mark
    return send_file(body, mimetype="text/csv", as_attachment=True, download_name="lights-on-games.csv")


def _games() -> Iterator[tuple[GameInfo, Game]]:
    for info in store().games.every():
        with suppress(DamagedError):  # Review lists such a game as damaged
            if (game := scorekeeper().load(info.id)).begun:
                yield info, game


def _row(info: GameInfo, game: Game) -> list[str | int]:
    names, score = game.names, game.score
    row: list[str | int] = [info.id, _local_time(info.began_at), info.origin, _state(game)]
    row += [len(game.counted_rounds), *(_as_text(names.player(seat)) for seat in Seat)]
    for team in Team:
        row += [_as_text(names.team(team)), score.plugs(team), score.broken(team)]
    if not score.winner:
        return [*row, "", "", ""]
    return [*row, _as_text(names.team(score.winner)), _as_text(words.win_words(game) or ""), _local_time(info.won_at)]


def _state(game: Game) -> str:
    if game.score.winner:
        return "finished" if game.settled else "in doubt"
    return "damaged" if game.damaged else "unfinished"


def _local_time(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}"


def _as_text(name: str) -> str:
    """A leading apostrophe is what makes a spreadsheet leave a cell alone.

    A spreadsheet that is set to split on another mark ignores our quotes, so a cell may begin after any such mark.
    """
    name = _FORMULA_WITHIN.sub(r"\g<0>'", name)
    return f"'{name}" if _NOT_TEXT.match(unicodedata.normalize("NFKC", name)) else name
