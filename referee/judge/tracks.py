"""Each card that has come to rest: when it came, whether it is held, and when it went."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from math import dist, inf

from referee.game.events import Cards
from referee.game.rules import NEVER_IN_A_HAND
from referee.judge.observations import ANY_SEAT, NAMED, Layout, Observation, Point, SeatOdds, SeenCard, State
from referee.judge.odds import logit

LONG_AGO_S = 600.0  # when cards are taken to have come that were there at the first look
REMEMBER_S = 20.0  # how long a card is remembered after it has gone
CATCH_UP_S = 1.0  # what the tracker reports this soon after a gap happened during the gap
FULL_RATE_S, RECENT_LOOKS = 0.15, 16  # a computer that keeps up looks at least this often
FAINTEST = 0.3  # something that is less likely to be a card is not followed
# A held card is tracked as one while it is turned outwards or laid down close by. It has taken a new place once its
# move, as a share of the first of these, and its brightening, as a share of the second, add up to 1.
NEW_PLACE_LENGTHS, NEW_PLACE_BRIGHTNESS = 0.45, 0.3
FOUND_AGAIN_S = 2.0  # a held card that is seen again after longer has been brought out anew

_NOTHING_YET = Observation(-inf, Layout((1, 1), (0, 0, 1, 1), {}))


@dataclass(eq=False, slots=True)
class CardTrack:
    """A card for as long as it stays in one place."""

    card: SeenCard
    """As last reported."""
    at: Point
    """In card lengths from the north-west corner."""
    outside: float
    """How far it lies outside the centre zone. 0 within it."""
    arrived: float
    noticed: float
    """When it was first known to be resting."""
    last_seen: float
    unwatched: bool
    """Its coming, or later its going, happened while the table could not be seen."""
    first_at: Point
    brightest: float
    gone: float | None = None
    """When it was known to have gone."""
    taken_by: SeatOdds = ANY_SEAT
    central: bool = False
    """It was dealt or given to the centre, and so is in nobody's hand."""
    discard: bool = False
    """It was left lying when the centre was dealt afresh."""
    free_s: float = 0
    held_s: float = 0
    """How long it has been seen lying free, and in somebody's fingers."""
    touched_at: float = -inf
    """When something last came over it, or fingers onto it."""
    version: int = 0
    """Changes when `card` does in a way that matters, and is never the same for two tracks."""

    @property
    def in_sight(self) -> bool:
        return self.gone is None and self.card.state is State.RESTING

    @property
    def on_top(self) -> bool:
        """Still on the table as far as is known, and not under another card."""
        return self.gone is None and self.card.state is not State.BURIED

    @property
    def is_let_go(self) -> bool:
        """It has been seen lying free for longer than in somebody's fingers."""
        return self.free_s > self.held_s

    @property
    def kind(self) -> str | None:
        """None unless it is sure."""
        return self.card.kind if self.card.confidence >= NAMED else None


class Tracks:
    """Only of cards that may be part of a hand, and so not of backs or scoring cards."""

    def __init__(self) -> None:
        self.first_look = inf
        self.blind_since = self.watching_since = -inf
        """When the latest gap began and ended."""
        self.seen = _NOTHING_YET
        self.present: dict[int, CardTrack] = {}
        self.departed: deque[CardTrack] = deque()
        self._steps_s: deque[float] = deque(maxlen=RECENT_LOOKS)
        self.changes = 0
        """Rises whenever a track changes, so that what follows from them need be worked out only then."""

    @property
    def t(self) -> float:
        return self.seen.t

    @property
    def layout(self) -> Layout:
        return self.seen.layout

    @property
    def overload_s(self) -> float:
        """How much further apart the looks have lately been than on a computer that keeps up."""
        return min(max(0, min(self._steps_s) - FULL_RATE_S), 1)

    def see(self, seen: Observation) -> None:
        self._steps_s.append(seen.t - self.t)
        after_gap = seen.after_gap or self.seen is _NOTHING_YET
        if after_gap:
            self.blind_since, self.watching_since = self.t, seen.t
        self.first_look = min(self.first_look, seen.t)
        self._count_time(0 if after_gap else seen.t - self.t)
        rescaled, self.seen = seen.layout.size != self.layout.size, seen
        for card in seen.cards:
            track = self.present.get(card.id)
            if track and track.card is card and not rescaled:
                track.last_seen = seen.t if card.state is State.RESTING else track.last_seen
            elif card.state is not State.MOVING and may_be_in_a_hand(card):
                self._update(track, card, rescaled)
            elif track:
                self._end(track)
        for gone in seen.gone:
            if track := self.present.get(gone.id):
                track.last_seen, track.taken_by = gone.t, gone.taken_by
                track.unwatched = gone.t < self.watching_since + CATCH_UP_S
                self._end(track)
                self.departed.append(track)
        while self.departed and self.departed[0].last_seen < seen.t - REMEMBER_S:
            self.departed.popleft()

    def _count_time(self, step_s: float) -> None:
        for track in self.present.values():
            if track.card.state is State.RESTING:
                if track.card.touched > 0.5:
                    track.held_s += step_s
                else:
                    track.free_s += step_s

    def _update(self, track: CardTrack | None, card: SeenCard, rescaled: bool) -> None:
        t, at = self.t, self.layout.in_lengths(card.at)
        if track is None:
            there_already = card.since < self.first_look + CATCH_UP_S / 2
            track = self._begin(card, at, card.since - LONG_AGO_S * there_already)
        elif rescaled:
            track.first_at = at
        elif self._has_a_new_place(track, card, at):
            self._end(track)
            track = self._begin(card, at, t)
        elif track.in_sight and (card.state is State.COVERED or card.touched > 0.5 >= track.card.touched):
            track.touched_at = t
        if not track.version or _gist(card) != _gist(track.card):
            track.version = self.changes = self.changes + 1
        track.card, track.at, track.outside = card, at, self.layout.outside_centre(card.at)
        track.brightest = max(track.brightest, card.brightness)
        track.last_seen = t if card.state is State.RESTING else track.last_seen

    def _has_a_new_place(self, track: CardTrack, card: SeenCard, at: Point) -> bool:
        if track.central or not track.outside or card.state is not State.RESTING:
            return False
        found_again = not track.in_sight and self.t - track.last_seen > FOUND_AGAIN_S and track.held_s > track.free_s
        brightened = max(0, min(card.brightness, 1) - track.brightest)
        return found_again or dist(at, track.first_at) / NEW_PLACE_LENGTHS + brightened / NEW_PLACE_BRIGHTNESS > 1

    def _begin(self, card: SeenCard, at: Point, arrived: float) -> CardTrack:
        unwatched = arrived < self.watching_since + CATCH_UP_S
        self.present[card.id] = CardTrack(card, at, 0, arrived, self.t, self.t, unwatched, at, card.brightness)
        return self.present[card.id]

    def _end(self, track: CardTrack) -> None:
        del self.present[track.card.id]
        track.gone, self.changes = self.t, self.changes + 1


def _gist(card: SeenCard) -> tuple[object, ...]:
    return card.state, card.kind, round(logit(card.confidence)), round(3 * card.genuine)


def may_be_in_a_hand(card: SeenCard) -> bool:
    return card.genuine >= FAINTEST and not (card.kind in NEVER_IN_A_HAND and card.confidence > 0.5)


def middle(tracks: Sequence[CardTrack]) -> Point:
    return sum([track.at[0] for track in tracks]) / len(tracks), sum([track.at[1] for track in tracks]) / len(tracks)


def kinds_in_order(tracks: Sequence[CardTrack]) -> Cards:
    """From west to east, or from north to south if they lie more that way."""
    across, down = ([track.at[axis] for track in tracks] or [0] for axis in (0, 1))
    axis = int(max(across) - min(across) < max(down) - min(down))
    return tuple(track.kind for track in sorted(tracks, key=lambda track: track.at[axis]))


def kinds_in_common(tracks: Sequence[CardTrack], others: Sequence[CardTrack]) -> float:
    """The share of `tracks` that could be some of `others`, seen again."""
    kinds, matched = [other.card.kind for other in others], 0
    for track in tracks:
        if track.card.kind in kinds:
            kinds.remove(track.card.kind)
            matched += 1
    return matched / len(tracks)
