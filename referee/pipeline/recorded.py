"""A recording through the pipeline on one thread, as fast as it will go, with the same events every time."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from referee.cards.deck.kinds import Deck
from referee.game import actions
from referee.media.frames import Frame, Sound
from referee.pipeline.calls import Script
from referee.pipeline.clipper import Clipper
from referee.pipeline.hearing_stage import HearingStage, heard_until
from referee.pipeline.player_stage import NewWatcher, PlayerStage, new_watcher
from referee.pipeline.runtime import Runtime
from referee.pipeline.table_stage import NewTableWatcher, TableStage
from referee.store.report import Summary
from referee.table.geometry import Table
from referee.table.watcher import TableWatcher

if TYPE_CHECKING:
    from referee.hearing.listener import Listener


@dataclass(frozen=True)
class Inputs:
    """What the referee is told before it watches."""

    table: Table | None = None
    deck: Deck | None = None
    script: Script = ()
    listener: Listener | None = None
    report: Summary | None = None
    """For a report's clip. Its calls are used unless there is a `script`."""
    new_player_watcher: NewWatcher = new_watcher
    new_table_watcher: NewTableWatcher = TableWatcher


def judge_recording(
    runtime: Runtime, items: Iterable[Frame | Sound], inputs: Inputs, progress: Callable[[float], None] = lambda _: None
) -> dict[str, float]:
    """Referee `items` into the game in hand. Returns the CPU seconds that each stage took."""
    scorekeeper, status = runtime.scorekeeper, runtime.status
    if inputs.deck:
        runtime.seating.play_with(inputs.deck.spec)
    table = TableStage(runtime, inputs.table, inputs.deck, inputs.new_table_watcher)
    players = PlayerStage(scorekeeper, status, runtime.store.games, inputs.new_player_watcher)
    runtime.calls.begin(inputs.script)
    judge_from_s = _take_up(runtime, inputs.report, with_calls=not inputs.script) if inputs.report else 0
    hearing = HearingStage(runtime.calls, inputs.listener) if inputs.listener else None
    clipper = Clipper(runtime, lambda: table.table, lambda: inputs.deck)
    scorekeeper.observers.append(clipper.notice)
    table.observers.append(clipper.observe)
    cpu_s: dict[str, float] = defaultdict(float)

    @contextmanager
    def timed(stage: str) -> Iterator[None]:
        began = time.process_time()
        yield
        cpu_s[stage] += time.process_time() - began

    with timed("total"):
        for item in items:
            if isinstance(item, Frame) and item.t >= judge_from_s:
                runtime.calls.release(item.t)
                with timed("cards"):
                    table.see(item, heard_until(hearing, item.t))
                with timed("players"):
                    if table.steady and runtime.store.settings.gestures:
                        players.see(table.steady, table.marked)
                progress(item.t)
            elif hearing and isinstance(item, Sound):
                with timed("hearing"):
                    hearing.hear(item)
            with timed("clips"):
                clipper.add(item)
                for cut in clipper.cuts(item.t):
                    clipper.save(cut)
        if hearing:
            hearing.finish()
            runtime.calls.release(hearing.listener.decided_until)
        table.finish()
        players.finish()
        with timed("clips"):
            for cut in clipper.cuts():
                clipper.save(cut)
    return cpu_s


def _take_up(runtime: Runtime, report: Summary, with_calls: bool) -> float:
    """Set a report's house rules, queue its calls as they were made, and return when in the clip its round began."""
    runtime.scorekeeper.act(lambda game, _: actions.agree(game, 0, game.names, report.house))
    for call in report.calls_in_clip if with_calls else ():
        if call.pressed:
            runtime.calls.add_pressed(call.t, call.call, call.caller)
        else:
            odds = {name: p for name, p in (("p_on", call.p_on), ("p_call", call.p_call)) if p is not None}
            runtime.calls.add_heard(call.t, call.call, call.sure, **odds)
    return report.round_start - report.clip_start
