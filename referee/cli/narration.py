"""Events as lines for people. Gestures and swaps are left out, since the family may be watching the terminal."""

from __future__ import annotations

from referee.game import events as ev
from referee.game import words
from referee.game.state import Game


def narrate(event: ev.Event, game: Game) -> str | None:
    text = _text(event, game)
    minutes, seconds = divmod(round(event.t, 1), 60)
    return text and f"{minutes:3.0f}:{seconds:04.1f}  {text}"


def _text(event: ev.Event, game: Game) -> str | None:
    names = game.names
    match event:
        case ev.Dealt():
            return f"Round {event.round}, dealt by {names.player(event.dealer)}."
        case ev.NewLights():
            return "New lights."
        case ev.Called():
            return words.call_words(event.call) + ("" if event.sure else " (unclear)")
        case ev.Lapsed():
            return "The call lapsed."
        case ev.Withdrawn():
            return "Play went on, so the question is withdrawn."
        case ev.Ruling():
            why = words.reason_words(event.reading, names, game.deck)
            return f"{why} {words.award_words(event.reading.verdict, names)}."
        case ev.Question():
            return f"Round {event.round} is unscored: {words.question_words(event, names)}"
        case ev.Gap():
            return f"Nothing was seen for {event.t - event.since:.0f} s: {event.reason}"
        case ev.GameOver():
            return f"{names.team(event.winner)} win" + (
                ", unless an open question changes it." if event.provisional else "!"
            )
    return None
