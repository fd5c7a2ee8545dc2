"""What an imperfect tracker makes of the table."""

from __future__ import annotations

from cmath import phase, rect
from dataclasses import dataclass
from itertools import count
from math import inf, pi
from random import Random

from referee.game.seats import Seat
from referee.judge.observations import ANY_SEAT, GRID, GoneCard, Observation, Point, SeenCard, State
from referee.lab.family.naming import Name, Naming
from referee.lab.family.optics import Optics
from referee.lab.family.people import Family
from referee.lab.family.rates import wait_s
from referee.lab.family.table import CARD_WIDTH, Face, Handful, Limb, Pose, overlap

SETTLE_S = 0.25
GONE_AFTER_S = 0.5  # how long a place is bare before its card is reported gone
SAME_CARD = 0.4  # card lengths: a card that is out of sight is taken for one of its kind that turns up this near
ARM_REMEMBERED_S = 3.0


@dataclass(eq=False, slots=True)
class _Track:
    face: Face
    ends: float = inf
    """When a false outline is no longer seen."""
    card: SeenCard | None = None
    due: float = 0.0
    """When it may next change, if the table does not."""
    place: complex = inf
    needs: float = 0.0
    """The share of the card that must show for it to be found."""
    lost_at: float = inf
    found_at: float = 0.0
    """The start and the end of the next or the latest time in which the detector misses it."""
    gone_at: float = inf
    last_seen: float = 0.0
    showing_when_named: float = -1.0
    name: Name = Name(None, 0, ())  # noqa: RUF009


class Camera:
    """A tracker that has just been started. It keeps up only with the faces that changed or are due to."""

    def __init__(self, family: Family, optics: Optics, rng: Random, faces: dict[SeenCard, Face]) -> None:
        """What each reported card truly is goes into `faces`."""
        self._family, self._table, self._optics, self._rng, self._faces = family, family.table, optics, rng, faces
        self.naming = Naming(list(family.deck.counts), optics, rng)
        self._tracks = {face: _Track(face) for face in self._table.faces}
        self._ids = count(1)
        self._due, self._watching_since, self._last_look = 0.0, family.t, family.t
        self._next_phantom = family.t + wait_s(rng, optics.phantoms_per_minute / 60)
        self._cards: tuple[SeenCard, ...] = ()
        self._gone: list[GoneCard] = []
        self._after_gap = False
        self._limbs: dict[Limb, int] = {}
        self._resting = [self._resting_arm(seat) for seat in Seat]
        self._under_resting = 0
        for limb in (*self._resting, *(self._holding_arm(seat) for seat in Seat if rng.random() < 0.5)):
            self._under_resting |= self._table.cells(limb)
        self._hidden: tuple[int, ...] = ()
        self._reach: tuple[Point | None, ...] = (None,) * len(Seat)

    def resume(self) -> None:
        """Go on after a time in which nothing was seen."""
        self._watching_since, self._after_gap = self._family.t, True

    def look(self) -> bool:
        """Bring the tracks up to date, and say whether anything changed."""
        t, table, rng = self._family.t, self._table, self._rng
        if t >= self._next_phantom:
            self._next_phantom = t + wait_s(rng, self._optics.phantoms_per_minute / 60)
            self._imagine(Face(None, table.anywhere(rng), 1j, None, t, Handful()), rng.expovariate(1))
        changed = (bool(table.changed) or t >= self._due) and self._update_tracks(t)
        self._last_look = t
        return self._update_limbs(t) or changed

    def observation(self) -> Observation:
        t, gone, after_gap = self._family.t, tuple(self._gone), self._after_gap
        self._gone, self._after_gap = [], False
        return Observation(t, self._table.layout, self._cards, gone, after_gap, self._hidden, self._reach)

    def _resting_arm(self, seat: Seat) -> Limb:
        chair, rng = self._table.chairs[seat], self._rng
        tip = chair.spot(rng.uniform(0, 2.2), rng.uniform(-2.5, 2.5))
        return Limb(seat, chair.spot(-1, rng.uniform(-2, 2)), tip, rng.uniform(0.3, 0.7), inf)

    def _holding_arm(self, seat: Seat) -> Limb:
        """It moves out of the way when cards are laid down, so it hides none."""
        player, rng = self._family.players[seat], self._rng
        root, tip = player.chair.spot(-1, rng.uniform(-2, 2)), player.chair.spot(player.fan_depth, rng.gauss(0, 0.4))
        return Limb(seat, root, tip, rng.uniform(0.3, 0.9), inf)

    def _update_limbs(self, t: float) -> bool:
        table, limbs = self._table, [limb for limb in self._table.limbs if limb.until > t]
        if self._hidden and limbs == list(self._limbs):
            return False
        cells, before, self._limbs = self._under_resting, self._limbs, {}
        for limb in limbs:
            if limb not in before:
                before[limb] = table.cells(limb) * (limb.is_head or self._rng.random() > self._optics.arms_unseen)
            self._limbs[limb] = before[limb]
            cells |= before[limb]
        self._hidden = tuple([cells >> row * GRID & (1 << GRID) - 1 for row in range(GRID)])
        tips = {limb.seat: limb.tip for limb in (*self._resting, *(limb for limb in limbs if self._limbs[limb]))}
        self._reach = tuple([table.point(tips[seat]) for seat in Seat])
        return True

    def _update_tracks(self, t: float) -> bool:
        for face in self._table.changed:
            if face in self._tracks:
                self._tracks[face].due = t
            elif not face.gone:
                self._tracks[face] = _Track(face)
        self._table.changed.clear()
        for track in sorted(
            (track for track in self._tracks.values() if track.due <= t), key=lambda k: not k.face.gone
        ):
            self._update(track, t)
        self._due = min([track.due for track in self._tracks.values()], default=inf)
        before, self._cards = self._cards, tuple([track.card for track in self._tracks.values() if track.card])
        return len(before) != len(self._cards) or any(a is not b for a, b in zip(before, self._cards, strict=True))

    def _update(self, track: _Track, t: float) -> None:
        face = track.face
        if face.at != track.place:
            self._meet(track, t)
        if t >= track.ends:
            face.gone, track.ends = True, inf
        if face.gone:
            track.lost_at = inf
        elif t >= track.lost_at:
            self._lose(track, t)
        track.due = min(track.ends, track.lost_at)
        if face.covered_until > t:
            self._out_of_sight(track, State.COVERED, until=face.covered_until)
        elif face.gone:
            self._bare(track, t)
        elif face.showing < track.needs:
            self._out_of_sight(track, State.BURIED, until=inf)
        elif t < track.found_at:
            self._out_of_sight(track, self._rng.choice([State.COVERED, State.BURIED]), until=track.found_at)
        else:
            self._in_sight(track, t)
        if face.gone and not track.card:
            self._tracks.pop(face, None)

    def _meet(self, track: _Track, t: float) -> None:
        """Draw how hard a face is to see in the place where it now is."""
        face, optics, rng, is_new = track.face, self._optics, self._rng, track.card is None
        track.place, track.needs, track.showing_when_named = face.at, rng.gauss(optics.least_showing, 0.06), -1.0
        track.lost_at = t + self._in_sight_s(face)
        if face.pose is Pose.CARRIED:
            track.needs = 0 if rng.random() < 0.6 else inf
        elif face.pose is Pose.HELD:
            seen = optics.fan_seen[face.by] if face.by else 0
            track.needs = track.needs if seen else inf
            track.lost_at = inf if not seen else t if rng.random() > seen else track.lost_at
        elif is_new and track.ends == inf and face.handled > self._watching_since:
            crowded = any(0 < abs(other.at - face.at) < CARD_WIDTH for other in self._table.faces)
            outside = self._table.layout.outside_centre(self._table.point(face.at)) > 0
            slow = rng.random() < optics.slow_card * (1 if crowded else 0.2)
            track.found_at = t + (rng.expovariate(1) if slow else rng.uniform(0, 0.25) * outside)
            if rng.random() < optics.missed_card * (1 if crowded else 0.05):
                track.needs = inf
                self._family.tell("(the camera misses)", [face])
            elif face.kind and rng.random() < optics.double_outline * (2 if crowded else 1):
                kind = face.kind if rng.random() < 0.6 else None
                at = face.at + rect(rng.uniform(0.05, 0.4), rng.uniform(-pi, pi))
                double = Face(kind, at, face.along, face.by, t, Handful(), covered_until=face.covered_until)
                double.beneath[face] = rng.uniform(0.3, 0.6)
                self._imagine(double, rng.expovariate(1 / 1.2))

    def _in_sight_s(self, face: Face) -> float:
        if face.pose is Pose.LYING and face.kind:
            return wait_s(self._rng, self._optics.dropouts_per_card_minute / 60)
        return self._rng.expovariate(1 / (2.5 if face.pose is Pose.HELD else 5))

    def _lose(self, track: _Track, t: float) -> None:
        face = track.face
        seen = self._optics.fan_seen[face.by] if face.pose is Pose.HELD and face.by else 0.88
        track.found_at, track.showing_when_named = t + self._rng.expovariate(seen / (1 - seen) / 2.5), -1.0
        track.lost_at = track.found_at + self._in_sight_s(face)
        if track.card and track.card.state is State.RESTING and self._rng.random() < 0.25:
            self._gone.append(GoneCard(track.card.id, self._last_look, self.naming.whose_arm(_unhandled(face))))
            track.card = None

    def _imagine(self, face: Face, seconds: float) -> None:
        self._tracks[face], self._due = _Track(face, ends=self._family.t + seconds), self._family.t

    def _bare(self, track: _Track, t: float) -> None:
        """The place of a card that was held is seldom seen bare at once, since the hand that held it is still there."""
        face, rng = track.face, self._rng
        if track.card and face.pose is Pose.LYING and self._is_overlaid(face):
            self._out_of_sight(track, State.BURIED, until=t + 0.5)
            return
        if track.gone_at == inf:
            lingers = face.pose is not Pose.LYING or rng.random() < 0.1
            track.gone_at = t + GONE_AFTER_S + lingers * rng.expovariate(1 / (3 if face.pose is Pose.HELD else 1))
        self._out_of_sight(track, State.COVERED, until=track.gone_at)
        if track.card and t >= track.gone_at:
            self._gone.append(GoneCard(track.card.id, track.last_seen, self.naming.whose_arm(face)))
            track.card = None

    def _is_overlaid(self, face: Face) -> bool:
        near = (other for other in self._table.faces if abs(other.at - face.at) < 0.6 and other.pose is Pose.LYING)
        return any(face.handled <= other.handled < face.handled + 1 and overlap(face, other) > 0.6 for other in near)

    def _out_of_sight(self, track: _Track, state: State, until: float) -> None:
        card, track.due = track.card, min(track.due, until)
        if card is None or card.state is State.MOVING:
            track.card = None
        elif card.state is State.RESTING or (card.state is not state and state is State.BURIED):
            track.last_seen = self._last_look if card.state is State.RESTING else track.last_seen
            track.card = SeenCard(
                card.id, state, card.at, card.since, card.kind, card.confidence, card.genuine, card.touched,
                card.brought_by, card.angle, card.size, card.rivals, card.brightness,
            )  # fmt: skip
            self._faces[track.card] = track.face

    def _in_sight(self, track: _Track, t: float) -> None:
        face, old, rng = track.face, track.card or self._taken_for(track.face), self._rng
        looks_anew = old is None or face.showing > track.showing_when_named + 0.15
        if looks_anew:
            track.name, track.showing_when_named = self.naming.name(face), face.showing
        id_, since, brought_by = (old.id, old.since, old.brought_by) if old else (next(self._ids), t, ANY_SEAT)
        state = State.RESTING if t - since >= SETTLE_S and face.pose is not Pose.CARRIED else State.MOVING
        if state is State.MOVING and face.pose is not Pose.CARRIED:
            track.due = min(track.due, since + SETTLE_S)
        elif old and old.state is State.MOVING and state is State.RESTING:
            watched = face.handled > max(self._watching_since, t - ARM_REMEMBERED_S) or face.pose is not Pose.LYING
            brought_by = self.naming.whose_arm(face if watched else _unhandled(face))
        touched = self._is_touched(track, t, since)
        genuine, size, brightness = (
            self._look(track) if looks_anew or not old else (old.genuine, old.size, old.brightness)
        )
        at = self._table.point(face.at + (rng.gauss(0, 0.12) if face.pose is Pose.HELD else 0))
        kind, confidence, rivals = track.name
        angle = phase(face.along) % pi
        card = SeenCard(
            id_, state, at, since, kind, confidence, genuine, touched, brought_by, angle, size, rivals, brightness
        )
        track.card = old if card == old else card
        self._faces[card] = face

    def _taken_for(self, face: Face) -> SeenCard | None:
        for other in self._tracks.values() if face.pose is not Pose.CARRIED else ():
            card = other.card
            if card and other.face.gone and card.kind == face.kind and abs(other.face.at - face.at) < SAME_CARD:
                other.card, other.due = None, 0.0
                return card
        return None

    def _is_touched(self, track: _Track, t: float, since: float) -> float:
        """Fingers are often missed behind a fan, and a card that has just landed always seems to be touched."""
        face = track.face
        if face.pose is not Pose.LYING:
            track.due = min(track.due, t + self._rng.expovariate(1 / (4 if face.pose is Pose.HELD else 1)) + 0.3)
            return float(t < since + 0.5 or self._rng.random() < (0.7 if face.pose is Pose.HELD else 0.55))
        until = max(face.touched_until, since + 0.45 * (face.by is not None))
        track.due = min(track.due, until if until > t else inf)
        return float(until > t)

    def _look(self, track: _Track) -> tuple[float, tuple[float, float], float]:
        """The probability that it is a card, its width and length, and its brightness."""
        face, rng = track.face, self._rng
        width, paper = CARD_WIDTH * face.showing + rng.gauss(0, 0.04), 1.0
        if face.by and self._table.layout.outside_centre(self._table.point(face.at)):
            paper = self._optics.paper_brightness[face.by]
        if face.kind is None or track.ends < inf:
            return rng.triangular(0.05, 0.95, 0.3), (width, rng.uniform(0.7, 1.3)), round(rng.uniform(0.7, 1.3), 1)
        if face.pose is Pose.HELD and face.by:
            length = (
                rng.uniform(0.55, 0.9) if rng.random() < 0.55 * (face.showing < 1) + 0.2 else rng.uniform(0.9, 1.25)
            )
            brightness = self._optics.fan_brightness[face.by] + rng.gauss(0, 0.07)
            return rng.triangular(0.3, 1, 0.9), (width, length), round(brightness, 1)
        genuine = rng.uniform(0.6, 1) if rng.random() < 0.02 + (1 - face.showing) ** 1.5 else 1.0
        length = rng.gauss(1, 0.03) if face.pose is Pose.LYING else rng.gauss(1.04, 0.06)
        length *= rng.uniform(0.75, 1.4) if rng.random() < 0.06 else 1
        return genuine, (width, length), round(paper + rng.gauss(-0.01, 0.05), 1)


def _unhandled(face: Face) -> Face:
    """A card that is lost or found long after anyone moved it has no arm to go by."""
    return Face(face.kind, face.at, face.along, None, face.handled, face.handful)
