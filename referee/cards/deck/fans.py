"""Joining what was read in a photo's boxes with the indices found in it, so that each card is counted once.

The detector cannot part the cards of a tight fan, but each still shows its index.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import atan2

import cv2
import numpy as np
from scipy.special import log_softmax, softmax

from referee.cards.boxes import Box
from referee.cards.deck.colours import Vector
from referee.cards.deck.indices import Index
from referee.cards.deck.ranks import KINDS, RANKS

FOUND = 0.5
# Distances are in reaches. A reach is the way from an index to the middle of its card, about 0.7 of a card's width.
OTHER_CORNER = 0.7
SAME_MIDDLE = {True: 0.55, False: 0.25}  # By whether the suits agree.
OUTLINE_SLACK = 0.15
LEAST_AGREEMENT = 0.03  # Below this chance that they name one rank, a box and an index in it are different cards.
SHARED_EVIDENCE = 0.75  # Two readings of one card are added with this weight, since they see the same ink.


@dataclass(frozen=True, eq=False)
class _Card:
    indices: list[Index]
    """The best first."""

    @cached_property
    def scores(self) -> Vector:
        """As the rank reader gives them. The chance that it is no index is shared among the kinds with no rank."""
        *ranks, absent = log_softmax(np.mean([index.ranks for index in self.indices], axis=0))
        others = len(KINDS) + 1 - len(RANKS)
        return np.array([*ranks, *[absent - np.log(others)] * others], np.float32)

    @property
    def corner(self) -> Box:
        """The outline of its best index, with the pip below that."""
        best = self.indices[0]
        height, (x, y) = float(np.hypot(*best.up)), (best.at - 0.4 * best.up).tolist()
        return Box(x, y, height, 2.3 * height, atan2(best.up[1], best.up[0]), best.score)

    def is_in(self, box: Box) -> bool:
        depths = (cv2.pointPolygonTest(box.corners, index.at.tolist(), True) for index in self.indices)
        return max(depths) > -OUTLINE_SLACK * _reach(self.indices[0])

    def is_centred_on(self, box: Box, within: float) -> bool:
        middle = np.mean([index.middle for index in self.indices], axis=0)
        return bool(np.hypot(*middle - (box.x, box.y)) < within * _reach(self.indices[0]))


def with_covered_cards(read: Mapping[Box, Vector], indices: Sequence[Index]) -> dict[Box, Vector]:
    """The scores of every card: those in `read`, with the evidence of their indices, and those that had no box."""
    cards = _as_cards([index for index in indices if index.score >= FOUND])
    agreement = {
        (card, box): float(softmax(card.scores) @ softmax(scores))
        for card in cards
        for box, scores in read.items()
        if card.is_in(box)
    }
    owners: dict[Box, _Card] = {}
    for card, box in sorted(agreement, key=lambda pair: -agreement[pair]):
        is_same = agreement[card, box] > LEAST_AGREEMENT or card.is_centred_on(box, SAME_MIDDLE[False])
        if is_same and box not in owners and card not in owners.values():
            owners[box] = card
    joined = {}
    for box, scores in read.items():
        if box in owners:
            joined[box] = SHARED_EVIDENCE * (scores + owners[box].scores)
        elif not any(card.scores.argmax() == scores.argmax() and card.is_centred_on(box, 0.75) for card in cards):
            joined[box] = scores
    return joined | {card.corner: card.scores for card in cards if card not in owners.values()}


def _as_cards(indices: Sequence[Index]) -> list[_Card]:
    groups: list[list[Index]] = []
    for index in indices:
        if same := next((group for group in groups if all(_on_one_card(index, other) for other in group)), None):
            same.append(index)
        else:
            groups.append([index])
    return [_Card(group) for group in groups]


def _on_one_card(a: Index, b: Index) -> bool:
    reach = (_reach(a) + _reach(b)) / 2
    return bool(
        a.ranks.argmax() == b.ranks.argmax()
        and np.hypot(*a.at - b.at) > OTHER_CORNER * reach
        and np.hypot(*a.middle - b.middle) < SAME_MIDDLE[a.suit == b.suit] * reach
    )


def _reach(index: Index) -> float:
    return float(np.hypot(*index.middle - index.at))
