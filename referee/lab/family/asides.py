"""What people do at the table that has nothing to do with the game."""

from __future__ import annotations

from math import inf

from referee.lab.family.people import Activity, Family, Player
from referee.lab.family.table import Handful, Pose

HEAD_HALF_WIDTH = 1.5


def start_asides(family: Family) -> None:
    rng = family.rng
    if family.does("sorting"):
        family.start(_sort(family, after_a_sound=False), rng.uniform(0, 6))
    if family.does("sorting_after_a_sound"):
        family.start(_sort(family, after_a_sound=True), rng.uniform(0, 4))
    if family.does("stray_card"):
        family.start(_drop_a_card(family), rng.uniform(0, 14))
    if family.does("stoop"):
        family.start(stoop(family, family.anyone(), family.near(family.table.middle, 1.5)), rng.uniform(0, 15))
    if family.does("resting_hand"):
        family.start(_rest_a_hand(family), rng.uniform(0, 12))
    if family.does("careless_fan"):
        family.start(_tip_a_fan(family), rng.uniform(0, 16))


def fidget(family: Family) -> Activity:
    """Arms move about in their own places to point, to cheer or to scratch, in some families all the time."""
    every_s = family.about(4, 0.9)
    while True:
        yield family.rng.expovariate(1 / every_s)
        player = family.anyone()
        spot = player.chair.spot(family.rng.triangular(0.3, 4, 1), family.rng.uniform(-1.5, 3))
        family.table.reach(player.seat, spot, family.about(0.6, 0.7))


def lean(family: Family, player: Player) -> Activity:
    """From a low camera, this player's head is always over part of their place."""
    depth = family.rng.uniform(-0.9, 0.4)
    while True:
        seconds = family.about(3, 0.6)
        family.table.reach(player.seat, family.near(player.chair.spot(depth), 0.35), seconds + 0.1, HEAD_HALF_WIDTH)
        yield seconds


def stoop(family: Family, player: Player, over: complex) -> Activity:
    seconds = family.about(3, 0.5)
    family.tell(f"{player.seat} stoops over ({over.real:.1f}, {over.imag:.1f}) for {seconds:.1f} s")
    family.table.reach(player.seat, over, seconds, HEAD_HALF_WIDTH * family.rng.uniform(0.7, 1.2))
    yield seconds


def _sort(family: Family, after_a_sound: bool) -> Activity:
    if after_a_sound:
        family.shout(None, "a sound that is a little like a call")
        yield family.rng.uniform(0.8, 4)
    player = family.anyone()
    if player.busy or player.has_set or not player.is_holding or family.round.stopped < inf:
        return
    player.busy, spot = True, family.near(player.chair.spot(player.lay_depth - 0.3), 0.3)
    family.table.reach(player.seat, spot, 0.3)
    family.lay_hand(player, spot, family.rng.uniform(0.45, 1), Handful(player.seat))
    family.tell(f"{player.seat} sorts", player.faces)
    for _ in range(family.rng.randint(1, 3)):
        yield family.about(1.4, 0.6)
        family.table.reach(player.seat, family.near(spot, 0.6), 0.4)
    family.hold_hand(player)
    player.busy = False


def _drop_a_card(family: Family) -> Activity:
    player = family.anyone()
    spot = player.chair.spot(family.rng.uniform(0.7, 2.7), family.rng.uniform(-3, 3))
    face = family.table.lay(family.rng.choice(family.pile), spot, family.askew(1, 1), player.seat)
    family.tell("a stray card falls:", [face])
    yield family.about(10, 1)
    family.table.lift(face, player.seat)


def _rest_a_hand(family: Family) -> Activity:
    if family.row:
        family.table.reach(family.anyone().seat, family.rng.choice(family.row).at, family.about(3))
    yield 0


def _tip_a_fan(family: Family) -> Activity:
    player = family.anyone()
    if player.is_holding and not player.busy:
        family.tell(f"{player.seat} lets their fan tip flat")
        family.hold_hand(player, Pose.HELD_FLAT)
        tipped = player.faces
        yield family.about(0.9, 0.7)
        if player.faces is tipped:
            family.hold_hand(player)
