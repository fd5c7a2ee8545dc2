"""The state of a game, as a fold over its log."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from referee.game import events as ev
from referee.game.clocks import on_one_clock
from referee.game.decks import BOX
from referee.game.events import NoScore
from referee.game.round import Round
from referee.game.rules import Award, HouseRules, Verdict
from referee.game.score import Correction, Score, count
from referee.game.seats import Seat, Team

__all__ = ["Game", "Round"]

FIRST_DEALER = Seat.SOUTH
DECISIONS = (ev.Ruling, ev.Unscored, ev.Reviewed, ev.Flipped, ev.ScoreCorrected, ev.DealerCorrected)


class Game:
    """What a log of events comes to. Treat it as read-only: to change a game, add to its log.

    `log` is as it was stored, with each event timed by its own recording. Every other time in a game is on the clock
    of the latest recording, by which the earlier ones ended long before 0.

    >>> from referee.game import Call, Game, Reading, Seat, Team, actions
    >>> game = Game()
    >>> game = game.after(actions.rule_by_hand(game, 12.0, Reading(Call.ON, Seat.NORTH, has_set=True)))
    >>> game.score.plugs(Team.NORTH_SOUTH), game.dealer
    (1, <Seat.WEST: 'west'>)
    """

    def __init__(self, log: Iterable[ev.Event] = ()) -> None:
        self.log = tuple(log)
        self._events = on_one_clock(self.log)
        self.undone = _undone_positions(self.log)
        self.names, self.house, self.deck = ev.Names(), HouseRules(), BOX
        self.rounds: list[Round] = []
        self.revision = 0
        """Rises with every decision. A tap made on an older revision is a double tap, or a second phone."""
        self._next_dealer: Seat | None = None
        self._corrections: dict[int, Correction] = {}
        self._last_changed: dict[int, int] = {}
        """By round, the position of the event that last changed its outcome or its question."""
        self._revealed_at_revision: int | None = None
        self._capped = self._signals_hidden = False
        self.damaged = any(isinstance(event, ev.Lost) for event in self.log)
        """Part of the stored log could not be read."""
        self.handed_on_to: int | None = None
        """The id of the game that took this one's spare rounds."""
        self.taken_over_from: str | None = None
        """Until its next deal: who won the game whose spare rounds this one began with."""
        for position, event in enumerate(self._events):
            self.revision += _is_decision(event) or isinstance(event, ev.Undone)
            if position not in self.undone:
                self._apply(position, event)
        self.score, counted = count(self.rounds, self._corrections.values(), self._capped)
        self.counted_rounds, self.spare_rounds = self.rounds[:counted], self.rounds[counted:]
        """Spare rounds were played after a win that was in doubt. If the win stands, they are the next game's."""

    def after(self, events: Iterable[ev.Event]) -> Game:
        return Game((*self.log, *events))

    def newest_first(self) -> Iterator[tuple[int, ev.Event]]:
        """The events that count, with their positions in the log."""
        return ((at, self._events[at]) for at in reversed(range(len(self.log))) if at not in self.undone)

    @property
    def round(self) -> Round | None:
        """The latest round, whether or not it has ended."""
        return self.rounds[-1] if self.rounds else None

    @property
    def open_round(self) -> Round | None:
        """The round in which calls, swaps and new lights are recorded. It may have an open question."""
        return self.round if self.round and self.round.outcome is None and not self.settled else None

    @property
    def playing(self) -> Round | None:
        """The open round, unless it has an open question."""
        return self.round if self.round and self.round.in_play and not self.settled else None

    @property
    def dealer(self) -> Seat:
        """Who dealt the round in play or, between rounds, who deals next."""
        return self.playing.dealer if self.playing else self.next_dealer

    @property
    def next_dealer(self) -> Seat:
        if self._next_dealer or not self.round:
            return self._next_dealer or FIRST_DEALER
        return self.round.dealer if self.round.outcome is NoScore.REPLAY else self.round.dealer.left

    @property
    def questions(self) -> list[ev.Question]:
        """The open questions, oldest first."""
        return [round_.question for round_ in self.rounds if round_.question]

    @property
    def disputed(self) -> list[int]:
        """The numbers of the rounds in dispute."""
        return [round_.number for round_ in self.rounds if round_.disputed]

    @property
    def provisional(self) -> bool:
        """Whether there is a winner that answers to the open questions could change."""
        return bool(self.score.winner) and self._hangs_on_an_answer()

    @property
    def in_doubt(self) -> bool:
        """Whether a dispute is open, or a question that could decide the game. Such a game is not left unasked."""
        return any(round_.disputed for round_ in self.counted_rounds) or self._hangs_on_an_answer()

    @property
    def win_in_doubt(self) -> bool:
        """Whether it is unsure if the game has ended, so that a round dealt now may be the next game's."""
        return self.in_doubt if self.score.winner else self._hangs_on_an_answer()

    @property
    def settled(self) -> bool:
        """Whether the game is won, with nothing left to argue about. Until then it takes more rounds."""
        return bool(self.score.winner) and not self.in_doubt

    def score_after(self, number: int) -> Score:
        """As it stood before the next round was dealt, with the corrections that had been made by then."""
        corrections = [made for made in self._corrections.values() if made.after_round <= number]
        return count(self.rounds[:number], corrections, self._capped)[0]

    @property
    def playing_on(self) -> bool:
        """Whether the family has dealt again after a win that is still in doubt."""
        return bool(self.spare_rounds) and not self.settled

    @property
    def lost_rounds(self) -> list[int]:
        """The numbers of the earlier rounds whose results could not be read."""
        return [round_.number for round_ in self.rounds[:-1] if round_.in_play] if self.damaged else []

    @property
    def begun(self) -> bool:
        return bool(self.rounds or self.revision or self.damaged)

    @property
    def watched(self) -> bool:
        """Whether a camera saw any of it."""
        return any(round_.watched for round_ in self.rounds)

    @property
    def winning_round(self) -> Round | None:
        """The round that gave the deciding card, unless a correction of the score did."""
        card = self.score.deciding_card
        last = next((r for r in reversed(self.counted_rounds) if r.reading and r.reading.verdict == card), None)
        added = (c for c in self._corrections.values() if c.card == card and c.change > 0)
        return last if last and all(correction.after_round < last.number for correction in added) else None

    @property
    def signals_revealed(self) -> bool:
        return self.signals_were_revealed and not self._signals_hidden

    @property
    def signals_were_revealed(self) -> bool:
        """A decision or a dispute makes the signals secret again, so each win needs a reveal of its own."""
        return self._revealed_at_revision == self.revision and self.settled

    @property
    def last_decision(self) -> int | None:
        """The position in the log of what an undo would take back."""
        return next((at for at, event in self.newest_first() if self._can_be_undone(event)), None)

    @property
    def last_undo(self) -> int | None:
        """The position of the undo that a redo would take back. There is none once the game has moved on."""
        for at, event in self.newest_first():
            if isinstance(event, ev.Undone) and not isinstance(self.log[event.position], ev.Undone):
                return at
            if _is_decision(event) or isinstance(event, ev.Dealt | ev.Question) or self._can_be_undone(event):
                break
        return None

    def corrections_since(self, round_: Round) -> list[Correction]:
        """The corrections of the score that may have been made for `round_`, as it has not changed since."""
        since = self._last_changed[round_.number]
        return [c for c in self._corrections.values() if c.position > since and c.change]

    def _can_be_undone(self, event: ev.Event) -> bool:
        """An undo passes over what no longer has any effect, such as a call in a round that has ended."""
        round_ = self.open_round
        in_open_round = round_ is not None and isinstance(event, ev.RoundEvent) and event.round == round_.number
        match event:
            case ev.Called(heard=False) if round_ and in_open_round:
                return any(call.pressed and call.call is event.call for call in round_.calls)
            case (
                ev.NewLights(by_person=True)
                | ev.Flipped()
                | ev.Lapsed(dismissed=True)
                | ev.Unscored(how=NoScore.PLAY_ON)
            ):
                return in_open_round
            case ev.Disputed():
                return self.rounds[event.round - 1].disputed
            case ev.Ruling() if self.rounds[event.round - 1].question:
                return False  # the referee has had second thoughts, and asked
        return _is_decision(event)

    def _apply(self, position: int, event: ev.Event) -> None:
        if self.damaged and isinstance(event, ev.RoundEvent):
            self._supply_lost_deals(position, event)
        match event:
            case ev.Agreed():
                self.names, self.house, self.deck = event.names, event.house, event.deck
                if self.round and self.round.outcome is None:
                    self.round.deck = event.deck
            case ev.Dealt():
                self.rounds.append(Round(event.round, event.dealer, event.t, self.deck, played_on=event.played_on))
                self.taken_over_from = None
                self.rounds[-1].apply(event)
                self._next_dealer, self._last_changed[event.round] = None, position
            case ev.RoundEvent():
                self._apply_to_round(position, event)
            case ev.Resumed() if self.round and self.round.outcome is None:
                self.round.restart_clock(event.t)
            case ev.Undone():
                self._apply_undo(position, event)
            case ev.DealerCorrected():
                self._correct_dealer(event.dealer)
            case ev.ScoreCorrected():
                card = Verdict(event.award, event.team)
                self._corrections[position] = Correction(position, len(self.rounds), card, event.change)
            case ev.Absorbed() if event.position in self._corrections:
                correction = self._corrections[event.position]
                correction.change -= 1 if correction.change > 0 else -1
            case ev.CountsCapped():
                self._capped = True
            case ev.SignalsRevealed():
                self._revealed_at_revision, self._signals_hidden = self.revision, False
            case ev.SignalsHidden():
                self._signals_hidden = True
            case ev.FirstDealer():
                self._next_dealer = event.dealer
            case ev.HandedOn():
                self.handed_on_to = event.game
            case ev.TookOver():
                self.taken_over_from = event.winners

    def _supply_lost_deals(self, position: int, event: ev.RoundEvent) -> None:
        """The rounds before `event` were dealt, though the record of that may be lost."""
        while len(self.rounds) < event.round - isinstance(event, ev.Dealt):
            self.rounds.append(Round(len(self.rounds) + 1, self.next_dealer, event.t, self.deck))
            self._last_changed[len(self.rounds)] = position

    def _apply_to_round(self, position: int, event: ev.RoundEvent) -> None:
        round_ = self.rounds[event.round - 1]
        before = round_.outcome, round_.question
        round_.apply(event)
        if isinstance(event, ev.Disputed):
            self._revealed_at_revision = None
        if (round_.outcome, round_.question) != before:
            self._last_changed[event.round] = position

    def _apply_undo(self, position: int, event: ev.Undone) -> None:
        taken_back = self.log[event.position]
        if isinstance(taken_back, ev.Ruling) and taken_back.round <= len(self.rounds):
            self.rounds[taken_back.round - 1].ruling_undone_at = event.t
        if event.question:
            self._apply(position, event.question)
        if event.dealer:
            self._correct_dealer(event.dealer)

    def _correct_dealer(self, dealer: Seat) -> None:
        if self.round and self.round.in_play:
            self.round.dealer = dealer
        else:
            self._next_dealer = dealer

    def _hangs_on_an_answer(self) -> bool:
        cards = (Verdict(award, team) for award in Award for team in Team)
        winners = (count(self.rounds, self._corrections.values(), self._capped, card)[0].winner for card in cards)
        return bool(self.questions) and any(winner is not self.score.winner for winner in winners)


def _undone_positions(log: Sequence[ev.Event]) -> frozenset[int]:
    """Read from the end, since an undo that was itself undone takes nothing back."""
    undone: set[int] = set()
    for at in reversed(range(len(log))):
        if isinstance(event := log[at], ev.Undone) and at not in undone:
            undone.update((event.position, *event.also))
        elif isinstance(event, ev.HandedOn):
            undone.update(event.positions)
    return frozenset(undone)


def _is_decision(event: ev.Event) -> bool:
    return isinstance(event, DECISIONS) or (isinstance(event, ev.Lapsed) and event.dismissed)
