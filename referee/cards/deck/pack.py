"""Ordinary playing cards, which need no teaching."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, partial

import numpy as np
from scipy.special import softmax

from referee.cards.boxes import Box
from referee.cards.deck.colours import Vector
from referee.cards.deck.fans import with_covered_cards
from referee.cards.deck.indices import IndexReader
from referee.cards.deck.kinds import CARD_ASPECT, Deck, Guess
from referee.cards.deck.ranks import BOX_WH, KINDS, RANKS, RankReader
from referee.cards.detector import Detector
from referee.game.decks import PACK
from referee.media.frames import Image

NAME = "playing-cards"
"""What `--deck` and a deck's file call them."""

WORTH_READING = 0.15  # The detector's score.
SECOND_OPINION = 0.7  # How far towards 0 or 1 the reader can move that score.


class PlayingCards(Deck):
    SURE = 0.9
    NARROWEST_PX = 55
    ENOUGH_PX = BOX_WH[1]

    def __init__(self) -> None:
        self.spec, self.kinds, self.patches = PACK, KINDS, {}
        self._reader = RankReader()

    def scores(self, image: Image, box: Box, neighbours: Sequence[Box] = ()) -> Vector:
        """The log-odds of each of `kinds`, and of none. The reader sees the neighbours for itself."""
        return self._reader.read(image, box)

    def probabilities(self, scores: Vector) -> Vector:
        return np.asarray(softmax(scores), np.float32)

    def read_still(self, image: Image, detector: Detector) -> list[tuple[Box, Guess]]:
        boxes = detector.find_any_size(image, partial(self._reconsidered, image))
        if not boxes:
            return []
        width_px = float(np.percentile([box.length for box in boxes], 70)) / CARD_ASPECT
        read = {box: self.scores(image, box) for box in boxes}
        cards = with_covered_cards(read, self._indices.read(image, width_px))
        return [(box, self.guess(scores)) for box, scores in cards.items()]

    def _reconsidered(self, image: Image, box: Box) -> Box:
        """A faint outline round a plain rank is a card, and a clear one round something else is not."""
        if box.score < WORTH_READING:
            return box
        chances = self.probabilities(self.scores(image, box))
        has_rank, is_no_card = float(chances[: len(RANKS)].max()), float(chances[-1])
        return replace(box, score=box.score + SECOND_OPINION * (has_rank * (1 - box.score) - is_no_card * box.score))

    @cached_property
    def _indices(self) -> IndexReader:
        return IndexReader()


@cache
def playing_cards() -> PlayingCards:
    return PlayingCards()


def is_a_pack(image: Image, boxes: Sequence[Box]) -> bool:
    """Whether most of the face-up cards in `boxes` are playing cards, even if they are too small to be named."""
    pack = playing_cards()
    chances = np.array([pack.probabilities(pack.scores(image, box)) for box in boxes]).reshape(-1, len(KINDS) + 1)
    ranked, other = (chances[:, : len(RANKS)].sum(axis=1) > pack.SURE).sum(), (chances[:, -1] > 0.5).sum()
    return bool(ranked > other and 3 * ranked >= len(boxes))
