"""The worker threads of live play, each started again when it crashes or hangs."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from referee.errors import library_advice
from referee.pipeline.status import Status

T = TypeVar("T")

TICK_S = 0.25
FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.1, 10.0  # before a restart; it doubles with each failure
RECOVERED_AFTER_S = 20.0  # without a failure; long enough for the family to have read the notice


@dataclass(frozen=True)
class Job(Generic[T]):
    name: str
    items: Iterable[T]
    """Blocks for each item. After a failure it is iterated again, and goes on from where it was."""
    begin: Callable[[], Callable[[T], None]]
    """Makes the worker's state afresh, and returns the function that deals with one item."""
    notice: str
    """For the TV, from a failure until the worker has recovered."""
    end: Callable[[], None] = lambda: None
    """Called on the worker's thread after the last item."""
    patience_s: float = 30.0
    """An item that takes longer has hung. A slow computer can take several seconds to load a model."""


class Worker(Generic[T]):
    """Runs a job until its items end. The item that it failed on is not tried again."""

    def __init__(self, job: Job[T], status: Status) -> None:
        self._job, self._status = job, status
        self.failures = 0
        """Since it last recovered."""
        self.ready = False
        """It has begun, and has not failed since."""
        self.done = threading.Event()
        self._ending = threading.Event()
        self._busy_s: float | None = None
        self._healthy_s = 0.0
        self._start()

    def finish(self) -> None:
        """Wait for the items, which the caller has closed, to end. A failure is no longer followed by a restart."""
        self._ending.set()
        self.done.wait()
        self._status.notice(self._job.name, None)

    def tick(self) -> None:
        """Time is counted in ticks and not read from a clock, so that a laptop's sleep is not taken for a hang."""
        if (busy_s := self._busy_s) is not None:
            self._busy_s = busy_s + TICK_S
            # A hung thread cannot be ended and keeps its memory, so each is given longer than the one before.
            if busy_s > self._job.patience_s * 2 ** min(self.failures, 6):
                self._fail(TimeoutError(f"the {self._job.name} worker has hung"))
                self._start()
        if self.failures and self.ready:
            self._healthy_s += TICK_S
            if self._healthy_s > RECOVERED_AFTER_S:
                self.failures = 0
                self._status.notice(self._job.name, None)

    def _start(self) -> None:
        self._thread = threading.Thread(target=self._run, name=self._job.name, daemon=True)
        self._thread.start()

    @property
    def _replaced(self) -> bool:
        """The calling thread was given up as hung, and has woken."""
        return self._thread is not threading.current_thread()

    def _run(self) -> None:
        while not (self.failures and self._ending.wait(self._pause_s)):
            try:
                self._work()
                break
            except Exception as error:
                if self._replaced:
                    break
                self._fail(error)
        if not self._replaced:
            self.done.set()

    def _work(self) -> None:
        self._busy_s = 0
        deal_with = self._job.begin()
        items = iter(self._job.items)
        while not self._replaced:
            self._busy_s, self.ready = None, True
            item = next(items, None)
            self._busy_s = 0
            if item is None:
                self._job.end()
                return
            deal_with(item)

    @property
    def _pause_s(self) -> float:
        return min(FIRST_PAUSE_S * 2.0 ** min(self.failures - 1, 20), LONGEST_PAUSE_S)

    def _fail(self, error: Exception) -> None:
        self._busy_s, self._healthy_s, self.ready = None, 0, False
        self.failures += 1
        self._status.notice(self._job.name, library_advice(error) or self._job.notice, error)


class Supervisor:
    """Watches every worker from one thread, which also calls `on_tick` a few times a second."""

    def __init__(self, status: Status, on_tick: Callable[[], None] = lambda: None) -> None:
        self._status, self._on_tick = status, on_tick
        self._workers: list[Worker[Any]] = []
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="supervisor", daemon=True)
        self._thread.start()

    def run(self, job: Job[T]) -> Worker[T]:
        worker = Worker(job, self._status)
        self._workers.append(worker)
        return worker

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self._closed.wait(TICK_S):
            for worker in list(self._workers):
                if worker.done.is_set():
                    self._workers.remove(worker)
                else:
                    worker.tick()
            self._on_tick()
