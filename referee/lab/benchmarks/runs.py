"""Whole recordings through the pipeline, measured."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from referee.cards.deck.kinds import Deck
from referee.cards.deck.teaching import teach_from_photos
from referee.game.events import Event
from referee.hearing.listener import Listener
from referee.hearing.model import load_speech_model
from referee.lab.benchmarks.plain import plain_table_watcher
from referee.lab.benchmarks.stock_gestures import stock_watcher
from referee.media.decode.recording import Recording
from referee.media.frames import Frame, Sound
from referee.pipeline.recorded import Inputs, judge_recording
from referee.pipeline.runtime import Runtime
from referee.store.folder import Store
from referee.store.games import Origin
from referee.table.file import read_table
from referee.table.geometry import Table


@dataclass(frozen=True)
class GameFiles:
    folder: Path
    table: Table
    deck: Deck

    @classmethod
    def read(cls, folder: Path) -> GameFiles:
        return cls(folder, read_table(folder / "table.toml"), teach_from_photos(folder / "deck-photos").deck)

    @property
    def video(self) -> Path:
        return self.folder / "game.mp4"


@dataclass(frozen=True)
class Run:
    events: list[Event]
    cpu_s: dict[str, float]
    wall_s: float
    length_s: float
    peak_bytes: list[int]


@contextmanager
def scratch_store() -> Iterator[Store]:
    with TemporaryDirectory(prefix="referee-") as folder, Store(Path(folder)) as store:
        yield store


def judged(files: GameFiles, plain: bool = False, times: int = 1) -> Run:
    """With cards, players, hearing and clips all on."""
    inputs = Inputs(files.table, files.deck, listener=Listener(load_speech_model()))
    import_module("mediapipe")  # or whichever way is run first would pay for it
    if plain:
        inputs = replace(inputs, new_table_watcher=plain_table_watcher, new_player_watcher=stock_watcher)
    events: list[Event] = []
    peak_bytes, process, reached_s = [0] * times, psutil.Process(), 0.0

    def items() -> Iterator[Frame | Sound]:
        nonlocal reached_s
        for repeat in range(times):
            offset_s = reached_s
            with Recording(files.video, every_frame=plain) as recording:
                for count, item in enumerate(recording):
                    reached_s = item.t + offset_s
                    if count % 30 == 0:
                        peak_bytes[repeat] = max(peak_bytes[repeat], process.memory_info().rss)
                    yield _delayed(item, offset_s)

    with scratch_store() as store:
        runtime = Runtime(store, Origin.JUDGE)
        runtime.scorekeeper.observers.append(lambda _, event: events.append(event))
        began = time.perf_counter()
        cpu_s = judge_recording(runtime, items(), inputs)
        wall_s = time.perf_counter() - began
    cpu_s["reading"] = 2 * cpu_s["total"] - sum(cpu_s.values())
    return Run(events, cpu_s, wall_s, reached_s, peak_bytes)


def _delayed(item: Frame | Sound, by_s: float) -> Frame | Sound:
    if isinstance(item, Sound):
        return replace(item, t=item.t + by_s)
    later = copy(item)
    later.t += by_s
    later.packets = item.packets and tuple(replace(packet, t=packet.t + by_s) for packet in item.packets)
    return later
