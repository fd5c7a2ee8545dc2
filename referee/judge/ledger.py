"""What each player must be holding, as far as their swaps tell."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from referee.game.events import Cards, Swap
from referee.game.seats import Seat


def must_hold(seat: Seat, swaps: Iterable[Swap]) -> Counter[str]:
    """The cards that `seat` took and cannot have given back. Any doubt takes cards off the list, never adds them."""
    held: Counter[str] = Counter()
    for swap in swaps:
        if swap.seat in (seat, None):
            held -= Counter([swap.gave] if swap.gave else held.keys())
        if swap.seat is seat and swap.took:
            held[swap.took] += 1
    return held


def contradicts(seat: Seat, hand: Cards, swaps: Iterable[Swap]) -> bool:
    return (must_hold(seat, swaps) - Counter(filter(None, hand))).total() > hand.count(None)


def hand_before(seat: Seat, hand: Cards, swaps: Sequence[Swap]) -> Cards:
    """`hand` as it was before those of `swaps` that were, or may have been, `seat`'s."""
    cards = list(hand)
    for swap in reversed(swaps):
        if swap.seat is seat or (swap.seat is None and swap.took in cards):
            # A card that was taken and is not among those read is an unread one, or else could be any.
            cards[cards.index(swap.took if swap.took in cards else None if None in cards else cards[0])] = swap.gave
    return tuple(cards)
