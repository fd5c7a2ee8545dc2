"""Ordinary playing cards, which need no teaching."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from math import cos, sin
from statistics import median

import numpy as np
from scipy.special import softmax

from referee.cards.boxes import Box
from referee.cards.deck.colours import Vector
from referee.cards.deck.fans import with_covered_cards
from referee.cards.deck.indices import CARD_WIDTH_PX, IndexReader
from referee.cards.deck.kinds import CARD_ASPECT, Deck, Guess
from referee.cards.deck.ranks import BOX_WH, KINDS, RANKS, RankReader, cut_upright
from referee.cards.detector import Detector
from referee.game.decks import PACK
from referee.media.frames import Image

NAME = "playing-cards"
"""What `--deck` and a deck's file call them."""

SETTLED = 0.985
BY_INDEX_ALONE = 0.95  # On painted fans, more than one in four of the indices that are less sure is no further card.
MARGIN_PX = 10
WORTH_READING = 0.15  # The detector's score.
AS_SURE = 0.02  # The boxes whose score is this near to the best give the size of the cards.
SHORTEST_CARD = 0.45  # Of that size. Keys and letters pass for small aces.
SECOND_OPINION = 0.7  # How far towards 0 or 1 the reader can move that score.


class PlayingCards(Deck):
    SURE = 0.9
    NARROWEST_PX = 55
    ENOUGH_PX = BOX_WH[1]

    def __init__(self) -> None:
        self.spec, self.kinds, self.patches = PACK, KINDS, {}
        self._reader = RankReader()

    def scores(self, image: Image, box: Box, neighbours: Sequence[Box] = ()) -> Vector:
        """The log-odds of each of `kinds`, and of none. Only a face that is in doubt has its indices read too."""
        scores = self._reader.read(image, box)
        chances = self.probabilities(scores)
        if chances.max() > SETTLED or chances[: len(RANKS)].sum() < 0.5:
            return scores
        step = box.length / CARD_ASPECT / CARD_WIDTH_PX
        size_wh = (round(box.width / step) + 2 * MARGIN_PX, round(box.length / step) + 2 * MARGIN_PX)
        card = cut_upright(image, (box.x, box.y), np.array([cos(box.angle), sin(box.angle)]) * step, size_wh)
        upright = Box(size_wh[0] / 2, size_wh[1] / 2, box.width / step, box.length / step, np.pi / 2)
        # An index that lies just outside the box may be that of the next card in a fan.
        own = [index for index in self._indices.read(card, CARD_WIDTH_PX) if upright.depth(*index.at) > 0]
        return with_covered_cards({upright: scores}, own)[upright]

    def probabilities(self, scores: Vector) -> Vector:
        return np.asarray(softmax(scores), np.float32)

    def read_still(self, image: Image, detector: Detector) -> list[tuple[Box, Guess]]:
        boxes = detector.find_any_size(image, partial(self._reconsidered, image))
        if not boxes:
            return []
        length_px = median(box.length for box in boxes if box.score >= boxes[0].score - AS_SURE)
        read = {box: self._reader.read(image, box) for box in boxes if box.length > SHORTEST_CARD * length_px}
        cards = with_covered_cards(read, self._indices.read(image, length_px / CARD_ASPECT))
        guesses = ((box, self.guess(scores)) for box, scores in cards.items())
        return [(box, guess) for box, guess in guesses if box in read or guess.confidence >= BY_INDEX_ALONE]

    def _reconsidered(self, image: Image, box: Box) -> Box:
        """A faint outline round a plain rank is a card, and a clear one round something else is not."""
        if box.score < WORTH_READING:
            return box
        chances = self.probabilities(self._reader.read(image, box))
        has_rank, is_no_card = float(chances[: len(RANKS)].max()), float(chances[-1])
        return replace(box, score=box.score + SECOND_OPINION * (has_rank**2 * (1 - box.score) - is_no_card * box.score))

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
