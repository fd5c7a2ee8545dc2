"""A round in words, for review: where it stands, what was decided about it, and what happens in its clips."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from referee.game import events as ev
from referee.game.decks import DeckSpec
from referee.game.events import Finding, Names, NoScore, Reading
from referee.game.state import Game, Round
from referee.game.words import award_words, believed_cards, call_words, gesture_words, question_words, reason_words
from referee.replay.secrecy import Openness
from referee.store.clips import Clip

SAME_MOMENT_S = 0.5  # a clip kept for a pressed call may be timed by the same call as it was heard

FINDINGS = {
    Finding.UPHELD: "Upheld",
    Finding.OVERTURNED: "Overturned",
    Finding.REPLAY: "Played again",
    Finding.INCONCLUSIVE: "Inconclusive",
}
_UNSCORED = {
    NoScore.PLAY_ON: "Nobody called, so play went on",
    NoScore.REPLAY: "No score: the round is played again",
    NoScore.VOID: "No score: the round was voided",
}


@dataclass(frozen=True)
class Line:
    """One entry in a round's history."""

    title: str
    detail: str = ""
    cards: ev.Cards = ()
    fate: str | None = None
    """Why it no longer counts."""
    why: str = ""
    """What led the referee to it."""


@dataclass(frozen=True)
class Marker:
    """One moment on a clip's timeline."""

    at_s: float
    """Seconds into the clip."""
    lane: str
    label: str


def standing(round_: Round, names: Names) -> Line:
    """How the round counts now."""
    if round_.question:
        return Line("Waiting for an answer", question_words(round_.question, names))
    if isinstance(round_.outcome, Reading):
        return _ruled("", round_.outcome, names, round_.deck)
    return Line(_UNSCORED[round_.outcome] if round_.outcome else "No ruling yet")


def as_read(round_: Round) -> Reading | ev.Called | None:
    """As much of the ending as is known, for the form that corrects it to start from."""
    readings = round_.question.readings if round_.question else []
    known: list[Reading | ev.Called] = [*readings, *round_.calls]
    return round_.reading or next(iter(known), None)


def cause(game: Game, round_: Round) -> Line | None:
    """The referee's last ruling or question in a round, with its reason, even if people have since decided."""
    for _, event in game.newest_first():
        if isinstance(event, ev.Ruling | ev.Question) and event.round == round_.number and event.why:
            if isinstance(event, ev.Question):
                return Line("Why I asked", why=event.why)
            if event.reading == round_.reading:
                return Line("Why I ruled so", why=event.why)
            return Line(f"Why I had ruled “{award_words(event.reading.verdict, game.names)}”", why=event.why)
    return None


def history(game: Game, number: int) -> list[Line]:
    """Every call and decision in a round, oldest first, including those that were taken back."""
    events = [(at, e) for at, e in enumerate(game.log) if isinstance(e, ev.RoundEvent) and e.round == number]
    decided = [at for at, event in events if at not in game.undone and _decides(event)]
    lines = []
    for at, event in events:
        if line := _line(event, game.names, game.rounds[number - 1].deck):
            replaced = at in decided[:-1] and not isinstance(event, ev.Question)
            fate = "undone" if at in game.undone else "replaced" if replaced else None
            lines.append(replace(line, fate=fate, why=event.why if isinstance(event, ev.Ruling | ev.Question) else ""))
    return lines


def with_hands_timed(clip: Clip, events: Iterable[ev.Event]) -> Clip:
    """The first release kept only when a hand's first card came. By its ruling or question, all four had."""
    decided = [event.t for event in events if isinstance(event, ev.Ruling | ev.Question)]
    hands = tuple(
        hand.model_copy(update={"clear": min((t for t in decided if t >= hand.began), default=hand.clear)})
        if hand.clear == hand.began
        else hand
        for hand in clip.hands
    )
    return clip.model_copy(update={"hands": hands})


def during(clip: Clip, entries: Iterable[tuple[int, ev.Event]]) -> list[ev.Event]:
    """The events that a clip shows. Each recording has its own clock, so the times alone do not tell."""
    return [event for recording, event in entries if recording == clip.recording and clip.start <= event.t <= clip.end]


def clip_title(clip: Clip, events: Iterable[ev.Event]) -> str:
    """What a clip was kept for."""
    if clip.for_dispute:
        return "Before the dispute"
    for event in events:
        if abs(event.t - clip.moment) <= SAME_MOMENT_S and isinstance(event, ev.Called | ev.Disputed):
            return call_words(event.call) if isinstance(event, ev.Called) else "Before the dispute"
    return "The shown hand" if clip.hands else "The table"


def markers(clip: Clip, events: Iterable[ev.Event], names: Names, openness: Openness) -> list[Marker]:
    found = [Marker(round(e.t - clip.start, 2), *mark) for e in events if (mark := _mark(e, names, openness))]
    found += [Marker(round(hand.clear - clip.start, 2), "calls", "Hand shown") for hand in clip.hands]
    return sorted(found, key=lambda marker: marker.at_s)


def _mark(event: ev.Event, names: Names, openness: Openness) -> tuple[str, str] | None:
    match event:
        case ev.Called():
            return "calls", call_words(event.call) if event.sure else "A call?"
        case ev.Lapsed():
            return "calls", "Call dismissed" if event.dismissed else "Call lapsed"
        case ev.NewLights():
            return "swaps", "New lights"
        case ev.Swap() if openness.wide:
            who = names.player(event.seat) if event.seat else "Someone"
            return "swaps", f"{who} took {event.took or 'a card'}, gave {event.gave or 'a card'}"
        case ev.Swap():
            return "swaps", "A swap"
        case ev.Gesture() if openness.gestures:
            return "gestures", f"{names.player(event.seat)}: {gesture_words(event.gesture).lower()}"
    return None


def _decides(event: ev.RoundEvent) -> bool:
    if isinstance(event, ev.Reviewed):
        return event.finding in (Finding.OVERTURNED, Finding.REPLAY)
    if isinstance(event, ev.Unscored):
        return event.how is not NoScore.PLAY_ON
    return isinstance(event, ev.Ruling | ev.Question)


def _line(event: ev.RoundEvent, names: Names, deck: DeckSpec) -> Line | None:
    match event:
        case ev.Called(caller=caller):
            how = f"Pressed for {names.player(caller)}." if caller else "Heard." if event.heard else ""
            return (
                Line(f"“{call_words(event.call)}”", how) if event.sure else Line("A call?", "Heard, but not clearly.")
            )
        case ev.Lapsed():
            return Line("The call was dismissed" if event.dismissed else "The call lapsed, as play went on")
        case ev.Flipped():
            return Line(f"The call was corrected to “{call_words(event.call)}”")
        case ev.Question():
            return Line("The referee asked", question_words(event, names))
        case ev.Withdrawn():
            return Line("The referee took its question back")
        case ev.Ruling():
            line = _ruled(
                "The table decided: " if event.by_person else "The referee ruled: ", event.reading, names, deck
            )
            odd = " That hand does not match the swaps that I saw." if event.contradicts_swaps else ""
            return replace(line, detail=line.detail + odd)
        case ev.Unscored():
            return Line(_UNSCORED[event.how])
        case ev.Disputed():
            return Line("Disputed")
        case ev.Reviewed(reading=Reading() as reading):
            return _ruled(f"{FINDINGS[event.finding]}: ", reading, names, deck)
        case ev.Reviewed(finding=Finding.REPLAY):
            return Line(_UNSCORED[NoScore.REPLAY])
        case ev.Reviewed():
            return Line(FINDINGS[event.finding], "Nothing changes.")
    return None


def _ruled(by: str, reading: Reading, names: Names, deck: DeckSpec) -> Line:
    reason = f"“{call_words(reading.call)}” {reason_words(reading, names, deck)}"
    return Line(by + award_words(reading.verdict, names), reason, believed_cards(reading))
