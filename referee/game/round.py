"""The state of one round, as a fold over its events."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from referee.game import events as ev
from referee.game.calls import merged, split_at
from referee.game.decks import BOX, DeckSpec
from referee.game.events import Finding, NoScore, Outcome, Reading
from referee.game.seats import Seat

CHANGES_THE_RESULT = (Finding.OVERTURNED, Finding.REPLAY)


@dataclass
class Round:
    number: int
    dealer: Seat
    began: float = 0
    deck: DeckSpec = BOX
    calls: list[ev.Called] = field(default_factory=list)
    """The calls that stand, earliest first. One that was both heard and pressed is here once, as pressed."""
    swaps: list[ev.Swap] = field(default_factory=list)
    gestures: list[ev.Gesture] = field(default_factory=list)
    new_lights: int = 0
    question: ev.Question | None = None
    """Open, so the round counts as unscored."""
    outcome: Outcome | None = None
    contradicts_swaps: bool = False
    disputed: bool = False
    """A review was asked for and has not ended."""
    finding: Finding | None = None
    """What a review made of the present outcome."""
    reports: list[ev.Called] = field(default_factory=list)
    """The logged events that `calls` comes from."""
    lapsed: list[ev.Called] = field(default_factory=list)
    """The calls that came to nothing: play went on, or a person said that nobody called."""
    decided_by_person: bool = False
    """A person gave the outcome or reviewed it, so the referee leaves it alone."""
    ruling_undone_at: float | None = None
    """When a person last took back a ruling on this round. The referee does not rule again on what it saw before."""
    watched: bool = False
    """A camera saw the round, so it may have a replay."""
    played_on: bool = False
    """It was dealt while a win was in doubt, so it may turn out to be the next game's."""

    @property
    def in_play(self) -> bool:
        return self.outcome is None and self.question is None

    @property
    def reading(self) -> Reading | None:
        return self.outcome if isinstance(self.outcome, Reading) else None

    @property
    def new_lights_left(self) -> int:
        """At 0 the discards go back into the pile, which after the next row is full again."""
        return self.deck.rows_in_pile - self.new_lights % (self.deck.rows_in_pile + 1)

    def apply(self, event: ev.RoundEvent) -> None:
        self.watched |= _needed_a_camera(event)
        match event:
            case ev.Swap():
                self.swaps.append(event)
            case ev.Gesture():
                self.gestures.append(event)
            case ev.NewLights():
                self.new_lights += 1
            case ev.Called():
                self._keep_calls([*self.reports, event])
            case ev.Lapsed():
                self._lapse(*split_at(event.until, self.reports))
            case ev.Flipped():
                self._keep_calls([ev.Called(call.t, self.number, event.call, call.caller) for call in self.calls[:1]])
            case ev.Question():
                self.question, self.outcome, self.finding, self.decided_by_person = event, None, None, False
            case ev.Withdrawn():
                self.question = None
            case ev.Ruling():
                self._end(event.reading, event.by_person, event.contradicts_swaps)
            case ev.Unscored(how=NoScore.PLAY_ON):
                self.question = None
                self._lapse(self.reports, [])
            case ev.Unscored():
                self._end(event.how)
            case ev.Disputed():
                self.disputed = True
            case ev.Reviewed():
                self._review(event)

    def restart_clock(self, t: float) -> None:
        """A new recording began. A standing call still waits for its hand, but swaps may have gone unseen."""
        self._keep_calls([replace(call, t=t) for call in self.calls[:1]])
        self.began, self.swaps = t, []
        self.ruling_undone_at = None if self.ruling_undone_at is None else t

    def _keep_calls(self, reports: list[ev.Called]) -> None:
        self.reports, self.calls = reports, merged(reports)

    def _lapse(self, ended: list[ev.Called], standing: list[ev.Called]) -> None:
        self.lapsed += merged(ended)
        self._keep_calls(standing)

    def _review(self, event: ev.Reviewed) -> None:
        """Upholding labels only a result that is there, and does not hide that an earlier review changed it."""
        self.disputed = False
        if event.finding in CHANGES_THE_RESULT:
            self._end(event.reading or NoScore.REPLAY)
            self.finding = event.finding
        elif self.outcome is not None and self.finding not in CHANGES_THE_RESULT:
            self.finding, self.decided_by_person = event.finding, True

    def _end(self, outcome: Outcome, by_person: bool = True, contradicts_swaps: bool = False) -> None:
        self.question, self.outcome, self.finding = None, outcome, None
        self.decided_by_person, self.contradicts_swaps = by_person, contradicts_swaps


def _needed_a_camera(event: ev.RoundEvent) -> bool:
    match event:
        case ev.Dealt() | ev.NewLights():
            return bool(event.cards)
        case ev.Ruling():
            return not event.by_person
        case ev.Question():
            return event.reason is not ev.Reason.UNDONE
    return isinstance(event, ev.Swap | ev.Gesture)
