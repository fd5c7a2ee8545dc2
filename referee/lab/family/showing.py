"""The ways in which a player puts their cards out, whether or not they are the one who was called on."""

from __future__ import annotations

from referee.game.rules import BACK
from referee.lab.family.asides import stoop
from referee.lab.family.people import Activity, Family, Player
from referee.lab.family.table import Handful, Pose


class Showing:
    """Only the habits of a hand that is `shown` mark the round."""

    def __init__(self, family: Family, player: Player, shown: bool) -> None:
        self._family, self._player, self._shown = family, player, shown

    def put_out(self, at_once: bool = False) -> Activity:
        """Ends when the last card is face up."""
        family, player, rng = self._family, self._player, self._family.rng
        while player.busy:
            yield 0.2
        player.busy = True
        if player.cards_open:
            yield from self._push_open_cards()
        elif self._shown and self._does("waved"):
            yield from self._wave()
        elif self._shown and self._does("turned_outwards"):
            middle = family.near(player.chair.spot(player.fan_depth + rng.uniform(0, 0.45)), 0.1)
            family.lay_hand(player, middle, rng.uniform(0.22, 0.5), self._handful(), Pose.HELD_FLAT)
        elif self._shown and self._does("held_out"):
            middle = family.near(player.chair.spot(player.fan_depth + rng.uniform(0.7, 2.2)), 0.3)
            family.table.reach(player.seat, middle - 1.2 * player.chair.inward, family.about(3))
            family.lay_hand(player, middle, rng.uniform(0.3, 0.6), self._handful(), Pose.HELD_FLAT)
        else:
            yield from self._lay(self._where(), at_once)
        family.tell(f"{player.seat} has {'SHOWN' if self._shown else 'put out'}", player.faces)
        player.busy = False
        family.start(self._afterwards())

    def lay_again(self) -> None:
        """Plainly, and clear of heads, because the TV has asked."""
        family, player = self._family, self._player
        middle = family.near(player.chair.spot(max(player.lay_depth, 2.4)), 0.2)
        family.table.reach(player.seat, middle, 0.4)
        family.lay_hand(player, middle, family.rng.uniform(0.7, 1), self._handful())
        family.tell(f"{player.seat} has laid them again", player.faces)

    def _does(self, habit: str) -> bool:
        return self._family.does(habit, marked=self._shown)

    def _handful(self) -> Handful:
        round_ = self._family.round
        round_.first_out = min(round_.first_out, self._family.t) if self._shown else round_.first_out
        return Handful(self._player.seat, self._player.has_set, self._shown)

    def _where(self) -> complex:
        family, player, rng = self._family, self._player, self._family.rng
        if self._does("in_the_middle") or (not self._shown and family.chance(0.15)):
            return family.near(family.table.middle - player.chair.inward * rng.uniform(0, 2), 0.5)
        if self._does("near_a_corner"):
            return player.chair.spot(rng.uniform(1.3, 3), rng.choice([-1, 1]) * rng.uniform(1.6, 3.2))
        if self._does("before_another"):
            return family.near(family.anyone(but=player).chair.spot(rng.uniform(2, 3.3)), 0.5)
        return family.near(player.chair.spot(player.lay_depth), 0.3)

    def _lay(self, middle: complex, at_once: bool) -> Activity:
        family, player, rng, table = self._family, self._player, self._family.rng, self._family.table
        own_place = player.chair.spot(player.lay_depth)
        tossed = abs(middle - own_place) > 3.5 and family.chance(0.6)
        if self._shown and self._does("hidden_by_a_head"):
            family.start(stoop(family, family.anyone(), family.near(middle, 0.6)))
            yield 0
        table.reach(player.seat, (middle + own_place) / 2 if tossed else middle, rng.uniform(0.05, 0.45))
        if self._does("piled"):
            family.lay_hand(player, middle, rng.uniform(0, 0.06), self._handful())
            yield family.about(2.2, 0.5)
            if self._shown or family.chance(0.3):
                table.reach(player.seat, middle, rng.uniform(0.05, 0.4))
                family.lay_hand(player, family.near(middle, 0.2), rng.uniform(0.45, 0.9), self._handful())
        elif not at_once and self._does("face_down_first"):
            family.hide_hand(player)
            spots = family.line(middle, player.chair.inward, rng.uniform(0.7, 0.95), len(player.hand))
            player.faces = [table.lay(BACK, spot, player.chair.inward, player.seat) for spot in spots]
            yield family.about(1.0, 0.5)
            yield from self._one_by_one(spots, family.about(0.35, 0.6))
        elif not at_once and self._does("one_by_one"):
            spots = family.line(middle, player.chair.inward, rng.uniform(0.65, 1.1), len(player.hand))
            yield from self._one_by_one(spots, family.about(0.55, 0.7))
        elif self._does("tight_fan"):
            family.lay_hand(player, middle, rng.uniform(0.08, 0.25), self._handful())
        elif self._does("fan"):
            family.lay_hand(player, middle, rng.uniform(0.28, 0.55), self._handful())
        elif self._does("scattered"):
            family.hide_hand(player)
            spread, handful = rng.uniform(0.4, 0.9), self._handful()
            spots = [family.near(middle, spread) for _ in player.hand]
            for kind, spot in zip(player.hand, spots, strict=True):
                player.faces.append(table.lay(kind, spot, family.askew(1, 1), player.seat, handful))
        else:
            family.lay_hand(player, middle, rng.uniform(0.5, 1), self._handful())
        if tossed and family.chance(0.5):  # no arm comes with them, unless it is that of the player who sits there
            nearest = min(family.players.values(), key=lambda other: abs(other.chair.edge - middle))
            seems = rng.choice([None, None, nearest.seat])
            for face in player.faces:
                face.by = seems
        if self._does("under_fingers"):
            seconds = family.about(2.5, 0.6)
            for face in player.faces:
                table.touch(face, seconds)
            table.reach(player.seat, rng.choice(player.faces).at - rng.uniform(0.3, 0.9) * player.chair.inward, seconds)

    def _one_by_one(self, spots: list[complex], every_s: float) -> Activity:
        """The rest stay in the fan, or face down, meanwhile. Half the time the odd card is last, or a fifth first."""
        family, player, handful = self._family, self._player, self._handful()
        rng, table, waiting, player.faces = family.rng, family.table, player.faces, []
        if family.chance(0.5):
            player.hand = sorted(player.hand, key=player.hand.count, reverse=not player.has_set)
        for n, (kind, spot) in enumerate(zip(player.hand, spots, strict=True)):
            yield family.about(min(every_s, 2.8), 0.15) * (n > 0)
            if family.chance(0.25):  # it hovers in the player's fingers, or is put down and then slid into place
                near = family.near(spot - rng.uniform(0, 0.8) * player.chair.inward, 0.45)
                hovering = table.lay(kind, near, player.chair.inward, player.seat, pose=Pose.HELD_FLAT)
                yield rng.uniform(0.2, 0.6)
                table.lift(hovering, player.seat)
            table.reach(player.seat, spot, rng.uniform(0.05, 0.3))
            for face in [face for face in waiting if face.kind in (kind, BACK) and not face.gone][:1]:
                table.lift(face, player.seat)
            player.faces.append(table.lay(kind, spot, family.askew(player.chair.inward), player.seat, handful))
        for face in waiting:
            table.lift(face, player.seat)

    def _wave(self) -> Activity:
        family, player = self._family, self._player
        for _ in range(family.rng.randint(4, 10)):
            middle = family.near(player.chair.spot(player.fan_depth + 1), 0.4)
            family.table.reach(player.seat, middle, 0.25)
            family.lay_hand(player, middle, 0.4, self._handful(), Pose.CARRIED)
            yield 0.25
        family.hold_hand(player)

    def _push_open_cards(self) -> Activity:
        family, player = self._family, self._player
        pushed = self._does("open_cards_pushed")
        family.table.reach(player.seat, player.faces[1].at - (0 if pushed else 0.7) * player.chair.inward, 0.5)
        yield 0.4
        if pushed:
            self._shift(family.rng.uniform(0.3, 1.3) * player.chair.inward, player)

    def _afterwards(self) -> Activity:
        family, player = self._family, self._player
        faces = player.faces
        if player.cards_open or player.is_holding:
            return
        if faces[0].pose is Pose.HELD_FLAT or self._does("taken_back"):
            yield family.about(3) if faces[0].pose is Pose.HELD_FLAT else family.about(1.5, 0.6)
            if player.faces is faces:
                family.table.reach(player.seat, faces[0].at, 0.3)
                family.hold_hand(player)
        elif self._does("straightened"):
            yield family.about(1.6, 0.5)
            if player.faces is faces:
                family.table.reach(player.seat, faces[1].at, family.rng.uniform(0.1, 0.6))
                self._shift(family.near(family.rng.uniform(0, 1.2) * player.chair.inward, 0.2), player)
        elif self._shown and self._does("inspected"):
            yield 0.8 + family.about(1.5, 0.6)
            if player.faces is faces:
                doubter = family.anyone(but=player)
                family.table.reach(doubter.seat, faces[1].at, family.rng.uniform(0.3, 1))
                self._shift((doubter.chair.spot(doubter.lay_depth) - faces[1].at) * family.rng.uniform(0.1, 1), doubter)
                family.tell(f"{doubter.seat} draws them near", player.faces)

    def _shift(self, by: complex, mover: Player) -> None:
        player = self._player
        player.faces = [self._family.table.move(face, face.at + by, mover.seat) for face in player.faces]
