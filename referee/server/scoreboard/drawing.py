"""Drawing the board for screens that poll. Twenty of them cost one drawing, and then a comparison each."""

from __future__ import annotations

from functools import lru_cache

from flask import Response, render_template, request
from markupsafe import Markup
from werkzeug.http import generate_etag

from referee.game.rules import AWARDS_TO_END
from referee.pipeline.own_sound import SPEECH_S
from referee.server.access import is_trusted
from referee.server.context import display, hand_kinds, runtime, scorekeeper, store
from referee.server.scoreboard.board import Board
from referee.server.scoreboard.game_night import tonight


def board() -> Board:
    return Board.of(runtime(), display())


def drawn(template: str) -> Markup:
    """The part of a page that changes, for the page's first load."""
    return Markup(_draw(template, board(), is_trusted(), tuple(hand_kinds()))[0])


def polled(template: str) -> Response:
    """The same part for a poll: 304 if the screen has it already."""
    html, etag = _draw(template, board(), is_trusted(), tuple(hand_kinds()))
    response = Response(status=304) if request.if_none_match.contains(etag) else Response(html)
    response.set_etag(etag)
    return response


@lru_cache(maxsize=8)
def _draw(template: str, board: Board, trusted: bool, kinds: tuple[str, ...]) -> tuple[str, str]:
    """`kinds` is here because the hand form shows them.

    The ETag comes from the HTML alone. One that followed the log would tell a stranger when a gesture was seen.
    """
    html = render_template(
        template,
        board=board,
        game=board.game,
        names=board.game.names,
        trusted=trusted,
        tonight=tonight(store(), scorekeeper(), board.game_id) if board.game.settled else [],
        SPEECH_S=SPEECH_S,
        AWARDS_TO_END=AWARDS_TO_END,
    )
    return html, generate_etag(html.encode())
