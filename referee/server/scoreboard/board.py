"""What the TV and the phones show, worked out from one look at the game and the status."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import Any

from referee.game import actions, words
from referee.game import events as ev
from referee.game.notices import game_notices
from referee.game.rules import Call
from referee.game.seats import Seat, Team
from referee.game.signals import Signal, likeliest_signal
from referee.game.state import Game, Round
from referee.game.steps import Prompt, Said, step_of
from referee.pipeline.recent import Recent
from referee.pipeline.runtime import Runtime
from referee.replay.secrecy import public_row
from referee.server.scoreboard.display import Asking, Display, Replay
from referee.server.scoreboard.game_night import WinningCall, winning_call
from referee.server.scoreboard.speech import spoken_ruling

CENTRE_CHECKED_EVERY_S, CENTRE_SEEN_WITHIN_S = 0.25, 6.0


class Showing(StrEnum):
    """What fills the middle of the TV. Each has a template of its name in `web/scoreboard/scenes/`."""

    RESUME = "resume"
    COUNTDOWN = "countdown"
    FIXING = "fixing"
    SIGNALS = "signals"
    WINNER = "winner"
    CALL = "call"
    QUESTION = "question"
    RULING = "ruling"
    PLAYING = "playing"
    WELCOME = "welcome"


@dataclass(frozen=True)
class Board:
    """Everything that a screen depends on, so that equal boards need be drawn only once."""

    game_id: int
    game: Game
    watching: bool
    listening: bool
    behind: bool
    trouble: str | None
    notices: tuple[str, ...]
    centre: ev.Cards
    hint: str | None
    practising: bool
    asks_to_resume: bool
    muted: bool
    watches_players: bool
    next_names: ev.Names = field(hash=False)
    """Whose game the next one will be."""
    countdown: str | None
    replay: Replay | None
    asking: Asking | None
    revealed: tuple[int, Game] | None
    """The game whose signals are on the TV, with its id."""
    round_to_dispute: int | None
    """None before the first round, and while a dispute would be about the last game's win."""
    winning_call: WinningCall | None
    changes: int
    """Stands for the other games, which tonight's tally depends on."""

    @classmethod
    def of(cls, runtime: Runtime, display: Display) -> Board:
        scorekeeper, status, store, shown_t = runtime.scorekeeper, runtime.status, runtime.store, runtime.shown_until
        game_id, game, settings = scorekeeper.game_id, scorekeeper.game, store.settings
        return cls(
            game_id=game_id,
            game=game,
            watching=status.watching,
            listening=status.listening,
            behind=status.behind,
            trouble=status.trouble,
            notices=(*status.notices.values(), *game_notices(game)),
            centre=_centre(tuple(status.centre), runtime.recent) if status.watching and not status.trouble else (),
            hint=status.hint,
            practising=scorekeeper.practising,
            asks_to_resume=scorekeeper.paused,
            muted=settings.muted,
            watches_players=settings.gestures,
            next_names=settings.names,
            countdown=display.countdown,
            replay=display.replay,
            asking=asking if (asking := display.asking) and asking.game_id == game_id else None,
            revealed=display.earlier_signals or ((game_id, game) if game.signals_revealed else None),
            round_to_dispute=None if runtime.game_night.win_to_dispute() else actions.round_to_dispute(game, shown_t),
            winning_call=winning_call(store, game_id, game),
            changes=scorekeeper.changes,
        )

    @property
    def scene(self) -> Showing:
        game = self.game
        by_urgency = {
            Showing.RESUME: self.asks_to_resume,
            Showing.COUNTDOWN: self.countdown and not self.call,
            Showing.FIXING: self.asking and self.asking.said.fixing,
            Showing.SIGNALS: self.revealed,
            Showing.WINNER: game.score.winner and not game.playing_on,
            Showing.CALL: self.call,
            Showing.PLAYING: game.playing,
            Showing.QUESTION: game.round and game.round.question,
            Showing.RULING: game.round,
        }
        return next((scene for scene, due in by_urgency.items() if due), Showing.WELCOME)

    @property
    def sees(self) -> bool:
        """If not, people must do what the camera would."""
        return self.watching and not self.trouble

    @property
    def doing(self) -> str:
        """What the referee is doing, in a few words."""
        if self.trouble:
            return "Cannot see"
        if not self.watching:
            return "No camera"
        if self.behind:
            return "Catching up"
        if self.asks_to_resume or self.scene is Showing.QUESTION:
            return "Waiting for an answer"
        if self.game.score.winner and not (self.game.settled or self.game.playing_on):
            return "Waiting for a decision"
        if self.call and self.call.sure:
            return "Waiting for the hand"
        if not self.game.playing:
            return "Waiting for the deal"
        return "Watching and listening" if self.listening else "Watching"

    @property
    def call(self) -> ev.Called | None:
        """The call that is waiting for a hand."""
        playing = self.game.playing
        return playing.calls[0] if playing and playing.calls else None

    @property
    def likely_shower(self) -> Seat | None:
        call = self.call
        return call.caller.partner if call and call.caller and call.call is Call.ON else None

    @property
    def steps(self) -> list[Prompt]:
        """What is being asked about each round: first the one that the table has begun on, and then the newest."""
        said = {self.asking.round: self.asking.said} if self.asking else {}
        numbers = dict.fromkeys([*said, *(question.round for question in reversed(self.game.questions))])
        return [step_of(self.game, number, said.get(number, Said())) for number in numbers]

    @property
    def step(self) -> Prompt | None:
        """The one that the TV shows and the number keys answer."""
        return next(iter(self.steps), None)

    @property
    def dispute(self) -> Round | None:
        """The disputed round that is being watched, or else the latest one."""
        subject = self.replay.subject if self.replay else None
        watched = subject.round if subject and subject.game_id == self.game_id else None
        disputed = [round_ for round_ in self.game.rounds if round_.disputed]
        return next((round_ for round_ in disputed if round_.number == watched), disputed[-1] if disputed else None)

    @property
    def last_ruled(self) -> Round | None:
        return next((round_ for round_ in reversed(self.game.rounds) if round_.reading), None)

    @property
    def other_round_to_dispute(self) -> int | None:
        """While a round is in play, an argument may be about it or about the one before."""
        if not self.game.playing or self.round_to_dispute is None:
            return None
        latest = self.game.playing.number
        return (latest - 1 or None) if self.round_to_dispute == latest else latest

    @property
    def rounds_wanting_a_hand(self) -> list[int]:
        return [] if self.asks_to_resume else actions.rounds_wanting_a_hand(self.game)

    @property
    def can_void(self) -> bool:
        return actions.can_void(self.game) and not self.asks_to_resume

    @property
    def can_reveal(self) -> bool:
        """Only if the players were watched, and no argument can reopen the game."""
        seen = (self.game.watched and self.watches_players) or any(round_.gestures for round_ in self.game.rounds)
        return self.game.settled and seen

    def has_replay(self, round_number: int) -> bool:
        return self.watching or self.game.rounds[round_number - 1].watched

    @property
    def speech(self) -> str:
        return spoken_ruling(self.game)

    @property
    def signals(self) -> dict[Team, Signal | None]:
        """Empty until the table has asked."""
        return {team: likeliest_signal(self.revealed[1], team) for team in Team} if self.revealed else {}

    @property
    def sound(self) -> tuple[str, str]:
        """The sound effect for this scene, and what tells one playing of it from the next."""
        round_ = self.game.round
        match self.scene:
            case Showing.COUNTDOWN:
                return "beat" if str(self.countdown).isdigit() else "go", str(self.countdown)
            case Showing.RULING if round_ and round_.reading:
                return round_.reading.verdict.award, f"{round_.number} {round_.reading.verdict.team}"
            case Showing.WINNER if not self.game.settled:
                return "question", ""
            case scene:
                return scene, ""

    def as_json(self) -> dict[str, Any]:
        """The body of `GET /api/score`. It is public, so each field is chosen here and no event is passed on whole."""
        game, ruled = self.game, self.last_ruled
        return {
            "teams": {team: {"plugs": game.score.plugs(team), "broken": game.score.broken(team)} for team in Team},
            "winner": game.score.winner,
            "provisional": game.provisional,
            "game": self.game_id,
            "revision": game.revision,
            "practice": self.practising,
            "names": {seat: game.names.player(seat) for seat in Seat} | {team: game.names.team(team) for team in Team},
            "round": len(game.rounds),
            "dealer": game.dealer,
            "centre": self.centre,
            "new_lights_left": game.playing.new_lights_left if game.playing else None,
            "call": self.call.call if self.call else None,
            "last_ruling": _ruling_json(ruled, ruled.reading, game.names) if ruled and ruled.reading else None,
            "questions": [_question_json(r, r.question, game.names) for r in game.rounds if r.question],
            "disputed": game.disputed,
            "undo": words.undo_words(game),
            "redo": words.redo_words(game),
            "signals": {team: signal.gesture if signal else None for team, signal in self.signals.items()} or None,
            "doing": self.doing,
            "hint": self.hint,
            "trouble": self.trouble,
            "notices": self.notices,
        }


def _centre(row: ev.Cards, recent: Recent) -> ev.Cards:
    until = recent.judged_until
    return row if until is None else _public_row(row, recent, until // CENTRE_CHECKED_EVERY_S)


@lru_cache(maxsize=1)
def _public_row(row: ev.Cards, recent: Recent, tick: float) -> ev.Cards:
    """Every screen asks several times a second."""
    return public_row(row, recent.moments(tick * CENTRE_CHECKED_EVERY_S - CENTRE_SEEN_WITHIN_S, math.inf))


def _ruling_json(ruled: Round, reading: ev.Reading, names: ev.Names) -> dict[str, Any]:
    return {
        "round": ruled.number,
        "call": reading.call,
        "shown_by": reading.shown_by,
        "cards": words.believed_cards(reading),
        "award": reading.verdict.award,
        "team": reading.verdict.team,
        "reason": words.reason_words(reading, names, ruled.deck),
    }


def _question_json(round_: Round, question: ev.Question, names: ev.Names) -> dict[str, Any]:
    call_is_known = words.asked_call(round_) is not None
    return {
        "round": question.round,
        "reason": question.reason,
        "text": words.question_words(question, names),
        "call": words.asked_call_words(round_),
        "answers": [words.answer_words(question, answer, names, call_is_known) for answer in question.answers],
    }
