"""Marks the judge's events against what truly happened."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import inf
from typing import TypeVar

from referee.game import events as ev
from referee.lab.family.people import TrueRound

GRACE_S = 7.0  # a question about one round may come this long after the next is dealt
EARLY_S, LATE_S = 1.5, 2.0  # how far a swap or new lights may be from its true time

E = TypeVar("E", bound=ev.Event)


class Result(StrEnum):
    RIGHT = "right"
    """The true award went to the true team, and nobody had to answer anything."""
    ASKED = "asked"
    """It ended on a question, or on a press that answered one, with no wrong ruling."""
    SILENT = "silent"
    WRONG = "wrong"
    """A ruling gave another award or team, even if it was taken back, or was made when there was nothing to rule on."""


@dataclass(frozen=True)
class Mark:
    number: int
    habits: set[str]
    has_set: bool
    result: Result
    delay_s: float
    """From when the hand could first be read until the referee's last word on it."""


def marks(rounds: Sequence[TrueRound], log: Sequence[ev.Event]) -> list[Mark]:
    """A last round that was cut short is left out, unless it was ruled on."""
    dealt = {event.round: event.t for event in log if isinstance(event, ev.Dealt)}
    ends = [*(min(round_.began + GRACE_S, round_.stopped) for round_ in rounds[1:]), inf]
    standing, marked = _not_withdrawn(log), []
    for round_, start, end in zip(rounds, [-inf, *ends], ends, strict=False):
        said = [event for event in standing if start <= event.t < end]
        result, delay_s = _result(round_, said, dealt), said[-1].t - round_.readable if said else inf
        if round_.reading or result is Result.WRONG:
            marked.append(Mark(round_.number, round_.habits, round_.shown_has_set, result, delay_s))
    return marked


def details(rounds: Sequence[TrueRound], log: Sequence[ev.Event]) -> Counter[str]:
    """Counts of what does not decide a round's result."""
    counts = Counter(questions_withdrawn=sum(isinstance(event, ev.Withdrawn) for event in log))
    deals = [event.t for event in log if isinstance(event, ev.Dealt)]
    for round_, start in zip(rounds, [-inf, *(round_.gathered for round_ in rounds)], strict=False):
        started = sum(start <= t < round_.gathered for t in deals)
        counts["rounds_invented"] += max(0, started - 1)
        counts["rounds_lost"] += started == 0 and round_.reading is not None
    counts["rounds_invented"] += sum(t >= rounds[-1].gathered for t in deals)

    swaps = [event for event in log if isinstance(event, ev.Swap) and event.seat]
    true_swaps = [swap for round_ in rounds for swap in round_.swaps]
    counts.update(_matches("swaps", true_swaps, swaps, lambda swap: (swap.seat, swap.took, swap.gave)))
    rows = [event for event in log if isinstance(event, ev.NewLights)]
    true_rows = [ev.NewLights(row.down, round_.number) for round_ in rounds for row in round_.rows[1:]]
    counts.update(_matches("new_lights", true_rows, rows, type))
    return counts


def _not_withdrawn(log: Sequence[ev.Event]) -> list[ev.Ruling | ev.Question]:
    said: list[ev.Ruling | ev.Question] = []
    for event in log:
        if isinstance(event, ev.Ruling | ev.Question):
            said.append(event)
        elif isinstance(event, ev.Withdrawn):
            said = [old for old in said if isinstance(old, ev.Ruling) or old.round != event.round]
    return said


def _result(true: TrueRound, said: Sequence[ev.Ruling | ev.Question], dealt: dict[int, float]) -> Result:
    rulings = [event for event in said if isinstance(event, ev.Ruling)]
    if len({ruling.round for ruling in rulings}) > 1 or any(
        true.reading is None
        or ruling.reading.verdict != true.reading.verdict
        or ruling.t < true.stopped
        or dealt[ruling.round] >= true.gathered
        for ruling in rulings
    ):
        return Result.WRONG
    if not said:
        return Result.SILENT
    return Result.RIGHT if isinstance(said[-1], ev.Ruling) and not said[-1].by_person else Result.ASKED


def _matches(name: str, true: Sequence[E], seen: Sequence[E], facts: Callable[[E], object]) -> dict[str, int]:
    extra = list(seen)
    for event in true:
        same = (
            n
            for n, other in enumerate(extra)
            if -EARLY_S <= other.t - event.t <= LATE_S and facts(other) == facts(event)
        )
        if (match := next(same, None)) is not None:
            del extra[match]
    right = len(seen) - len(extra)
    return {f"{name}_right": right, f"{name}_missed": len(true) - right, f"{name}_extra": len(extra)}
