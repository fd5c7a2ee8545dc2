"""Plugs, broken bulbs and who has won."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from referee.game.events import Reason
from referee.game.round import Round
from referee.game.rules import AWARDS_TO_END, Award, Verdict
from referee.game.seats import Team


@dataclass
class Correction:
    """Cards that a person added to the score, or took off it, outside any round."""

    position: int
    after_round: int
    card: Verdict
    change: int


@dataclass(frozen=True)
class Score:
    counts: dict[Verdict, int]
    winner: Team | None
    deciding_card: Verdict | None = None
    """Why the game was won: three of these."""
    surplus: dict[Verdict, int] = field(default_factory=dict)
    """Cards beyond the third, which `counts` leaves out. Mending an earlier round of a finished game can give one."""

    def plugs(self, team: Team) -> int:
        return self.counts.get(Verdict(Award.PLUG, team), 0)

    def broken(self, team: Team) -> int:
        return self.counts.get(Verdict(Award.BROKEN, team), 0)


def tally(changes: Iterable[tuple[Verdict, int]], capped: bool = False) -> Score:
    """Add up cards given (+1) and taken back (-1), in the order of play.

    A late answer can leave both teams at an end. The one that got there first, and stayed there, decides the game.
    """
    counts: dict[Verdict, int] = {}
    ends: list[Verdict] = []
    for card, change in changes:
        counts[card] = max(0, counts.get(card, 0) + change)
        ends = [end for end in dict.fromkeys([*ends, card]) if counts[end] >= AWARDS_TO_END]
    if not ends:
        return Score(counts, None)
    winner = ends[0].team if ends[0].award is Award.PLUG else ends[0].team.opponents
    surplus = {card: counts[card] - AWARDS_TO_END for card in ends if capped}
    return Score(counts | dict.fromkeys(surplus, AWARDS_TO_END), winner, ends[0], surplus)


def count(
    rounds: Sequence[Round], corrections: Collection[Correction], capped: bool, supposed: Verdict | None = None
) -> tuple[Score, int]:
    """The score, and how many of `rounds` it counts, if every open question that can end in `supposed` did.

    The last rounds may have been dealt while a win was in doubt. Each of those counts only if nobody had won before it.
    """
    certain = max((round_.number for round_ in rounds if not round_.played_on), default=0)
    for counted in range(certain, len(rounds) + 1):
        changes = [(r.number, card, 1) for r in rounds[:counted] if (card := _card(r, supposed))]
        changes += [(made.after_round, made.card, made.change) for made in corrections]
        score = tally(((card, change) for _, card, change in sorted(changes, key=lambda row: row[0])), capped)
        if score.winner:
            break
    return score, counted


def _card(round_: Round, supposed: Verdict | None) -> Verdict | None:
    if round_.reading:
        return round_.reading.verdict
    if round_.question is None:
        return None
    takes_any_hand = round_.question.reason is Reason.UNDONE
    return supposed if takes_any_hand or supposed in [answer.verdict for answer in round_.question.readings] else None
