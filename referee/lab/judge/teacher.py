"""A model that sits in on a simulated game, and notes which option was true each time that the judge weighs some."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import inf
from random import Random

import numpy as np
from numpy.typing import NDArray

from referee.game.rules import HAND_SIZE
from referee.game.state import Game
from referee.judge.centre import Row
from referee.judge.clearing import Clearing
from referee.judge.ending.belief import award_of
from referee.judge.ending.hypotheses import Hypothesis
from referee.judge.groups import Group, Link
from referee.judge.hands import Ownership
from referee.judge.model import Choice, Features, Model, as_rows
from referee.judge.tracks import CardTrack
from referee.lab.family.people import TrueRound
from referee.lab.family.recording import Recording
from referee.lab.family.table import Handful

KEPT = {
    Choice.LINK: 0.04,
    Choice.OWNER: 0.3,
    Choice.SET: 0.8,
    Choice.CLEARING: 0.15,
    Choice.ROW: 0.5,
    Choice.DEAL: 1,
    Choice.ENDING: 0.7,
}
"""The share of each choice that becomes an example. One moment is much like the next."""
IDLE_KEPT = 0.35  # of that, for endings with no hand that could be ruled on
SETTLES_S = 0.5  # until then the last card of a row cannot have been seen at rest
LIGHTS_STAY_NEW_S = 8.0
DEAL_NOTICED_S = 4.0  # a judge that has not seen a deal by then is weighing the wrong round, which teaches nothing


@dataclass(slots=True)
class RoundNote:
    """What a fit needs of a true round. It is complete once the game is over."""

    habits: set[str]
    weight: float = 1


@dataclass(frozen=True, slots=True)
class Example:
    features: tuple[str, ...]
    rows: NDArray[np.float16]
    """The values of those features for each option."""
    true: NDArray[np.bool_]
    met_in: RoundNote

    def widened(self, features: tuple[str, ...]) -> Example:
        """With a column for each of `features`."""
        if features == self.features:
            return self
        rows = np.zeros((len(self.rows), len(features)), np.float16)
        rows[:, _columns(self.features, features)] = self.rows
        return Example(features, rows, self.true, self.met_in)


@cache
def _columns(some: tuple[str, ...], features: tuple[str, ...]) -> list[int]:
    return [features.index(name) for name in some]


class Lessons:
    """The examples of each choice."""

    def __init__(self) -> None:
        self.examples: dict[Choice, list[Example]] = {choice: [] for choice in Choice}
        self._names: dict[tuple[str, ...], tuple[str, ...]] = {}
        self.awards: list[tuple[float, bool]] = []
        """The probability given to the likeliest award at each weighing, and whether it was the true one."""

    def add(self, choice: Choice, described: Sequence[Features], true: Sequence[bool], met_in: RoundNote) -> None:
        names = tuple(sorted(set().union(*described)))
        rows = as_rows(described, names).astype(np.float16)
        self.examples[choice].append(Example(self._names.setdefault(names, names), rows, np.array(true), met_in))


class Teacher(Model):
    """With no `pupil` it answers with the truth, so that there can be games to learn from before there are weights."""

    def __init__(self, pupil: Model | None, recording: Recording, lessons: Lessons, rng: Random) -> None:
        super().__init__(pupil.networks if pupil else {})
        self._family, self._faces, self._lessons, self._rng = recording.family, recording.faces, lessons, rng
        self._judged: TrueRound | None = None
        """The true round that was in play when the judge last took the centre to be newly dealt."""
        self._row_taken_at, self._round_open = -inf, False
        self._notes: dict[int, RoundNote] = {}
        self._handfuls: dict[Group, Handful] = {}
        """What each group was when the judge last read it. Later its tracks may be taken for other cards."""

    def watch(self, game: Game) -> None:
        self._round_open = game.open_round is not None

    def finish(self) -> None:
        for number, note in self._notes.items():
            note.weight = self._family.rounds[number - 1].weight

    def _note(self, round_: TrueRound) -> RoundNote:
        return self._notes.setdefault(round_.number, RoundNote(round_.habits))

    def one_of(self, choice: Choice, options: Sequence[object], described: Sequence[Features]) -> list[float]:
        t, round_ = self._family.t, self._family.round
        if isinstance(options[0], Ownership):
            self._handfuls[options[0].cards] = self._handful(options[0].cards)
        lost = choice is Choice.ENDING and self._judged is not round_ and t > round_.began + DEAL_NOTICED_S
        is_idle = choice is Choice.ENDING and not any(isinstance(o, Hypothesis) and o.is_legible for o in options)
        noted = self._rng.random() < KEPT[choice] * (IDLE_KEPT if is_idle else 1) and not lost
        true = self._truth(choice, options) if noted or not self.networks else []
        chances = super().one_of(choice, options, described) if self.networks else _as_chances(true)
        if noted:
            judged = self._judged if choice is Choice.ENDING else None
            self._lessons.add(choice, described, true, self._note(judged or round_))
        if noted and choice is Choice.ENDING:
            self._note_award(options, chances, true)
        return chances

    def each(self, choice: Choice, options: Sequence[object], described: Sequence[Features]) -> list[float]:
        t, round_ = self._family.t, self._family.round
        for option, features in zip(options, described, strict=True):
            if self._rng.random() < KEPT[choice] and (true := self._is_true(choice, option)) is not None:
                self._lessons.add(choice, [features], [true], self._note(round_))
        if self.networks:
            chances = super().each(choice, options, described)
        else:
            chances = [0.999 if self._is_true(choice, option) else 0.001 for option in options]
        if choice is Choice.DEAL:  # which the judge weighs only once it has taken a row to be new
            self._judged, self._row_taken_at = round_ if round_.rows and round_.gathered > t else None, t
        return chances

    def _truth(self, choice: Choice, options: Sequence[object]) -> list[bool]:
        if isinstance(options[0], Hypothesis):
            return self._true_endings([option for option in options if isinstance(option, Hypothesis)])
        return [bool(self._is_true(choice, option)) for option in options]

    def _is_true(self, choice: Choice, option: object) -> bool | None:
        """None if the question does not arise."""
        match option:
            case Link(earlier, later):
                return self._faces[earlier.card].handful is self._faces[later.card].handful
            case Ownership(cards, seat):
                return self._handful(cards).put_out_by is seat
            case Clearing():
                return self._family.clearing
            case Row(cards):
                is_deal = self._unlogged_row(cards)
                return is_deal if choice is Choice.DEAL else is_deal is not None
            case tuple(cards):
                return handful.has_set if (handful := self._handful(cards)).put_out_by else None
        raise TypeError(option)

    def _handful(self, cards: Sequence[CardTrack]) -> Handful:
        """What most of the cards belong to."""
        handful, count = Counter(self._faces[track.card].handful for track in cards).most_common(1)[0]
        return handful if 2 * count > len(cards) else Handful()

    def _unlogged_row(self, cards: Sequence[CardTrack]) -> bool | None:
        """True for a deal that the judge has yet to log, False for such new lights, and otherwise None."""
        t, round_ = self._family.t, self._family.round
        if t < round_.began or round_.gathered <= t:
            return None
        is_deal = self._judged is not round_
        row = round_.rows[0 if is_deal else -1]
        of_the_row = sum(self._faces[track.card].handful is row.handful for track in cards)
        if of_the_row < HAND_SIZE and t < row.down + SETTLES_S:
            return None
        if is_deal:
            return True if t < round_.readable else None
        is_new = self._round_open and row.began > self._row_taken_at and t < row.down + LIGHTS_STAY_NEW_S
        return False if is_new and len(round_.rows) > 1 and 2 * of_the_row > len(cards) else None

    def _true_endings(self, hypotheses: Sequence[Hypothesis]) -> list[bool]:
        """A call that was missed, or a hand that was not seen, is true only if none that was reported is."""
        round_ = self._judged
        if round_ is None or round_.reading is None or self._family.t < round_.stopped:
            return [False] * len(hypotheses)
        facts = (round_.reading.call, round_.reading.shown_by, round_.shown_has_set)
        agree = [each for each in hypotheses if (each.word, each.seat, each.has_set) == facts]
        heard = [each for each in agree if each.call and (each.call.pressed or each.call.t in round_.heard_at)]
        agree = heard or [each for each in agree if each.call is None]
        seen = [each for each in agree if each.hand and self._handfuls[each.hand.cards].shown]
        to_come = self._family.t < round_.first_out
        true = {id(each) for each in seen or [e for e in agree if e.hand is None and e.to_come is to_come]}
        return [id(each) in true for each in hypotheses]

    def _note_award(self, options: Sequence[object], chances: Sequence[float], true: Sequence[bool]) -> None:
        awards = [award_of(option) for option in options if isinstance(option, Hypothesis)]
        totals: dict[object, float] = {}
        for award, chance in zip(awards, chances, strict=True):
            totals[award] = totals.get(award, 0) + chance
        likeliest = max(totals, key=totals.__getitem__)
        self._lessons.awards.append((totals[likeliest], any(true) and awards[list(true).index(True)] == likeliest))


def _as_chances(true: Sequence[bool]) -> list[float]:
    return [0.999 * is_true / max(1, sum(true)) + 1e-6 for is_true in true]
