"""How the family deals, lays new lights and gathers the cards.

Nobody plays to win. The pile is stacked so that a chosen player can reach a chosen hand within a few swaps, which
keeps rounds short and lets every ending be as common as its rate says.
"""

from __future__ import annotations

from dataclasses import dataclass

from referee.game.rules import BACK, HAND_SIZE
from referee.lab.family.people import Activity, Family, Player, TrueRow, kind_of
from referee.lab.family.table import Face, Handful


@dataclass(frozen=True)
class Plan:
    shower: Player
    kind: str
    """What they are collecting."""
    needed: list[str]
    """The cards of that kind that will come in the round's last row."""


def stack_the_pile(family: Family) -> Plan:
    rng, shower = family.rng, family.anyone()
    family.pile = pile = [kind for kind, count in family.deck.counts.items() for _ in range(count)]
    for leftover in family.row:
        pile.remove(kind_of(leftover))
    rng.shuffle(pile)

    def dealt(alike: int, not_of: str = "") -> list[str]:
        kind = rng.choice([kind for kind in pile if pile.count(kind) >= alike and kind != not_of] or pile)
        hand = [kind] * min(alike, pile.count(kind))
        hand += [other for other in pile if other != kind][: HAND_SIZE - len(hand)]
        for card in hand:
            pile.remove(card)
        return hand

    alike = rng.choice([3, 3, 3, 3, 2, 2, 1]) if family.does("no_set") else HAND_SIZE
    shower.hand = dealt(alike)
    kind, lacking = shower.hand[0], min(alike - 1, rng.choice([0, 1, 1, 1, 1, 2, 2]))
    for n in range(lacking):
        shower.hand[n] = pile.pop(next(at for at, other in enumerate(pile) if other != kind))
    secretive = [player for player in family.others(shower) if not player.cards_open]
    lucky = rng.choice(secretive) if family.does("second_set") else None
    for player in family.others(shower):
        player.hand = dealt(HAND_SIZE if player is lucky else rng.choice([1, 2, 2, 3]), not_of=kind)
    for player in family.players.values():
        rng.shuffle(player.hand)
    return Plan(shower, kind, [kind] * lacking)


def deal(family: Family, needed: list[str]) -> Activity:
    """Any card that is in the centre already was left from the last round."""
    rng, table, dealer = family.rng, family.table, family.dealer
    if family.chance(0.5):
        family.row = []  # a leftover is ignored, and does not count as one of the four
    pace_s, backs, look_first = rng.uniform(0.1, 0.7), family.chance(0.7), family.chance(0.4)
    unseen = any(player.faces for player in family.players.values())
    for player in family.players.values():
        if unseen:
            family.start(_pick_up(family, player), rng.uniform(0, 1))
            player.busy = True
            continue
        spot = family.near(player.chair.spot(player.lay_depth), 0.3)
        table.reach(dealer.seat, spot, 0.3)
        spots = [family.near(spot, 0.3) for _ in range(rng.randint(1, 2) * backs)]
        player.faces, player.busy = [table.lay(BACK, at, family.askew(1, 1), dealer.seat) for at in spots], True
        family.tell(f"{player.seat} is dealt {' '.join(player.hand)}")
        if look_first:
            family.start(_pick_up(family, player), rng.uniform(0.3, 1.5))
        yield pace_s
    yield from _lay_row(family, needed, family.near(table.middle, 0.3))
    family.round.began = family.t
    family.tell(f"ROUND {family.round.number}: {dealer.seat} has dealt", family.row)
    for player in () if look_first or unseen else family.players.values():
        family.start(_pick_up(family, player), rng.uniform(0.2, 2))
    yield rng.uniform(1.5, 4.5)
    yield from until_hands_are_free(family)


def new_lights(family: Family, needed: list[str]) -> Activity:
    rng, middle = family.rng, family.near(family.table.middle, 0.3)
    yield from until_hands_are_free(family)
    if family.chance(0.1):
        family.shout(None, '"New lights!"')
    yield rng.uniform(0.8, 2.5)
    old, family.row = family.row, []
    if family.does("dealt_on_top"):
        yield from _lay_row(family, needed, middle, places_of=old)
    elif family.does("dealt_beside"):
        yield from _lay_row(family, needed, middle, beside=True)
    elif family.does("replaced_singly"):
        yield from _lay_row(family, needed, middle, places_of=old, replacing=True)
    else:
        family.clearing = True
        yield from _discard(family, old)
        yield family.about(0.7, 0.8)
        yield from _lay_row(family, needed, middle)
    family.tell("new lights:", family.row)
    yield rng.uniform(0.3, 2.5)


def gather(family: Family) -> Activity:
    """Clear the table, and shuffle."""
    rng, table, by = family.rng, family.table, family.anyone()
    family.round.gathered, family.clearing = family.t, True
    family.tell("the cards are gathered")
    leftover = family.row[:1] if family.does("leftover", marked=False) else []
    kept = family.does("cards_kept_up", marked=False) and [p for p in family.players.values() if p.is_holding]
    if not kept and family.does("heap"):
        for player in rng.sample(list(family.players.values()), len(family.players)):
            spot, handful = family.near(table.middle, 0.8), Handful()
            table.reach(player.seat, spot, 0.35)
            family.hide_hand(player)
            for kind in player.hand:
                table.lay(kind, family.near(spot, 0.45), family.askew(1, 1), player.seat, handful)
            yield family.about(0.5, 0.7)
        yield rng.uniform(0.3, 3)
    staying = [*family.kept, *leftover, *(face for player in kept or () for face in player.faces)]
    faces = [face for face in table.faces if face not in staying]
    pace_s = rng.choice([0, 0, 0.08, 0.25])
    for face in sorted(faces, key=lambda face: abs(face.at - by.chair.edge)):
        if pace_s or face is faces[0]:
            table.reach(by.seat, face.at, 0.3)
            yield pace_s
        table.lift(face, by.seat)
    for player in family.players.values():
        player.faces, player.busy = [face for face in player.faces if not face.gone], False
    family.row, family.discards = leftover, []
    quick = family.chance(0.7) if kept else family.does("quick_deal", marked=False)
    yield rng.uniform(0.2, 2) if quick else family.about(9, 0.6)


def until_hands_are_free(family: Family) -> Activity:
    while any(player.busy for player in family.players.values()):
        yield 0.2


def _pick_up(family: Family, player: Player) -> Activity:
    family.table.reach(player.seat, player.chair.spot(player.lay_depth), 0.4)
    yield 0.3
    if player.cards_open:
        handful = Handful(player.seat, player.has_set)
        family.lay_hand(player, player.chair.spot(player.lay_depth - 0.3), family.rng.uniform(0.55, 1), handful)
    else:
        family.hold_hand(player)
    player.busy = False


def _lay_row(
    family: Family,
    needed: list[str],
    middle: complex,
    *,
    places_of: list[Face] | None = None,
    replacing: bool = False,
    beside: bool = False,
) -> Activity:
    """Fill the centre up to four cards, with those that are `needed` among them."""
    rng, table, dealer = family.rng, family.table, family.dealer
    along = family.askew(rng.choice([dealer.chair.inward, 1j]))
    spots = family.line(middle + beside * along * rng.choice([-1.3, 1.3]), along, rng.uniform(0.8, 1.2))
    if family.chance(0.1):
        spots = [family.near(middle + complex(x, y), 0.1) for x in (-0.5, 0.5) for y in (-0.65, 0.65)]
    for leftover in family.row:
        spots.remove(min(spots, key=lambda spot: abs(spot - leftover.at)))
    for n, old in enumerate((places_of or [])[: len(spots)]):
        spots[n] = family.near(old.at, 0.12)
    kinds = needed + [family.pile.pop() for _ in range(len(spots) - len(needed))]
    rng.shuffle(kinds)
    pace_s = rng.uniform(0.9, 2) if family.does("slow_row") else rng.uniform(0.1, 0.7)
    family.round.rows.append(row := TrueRow(Handful(), family.t))
    for n, (kind, spot) in enumerate(zip(kinds, spots, strict=True)):
        if replacing and places_of:
            yield from _discard(family, places_of[n : n + 1 if n + 1 < len(spots) else None])
        yield pace_s * rng.uniform(0.8, 1.2)
        table.reach(dealer.seat, spot, rng.uniform(0.05, 0.3))
        family.row.append(table.lay(kind, spot, family.askew(along), dealer.seat, row.handful))
    row.down, family.clearing = family.t, False


def _discard(family: Family, faces: list[Face]) -> Activity:
    rng, table, dealer = family.rng, family.table, family.dealer
    pace_s = rng.choice([0.02, rng.uniform(0.05, 0.35)])
    for face in faces:
        table.reach(dealer.seat, face.at, pace_s + 0.3)
        yield pace_s
        table.lift(face, dealer.seat)
        family.pile.insert(0, kind_of(face))
    yield 0.4
    if family.discards_face_up:
        aside = dealer.chair.spot(rng.uniform(1.5, 3.3), rng.choice([-1, 1]) * rng.uniform(1.5, 3.3))
        heap, handful = (family.discards[0].at, family.discards[0].handful) if family.discards else (aside, Handful())
        spread = rng.uniform(0.08, 0.6)
        table.reach(dealer.seat, heap, 0.4)
        laid = [table.lay(f.kind, family.near(heap, spread), family.askew(1, 1), dealer.seat, handful) for f in faces]
        family.discards += laid
        family.tell("discarded face up:", laid)
