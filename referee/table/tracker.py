"""Cards over time. A covered card is not a removed card, and one that is passing is not a laid card."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import count
from math import sin

import numpy as np
from scipy.optimize import linear_sum_assignment

from referee.cards.boxes import Box
from referee.cards.deck.colours import Vector
from referee.cards.deck.kinds import Deck
from referee.judge.observations import State
from referee.table.scanner import Detection, Scan
from referee.table.surface import Cells, Surface, share
from referee.table.thresholds import TrackingThresholds
from referee.table.top_view import TopView

OTHER_KIND = 0.8  # a sighting that is this sure of another kind is another card
KNOWN, KNOWN_SIGHTINGS = 0.98, 4
MOSTLY_HIDDEN = 0.3  # a card with less of its place left free by other cards is buried
UNCHANGED = 0.25  # the share of a card's cells that may differ while it is still in sight
UNDER_ARM = 0.15
FINGERS = 0.1  # of a card and its surroundings: this much arm or movement is fingers on it
FINGERS_FADE, LONG_HELD_S = (0.5, 0.1), 2.0  # for each frame without them, before and after that long
GUESSED_BARE_S = 0.4  # where the bare table was never seen, its colours must be there for this long
NEGLIGIBLE = 0.002  # a kind that is less likely is not reported
FADED = 0.15  # the averaged score at which something that the detector no longer finds is given up

_NO_MATCH = 1e6


@dataclass(eq=False)
class Track:
    id: int
    box: Box
    first_seen: float
    arrived: bool
    """Its place looked different before, so it is no pattern of the cloth."""
    state: State = State.MOVING
    last_seen: float = 0
    looked_at: float = 0
    """When the detector last looked at its place."""
    still_at: Box | None = None
    still_since: float = 0
    home: Box | None = None
    """Where it first rested."""
    cells: Cells = field(default_factory=lambda: np.zeros(0, np.intp))
    """Where the surface expects it."""
    around: Cells = field(default_factory=lambda: np.zeros(0, np.intp))
    bare_since: float | None = None
    seen_leaving: bool = False
    """Since it was hidden, a card like it has been on the move beside its place."""
    handled: float = 0
    """The share of the recent past in which it wobbled or an arm was at it."""
    sightings: int = 0
    strength: float = 0
    """The detector's score, averaged."""
    best_score: float = 0
    scores: Vector | None = None
    kind: str | None = None
    confidence: float = 0
    rivals: tuple[tuple[str, float], ...] = ()
    paper_level: float = 0
    of_deck: float = 0
    """The probability that it is any of the deck's kinds."""


class Tracker:
    def __init__(self, view: TopView, deck: Deck | None, thresholds: TrackingThresholds) -> None:
        self._view, self._deck, self._limits = view, deck, thresholds
        self._ids = count(1)
        self._looked_at = 0.0
        self.tracks: list[Track] = []

    def doubtful(self, t: float, hand_due: bool) -> list[Box]:
        """Where another look would tell whether a card has come to rest, or was missed between its neighbours."""
        since = min(self._looked_at, t - (self._limits.forgotten_s if hand_due else self._limits.rests_s))
        unsettled = (k for k in self.tracks if not k.home or (hand_due and k.state is State.BURIED))
        return [track.box for track in unsettled if track.last_seen >= since]

    def just_laid(self, t: float) -> list[Box]:
        return [k.box for k in self.tracks if k.state is State.RESTING and k.first_seen > t - self._limits.laying_s]

    def see(self, t: float, scan: Scan, surface: Surface) -> list[Track]:
        """Returns the tracks that had rested and have now gone."""
        self._looked_at, unchanged = t, self._unchanged(scan.found, surface)
        found = [seen for seen in scan.found if seen not in unchanged.values()]
        matched = self._match([track for track in self.tracks if track not in unchanged], found)
        unclaimed = (seen for index, seen in enumerate(found) if index not in matched.values())
        # A faint outline where nothing has changed is a pattern of the cloth.
        unclaimed = (
            seen
            for seen in unclaimed
            if seen.box.score >= self._limits.cloth_score or not surface.looks_bare(self._cells(seen.box))
        )
        seen_now = {track: Detection(seen.box, None) for track, seen in unchanged.items()}
        seen_now |= {track: found[index] for track, index in matched.items()}
        seen_now |= {self._begin(t, seen.box, surface): seen for seen in unclaimed}
        for track, seen in seen_now.items():
            self._update(track, t, seen, surface)
        for track in self.tracks:
            if track.home and track not in seen_now:
                self._look_for(track, t, surface, scan.looked_at(track.box))
        for track in self.tracks:
            self._update_touched(track, t, surface)
            track.looked_at = t if track in seen_now or scan.looked_at(track.box) else track.looked_at
        gone = [track for track in self.tracks if self._has_gone(track, t)]
        for track in gone:
            self.tracks.remove(track)
            surface.lift(track.cells)
        return [track for track in gone if track.home]

    def _unchanged(self, found: list[Detection], surface: Surface) -> dict[Track, Detection]:
        """Cards that are well known and lie just as they did need not be named again."""
        unchanged: dict[Track, Detection] = {}
        for track in self.tracks if found else ():
            known = track.sightings >= KNOWN_SIGHTINGS and track.confidence > KNOWN and track.state is State.RESTING
            nearest = min(found, key=lambda seen: track.box.distance(seen.box))
            there = known and track.box.distance(nearest.box) < self._limits.still * track.box.length
            if there and nearest not in unchanged.values() and share(surface.changed, track.cells) < UNCHANGED / 2:
                unchanged[track] = nearest
        return unchanged

    def _match(self, tracks: list[Track], found: list[Detection]) -> dict[Track, int]:
        if not (found and tracks):
            return {}
        named = [(seen.box, *self._name(seen.scores)[:2]) for seen in found]
        costs = np.array([[self._mismatch(track, *seen) for seen in named] for track in tracks])
        rows, columns = linear_sum_assignment(costs)
        return {tracks[r]: c for r, c in zip(rows, columns.tolist(), strict=True) if costs[r, c] < _NO_MATCH}

    def _mismatch(self, track: Track, box: Box, kind: str | None, confidence: float) -> float:
        apart = min(map(box.distance, (track.box, track.home or track.box))) / max(box.length, track.box.length)
        doubted = track.confidence < OTHER_KIND and track.state in (State.MOVING, State.RESTING)
        if apart > 1 or (kind != track.kind and confidence > OTHER_KIND and not doubted):
            return _NO_MATCH
        # Fingers or another card can leave only one end of a resting card in sight, and then lift.
        part_of = track.home and box.area < 0.8 * track.home.area and box.shared_area(track.home) > 0.7 * box.area
        whole_of = track.home and track.box.area < 0.8 * box.area and box.shared_area(track.box) > 0.6 * track.box.area
        if whole_of and kind == track.kind:
            apart = min(apart, self._limits.still)
        if apart > self._limits.same_card and not part_of:
            return _NO_MATCH
        return (
            apart + 0.2 * abs(sin(box.angle - track.box.angle)) + 0.1 * (kind != track.kind) + 0.15 * (not track.home)
        )

    def _begin(self, t: float, box: Box, surface: Surface) -> Track:
        self.tracks.append(Track(next(self._ids), box, t, arrived=not surface.looks_bare(self._cells(box))))
        return self.tracks[-1]

    def _update(self, track: Track, t: float, seen: Detection, surface: Surface) -> None:
        box = seen.box
        track.sightings += 1
        weight = 1 / min(track.sightings, self._limits.remembered_sightings)
        track.strength += weight * (box.score - track.strength)
        track.best_score = max(track.best_score, box.score)
        if seen.scores is not None:
            # A glimpse of a corner says less about the kind than the whole face did.
            weight *= min(1, box.area / track.home.area) ** 2 if track.home else 1
            track.scores = seen.scores if track.scores is None else track.scores + weight * (seen.scores - track.scores)
            track.kind, track.confidence, track.of_deck = self._name(track.scores)
            track.rivals = self._rivals(track.scores, track.kind)
        track.paper_level = surface.paper_level(self._cells(box))
        track.box, track.last_seen, track.bare_since, track.seen_leaving = box, t, None, False
        if track.still_at is None or box.distance(track.still_at) > self._limits.still * box.length:
            track.still_at, track.still_since = box, t
        if not track.home and t - track.still_since >= self._limits.rests_s:
            track.home = box
        if track.home:
            track.state, cells = State.RESTING, self._cells(box, grown=1.1)
            if not len(track.cells) or track.still_since == t:
                surface.lift(track.cells)
                surface.lay(cells, self._cells(box, grown=1.3))
                track.cells = cells
            surface.expect(cells)

    def _look_for(self, track: Track, t: float, surface: Surface, scanned: bool) -> None:
        """A resting card was not detected in this frame. The sketch tells why."""
        if track.state is State.RESTING and not scanned and share(surface.changed, track.cells) < UNCHANGED:
            track.last_seen = t
            return
        whole = free = self._cells(track.box, grown=0.85)
        near = [other for other in self.tracks if 0 < other.box.distance(track.box) < 1.3 * track.box.length]
        over = [other for other in near if other.last_seen == t or other.state is State.RESTING]
        for other in over:
            free = free[~self._view.cells(other.box, grown=1.1).take(free)]
        track.seen_leaving |= any(
            other.kind == track.kind and not other.home and other.first_seen > track.last_seen for other in near
        )
        if len(free) < MOSTLY_HIDDEN * len(whole) or not len(free):
            replaced = track.seen_leaving and all(other.kind != track.kind for other in over)
            track.state = State.BURIED if any(other.home for other in over) else State.COVERED
            if replaced and track.state is State.BURIED and track.bare_since is None:
                track.bare_since = min(t, track.last_seen + self._limits.reach_s)
            return
        under_arm = share(surface.arms, self._cells(track.box, grown=1.3)) > UNDER_ARM
        if share(surface.changed, free) < UNCHANGED and not surface.looks_bare(free):
            track.state, track.last_seen, track.bare_since, track.seen_leaving = State.RESTING, t, None, False
            if scanned and len(free) == len(whole) and not under_arm:
                track.strength *= 1 - 1 / self._limits.remembered_sightings
            return
        still_s = t - max(surface.still_since(free), track.last_seen)
        guessed = not under_arm and still_s >= GUESSED_BARE_S and surface.may_be_bare(free)
        under_thing = still_s > (self._limits.hidden_by_arm_s if under_arm else self._limits.hidden_by_thing_s)
        bare = surface.looks_bare(free, shaded=not under_arm) and (under_thing or surface.has_bare_tint(free))
        bare = bare or guessed or still_s > self._limits.given_up_s
        track.state = State.BURIED if under_thing else State.COVERED
        track.bare_since = (t if track.bare_since is None else track.bare_since) if bare else None

    def _update_touched(self, track: Track, t: float, surface: Surface) -> None:
        """A card that has just been laid is soon known to be let go. One that has long been held is not."""
        if not len(track.around) or track.still_since == t:
            track.around = self._cells(track.box, grown=1.5)
        in_fingers = share(surface.arms, track.around) > FINGERS or share(surface.moving, track.cells) > FINGERS
        fades = FINGERS_FADE[t - track.first_seen > LONG_HELD_S]
        track.handled += (1 - track.handled) / 2 if in_fingers else -track.handled * fades

    def _has_gone(self, track: Track, t: float) -> bool:
        if not track.home:
            return t - track.last_seen > self._limits.forgotten_s
        slid_off = track.box.distance(track.home) > self._limits.moved_away * track.home.length
        bared = track.bare_since is not None and t - track.bare_since >= self._limits.bare_s
        lost = track.best_score < self._limits.faint_score and t - track.last_seen > self._limits.forgotten_s
        return slid_off or bared or lost or track.strength < FADED

    def _name(self, scores: Vector | None) -> tuple[str | None, float, float]:
        """The likeliest kind, its probability, and the probability of any kind of the deck."""
        if self._deck is None or scores is None:
            return None, 0, 0
        *of_kinds, of_none = self._deck.probabilities(scores).tolist()
        best = max(of_kinds)
        return (self._deck.kinds[of_kinds.index(best)] if best > of_none / 10 else None), best, 1 - of_none

    def _rivals(self, scores: Vector, kind: str | None) -> tuple[tuple[str, float], ...]:
        odds = zip(self._deck.kinds, self._deck.probabilities(scores).tolist(), strict=False) if self._deck else ()
        return tuple((other, round(chance, 3)) for other, chance in odds if other != kind and chance >= NEGLIGIBLE)

    def _cells(self, box: Box, grown: float = 1) -> Cells:
        return np.flatnonzero(self._view.cells(box, grown))
