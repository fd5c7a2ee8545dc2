"""What the winner's screen shows beyond its own game: tonight's tally, and the winning call."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field

from referee.errors import RefereeError
from referee.game.records import wins_tally
from referee.game.state import Game
from referee.pipeline.game_night import EVENING_S
from referee.pipeline.scorekeeper import Scorekeeper
from referee.store.clips import Clip, main_clip
from referee.store.folder import Store
from referee.store.games import Origin

BEFORE_THE_CALL_S = 2.0


@dataclass(frozen=True)
class WinningCall:
    clip_id: int
    clip: Clip = field(compare=False)

    @property
    def from_s(self) -> float:
        """Where in the clip its replay starts."""
        return round(max(self.clip.moment - self.clip.start - BEFORE_THE_CALL_S, 0), 1)


def tonight(store: Store, scorekeeper: Scorekeeper, game_id: int) -> list[tuple[str, int]]:
    """The wins in this game and in those won at the table in the hours before it."""
    this = store.games.info(game_id)
    others = [info.id for info in store.games.won_since(this.won_at - EVENING_S) if info.origin is Origin.PLAY]
    games = []
    for number in sorted({*others, game_id}):
        with suppress(RefereeError):  # one damaged game must not take the winner's screen with it
            games.append(scorekeeper.load(number))
    return wins_tally(games)


def winning_call(store: Store, game_id: int, game: Game) -> WinningCall | None:
    """The replay of the round that won a settled game, if it has one."""
    round_ = game.winning_round if game.settled else None
    clips = store.clips.of_round(game_id, round_.number) if round_ else {}
    if not clips:
        return None
    clip_id = main_clip(clips)
    return WinningCall(clip_id, clips[clip_id])
