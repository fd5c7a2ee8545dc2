"""How the family swaps, until someone is about to be called on."""

from __future__ import annotations

from referee.game import events as ev
from referee.game.rules import HAND_SIZE, Call
from referee.lab.family.asides import start_asides
from referee.lab.family.dealing import Plan, deal, new_lights, until_hands_are_free
from referee.lab.family.people import Activity, Family, Player, kind_of
from referee.lab.family.table import Face


def play(family: Family, plan: Plan, left_to_take: int) -> Activity:
    """From the deal until the shower has all but `left_to_take` of the cards that they need."""
    rng = family.rng
    more_rows = rng.choice([1, 1, 1, 2]) if family.does("new_lights") else 0
    yield from deal(family, [] if more_rows else plan.needed)
    family.tell('"Go!"')
    every_s = family.swap_every_s * (0.3 if family.does("frenzy") else 1)
    family.does("sprawl")
    start_asides(family)
    if family.does("grab"):
        for _ in range(rng.randint(2, 4)):
            start_a_swap(family, plan, after_s=rng.uniform(0, 0.3))
    if family.does("stray_call"):
        yield from _swaps(family, plan, rng.randint(0, 6), every_s)
        family.shout(rng.choice(list(Call)), "but nobody takes it up")
        yield family.about(5, 0.7)
        yield from _swaps(family, plan, rng.randint(2, 4), every_s)
    if family.does("long_round"):
        for _ in range(3):
            yield from _swaps(family, plan, rng.randint(2, 7), every_s)
            yield family.about(6, 0.6)
    for rows_left in reversed(range(more_rows)):
        yield from _swaps(family, plan, rng.randint(0, 4), every_s)
        yield from new_lights(family, [] if rows_left else plan.needed)
    for _ in plan.needed[left_to_take:]:
        yield from _swaps(family, plan, rng.randint(0, 2), every_s)
        while plan.shower.busy:
            yield 0.2
        yield from take_what_is_needed(family, plan)
    yield from _swaps(family, plan, rng.choice([0, 0, 1, 2]), every_s)
    if family.chance(0.6):
        yield from until_hands_are_free(family)
    while plan.shower.busy:
        yield 0.2


def start_a_swap(family: Family, plan: Plan, after_s: float = 0.0) -> None:
    """By anyone but the shower, and of any card but those that the shower needs or that would make a set."""
    free = [player for player in family.others(plan.shower) if not (player.busy or player.has_set)]
    free = [player for player in free if player.is_holding or player.cards_open]
    player = family.rng.choice(free or [plan.shower])
    spare = [face for face in family.row if face.kind != plan.kind and player.hand.count(kind_of(face)) < HAND_SIZE - 1]
    if free and spare:
        wanted = max(spare, key=lambda face: player.hand.count(kind_of(face)) + 3 * family.rng.random())
        family.row.remove(wanted)
        player.busy = True
        family.start(_swap(family, player, wanted), after_s)


def take_what_is_needed(family: Family, plan: Plan, give_back: bool = True) -> Activity:
    wanted = next(face for face in family.row if face.kind == plan.kind)
    family.row.remove(wanted)
    plan.shower.busy = True
    yield from _swap(family, plan.shower, wanted, give_back)


def _swaps(family: Family, plan: Plan, count: int, every_s: float) -> Activity:
    for _ in range(count):
        start_a_swap(family, plan)
        yield family.about(every_s, 0.5)


def _swap(family: Family, player: Player, wanted: Face, give_back: bool = True) -> Activity:
    rng, table, began, took = family.rng, family.table, family.t, kind_of(wanted)
    gave = min(player.hand, key=lambda kind: (kind == took, player.hand.count(kind), rng.random()))
    yield family.about(0.45, 0.3)
    halves = [_take(family, player, wanted), _give(family, player, gave, wanted.at)][: 1 + give_back]
    for n, half in enumerate(halves[::-1] if family.does("give_first", marked=False) else halves):
        yield family.about(0.45, 0.8) * n
        yield from half
    if player.cards_open:
        spot, handful = player.faces[0].at + player.chair.inward * -0.8j, player.faces[0].handful
        if give_back:
            given = next(face for face in player.faces if face.kind == gave)
            player.faces.remove(given)
            table.lift(given, player.seat)
            spot = given.at
        table.reach(player.seat, spot, 0.3)
        player.faces.append(table.lay(took, family.near(spot, 0.1), player.chair.inward, player.seat, handful))
        handful.has_set = player.has_set
    elif player.is_holding:
        family.hold_hand(player)
    if give_back:
        family.round.swaps.append(ev.Swap(family.t, family.round.number, player.seat, took, gave, began))
    family.tell(f"{player.seat} has taken {took}" + f" for {gave}" * give_back + f", beginning at {began:.2f}")
    player.busy = False


def _take(family: Family, player: Player, wanted: Face) -> Activity:
    grasp_s = family.about(0.15, 0.7)
    family.table.reach(player.seat, wanted.at, grasp_s + 0.15)
    yield grasp_s
    family.table.lift(wanted, player.seat)
    player.hand.append(kind_of(wanted))
    yield from family.carry(wanted.kind, wanted.at, player.chair.spot(player.fan_depth), player)


def _give(family: Family, player: Player, kind: str, vacant: complex) -> Activity:
    if family.row and family.does("dropped_on_another"):
        spot = family.near(family.rng.choice(family.row).at, 0.2)
    elif "sprawl" in family.round.habits:
        spot = family.free_spot(family.table.middle, 1.2)
    else:
        spot = family.free_spot(vacant, 0.25)
    yield from family.carry(kind, player.chair.spot(player.fan_depth), spot, player)
    player.hand.remove(kind)
    family.table.reach(player.seat, spot, family.rng.uniform(0.05, 0.4))
    family.row.append(family.table.lay(kind, spot, family.askew(player.chair.inward, 0.5), player.seat))
