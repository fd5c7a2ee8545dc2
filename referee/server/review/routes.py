"""The list of games, a round's page, and the ways to end a dispute or answer a question there."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from referee.errors import RefereeError
from referee.game import actions, steps
from referee.game.events import Dealt, Finding, NewLights, Ruling, Swap
from referee.game.rules import NEVER_IN_A_HAND
from referee.game.state import Game
from referee.game.steps import Said
from referee.pipeline.scorekeeper import Action, StaleTapError
from referee.replay.findings import findings
from referee.replay.overlay import wide_overlay
from referee.server.context import display, equipment, game_night, hand_kinds, scorekeeper, status, store
from referee.server.forms import HandForm, Tap, parse
from referee.server.review import afterwards, clips, film, story
from referee.server.review.lookup import asks_for_secrets, find_round, openness
from referee.server.review.replay import zooms
from referee.server.scoreboard.display import Asking
from referee.store.clips import Clip, main_clip
from referee.store.database import DamagedError
from referee.store.games import GameInfo
from referee.store.observations import Moment
from referee.store.report import MAX_NOTE_LENGTH

GAMES_PER_PAGE = 8  # about two evenings
LAST_PAGE = 10**6  # keeps a typed page number within what SQLite can count

blueprint = Blueprint("review", __name__, url_prefix="/review")
blueprint.register_blueprint(afterwards.blueprint)
blueprint.register_blueprint(clips.blueprint)
blueprint.register_blueprint(film.blueprint)


class ReviewTap(Tap):
    finding: Finding
    hand: HandForm | None = None


class Entered(Tap):
    hand: HandForm


class Answer(Tap):
    choice: int


class StepTap(Tap):
    said: Said


@dataclass(frozen=True)
class Listed:
    info: GameInfo
    game: Game | None
    """None if its record is damaged."""
    clips_by_round: Counter[int]


@blueprint.app_template_filter()
def day_and_time(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds)
    return f"{moment:%A} {moment.day} {moment:%B %Y, %H:%M}"


@blueprint.get("")
def games() -> str:
    """`?game=N`, once or more, lists only those games."""
    page = min(max(request.args.get("page", 1, type=int), 1), LAST_PAGE)
    chosen = []
    for game_id in request.args.getlist("game", int):
        with suppress(RefereeError):  # it has been deleted, perhaps from this very page
            chosen.append(store().games.info(game_id))
    infos = [] if "game" in request.args else store().games.page(GAMES_PER_PAGE + 1, (page - 1) * GAMES_PER_PAGE)
    listed = [_listed(info) for info in chosen or infos[:GAMES_PER_PAGE]]
    return render_template(
        "review.html",
        listed=[entry for entry in listed if entry.game is None or entry.game.begun],
        page=page,
        has_more=len(infos) > GAMES_PER_PAGE,
        on_tv=scorekeeper().game_id,
        film=film.film_slot().film,
        story=story,
    )


@blueprint.get("/<int:game_id>/<int:number>")
def round_page(game_id: int, number: int) -> str:
    case = _case(game_id, number)
    game, entries = case["game"], store().games.entries(game_id)
    titles = {clip_id: story.clip_title(clip, story.during(clip, entries)) for clip_id, clip in case["clips"].items()}
    player = {}
    if clip := case["clip"]:
        events = story.during(clip, entries)
        clip = story.with_hands_timed(clip, events)
        player = {
            "markers": story.markers(clip, events, game.names, case["openness"]),
            "zooms": [asdict(zoom) for zoom in zooms(store().clips, clip, game, case["openness"].wide)],
            "has_overlay": store().clips.observations_path(clip).exists(),
            "max_note_length": MAX_NOTE_LENGTH,
        }
    return render_template("review-round.html", **case, **player, titles=titles)


@blueprint.get("/<int:game_id>/<int:number>/case")
def case_parts(game_id: int, number: int) -> str:
    """The parts of a round's page that another screen can change."""
    return render_template("review-case-parts.html", **_case(game_id, number))


@blueprint.get("/seen-now")
def seen_now() -> ResponseReturnValue:
    """What the referee sees in practice. In a game it would name the cards in people's hands, so it is empty."""
    explained, table = equipment().explained, equipment().table
    moments = [Moment(explained, table)] if explained and table and scorekeeper().practising else []
    return wide_overlay(moments, 0, scorekeeper().game.names, None)


@blueprint.post("/<int:game_id>/<int:number>/dispute")
def dispute(game_id: int, number: int) -> ResponseReturnValue:
    return _decide(game_id, parse(Tap), lambda game, t: actions.dispute(game, t, number))


@blueprint.post("/<int:game_id>/<int:number>/answer")
def answer(game_id: int, number: int) -> ResponseReturnValue:
    tap = parse(Answer)
    return _decide(game_id, tap, lambda game, t: actions.answer(game, t, number, tap.choice))


@blueprint.post("/<int:game_id>/<int:number>/step")
def take_step(game_id: int, number: int) -> ResponseReturnValue:
    """One answer to a question or a fix. It carries all that has been said, so two phones that tap it agree."""
    tap, (game, round_) = parse(StepTap), find_round(game_id, number)
    if tap.revision not in (None, game.revision):
        raise StaleTapError("Someone else got there first.")
    wants_an_answer = round_.question or tap.said != Said()
    if wants_an_answer and steps.is_complete(game, number, tap.said):
        return _decide(game_id, tap, lambda game, t: steps.decide(game, t, number, tap.said))
    if game_id == scorekeeper().game_id:
        display().take_down()
    display().asking = Asking(game_id, number, tap.said) if wants_an_answer else None
    return {}


@blueprint.post("/<int:game_id>/<int:number>/hand")
def enter_hand(game_id: int, number: int) -> ResponseReturnValue:
    """The answer to a question whose own answers are all wrong."""
    tap = parse(Entered)
    return _decide(
        game_id, tap, lambda game, t: actions.rule_by_hand(game, t, tap.hand.reading(game.house, _kinds(game)), number)
    )


@blueprint.post("/<int:game_id>/<int:number>/end")
def end_review(game_id: int, number: int) -> ResponseReturnValue:
    ending = parse(ReviewTap)
    return _decide(
        game_id,
        ending,
        lambda game, t: actions.review(
            game, t, number, ending.finding, ending.hand.reading(game.house, _kinds(game)) if ending.hand else None
        ),
    )


@blueprint.post("/<int:game_id>/delete")
def delete_game(game_id: int) -> ResponseReturnValue:
    game_night().delete_game(game_id)
    return {}


def _decide(game_id: int, tap: Tap, action: Action) -> ResponseReturnValue:
    scorekeeper().act(action, game_id=game_id, revision=tap.revision)
    return {}


def _listed(info: GameInfo) -> Listed:
    try:
        rounds = Counter(clip.round for clip in store().clips.of_game(info.id).values())
        return Listed(info, scorekeeper().load(info.id), rounds)
    except DamagedError:
        return Listed(info, None, Counter())


def _case(game_id: int, number: int) -> dict[str, Any]:
    game, round_ = find_round(game_id, number)
    kept, clip_id = store().clips.of_round(game_id, number), request.args.get("clip", type=int)
    if clip_id not in kept:
        clip_id = main_clip(kept) if kept else None
    clip, replay = kept.get(clip_id or 0), display().replay
    on_tv = game_id == scorekeeper().game_id
    return {
        "game_id": game_id,
        "game": game,
        "game_on_tv": on_tv,
        "trusted": True,
        "round": round_,
        "findings": actions.findings_allowed(round_),
        "notes": findings(game, number) if round_.watched else [],
        "step": steps.step_of(game, number, display().said(game_id, number)) if round_.question else None,
        "clips": kept,
        "clip_id": clip_id,
        "clip": clip,
        "asked": asks_for_secrets(),
        "openness": openness(game_id, game, clip, asks_for_secrets()),
        "wide_unasked": openness(game_id, game, clip, asked=False).wide,
        "kinds": _kinds(game),
        "story": story,
        "clip_on_tv": next(
            (n for n, other in kept.items() if replay and replay.path and _made_from(replay.path, other)), None
        ),
        "clip_may_come": on_tv and number >= len(game.rounds) - 1 and status().watching,
    }


def _kinds(game: Game) -> list[str]:
    """A game from a video, or from an earlier evening, may have been played with another deck than today's."""
    rows = [event.cards for event in game.log if isinstance(event, Dealt | NewLights)]
    hands = [event.reading.cards for event in game.log if isinstance(event, Ruling)]
    swapped = [(event.took, event.gave) for event in game.log if isinstance(event, Swap)]
    seen = {kind for cards in (*rows, *hands, *swapped) for kind in cards if kind} - NEVER_IN_A_HAND
    return [*hand_kinds(), *sorted(seen.difference(hand_kinds()))]


def _made_from(path: Path, clip: Clip) -> bool:
    return path.name.partition(".")[0] == clip.file.partition(".")[0] and "highlights" not in path.name
