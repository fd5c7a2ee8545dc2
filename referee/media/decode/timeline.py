"""From the timestamps in a file or a stream to the source's own clock."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Protocol

Clock = Callable[[], float]

TICK_S = 0.001  # the least time between two frames
USUAL_RATE_HZ = 25  # FFmpeg's own guess for video that names no rate


class Timeline(Protocol):
    SOUND_SLACK_S: float
    """How far sound may seem out of place before that counts as a gap or an overlap."""

    def place(self, stamp_s: float, lead_s: float = 0) -> float:
        """The time of the next packet, which is decoded `lead_s` before it is shown."""


class FileTimeline:
    """One track of a file. Where recordings are joined end to end the timestamps start again, and the clock goes on.

    In a format that `may_jump`, such as MPEG-TS, it also goes on where the timestamps leap forward.
    """

    SOUND_SLACK_S = 0.05  # containers round their timestamps
    REWIND_S = 1.0  # more than any codec reorders pictures by
    JUMP_S = 10.0  # a shorter step is a gap in the recording. It is FFmpeg's own `dts_delta_threshold`

    def __init__(self, origin_s: float, may_jump: bool = False) -> None:
        self.jumped_s = 0.0
        """How much time has been taken out."""
        self._offset_s, self._jump_s = -origin_s, self.JUMP_S if may_jump else math.inf
        self._decoded_s: float | None = None
        self._step_s = 1 / USUAL_RATE_HZ
        self._latest_s = 0.0

    def place(self, stamp_s: float, lead_s: float = 0) -> float:
        decoded_s = stamp_s - lead_s
        step_s = self._step_s if self._decoded_s is None else decoded_s - self._decoded_s
        self._decoded_s = decoded_s
        if step_s < -self.REWIND_S:
            self._offset_s = self._latest_s + 1 / USUAL_RATE_HZ - stamp_s
        elif step_s > self._jump_s:
            self._offset_s -= step_s - self._step_s
            self.jumped_s += step_s - self._step_s
        elif step_s > 0:
            self._step_s = step_s
        if lead_s > self._jump_s:  # this picture is shown after a jump, but is decoded before it
            return self._latest_s + self._step_s
        self._latest_s = max(self._latest_s, stamp_s + self._offset_s)
        return stamp_s + self._offset_s


class LiveTimeline:
    """All tracks of a stream. Packets keep their spacing, and the quickest to arrive so far ties them to the clock.

    A packet more than `max_lag_s` late ties them afresh, so 0 gives each packet its time of arrival.
    """

    SOUND_SLACK_S = 0.1  # each quicker packet moves the whole timeline a little

    def __init__(self, clock: Clock, max_lag_s: float) -> None:
        self._offset_s = float("inf")
        self._clock = clock
        self._max_lag_s = max_lag_s

    def place(self, stamp_s: float, lead_s: float = 0) -> float:
        now = self._clock()
        if not now - self._max_lag_s <= stamp_s + self._offset_s <= now:
            self._offset_s = now - stamp_s
        return stamp_s + self._offset_s
