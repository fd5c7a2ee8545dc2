"""The referee's equipment, as the pages and commands use it: camera, microphone, table and deck."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from referee.cards.deck.file import FILE_NAME, read_deck, write_deck
from referee.cards.deck.kinds import Deck
from referee.game.events import Event, Ruling
from referee.game.rules import Call
from referee.hearing.model import SpeechModel, load_speech_model
from referee.judge.explanation import Explanation
from referee.media.capture.sound import RoomSound
from referee.media.capture.source import Playback, Source, open_source
from referee.media.frames import Image
from referee.pipeline.calls import Script
from referee.pipeline.learning import Learner
from referee.pipeline.live import LivePipeline
from referee.pipeline.recorded import Inputs
from referee.pipeline.runtime import Runtime
from referee.store.folder import Store
from referee.table.file import read_table, write_table
from referee.table.geometry import Table


@dataclass(frozen=True)
class EquipmentOptions:
    table: Table | None = None
    """Instead of the one that set-up saved, like `deck`."""
    deck: Deck | None = None
    script: Script = ()
    speech_model: Callable[[], SpeechModel] | None = load_speech_model
    """None never listens."""


def saved_table(store: Store) -> Table | None:
    return store.read_saved(store.table_path, read_table, "table", "Mark the table again in set-up.")


def saved_deck(store: Store) -> Deck | None:
    return store.read_saved(store.deck_path / FILE_NAME, read_deck, "deck", "Teach the cards again in set-up.")


class Equipment:
    """Starts nothing until it is told to `watch`. Any thread may use it."""

    def __init__(self, runtime: Runtime, options: EquipmentOptions) -> None:
        self.options = options
        self._runtime, self._store, self._status = runtime, runtime.store, runtime.status
        table, deck = options.table or saved_table(self._store), options.deck or saved_deck(self._store)
        self._inputs = Inputs(table, deck, options.script)
        self.learner = Learner(runtime)
        self.learner.take_up(deck)
        if deck:
            runtime.seating.play_with(deck.spec)
        self._speech_model = options.speech_model and cache(options.speech_model)
        self._pipeline: LivePipeline | None = None
        self._lock = threading.RLock()
        for name, text in self._store.damage.items():
            self._status.show(name, text)
        runtime.scorekeeper.observers.append(self._forget_damage)

    def watch(self, source: str | Source) -> None:
        """Referee a camera, a stream or a file. The source before it is let go first, since it may be the same one."""
        with self._lock:
            self.stop()
            opened = open_source(source, paced=True) if isinstance(source, str) else source
            self._pipeline = LivePipeline(self._runtime, opened, self._inputs, self._model_if_listening)
            self._status.notice("source", None)
            self._change_inputs(self._inputs)

    def rewind(self, meanwhile: Callable[[], None]) -> None:
        """Play the recording again from its beginning. `meanwhile` is called while nothing is being watched."""
        with self._lock:
            if recording := self.recording:
                self.stop()
                meanwhile()
                self.watch(str(recording))

    def stop(self) -> None:
        with self._lock:
            pipeline, self._pipeline = self._pipeline, None
            if pipeline:
                pipeline.stop()
                self._status.clear_sight()
        self.learner.wait()

    @property
    def source(self) -> Source | None:
        pipeline = self._pipeline
        return pipeline.source if pipeline else None

    @property
    def source_name(self) -> str | None:
        source = self.source
        return source.name if source else None

    @property
    def recording(self) -> Path | None:
        """The file that stands in for a camera, if one does."""
        source = self.source
        return source.path if isinstance(source, Playback) else None

    def picture(self) -> Image | None:
        pipeline = self._pipeline
        return pipeline.newest.image if pipeline and pipeline.newest else None

    @property
    def frame_rate(self) -> float:
        pipeline = self._pipeline
        return (pipeline.source.rate_hz if pipeline else None) or 0.0

    @property
    def lag_s(self) -> float:
        pipeline = self._pipeline
        return pipeline.lag_s if pipeline else 0.0

    @property
    def table(self) -> Table | None:
        """As marked, and moved to follow the camera if that has been bumped since."""
        pipeline = self._pipeline
        return self._inputs.table and ((pipeline and pipeline.stage.table) or self._inputs.table)

    @property
    def explained(self) -> Explanation | None:
        """What the judge made of the newest frame."""
        pipeline = self._pipeline
        return pipeline.stage.explained if pipeline else None

    @property
    def deck(self) -> Deck | None:
        return self._inputs.deck

    @property
    def sound(self) -> RoomSound | None:
        hearing = self._pipeline and self._pipeline.hearing
        return hearing.room if hearing else None

    @property
    def last_heard(self) -> Call | None:
        hearing = self._pipeline and self._pipeline.hearing
        return hearing.stage.last_heard if hearing and hearing.stage else None

    def set_table(self, table: Table) -> None:
        with self._lock:
            self._store.reserve.spend_if_needed(lambda: write_table(self._store.table_path, table))
            self._status.show(self._store.table_path.name, None)
            self._change_inputs(replace(self._inputs, table=table))

    def set_deck(self, deck: Deck) -> None:
        with self._lock:
            self._store.reserve.spend_if_needed(lambda: write_deck(self._store.deck_path, deck))
            self._status.show(FILE_NAME, None)
            self.learner.take_up(deck)
            self._runtime.seating.play_with(deck.spec)
            self._change_inputs(replace(self._inputs, table=self.table, deck=deck))

    def set_listening(self, on: bool) -> None:
        with self._lock:
            self._store.change_settings(listen=on)
            if self._pipeline:
                self._pipeline.listen(self._model_if_listening)

    def _change_inputs(self, inputs: Inputs) -> None:
        changed, self._inputs = inputs is not self._inputs, inputs
        if self._pipeline:
            if changed:
                self._pipeline.change_inputs(inputs)
            untaught = "I have not been taught the deck, so I must ask about every hand. Teach it in set-up."
            self._status.notice("deck", None if inputs.deck else untaught)

    @property
    def _model_if_listening(self) -> Callable[[], SpeechModel] | None:
        return self._speech_model if self._store.settings.listen else None

    def _forget_damage(self, _: int, event: Event) -> None:
        """By the first ruling the family has seen what was found damaged, and has dealt with it or chosen not to."""
        if isinstance(event, Ruling):
            for name in self._store.damage:
                self._status.show(name, None)
