"""The phone's page, and everything that a person can decide."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from typing import Annotated

from flask import Blueprint, Response, current_app, render_template, request
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue
from pydantic import Field

from referee.game import actions, words
from referee.game import events as ev
from referee.game.rules import Award, Call
from referee.game.seats import Seat, Team
from referee.game.state import Game
from referee.pipeline.scorekeeper import Action, StaleTapError
from referee.server.context import calls, clock, display, runtime, status, store
from referee.server.control import disputes, game_night
from referee.server.control.taps import Corrections, decide
from referee.server.forms import Form, HandForm, Tap, parse
from referee.server.scoreboard.drawing import drawn, polled

blueprint = Blueprint("control", __name__)
blueprint.register_blueprint(disputes.blueprint)
blueprint.register_blueprint(game_night.blueprint)


class CallTap(Tap):
    call: Call
    caller: Seat | None = None


class RoundTap(Tap):
    round: int | None = None


class HandTap(RoundTap, HandForm):
    pass


class CorrectionTap(Tap):
    named: str | None = None
    """What the button said it would act on. Calls and deals change that without being decisions."""


class AnswerTap(Tap):
    round: int
    choice: int


class ScoreTap(Tap):
    team: Team
    award: Award
    count: int


class DealerTap(Tap):
    dealer: Seat


class NewLightsTap(Tap):
    so_far: int | None = None
    """New lights are no decision and leave the revision as it is, so this is what tells a double tap."""


class Sound(Form):
    muted: bool


class OwnSound(Form):
    seconds: Annotated[float, Field(ge=0, le=10)]


class Steering(Form):
    playing: bool | None = None
    position_s: Annotated[float, Field(ge=0)] | None = None
    rate: Annotated[float, Field(ge=0.0625, le=4)] | None = None  # browsers refuse to play slower


@blueprint.record_once
def _install(state: BlueprintSetupState) -> None:
    state.app.extensions["corrections"] = Corrections()


@blueprint.get("/control")
def page() -> str:
    return render_template("control.html", parts=drawn("control-parts.html"))


@blueprint.get("/control/parts")
def parts() -> Response:
    return polled("control-parts.html")


@blueprint.post("/api/call")
def call() -> ResponseReturnValue:
    tap = parse(CallTap)
    if status().behind:  # the log has not yet reached the round that is being played
        calls().add_pressed(clock().now(), tap.call, tap.caller)
        return {}
    return decide(tap, calls().press(tap.call, tap.caller, status().watching))


@blueprint.post("/api/call/correct")
def correct_call() -> ResponseReturnValue:
    tap = parse(CallTap)
    return decide(tap, lambda game, t: actions.correct_call(game, t, tap.call))


@blueprint.post("/api/call/dismiss")
def dismiss_call() -> ResponseReturnValue:
    return decide(parse(Tap), actions.dismiss_call)


@blueprint.post("/api/hand")
def enter_hand() -> ResponseReturnValue:
    tap = parse(HandTap)
    return decide(tap, lambda game, t: actions.rule_by_hand(game, t, tap.reading(game.house), tap.round))


@blueprint.post("/api/answer")
def answer() -> ResponseReturnValue:
    tap = parse(AnswerTap)
    return decide(tap, lambda game, t: actions.answer(game, t, tap.round, tap.choice))


@blueprint.post("/api/void")
def void() -> ResponseReturnValue:
    number = parse(RoundTap).round
    return _correct(lambda game, t: actions.void(game, t, number), words.void_words)


@blueprint.post("/api/undo")
def undo() -> ResponseReturnValue:
    return _correct(actions.undo, words.undo_words)


@blueprint.post("/api/redo")
def redo() -> ResponseReturnValue:
    return _correct(actions.redo, words.redo_words)


@blueprint.post("/api/score/correct")
def correct_score() -> ResponseReturnValue:
    tap = parse(ScoreTap)
    return decide(tap, lambda game, t: actions.correct_score(game, t, tap.team, tap.award, tap.count))


@blueprint.post("/api/dealer")
def correct_dealer() -> ResponseReturnValue:
    tap = parse(DealerTap)
    return decide(tap, lambda game, t: actions.correct_dealer(game, t, tap.dealer))


@blueprint.post("/api/reveal")
def reveal_signals() -> ResponseReturnValue:
    return decide(parse(Tap), actions.reveal_signals)


@blueprint.post("/api/reveal/close")
def hide_signals() -> ResponseReturnValue:
    return decide(parse(Tap), actions.hide_signals)


@blueprint.post("/api/new-lights")
def new_lights() -> ResponseReturnValue:
    tap = parse(NewLightsTap)

    def count(game: Game, t: float) -> list[ev.Event]:
        so_far = game.playing.new_lights if game.playing else 0
        return actions.new_lights(game, t) if tap.so_far in (None, so_far) else []

    return decide(tap, count)


@blueprint.post("/api/countdown")
def countdown() -> ResponseReturnValue:
    """With no camera to see the deal, the countdown is what starts a round."""
    if not status().watching:
        decide(parse(Tap), lambda game, t: [] if game.playing else actions.deal(game, t))
    display().count_down()
    return {}


@blueprint.post("/api/sound")
def sound() -> ResponseReturnValue:
    store().change_settings(muted=parse(Sound).muted)
    return {}


@blueprint.post("/api/own-sound")
def own_sound() -> ResponseReturnValue:
    """A page that plays a clip aloud says so every few seconds, or the call in the clip would be heard as a new one."""
    runtime().own_sound.lasts("page", parse(OwnSound).seconds)
    return {}


@blueprint.post("/api/replay/steer")
def steer_replay() -> ResponseReturnValue:
    steering = parse(Steering)
    display().steer(steering.playing, steering.position_s, steering.rate)
    return {}


@blueprint.post("/api/replay/close")
def close_replay() -> ResponseReturnValue:
    display().take_down()
    return {}


def _correct(action: Action, name_it: Callable[[Game], str | None]) -> ResponseReturnValue:
    """Undo, redo or void, but only what the button named, and not on the heels of another screen."""
    tap = parse(CorrectionTap)

    def if_as_named(game: Game, t: float) -> list[ev.Event]:
        if tap.named not in (None, name_it(game)):
            raise StaleTapError("The game has moved on since this screen last looked.")
        return list(action(game, t))

    corrections: Corrections = current_app.extensions["corrections"]
    with nullcontext() if tap.revision is None else corrections.turn(tap.screen or str(request.remote_addr)):
        return decide(tap, if_as_named)
