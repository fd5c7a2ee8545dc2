"""One live source through the pipeline, with a worker for each stage so that no stage can hold up a ruling."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from referee.errors import RefereeError
from referee.media.capture.source import Playback, Source
from referee.media.decode.turns import TurnUndoer
from referee.media.frames import Frame, Outage, Sound
from referee.pipeline.clipper import Clipper, Cut
from referee.pipeline.inbox import ON_TIME_S, READER_LATE_S, FrameBacklog, Inbox
from referee.pipeline.live_hearing import LiveHearing
from referee.pipeline.player_stage import PlayerStage
from referee.pipeline.recorded import Inputs
from referee.pipeline.runtime import Runtime
from referee.pipeline.supervisor import Job, Supervisor
from referee.pipeline.table_stage import TableStage
from referee.table.geometry import Table

if TYPE_CHECKING:
    from referee.hearing.model import SpeechModel

BEFORE_CALL_S, AFTER_CALL_S = 1.0, 8.0  # the stretch in which a hand is nearly always laid down
PRESSED_WITHIN_S = 2.0  # of the shout that a button stands in for
LONGEST_SILENT_GAP_S = 1.5  # between a source's frames; after longer, play may have gone unseen
# Encoding a webcam's clip costs more than judging its round, and a coarse one can still settle a dispute.
BEHIND_CLIP_STEP_S, BEHIND_CLIP_STEP_AFTER_CALL_S = 1.0, 0.25
MOST_CLIPS_WAITING = 4  # each holds its footage in memory
CLIP_PATIENCE_S = 300.0  # a slow computer takes a minute to encode one


class LivePipeline:
    """Starts at once. When the computer cannot keep up, gestures are dropped first, and then frames between calls."""

    def __init__(
        self, runtime: Runtime, source: Source, inputs: Inputs, model: Callable[[], SpeechModel] | None
    ) -> None:
        self.source = source
        self.newest: Frame | None = None
        self.hearing: LiveHearing | None = None
        self.lag_s = 0.0
        """How old the latest frame was once its cards had been judged."""
        self._runtime, self._scorekeeper, self._status = runtime, runtime.scorekeeper, runtime.status
        self._store, self._calls = runtime.store, runtime.calls
        self._practising, self._judge_from = self._scorekeeper.practising, -math.inf
        self._reached = self._judged_t = self._kept_t = 0.0
        self._turns = TurnUndoer()
        self._hearing_lock = threading.Lock()
        self._frames = FrameBacklog(source.now, self._may_have_call_near)
        self._players_frames: Inbox[tuple[Frame, Table]] = Inbox(1)
        self._cuts: Inbox[Cut] = Inbox(MOST_CLIPS_WAITING)

        runtime.begin_recording(source.name, source.now, inputs.script)
        self._clipper = Clipper(runtime, lambda: self.stage.table, lambda: self._inputs.deck)
        self.change_inputs(inputs)
        self._scorekeeper.observers.append(self._clipper.notice)
        self._status.watching = True

        self._supervisor = Supervisor(self._status, self._report)
        self.listen(model)
        self._start_workers()
        self._closer = threading.Thread(target=self._close_when_read, name="closer", daemon=True)
        self._closer.start()

    def change_inputs(self, inputs: Inputs) -> None:
        """Take up a new table or deck."""
        stage = TableStage(self._runtime, inputs.table, inputs.deck)
        stage.observers.append(self._clipper.observe)
        self._inputs, self.stage = inputs, stage

    def listen(self, model: Callable[[], SpeechModel] | None) -> None:
        with self._hearing_lock:
            if hearing := self.hearing:
                self.hearing = None
                hearing.inbox.clear()
                hearing.finish()
            if model and self._status.watching:
                self.hearing = LiveHearing(self._runtime, self._supervisor, self.source, model, self._keep)

    def stop(self) -> None:
        """Give up the frames that wait, and return once the last clip has been written."""
        self._judge_from = math.inf
        self.listen(None)
        self.source.close()
        self._reader.finish()
        self._closer.join()

    def _start_workers(self) -> None:
        run, source = self._supervisor.run, self.source
        # A camera is read again after a failure, but a file would start from its beginning.
        items: Iterable[Frame | Sound | Outage] = iter(source) if isinstance(source, Playback) else source
        restarted = "The referee had to start again. Check the score."
        unseen, lost = "Signals are not being seen. Scoring goes on.", "A clip was lost. Scoring goes on."
        self._cards_worker = run(Job("cards", self._frames, self._begin_cards, restarted, self._end_cards))
        self._players_worker = run(
            Job("gestures", self._players_frames, self._begin_players, unseen, self._end_players)
        )
        self._clips_worker = run(
            Job("saving", self._cuts, lambda: self._clipper.save, lost, patience_s=CLIP_PATIENCE_S)
        )
        self._reader = run(Job("reading", items, lambda: self._deliver, "Reading the picture failed. Check the score."))

    def _close_when_read(self) -> None:
        self._reader.done.wait()
        self.source.close()
        if hearing := self.hearing:
            hearing.finish()
        for inbox, worker in (self._frames, self._cards_worker), (self._players_frames, self._players_worker):
            inbox.close()
            worker.finish()
        self._scorekeeper.observers.remove(self._clipper.notice)
        self._cut_clips()
        self._cuts.close()
        self._clips_worker.finish()
        self._supervisor.close()
        with self._hearing_lock:
            self.hearing = None
            self._status.stop_watching()

    # The reader's thread.

    def _deliver(self, item: Frame | Sound | Outage) -> None:
        if not isinstance(item, Sound):
            self._reached = item.t
        match item:
            case Outage():
                self._frames.put(item)
            case Frame():
                table = self._inputs.table
                self._share(self._turns.undo(item, table.picture if table else item.size_wh))
            case Sound() if hearing := self.hearing:
                hearing.room.offer(item)
            case Sound():
                self._keep(item)

    def _share(self, frame: Frame) -> None:
        if self.newest and frame.t - self.newest.t > LONGEST_SILENT_GAP_S:
            self._frames.put(Outage(frame.t, "The picture stopped for a while."))
        self.newest = frame
        self._frames.put(frame)
        # A codec's packets lean on each other, so only whole pictures can be left out of the ring.
        if self._status.behind and (frame.packets is None or frame.jpeg):
            step_s = BEHIND_CLIP_STEP_AFTER_CALL_S if self._has_call_near(frame.t) else BEHIND_CLIP_STEP_S
            if frame.t < self._kept_t + step_s:
                return
        self._kept_t = frame.t
        self._keep(frame)

    def _has_call_near(self, t: float) -> bool:
        start, end = t - AFTER_CALL_S, t + BEFORE_CALL_S
        playing = self._scorekeeper.game.playing
        logged = playing.calls if playing else ()
        return any(start < call.t <= end for call in logged) or self._calls.any_between(start, end)

    def _may_have_call_near(self, t: float) -> bool:
        known_until = min(self._heard_until(self._reached), self._reached - PRESSED_WITHIN_S)
        return t + BEFORE_CALL_S > known_until or self._has_call_near(t)

    def _heard_until(self, t: float) -> float:
        hearing = self.hearing
        return hearing.heard_until(t) if hearing else math.inf

    def _keep(self, item: Frame | Sound) -> None:
        waiting = self._frames.oldest
        self._clipper.add(item, judged_until=waiting.t if waiting else item.t)

    # The workers' threads.

    def _cut_clips(self, t: float = math.inf) -> None:
        for cut in self._clipper.cuts(t):
            self._cuts.put(cut)

    def _begin_cards(self) -> Callable[[Frame | Outage], None]:
        if self._judged_t:  # it has failed, and what it knew of the table cannot be trusted
            self.change_inputs(self._inputs)
        return self._judge

    def _judge(self, item: Frame | Outage) -> None:
        if self._practising != self._scorekeeper.practising:  # what waits belongs to the other game
            self._practising = not self._practising
            self._judge_from = max(self._judge_from, math.nextafter(self._reached, math.inf))
            self._calls.forget_until(self._reached)
        if item.t < self._judge_from:
            return
        stage, hearing = self.stage, self.hearing
        if hearing:
            hearing.wait_for(item.t)
        known_until = self._heard_until(item.t)  # read first: every earlier call is then released
        self._calls.release(item.t)
        self._cut_clips(item.t)
        if isinstance(item, Outage):
            stage.lose_sight(replace(item, t=self._judged_t))  # it is noticed later than it began
        else:
            self._see(stage, item, known_until)
        self.lag_s = self.source.now() - item.t

    def _see(self, stage: TableStage, frame: Frame, known_until: float) -> None:
        self._judged_t = frame.t
        try:
            stage.see(frame, known_until)
        except RefereeError as error:
            stage.lose_sight(Outage(frame.t, str(error)))
        if not (stage.steady and stage.marked and stage.steady.t == frame.t):
            return
        if self._reached - frame.t <= ON_TIME_S and self.source.now() - frame.t <= READER_LATE_S:
            self._players_frames.put((stage.steady, stage.marked))
        elif self._store.settings.gestures:
            self._players_frames.clear()
            self._status.dropped["frames of the players"] += 1

    def _end_cards(self) -> None:
        self._calls.release(self._reached)
        if self._judge_from < math.inf:  # a recording has ended; a game that was only stopped may be resumed
            self.stage.finish()

    def _begin_players(self) -> Callable[[tuple[Frame, Table]], None]:
        self._players = players = PlayerStage(self._scorekeeper, self._status, self._store.games)
        return lambda view: players.see(*view) if self._store.settings.gestures else players.finish()

    def _end_players(self) -> None:
        self._players.finish()

    # The supervisor's thread.

    def _report(self) -> None:
        status, hearing, oldest = self._status, self.hearing, self._frames.oldest
        status.listening = bool(hearing and hearing.listening)
        status.notice("hearing", hearing.room.trouble if hearing else None)
        status.dropped["frames of the cards"], status.dropped["clips"] = self._frames.dropped, self._cuts.dropped
        if hearing:
            status.dropped["chunks of sound"] = hearing.inbox.dropped
        status.report_lag(self.source.now() - oldest.t if oldest else self.lag_s)
