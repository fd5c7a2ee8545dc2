"""The stage that follows the cards and judges the round."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, partial

from referee.assets import JUDGE_WEIGHTS
from referee.cards.deck.kinds import Deck
from referee.cards.detector import Detector
from referee.game import events as ev
from referee.game.state import Game
from referee.judge import Hearing, Judge, Model
from referee.judge.explanation import Explanation
from referee.media.frames import Frame, Outage
from referee.pipeline.runtime import Runtime
from referee.table.geometry import Table
from referee.table.viewer import Viewer
from referee.table.watcher import TableWatcher

NewTableWatcher = Callable[[Table, Detector, Deck | None], TableWatcher]

TOO_BRIGHT = "The light is too strong for me to read some cards. Draw a curtain, or move them into the shade."

_detector = cache(Detector)  # set-up makes a new stage after every drag
_weights = cache(partial(Model.read, JUDGE_WEIGHTS))


class TableStage:
    """Frames in; rounds, swaps, rulings and questions out. With no `table`, the whole picture is the table."""

    def __init__(
        self,
        runtime: Runtime,
        table: Table | None,
        deck: Deck | None,
        new_watcher: NewTableWatcher = TableWatcher,
    ) -> None:
        self._runtime, self._scorekeeper, self._status = runtime, runtime.scorekeeper, runtime.status
        self._given = table
        detector = _detector()
        self._new_watcher = lambda marked: new_watcher(marked, detector, deck)
        self._viewer: Viewer | None = None
        self._judge, self._game_id = Judge(_weights()), self._scorekeeper.game_id
        self._blind: Outage | None = None
        self.explained: Explanation | None = None
        self.observers: list[Callable[[Explanation], None]] = []

    @property
    def table(self) -> Table | None:
        """Where the table is in the picture now."""
        return self._viewer.check.table if self._viewer else None

    @property
    def marked(self) -> Table | None:
        """Where it is in `steady`."""
        return self._viewer.marked if self._viewer else None

    @property
    def steady(self) -> Frame | None:
        return self._viewer.steady if self._viewer else None

    def lose_sight(self, outage: Outage) -> None:
        self._blind = self._blind or outage
        self._status.trouble, self._status.hint = outage.reason, None
        if self._viewer:
            self._viewer.lose_sight()

    def see(self, frame: Frame, heard_until: float = math.inf) -> None:
        if self._viewer is None or (self._given is None and self._viewer.marked.picture != frame.size_wh):
            self._viewer, self._judge = Viewer(frame, self._given, self._new_watcher), Judge(_weights())
        if not self._viewer.wants(frame.t):
            self._viewer.pass_over(frame)
            return
        seen, trouble = self._viewer.see(frame, self._judge.hand_due), self._viewer.check.trouble
        if seen is None:
            self.lose_sight(Outage(frame.t, trouble or ""))
            return
        self._status.trouble = trouble
        self._status.show("glare", TOO_BRIGHT if self._viewer.watcher.is_dazzled else None)
        if self._game_id != self._scorekeeper.game_id or self._scorekeeper.paused:
            self._judge, self._game_id = Judge(_weights()), self._scorekeeper.game_id
        self._judge.see(seen)
        if not self._scorekeeper.paused:
            self._decide(frame.t, heard_until)
        self._status.centre, self._status.hint = self._judge.centre, self._judge.hint
        self.explained = self._judge.explain()
        for observer in self.observers:
            observer(self.explained)

    def finish(self) -> None:
        """The recording has ended, so a round that was called or shown is ruled or asked about now."""
        if self.explained and not self._scorekeeper.paused:
            self._decide(self.explained.seen.t, math.inf, final=True)
        self._status.hint = None

    def _decide(self, t: float, heard_until: float, final: bool = False) -> None:
        keeper, blind = self._scorekeeper, self._blind

        def decide(game: Game, _: float) -> list[ev.Event]:
            if keeper.game_id != self._game_id:
                return []  # practice began or ended while this frame was being looked at
            gap = [ev.Gap(t, blind.t, blind.reason)] if blind and game.open_round else []
            hearing = Hearing(heard_until, self._runtime.calls.strays)
            return [*gap, *self._judge.decide(game, hearing, final)]

        keeper.act(decide)
        self._blind = None
        if keeper.game.score.winner and self._judge.dealt_again and self._runtime.game_night.dealt_again():
            self._game_id, blind = keeper.game_id, None
            keeper.act(decide)
        self._judge.stored()
