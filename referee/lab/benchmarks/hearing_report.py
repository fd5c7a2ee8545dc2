"""The hearing benchmark's tables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Table

from referee.hearing.recognise import CALLS_AN_HOUR
from referee.lab.benchmarks.hearing_trials import CallTrial, Order, Outcome, RoomResult, Trial, mark_call
from referee.lab.benchmarks.rooms import Room
from referee.lab.benchmarks.voices import Style
from referee.lab.hearing.calibration import NEAR_MISSES_AN_HOUR

_P_CALL_BANDS = (0, 0.05, 0.2, 0.5, 0.8, 0.95, 1)
_P_WORD_BANDS = (0.5, 0.7, 0.9, 0.97, 0.99, 1)


def report(rooms: Mapping[Room, RoomResult], pairs: Mapping[float, list[Order]]) -> None:
    calls = [call for room in rooms.values() for call in room.calls]
    decoys = [decoy for room in rooms.values() for decoy in room.decoys]
    sentences = [sentence for room in rooms.values() for sentence in room.sentences]
    by_room = [_outcomes(room, result.calls) for room, result in rooms.items()]
    _table("Calls, by condition", ["condition", "calls", *Outcome], [*by_room, _outcomes("all", calls)])
    by_style = {style: [call for call in calls if call.style is style] for style in Style}
    _table("Calls, by voice", ["voice", "calls", *Outcome], [_outcomes(*row) for row in by_style.items() if row[1]])
    _table(
        "An on and an off",
        ["apart", "pairs", *Order],
        [[f"{delay_s} s", len(orders), *_shares(orders, Order)] for delay_s, orders in pairs.items()],
    )
    _report_p_word(calls)
    _report_p_call(calls, [trial for _, trial in decoys], sentences)
    taken = Counter(decoy for decoy, trial in decoys if _has_sure_call(trial))
    errors_s = [abs(call.t) for each in calls for call in each.on_time] or [np.nan]
    Console().print(
        f"Sentences taken for sure calls: {sum(map(_has_sure_call, sentences))} of {len(sentences)}.",
        " ".join([f"Decoys taken: {taken.total()} of {len(decoys)}.", *(f"{d} ({n})" for d, n in taken.most_common())]),
        f"Onset error: median {np.median(errors_s):.2f} s, 95th percentile {np.percentile(errors_s, 95):.2f} s.",
        f"Talk over a television: {np.mean([t.cpu_per_s for t in rooms[Room.TELEVISION].sentences]):.3f} CPU s/s.",
        sep="\n",
    )


def _report_p_word(calls: Sequence[CallTrial]) -> None:
    words = [(max(call.p_on, 1 - call.p_on), call.call is each.said) for each in calls for call in each.on_time]
    rows = []
    for low, high in pairwise(_P_WORD_BANDS):
        if band := [(p, right) for p, right in words if low < p <= high]:
            rows.append([f"{low} to {high}", len(band), *(f"{share:.2%}" for share in np.mean(band, axis=0))])
    _table("Calibration of the word", ["its odds", "calls", "foretold", "were right"], rows)


def _report_p_call(calls: Sequence[CallTrial], decoys: Sequence[Trial], sentences: Sequence[Trial]) -> None:
    """The trials are weighed to make up an hour of unbroken talk, with as many calls as the odds assume."""
    talk_hours = sum(trial.spoken_s for trial in sentences) / 3600
    sources = [
        ([call.p_call for each in calls for call in each.on_time], CALLS_AN_HOUR / len(calls)),
        ([call.p_call for each in decoys for call in each.heard], NEAR_MISSES_AN_HOUR / len(decoys)),
        ([call.p_call for each in sentences for call in each.heard], 1 / talk_hours),
    ]
    edges = _P_CALL_BANDS
    an_hour = np.array([np.histogram(odds, edges)[0] * weight for odds, weight in sources])
    foretold = np.sum([np.histogram(odds, edges, weights=odds)[0] * weight for odds, weight in sources], axis=0)
    _table(
        f"Calibration of p_call, in an hour of talk with {CALLS_AN_HOUR} calls and {NEAR_MISSES_AN_HOUR} decoys",
        ["p_call", "calls", "decoys", "talk", "foretold", "were calls"],
        [
            [f"{low} to {high}", *(f"{n:.1f}" for n in band), f"{p / band.sum():.1%}", f"{band[0] / band.sum():.1%}"]
            for (low, high), band, p in zip(pairwise(edges), an_hour.T, foretold, strict=True)
            if band.any()
        ],
    )


def _has_sure_call(trial: Trial) -> bool:
    return any(call.sure for call in trial.heard)


def _outcomes(name: str, calls: Sequence[CallTrial]) -> list[Any]:
    return [name, len(calls), *_shares([mark_call(call.said, call.on_time) for call in calls], Outcome)]


def _shares(marks: Sequence[str], kinds: Iterable[str]) -> list[str]:
    return [f"{marks.count(kind) / len(marks):.2%}" for kind in kinds]


def _table(title: str, columns: list[str], rows: Iterable[list[Any]]) -> None:
    table = Table(*map(str, columns), title=title)
    for row in rows:
        table.add_row(*map(str, row))
    Console().print(table)
