"""Joining what was read in a photo's boxes with the indices found in it, so that each card is counted once.

The detector cannot part the cards of a tight fan, but each still shows its index.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import atan2

import numpy as np
from scipy.special import softmax

from referee.cards.boxes import Box
from referee.cards.deck.colours import Vector
from referee.cards.deck.indices import SUITS, Index, Point
from referee.cards.deck.ranks import KINDS, RANKS

FOUND = 0.5
# Distances are in reaches. A reach is the way from an index to the middle of its card, about 0.7 of a card's width.
OTHER_CORNER = 0.7
SAME_MIDDLE = {True: 0.8, False: 0.3}  # By whether the suits agree.
FURTHEST_CORNER = 4
IN_ONE_SPREAD = 0.6
PLAIN, RUN = 0.98, 3  # This many indices side by side, each this sure, are cards even with no box.
OUTLINE_SLACK = 0.15
POINTS_AT = 0.92  # The cosine within which an index points at something.
LEAST_AGREEMENT = 0.03  # Below this chance that they name one rank, a box and an index in it are different cards.
SHARED_EVIDENCE = 0.8  # The weight of each reading of a card with an index, since they see the same ink.
WHOLE_SHAPE = 0.55  # A box at least this wide for its length holds a whole card, or nearly.


def with_covered_cards(read: Mapping[Box, Vector], indices: Sequence[Index]) -> dict[Box, Vector]:
    """The scores of every card: those in `read`, with the evidence of their indices, and those that had no box."""
    found = [index for index in indices if index.score >= FOUND]
    agreement = {
        (index, box): float(softmax(_scores(index)) @ softmax(scores))
        for index in found
        for box, scores in read.items()
        if box.depth(*index.at) > -OUTLINE_SLACK * _reach(index)
    }
    owned: dict[Box, list[Index]] = {box: [] for box in read}
    for index, box in sorted(agreement, key=lambda pair: -agreement[pair]):
        if index in found and _belongs(index, box, owned[box], agreement[index, box]):
            owned[box].append(index)
            found.remove(index)
    faces = [box for box, scores in read.items() if scores.argmax() < len(RANKS)]
    for index in _among_cards(found, faces):
        if any(_repeats(index, box, read[box], owned[box]) for box in faces):
            continue
        same = next((own for own in owned.values() if own and all(_on_one_card(index, other) for other in own)), None)
        (owned.setdefault(_corner(index), []) if same is None else same).append(index)
    evidence = {box: [*map(_scores, own), *([read[box]] if box in read else [])] for box, own in owned.items()}
    return {box: np.sum(parts, axis=0) * (SHARED_EVIDENCE if owned[box] else 1) for box, parts in evidence.items()}


def _belongs(index: Index, box: Box, others: Sequence[Index], agreement: float) -> bool:
    """A card has one index in each corner at most. Where its whole face shows, any that points inwards is its own."""
    if any(np.hypot(*index.at - other.at) < OTHER_CORNER * _reach(index) for other in others):
        return False
    if any(_is_plain(index) and _is_plain(other) and _is_red(index) != _is_red(other) for other in others):
        return False
    is_corner = box.width > WHOLE_SHAPE * box.length and _points_at(index, np.array([box.x, box.y]))
    return is_corner or (not others and agreement > LEAST_AGREEMENT)


def _among_cards(indices: Sequence[Index], boxes: Sequence[Box]) -> list[Index]:
    """Those that lead, each beside the last, to a box or to a run of plain indices. Other lettering lies by itself."""

    def is_beside(index: Index, box: Box) -> bool:
        return box.depth(*index.at) > -IN_ONE_SPREAD * _reach(index)

    plain = [_corner(index) for index in indices if _is_plain(index)]
    kept = [i for i in indices if any(is_beside(i, box) for box in boxes) or sum(is_beside(i, p) for p in plain) >= RUN]
    for known in kept:
        corner = _corner(known)
        kept += [index for index in indices if index not in kept and is_beside(index, corner)]
    return [index for index in indices if index in kept]


def _repeats(index: Index, box: Box, scores: Vector, own: Sequence[Index]) -> bool:
    """Whether `index` is a second sighting of one that `box` has, or a part of the picture on its card."""
    depth = box.depth(*index.at) / _reach(index)
    named = any((other.ranks.argmax(), other.suit) == (index.ranks.argmax(), index.suit) for other in own)
    is_on_its_face = box.width > WHOLE_SHAPE * box.length and depth > OUTLINE_SLACK
    is_picture = len(own) > 1 and not _is_plain(index)
    if is_on_its_face and (is_picture or index.ranks.argmax() == scores.argmax()):
        return True
    return named and depth > -OUTLINE_SLACK


def _on_one_card(a: Index, b: Index) -> bool:
    reach, apart = (_reach(a) + _reach(b)) / 2, np.hypot(*a.at - b.at)
    if a.ranks[:-1].argmax() != b.ranks[:-1].argmax() or not OTHER_CORNER < apart / reach < FURTHEST_CORNER:
        return False
    opposite = a.suit == b.suit and _points_at(a, b.at) and _points_at(b, a.at)
    return opposite or bool(np.hypot(*a.middle - b.middle) < SAME_MIDDLE[a.suit == b.suit] * reach)


def _is_plain(index: Index) -> bool:
    return bool(index.ranks[:-1].max() > np.log(PLAIN))


def _is_red(index: Index) -> bool:
    return SUITS[index.suit] in ("diamond", "heart")


def _points_at(index: Index, target: Point) -> bool:
    way = target - index.at
    return bool(way @ (index.middle - index.at) > POINTS_AT * np.hypot(*way) * _reach(index))


def _scores(index: Index) -> Vector:
    """As the rank reader gives them. The chance that it is no index is shared among the kinds with no rank."""
    others = len(KINDS) + 1 - len(RANKS)
    return np.array([*index.ranks[:-1], *[index.ranks[-1] - np.log(others)] * others], np.float32)


def _corner(index: Index) -> Box:
    """The outline of an index, with the pip below it."""
    height, (x, y) = float(np.hypot(*index.up)), (index.at - 0.4 * index.up).tolist()
    return Box(x, y, height, 2.3 * height, atan2(index.up[1], index.up[0]), index.score)


def _reach(index: Index) -> float:
    return float(np.hypot(*index.middle - index.at))
