"""What a deck holds: its kinds, how many there are of each, and how a card is named and drawn."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from math import ceil

from referee.game.rules import BOX_KINDS, CARDS_OF_A_KIND, HAND_SIZE, NEVER_IN_A_HAND
from referee.game.seats import Seat

CARDS_DEALT = HAND_SIZE * (len(Seat) + 1)
"""Four hands and the centre."""


class Art(StrEnum):
    """How the screens draw a card."""

    BULB = "bulb"
    COLOUR = "colour"
    RANK = "rank"


@dataclass(frozen=True)
class Kind:
    name: str
    """As events, files and the card readers spell it."""
    count: int
    plural: str
    """The words that follow "four"."""
    art: Art = Art.BULB
    index: str = ""
    """What is printed in the card's corner."""


@dataclass(frozen=True)
class DeckSpec:
    """The cards that are dealt. The kinds in `NEVER_IN_A_HAND`, such as backs and jokers, are not among them.

    >>> PACK.size, PACK.counts["king"], PACK.kind("king").plural, PACK.rows_in_pile
    (52, 4, 'kings', 8)
    """

    kinds: tuple[Kind, ...]

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many cards there are of each kind that can be in a hand, in the order in which pages list them."""
        return {kind.name: kind.count for kind in self.kinds}

    @property
    def size(self) -> int:
        return sum(self.counts.values())

    @property
    def rows_in_pile(self) -> int:
        """How many times new lights can be laid before the discards must be shuffled back."""
        return (self.size - CARDS_DEALT) // HAND_SIZE

    def kind(self, name: str) -> Kind:
        """A name from another deck is described too, since a game's deck can be changed between rounds."""
        return next((kind for deck in (self, *_KNOWN) for kind in deck.kinds if kind.name == name), _bulb(name))


def _bulb(name: str, count: int = CARDS_OF_A_KIND) -> Kind:
    return Kind(name, count, f"{name} bulbs")


def _rank(name: str, plural: str) -> Kind:
    return Kind(name, 4, plural, Art.RANK, name if name.isdigit() else name[0].upper())


_NUMERALS = ("twos", "threes", "fours", "fives", "sixes", "sevens", "eights", "nines", "tens")

BOX = DeckSpec(tuple(map(_bulb, BOX_KINDS)))
PRINTED = BOX
UNO = DeckSpec(
    tuple(
        Kind(name, CARDS_OF_A_KIND, f"{name} cards", Art.COLOUR) for name in ("red", "yellow", "green", "blue", "wild")
    )
)
"""The 25 cards that set-up tells the family to take out of an UNO deck."""
PACK = DeckSpec(
    (
        _rank("ace", "aces"),
        *(_rank(str(number), plural) for number, plural in enumerate(_NUMERALS, 2)),
        *(_rank(name, f"{name}s") for name in ("jack", "queen", "king")),
    )
)
_KNOWN = (BOX, UNO, PACK)


def spec_of(taught: Iterable[str]) -> DeckSpec:
    """The known deck that has exactly the `taught` kinds, or else a deck of those kinds, at least the box's size."""
    names = [name for name in taught if name not in NEVER_IN_A_HAND]
    count = max(CARDS_OF_A_KIND, ceil(BOX.size / len(names)))
    own = DeckSpec(tuple(_bulb(name, count) for name in names))
    return next((deck for deck in _KNOWN if deck.counts.keys() == own.counts.keys()), own)
