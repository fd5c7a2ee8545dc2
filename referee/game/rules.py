"""The rulebook: what makes a set, and who gets which card for a call."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from referee.game.seats import Seat, Team

HAND_SIZE = 4
CARDS_OF_A_KIND = 5
AWARDS_TO_END = 3
TIE_S = 0.2  # an "on" and an "off" that begin closer than this were called together

BUBBLE = "bubble"
BACK = "back"
JOKER = "joker"
BOX_KINDS = ("red", "green", "yellow", "blue", "purple", "pink", BUBBLE)
NEVER_IN_A_HAND = frozenset({BACK, JOKER, "plug", "broken"})

Hand = Sequence[str | None]
"""The kinds of a player's cards. None is a card that could not be read."""


class Call(StrEnum):
    ON = "on"
    OFF = "off"

    @property
    def flipped(self) -> Call:
        return Call.OFF if self is Call.ON else Call.ON


class Award(StrEnum):
    PLUG = "plug"
    BROKEN = "broken"


@dataclass(frozen=True)
class HouseRules:
    wild_bubbles: bool = False
    """A bubble bulb stands in for any colour."""
    void_when_empty: bool = False
    """When the draw pile runs out, offer to void the round instead of shuffling the discards back."""


@dataclass(frozen=True)
class Verdict:
    """One scoring card, and the team that gets it."""

    award: Award
    team: Team


def is_set(hand: Hand, house: HouseRules) -> bool | None:
    """Whether `hand` is four of a kind, or None if that depends on a card that could not be read."""
    if len(hand) != HAND_SIZE:
        raise ValueError(f"a hand has {HAND_SIZE} cards, not {len(hand)}")
    kinds = {kind for kind in hand if kind is not None and not (house.wild_bubbles and kind == BUBBLE)}
    if len(kinds) > 1:
        return False
    return None if None in hand else True


def verdict(call: Call, shown_by: Seat, has_set: bool) -> Verdict:
    """The award for a call. The seat that shows tells who called: a partner for "on", an opponent for "off"."""
    if call is Call.ON:
        return Verdict(Award.PLUG if has_set else Award.BROKEN, shown_by.team)
    return Verdict(Award.BROKEN, shown_by.team if has_set else shown_by.team.opponents)


def rule(call: Call, shown_by: Seat, hand: Hand, house: HouseRules) -> Verdict | None:
    """Who gets which card once `shown_by` has laid down their hand. None if an unread card decides it."""
    has_set = is_set(hand, house)
    return None if has_set is None else verdict(call, shown_by, has_set)


def may_call_on(caller: Seat, call: Call, shown_by: Seat) -> bool:
    """Whether `caller`'s call can make `shown_by` show: "on" is about a partner, "off" about an opponent."""
    return shown_by is caller.partner if call is Call.ON else shown_by.team is not caller.team
