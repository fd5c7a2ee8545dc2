"""A question, or the fixing of a ruling, asked one thing at a time: which call, whose hand, and was it a set."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import product

from referee.errors import RefereeError
from referee.game import actions, words
from referee.game import events as ev
from referee.game.events import Finding, NoScore, Reading, Reason
from referee.game.round import Round
from referee.game.rules import Call
from referee.game.seats import Seat
from referee.game.state import Game

_WHY_I_ASK = {
    Reason.UNCLEAR_HAND: "I can't read {whose} cards.",
    Reason.NO_CALL: "I missed the call.",
    Reason.NO_HAND: "I can't see a hand.",
    Reason.UNCLEAR_CALL: "I didn't hear that clearly.",
    Reason.TIE: "Two calls at the same time!",
    Reason.TWO_HANDS: "I see more than one hand.",
    Reason.WRONG_PLAYER: "That call was not about these cards.",
    Reason.LATE_SWAP: "A swap began after the call.",
    Reason.WHOSE_HAND: "I didn't see who laid these.",
    Reason.UNDONE: "That result was undone.",
}


@dataclass(frozen=True)
class Said:
    """What the table has answered so far."""

    fixing: bool = False
    """Any ending may be given, and not only those that the referee thought of."""
    call: Call | None = None
    shown_by: Seat | None = None
    has_set: bool | None = None

    def allows(self, reading: Reading) -> bool:
        pairs = (self.call, reading.call), (self.shown_by, reading.shown_by), (self.has_set, reading.has_set)
        return all(said in (None, read) for said, read in pairs)

    @property
    def before(self) -> Said | None:
        """What had been said a step earlier."""
        if self.shown_by:
            return replace(self, shown_by=None)
        if self.call:
            return replace(self, call=None)
        return Said() if self.fixing else None


@dataclass(frozen=True)
class Option:
    label: str
    look: str
    """What a screen draws it as: a call's word, a seat, "set" or "no-set"."""
    said: Said


@dataclass(frozen=True)
class Prompt:
    """One thing to ask, with at most four options."""

    round: int
    said: Said
    context: str
    text: str
    options: tuple[Option, ...]
    others: tuple[tuple[int, str], ...]
    """The question's answers that need no further step, each as its index and its label."""


def step_of(game: Game, number: int, said: Said) -> Prompt:
    round_, names = game.rounds[number - 1], game.names
    question = None if said.fixing else round_.question
    reason, left = question.reason if question else None, _left(round_, said)
    calls = [call for call in Call if any(reading.call is call for reading in left)]
    seats = [seat for seat in Seat if any(reading.shown_by is seat for reading in left)]
    known = [f"“{words.call_words(calls[0])}”"] if len(calls) == 1 else []
    if len(calls) > 1:
        text = "Which call came first?" if reason is Reason.TIE else "What was the call?"
        options = [Option(words.call_words(call), call, replace(said, call=call)) for call in calls]
    elif len(seats) > 1:
        text = "Whose hand counts?" if reason in (Reason.TWO_HANDS, Reason.WRONG_PLAYER) else "Who showed?"
        options = [Option(names.player(seat), seat, replace(said, shown_by=seat)) for seat in seats]
    else:
        text, options = _about_the_hand(replace(said, shown_by=seats[0]), left, reason)
    first = question is not None and said == Said()
    whose = f"{names.player(seats[0])}'s" if len(calls) == len(seats) == 1 else None
    if reason and first:
        known.append(_WHY_I_ASK[reason].format(whose=whose or "the"))
    if whose and not (first and reason is Reason.UNCLEAR_HAND):
        known.append(f"{whose} hand.")
    others = [
        (index, words.answer_words(question, answer, names))
        for index, answer in enumerate(question.answers if question else ())
        if question and first and (isinstance(answer, NoScore) or reason is Reason.UNDONE)
    ]
    return Prompt(
        number,
        said,
        " ".join([f"Fixing round {number}.", *known] if said.fixing else known),
        text,
        tuple(options),
        tuple(others),
    )


def is_complete(game: Game, number: int, said: Said) -> bool:
    """Whether `said` leaves one way for the round to have ended."""
    left = _left(game.rounds[number - 1], replace(said, has_set=None))
    if said.has_set is None:
        return len(left) == 1 and bool(said.call or said.shown_by)
    if len({(reading.call, reading.shown_by) for reading in left}) > 1:
        raise RefereeError("Say first what the call was, and who showed.")
    return True


def decide(game: Game, t: float, number: int, said: Said) -> list[ev.Event]:
    """The events for a `said` that is complete."""
    round_ = game.rounds[number - 1]
    reading = _left(round_, replace(said, has_set=None))[0]
    reading = next(iter(_left(round_, said)), replace(reading, has_set=bool(said.has_set)))
    if round_.question and reading in round_.question.answers and not round_.disputed:
        return actions.answer(game, t, number, round_.question.answers.index(reading))
    if round_.outcome is None and not round_.disputed:
        return actions.rule_by_hand(game, t, reading, number)
    as_ruled = round_.reading and replace(round_.reading, cards=()) == replace(reading, cards=())
    if as_ruled and Finding.UPHELD in actions.findings_allowed(round_):
        return actions.review(game, t, number, Finding.UPHELD)
    return actions.review(game, t, number, Finding.OVERTURNED, reading)


def _about_the_hand(said: Said, left: list[Reading], reason: Reason | None) -> tuple[str, list[Option]]:
    if reason is Reason.LATE_SWAP and len(left) > 1:
        # The reading of the cards as they lie comes first, and the other is of the hand before the swap.
        labels = ("Yes, count it", "No, too late")
        return "Does the swap count?", [
            Option(label, "", replace(said, has_set=reading.has_set))
            for label, reading in zip(labels, left, strict=False)
        ]
    yes, no = replace(said, has_set=True), replace(said, has_set=False)
    return "Four of a kind?", [Option("Yes", "set", yes), Option("No", "no-set", no)]


def _left(round_: Round, said: Said) -> list[Reading]:
    """The endings that are still possible. A word that nobody surely called is asked about, and not assumed."""
    question = round_.question
    if not (question or said.fixing):
        raise RefereeError("That question has been answered already.")
    if said.fixing or not question or question.reason is Reason.UNDONE or not question.readings:
        endings = [Reading(*ending) for ending in product(Call, Seat, (True, False))]
    else:
        endings = question.readings
        if len({reading.call for reading in endings}) == 1 and not words.asked_call(round_):
            endings += [replace(reading, call=reading.call.flipped) for reading in endings]
    distinct: dict[Reading, Reading] = {}
    for reading in filter(said.allows, endings):
        distinct.setdefault(replace(reading, cards=()), reading)
    if not distinct and said.has_set is None:
        raise RefereeError("That is not one of the question's answers.")
    return list(distinct.values())
