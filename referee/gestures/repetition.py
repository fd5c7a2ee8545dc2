"""A movement to and fro at the height of the head, such as a nod, a shake or a wave. Distances are in head widths."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from referee.game.seats import Seat
from referee.gestures.body import Vector, length, unit
from referee.gestures.episodes import LONGEST_S, GestureName, SeenGesture
from referee.gestures.motion import Movement

LEAST_STROKES = 6  # there and back three times; fidgeting makes five now and then by chance
SHORTEST_STROKE = 0.1  # 1.5 cm, a small nod
SLOWEST_STROKE_S = 0.65  # nods and waves run at 1 to 3 a second; swaps and swaying are slower
FASTEST_STROKE_S = 0.15  # on average; what turns round at every miniature is jitter
SAME_LINE = 0.8  # a cosine: within 37 degrees
SAME_SIZE = 3.0  # a sweep between two twitches is no rhythm
BUSY_HANDS = 0.3  # movement below the chin, as a share of that above: dealing and laying out cards bob the head too


@dataclass
class _Stroke:
    start: float
    end: float
    travel: Vector
    high_area: float = 0
    low_area: float = 0


class Repetition:
    def __init__(self, seat: Seat | None) -> None:
        self._seat = seat
        self._stroke: _Stroke | None = None
        self._last: _Stroke | None = None
        self._start = 0.0
        self._count = 0
        self._thumbnail = b""

    @property
    def is_under_way(self) -> bool:
        return self._count > 2

    @property
    def wants_thumbnail(self) -> bool:
        return self.is_under_way and not self._thumbnail

    def illustrate(self, thumbnail: bytes) -> None:
        self._thumbnail = thumbnail

    def see(self, since: float, t: float, movement: Movement) -> SeenGesture | None:
        """Take what moved between two miniatures."""
        stroke, seen = self._stroke, None
        if not movement.shift.any():
            return self.finish() if stroke and t - stroke.end > SLOWEST_STROKE_S else None
        if stroke is None or stroke.travel @ movement.shift <= 0:
            seen = self._count_stroke()
            stroke = self._stroke = _Stroke(since, t, np.zeros(2))
        stroke.end = t
        stroke.travel += movement.shift
        stroke.high_area += movement.high_area
        stroke.low_area += movement.low_area
        return seen

    def forget(self) -> None:
        """The movement so far has another explanation."""
        self._stroke, self._last, self._count, self._thumbnail = None, None, 0, b""

    def finish(self) -> SeenGesture | None:
        return self._count_stroke() or self._end_run()

    def _count_stroke(self) -> SeenGesture | None:
        stroke, self._stroke = self._stroke, None
        if stroke is None or length(stroke.travel) < SHORTEST_STROKE:
            return None
        if stroke.low_area > BUSY_HANDS * stroke.high_area:
            return self._end_run()
        seen = None if self._last and _answers(self._last, stroke) else self._end_run()
        if not self._count:
            self._start = stroke.start
        self._last = stroke
        self._count += 1
        return seen

    def _end_run(self) -> SeenGesture | None:
        last, count, thumbnail = self._last, self._count, self._thumbnail
        self.forget()
        if last is None or count < LEAST_STROKES or not thumbnail:
            return None
        if not count * FASTEST_STROKE_S <= last.end - self._start <= LONGEST_S:
            return None
        confidence = float(np.interp(count, (LEAST_STROKES, 2 * LEAST_STROKES), (0.5, 0.9)))
        return SeenGesture(self._start, last.end, self._seat, GestureName.REPEATED_MOVEMENT, confidence, thumbnail)


def _answers(first: _Stroke, second: _Stroke) -> bool:
    """Whether `second` goes straight back the way that `first` came."""
    return bool(
        unit(first.travel) @ unit(second.travel) < -SAME_LINE
        and 1 / SAME_SIZE < length(second.travel) / length(first.travel) < SAME_SIZE
        and max(second.start - first.start, second.end - first.end) <= SLOWEST_STROKE_S
    )
