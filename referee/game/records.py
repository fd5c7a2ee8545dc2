"""How each player has done over many games. A player is known by their name, whatever its capitals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from referee.game.events import identity
from referee.game.rules import Call
from referee.game.seats import Seat, Team
from referee.game.state import Game


@dataclass
class Record:
    name: str
    games: int = 0
    wins: int = 0
    signalled: int = 0
    """Sets of their own that earned a plug."""
    spotted: int = 0
    """Sets of their partner's that earned a plug."""
    caught: int = 0
    """Sets of their own on which an opponent called "off"."""


def records(games: Iterable[Game]) -> list[Record]:
    """Each named player's record in those of `games` that are settled, with the most wins first."""
    by_player: dict[str, Record] = {}
    for game in (game for game in games if game.settled):
        readings = filter(None, (round_.reading for round_ in game.counted_rounds))
        sets = Counter((reading.call, reading.shown_by) for reading in readings if reading.has_set)
        for seat in filter(game.names.players.get, Seat):
            name = game.names.player(seat)
            record = by_player.setdefault(identity(name), Record(name))
            record.games += 1
            record.wins += seat.team is game.score.winner
            record.signalled += sets[Call.ON, seat]
            record.spotted += sets[Call.ON, seat.partner]
            record.caught += sets[Call.OFF, seat]
    return sorted(by_player.values(), key=lambda record: (-record.wins, record.games, identity(record.name)))


def wins_tally(games: Sequence[Game]) -> list[tuple[str, int]]:
    """Names and wins, most first: by team while the same two teams have played, and otherwise by player.

    Games in which nobody had a name count only on an evening that has no others.
    """
    settled = [game for game in games if game.settled]
    settled = [game for game in settled if any([*game.names.players.values(), *game.names.teams.values()])] or settled
    teams = {_members(game, team): game.names.team(team) for game in settled for team in Team}
    if len(teams) != len(Team):
        return [(record.name, record.wins) for record in records(settled)]
    wins = Counter(_members(game, game.score.winner) for game in settled if game.score.winner)
    return sorted(((name, wins[members]) for members, name in teams.items()), key=lambda row: -row[1])


def _members(game: Game, team: Team) -> frozenset[str]:
    """What tells one team from another: its players or, if neither has a name, what it is called."""
    named = any(game.names.players.get(seat) for seat in team.seats)
    return frozenset(map(identity, map(game.names.player, team.seats) if named else [game.names.team(team)]))
