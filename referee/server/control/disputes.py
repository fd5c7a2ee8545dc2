"""“Watch again”: the one press that marks a round as disputed and plays its moment on the TV."""

from __future__ import annotations

from flask import Blueprint
from flask.typing import ResponseReturnValue

from referee.game import actions
from referee.game import events as ev
from referee.server.context import calls, clock, display, game_night, runtime, scorekeeper, status
from referee.server.control.taps import decide, game_on_the_tv
from referee.server.forms import Tap, parse
from referee.server.scoreboard.display import Subject
from referee.server.scoreboard.replays import instant_replay

blueprint = Blueprint("disputes", __name__)


class DisputeTap(Tap):
    round: int | None = None


@blueprint.post("/api/dispute")
def dispute() -> ResponseReturnValue:
    tap, night, keeper = parse(DisputeTap), game_night(), scorekeeper()
    if tap.round is None and _is_about_a_round_to_come():
        game_id, now = game_on_the_tv(tap), clock().now()
        calls().add_action(now, actions.dispute)
        instant_replay(Subject(game_id, None, now))
        return {}
    if tap.round is None and (won := night.win_to_dispute()):
        dealt = game_on_the_tv(tap)
        night.carry_on(won, leave=True)
        night.delete_game(dealt)  # it holds nothing but its deal
        tap = DisputeTap()
    number = actions.round_to_dispute(keeper.game, runtime().shown_until) if tap.round is None else tap.round
    decide(tap, lambda game, t: actions.dispute(game, t, number))
    subject = Subject(keeper.game_id, number, clock().now())
    if not _has_just_begun(subject):
        instant_replay(subject)
    return {}


def _is_about_a_round_to_come() -> bool:
    """While the referee is behind: whether the table has heard a call since the TV showed its latest result."""
    game, now = scorekeeper().game, clock().now()
    if not status().behind or game.open_round:
        return False
    results = (event.t for _, event in game.newest_first() if isinstance(event, ev.Ruling | ev.Unscored))
    on_the_tv_for_s = runtime().shown_until - next(results, 0)
    return calls().any_between(now - on_the_tv_for_s, now)


def _has_just_begun(subject: Subject) -> bool:
    """Several people reach for the button at once, and the replay must not start again for each."""
    shown = replay.subject if (replay := display().replay) else None
    if not (shown and shown.pressed_at is not None and subject.pressed_at is not None):
        return False
    return shown.round == subject.round and subject.pressed_at - shown.pressed_at < actions.SAME_DISPUTE_S
