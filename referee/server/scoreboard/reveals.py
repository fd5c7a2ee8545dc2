"""Each team's signal as the TV and Review show it, once the table has asked."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from referee.game.seats import Team
from referee.game.signals import Signal, likeliest_signal
from referee.game.state import Game
from referee.replay import signals
from referee.server.context import store
from referee.server.review.replay import made_from


@dataclass(frozen=True)
class Reveal:
    team: Team
    signal: Signal | None
    filmed: bool = False
    why_unknown: tuple[str, str] = ("", "")


def reveals(game_id: int, game: Game) -> list[Reveal]:
    clips = store().clips.of_game(game_id)
    return [
        Reveal(team, signal, bool(signals.filmed(game, signal, clips)))
        if (signal := likeliest_signal(game, team))
        else Reveal(team, None, why_unknown=signals.why_unknown(game, team, store().clips, clips))
        for team in Team
    ]


def signal_video(game_id: int, game: Game, team: str) -> Path | None:
    """None unless `team` names a team whose signal was found and filmed."""
    signal, clips = likeliest_signal(game, Team(team)) if team in list(Team) else None, store().clips
    sightings = signals.filmed(game, signal, clips.of_game(game_id)) if signal else []
    if not sightings:
        return None
    write = partial(signals.write_signal_video, clips, sightings)
    return made_from(clips, sightings[-1][1], team, [seen for seen, _ in sightings], write)
