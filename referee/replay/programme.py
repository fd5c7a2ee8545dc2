"""How a replay is directed: the stretch that it plays, where it slows down and looks closer, and what it says."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from referee.game.calls import likeliest
from referee.game.state import Game
from referee.game.words import call_words
from referee.replay.clocks import as_filmed
from referee.replay.findings import Note, findings
from referee.replay.picture import Box
from referee.replay.secrecy import Clearance
from referee.store.clips import Clip
from referee.table.geometry import Points

BEFORE_S, AFTER_HAND_S = 2.5, 1.0
AFTER_CALL_S = 5.0  # when no hand was seen
NO_CALL_S = 8.0  # before the press, when there is no call to go by
SLOW_ROUND_CALL_S, SLOW_ROUND_HAND_S = (-0.6, 0.8), (-0.9, 0.1)
SLOW_RATE = 0.4
MOVE_IN_S = 0.4
MIDDLE, TABLE_AND_PLAYERS = (0.22, 0.22, 0.78, 0.78), (-0.2, -0.2, 1.2, 1.2)
CLOSE_UP_MARGIN = 0.08  # of the table: about a card's width, since a hand's last card may land after it was judged

Placer = Callable[[ArrayLike], Points]
"""From table coordinates to 0..1 of a video."""


@dataclass(frozen=True)
class Mark:
    """A moment on the timeline."""

    at_s: float
    about: str
    label: str


@dataclass(frozen=True)
class Programme:
    """Times are seconds into the video."""

    from_s: float
    until_s: float
    slow_s: tuple[float, float]
    notes: tuple[Note, ...]
    marks: tuple[Mark, ...]
    shots: tuple[tuple[float, Box], ...]
    """When to move in on which part of the video."""

    @property
    def slowed_by_s(self) -> float:
        return (self.slow_s[1] - self.slow_s[0]) * (1 / SLOW_RATE - 1)


def stretch_of(game: Game, number: int, now: float) -> tuple[float, float]:
    """The start and end of the moment that people want to see again, on the recording's clock."""
    round_ = as_filmed(game, number).rounds[number - 1]
    calls = [call.t for call in likeliest(round_.calls)[:1]]
    if hands := Clearance.of(game, number).hands:
        start = min([*calls, *(hand.began for hand in hands)])
        return start - BEFORE_S, max([*calls, *(hand.clear for hand in hands)]) + AFTER_HAND_S
    if calls:
        return calls[0] - BEFORE_S, calls[0] + AFTER_CALL_S
    asked = round_.question.t if round_.question else now
    return asked - NO_CALL_S, asked


def clip_of(clips: Mapping[int, Clip], start: float, end: float) -> Clip | None:
    """The clip that has most of a stretch. Of equals, it is the latest that was kept for a call."""

    def worth(clip: Clip) -> tuple[float, bool]:
        return round(min(end, clip.end) - max(start, clip.start), 1), not clip.for_dispute

    best = max(reversed(list(clips.values())), key=worth, default=None)
    return best if best and worth(best)[0] > 0 else None


def direct(game: Game, number: int, stretch: tuple[float, float], zero: float, place: Placer | None) -> Programme:
    """For a video of `stretch` that begins at `zero` on the recording's clock. Without a video, `place` is None."""
    round_, clearance = as_filmed(game, number).rounds[number - 1], Clearance.of(game, number)
    start, end = stretch
    notes = findings(game, number)
    hand = next((hand for hand in reversed(clearance.hands) if start <= hand.clear <= end), None)
    if round_.calls and (hand is None or any(note.close for note in notes)):
        slow = np.add(likeliest(round_.calls)[0].t, SLOW_ROUND_CALL_S)
    else:
        slow = np.add(hand.clear, SLOW_ROUND_HAND_S) if hand else np.array([start, start])
    slow_from, slow_until = (slow.clip(start, end) - zero).round(2).tolist()

    marks = [Mark(call.t, "call", call_words(call.call) if call.sure else "A call?") for call in round_.calls]
    for swap in round_.swaps:
        marks.append(Mark(swap.began, "swap", game.names.player(swap.seat) if swap.seat and clearance.over else "Swap"))
    marks += [Mark(hand.clear, "hand", "Cards down")] if hand else []
    shots = [(start, TABLE_AND_PLAYERS if clearance.settled else MIDDLE)]
    shots += [(max(hand.began, hand.clear + SLOW_ROUND_HAND_S[0]) - MOVE_IN_S, hand.area)] if hand else []
    return Programme(
        from_s=round(start - zero, 2),
        until_s=round(end - zero, 2),
        slow_s=(slow_from, slow_until),
        notes=tuple(replace(note, t=round(note.t - zero, 2)) for note in notes),
        marks=tuple(replace(mark, at_s=round(mark.at_s - zero, 2)) for mark in marks if start <= mark.at_s <= end),
        shots=tuple((round(t - zero, 2), close_up(area, place)) for t, area in shots) if place else (),
    )


def close_up(area: Box, place: Placer) -> Box:
    """The part of a video that holds an area of the table, with a margin."""
    left, top, right, bottom = np.add(area, np.array([-1, -1, 1, 1]) * CLOSE_UP_MARGIN)
    xs, ys = place([(left, top), (right, top), (right, bottom), (left, bottom)]).clip(0, 1).round(3).T.tolist()
    return min(xs), min(ys), max(xs), max(ys)
