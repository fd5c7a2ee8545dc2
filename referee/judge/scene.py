"""What is on the table and how it came there, as far as the observations alone can tell."""

from __future__ import annotations

from referee.game.events import Cards, Swap
from referee.game.rules import NEVER_IN_A_HAND
from referee.game.state import Round
from referee.judge.centre import Centre
from referee.judge.clearing import Clearing
from referee.judge.explanation import Role
from referee.judge.hands import Hand, Hands
from referee.judge.model import Model
from referee.judge.observations import NAMED, Observation, SeenCard, State
from referee.judge.places import IN_SHADE, Places
from referee.judge.situation import Situation
from referee.judge.swaps import Swaps
from referee.judge.tracks import Tracks, kinds_in_common, kinds_in_order

LAY_THERE_S = 12.0


class Scene:
    def __init__(self, model: Model) -> None:
        self.tracks, self.places = Tracks(), Places()
        self.centre = Centre(self.tracks)
        self.hands = Hands(self.tracks, self.places, self.centre, model)
        self.clearing = Clearing(self.tracks, self.places, self.centre, model)
        self.swaps = Swaps(self.tracks, self.clearing)

    @property
    def row(self) -> Cards:
        """The cards that are there for the taking."""
        in_hands = self.hands.put_out()
        return kinds_in_order([track for track in self.centre.cards if track not in in_hands])

    def see(self, observation: Observation) -> None:
        self.tracks.see(observation)
        self.places.see(observation)
        self.centre.update()
        self.clearing.update()

    def update(self, now: Situation, read_hands: bool) -> None:
        if read_hands and now.game.round:
            self.hands.update(now, now.game.round)
        self.swaps.update(self.hands.put_out())

    def swaps_in(self, round_: Round) -> list[Swap]:
        """With those that are not yet settled."""
        return [*round_.swaps, *self.swaps.unsettled(round_.number, self.hands.put_out())]

    def role(self, card: SeenCard, shown: Hand | None) -> Role:
        track = self.tracks.present.get(card.id)
        if track is None:
            if card.kind in NEVER_IN_A_HAND and card.confidence > NAMED:
                return Role.NOT_A_BULB
            return Role.PASSING if card.state is State.MOVING else Role.HELD if card.touched > 0.5 else Role.NOT_A_BULB
        if shown and track in shown.cards:
            return Role.SHOWN
        if track.central:
            return Role.DISCARD if track.discard else Role.CENTRE
        if not track.in_sight or card.touched > 0.5 or card.brightness < IN_SHADE or not track.is_let_go:
            return Role.HELD
        if track not in self.hands.put_out():
            if not track.outside:
                return Role.CENTRE
            if kinds_in_common([track], self.centre.discards):
                return Role.DISCARD
        return Role.LAY_THERE if track.arrived < self.tracks.t - LAY_THERE_S else Role.STRAY
