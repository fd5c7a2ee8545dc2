"""Each recording has a clock of its own that starts at 0. This puts a log that spans several onto the latest one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

from referee.game import events as ev

BETWEEN_RECORDINGS_S = 3600.0  # far longer than anything in a game waits for or looks back

_TIME_FIELDS = frozenset({"t", "began", "end", "until", "since", "clear"})

Timed = TypeVar("Timed", bound=ev.Event | ev.HandSeen)


def on_one_clock(log: Sequence[ev.Event]) -> list[ev.Event]:
    """The same events, with each earlier recording moved back so that it ends long before the next one starts.

    Any two times can then be compared. Those of one recording stay as far apart as they were.
    """
    starts = [at for at, event in enumerate(log) if isinstance(event, ev.Resumed)]
    events, offset_s = list(log), 0.0
    for start, end in reversed(list(zip([0, *starts], starts, strict=False))):
        offset_s -= BETWEEN_RECORDINGS_S + max((event.t for event in log[start:end]), default=0)
        events[start:end] = [_moved(event, offset_s) for event in log[start:end]]
    return events


def _moved(timed: Timed, by_s: float) -> Timed:
    """A field holds a time if it has one of the usual names, or its name ends in `_at`."""
    changes: dict[str, Any] = {}
    for name in (field.name for field in fields(timed)):
        value = getattr(timed, name)
        if isinstance(value, ev.Event | ev.HandSeen):
            changes[name] = _moved(value, by_s)
        elif value is not None and (name in _TIME_FIELDS or name.endswith("_at")):
            changes[name] = value + by_s
    return replace(timed, **changes)
