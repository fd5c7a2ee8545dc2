"""The last stretch of the source, with what the judge saw in it. Clips and instant replays are cut from it."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable

from referee.judge.explanation import Explanation
from referee.media.clips.ring import KEEP_S, Ring
from referee.store.observations import Moment
from referee.table.geometry import Table


class Recent:
    """Safe to use from any thread."""

    def __init__(self, table: Callable[[], Table | None] = lambda: None) -> None:
        self.ring = Ring()
        self.table = table
        """Where the table is in the picture now."""
        self._moments: deque[Moment] = deque()
        self._lock = threading.Lock()

    @property
    def judged_until(self) -> float | None:
        """When the latest frame that the judge has seen was taken."""
        with self._lock:
            return self._moments[-1].t if self._moments else None

    def observe(self, explained: Explanation) -> None:
        if table := self.table():
            with self._lock:
                self._moments.append(Moment(explained, table))
                while self._moments[0].t < explained.seen.t - 2 * KEEP_S:  # a cut may wait a while to be saved
                    self._moments.popleft()

    def moments(self, start: float, end: float) -> list[Moment]:
        with self._lock:
            return [moment for moment in self._moments if start <= moment.t <= end]
