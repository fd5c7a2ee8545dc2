"""From frames to observations. Knows nothing of the game."""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from math import dist
from statistics import median

import numpy as np

from referee.cards.boxes import Box
from referee.cards.deck.kinds import Deck
from referee.cards.detector import Detector
from referee.game.seats import Seat
from referee.judge.observations import ANY_SEAT, GoneCard, Layout, Observation, SeatOdds, SeenCard, State
from referee.media.frames import Frame
from referee.table.arms import REMEMBER_S, Arms, Odds
from referee.table.geometry import Table
from referee.table.scanner import Scanner
from referee.table.surface import Surface
from referee.table.thresholds import TrackingThresholds
from referee.table.top_view import TopView
from referee.table.tracker import Track, Tracker

USUAL_TABLE_CARDS = 10  # card lengths along the table, until a card has been measured
HANDLED = 0.3  # a card that was handled for more of the recent past is reported as touched
DAZZLED_LOOKS = 3  # a card may catch the light for a moment as it is laid
MISREAD_ARM = 0.03  # how often the evidence of arms points anywhere
UNKNOWN_FACE = {True: 0.9, False: 0.3}  # a clear outline with no known face is a card, if it arrived; else maybe cloth


class TableWatcher:
    def __init__(
        self,
        table: Table,
        detector: Detector,
        deck: Deck | None,
        thresholds: TrackingThresholds | None = None,
        scanner: type[Scanner] = Scanner,
    ) -> None:
        self.view = view = TopView(table)
        self.limits = limits = thresholds or TrackingThresholds()
        self._deck = deck
        self._scanner, self._tracker = scanner(view, detector, deck, limits), Tracker(view, deck, limits)
        self._arms = Arms(view, limits)
        self._surface: Surface | None = None
        self._layout = self._measured_layout()
        self._glimpses: deque[tuple[float, Track, Box]] = deque()
        self._brought_by: dict[Track, SeatOdds] = {}
        self._leaving: deque[tuple[float, Track, SeenCard]] = deque()
        self._paper_level = 0.0
        self._reported: dict[Track, SeenCard] = {}

    def see(self, frame: Frame, hand_due: bool = False, after_gap: bool = False, colour: bool = True) -> Observation:
        """While `hand_due`, the players' places are looked at closely. Without `colour`, no kind is trusted."""
        t, sketch = frame.t, self.view.sketch(frame)
        surface = self._surface = self._surface or Surface(self.view, sketch)
        surface.see(t, sketch)
        self._arms.see(t, surface)
        scan = self._scanner.scan(
            frame, surface, self._tracker.doubtful(t, hand_due), self._tracker.just_laid(t), hand_due
        )
        gone = self._tracker.see(t, scan, surface)

        self._leaving.extend(
            (t, k, replace(self._reported[k], state=State.COVERED)) for k in gone if k in self._reported
        )

        tracks = self._tracker.tracks
        self._glimpses.extend((t, track, track.box) for track in tracks if not track.home and track.last_seen == t)
        while self._glimpses and self._glimpses[0][0] < t - REMEMBER_S:
            self._glimpses.popleft()
        if dist((layout := self._measured_layout()).size, self._layout.size) > 0.05 * max(layout.size):
            self._layout = layout
        central = [k.paper_level for k in tracks if k.home and self.view.table.in_centre(*self.view.on_table(k.home))]
        self._paper_level = median(central) if central else self._paper_level
        self._brought_by = {k: self._brought_by.get(k) or self._who_brought(k) for k in tracks if k.home}
        self._reported = {
            track: self._report(track, t, colour) for track in tracks if track.home or track.last_seen == t
        }
        taken = self._taken(t, left_by=t - self.limits.follow_s)
        cards = (*self._reported.values(), *(card for _, _, card in self._leaving))
        return Observation(t, self._layout, cards, taken, after_gap, surface.hidden_rows(), self._arms.reach)

    def finish(self, t: float) -> Observation:
        """The recording has ended, so cards that were on their way out, or whose place looked bare, have gone."""
        bared = [track for track in self._reported if track.bare_since is not None]
        self._leaving.extend((t, track, self._reported.pop(track)) for track in bared)
        return Observation(t, self._layout, tuple(self._reported.values()), self._taken(t, left_by=t))

    def _taken(self, t: float, left_by: float) -> tuple[GoneCard, ...]:
        taken = []
        while self._leaving and self._leaving[0][0] <= left_by:
            left, track, _ = self._leaving.popleft()
            taken.append(GoneCard(track.id, track.last_seen, self._who_took(track, left, t)))
        return tuple(taken)

    @property
    def is_dazzled(self) -> bool:
        """Whether a card has been lying in light that is too strong for it to be named."""
        lying = (k.scores for k in self._tracker.tracks if k.state is State.RESTING and k.sightings >= DAZZLED_LOOKS)
        return any(scores is not None and self._deck and self._deck.is_clipped(scores) for scores in lying)

    def _report(self, track: Track, t: float, colour: bool) -> SeenCard:
        before, box, card_px = self._reported.get(track), track.box, self._card_px()
        touched = float(track.handled > HANDLED)
        if before and track.looked_at < t and (before.state, before.touched) == (track.state, touched):
            return before
        outline = float(np.interp(track.strength, (0.3, 0.6), (0.3, 1)))
        unknown = float(np.interp(track.strength, (0.5, 0.8), (0, UNKNOWN_FACE[track.arrived])))
        x, y = self.view.on_table(box)
        card = SeenCard(
            id=track.id,
            state=track.state,
            at=(round(x, 3), round(y, 3)),
            since=round(track.first_seen, 3),
            kind=track.kind,
            confidence=round(track.confidence * colour, 3),
            genuine=round(max(outline * (track.of_deck if self._deck else 1), unknown), 2),
            touched=touched,
            brought_by=self._brought_by.get(track, ANY_SEAT),
            angle=round(box.angle, 2),
            size=(round(box.width / card_px, 2), round(box.length / card_px, 2)),
            rivals=track.rivals if colour else (),
            brightness=round(track.paper_level / self._paper_level, 1) if self._paper_level else 1,
        )
        return before if before and card == before else card

    def _who_brought(self, track: Track) -> SeatOdds:
        # Other arms can jog its outline while it comes to rest, so it may have been there a little longer.
        home, t = track.home or track.box, max(track.first_seen, track.still_since - self.limits.reach_s)
        by_arm = self._arms.near(home, t - self.limits.reach_s, t + self.limits.rests_s)
        return _as_odds(by_arm * self._arms.along(home, t, self._journey(track, t - self.limits.journey_s, t)[::-1]))

    def _who_took(self, track: Track, left: float, t: float) -> SeatOdds:
        """A card that was hidden first most likely went with the arm that left last."""
        home, bared = track.home or track.box, left if track.bare_since is None else track.bare_since
        start = max(track.last_seen, bared - self.limits.journey_s)
        by_arm = self._arms.near(home, start, bared)
        return _as_odds(by_arm * self._arms.along(home, start, self._journey(track, start, t)))

    def _journey(self, track: Track, start: float, end: float) -> list[tuple[float, Box]]:
        """Where a card like `track` was glimpsed on the move."""
        return [
            (t, box)
            for t, other, box in self._glimpses
            if start < t <= end and other.kind == track.kind and (other is track or not other.home)
        ]

    def _card_px(self) -> float:
        return self._scanner.card_px or min(self.view.size_wh) / USUAL_TABLE_CARDS

    def _measured_layout(self) -> Layout:
        table = self.view.table
        north_west, south_east = self.view.from_table([(0, 0), (1, 1)])
        width, height = ((south_east - north_west) / self._card_px()).round(2).tolist()
        return Layout((width, height), table.centre, {seat: table.place(seat) for seat in Seat})


def _as_odds(weights: Odds) -> SeatOdds:
    return tuple(((1 - MISREAD_ARM) * weights / weights.sum() + MISREAD_ARM / len(Seat)).round(3).tolist())
