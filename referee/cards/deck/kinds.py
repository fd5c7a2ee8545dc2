"""What the referee asks of any deck: which kind a card is, and how surely."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from statistics import median
from typing import ClassVar

from referee.cards.boxes import Box
from referee.cards.deck.colours import Vector
from referee.cards.detector import Detector
from referee.game.decks import DeckSpec
from referee.media.frames import Image

CARD_ASPECT = 1.4
"""A card's length over its width. Length is what is measured, since a card in a fan keeps it."""


@dataclass(frozen=True)
class Guess:
    likeliest: str
    confidence: float
    """The probability that it is right."""
    sure: bool

    @property
    def kind(self) -> str | None:
        return self.likeliest if self.sure else None


class Deck(ABC):
    SURE: ClassVar[float]
    """The probability at which a kind is named."""
    NARROWEST_PX: ClassVar[int]
    """The width below which its cards cannot be relied on to be read."""
    ENOUGH_PX: ClassVar[int]
    """The length beyond which more pixels tell it nothing."""

    spec: DeckSpec
    kinds: tuple[str, ...]
    """Those of `spec`, and those that are never in a hand."""
    patches: Mapping[str, Sequence[Image]]
    """The pictures that it was taught from, if any."""

    @abstractmethod
    def scores(self, image: Image, box: Box, neighbours: Sequence[Box] = ()) -> Vector:
        """The evidence of one look at a card. Average it over frames, and give it to the other methods."""

    @abstractmethod
    def probabilities(self, scores: Vector) -> Vector:
        """The chance of each of `kinds` and, last, that it is none of them. A blank view favours no answer."""

    @classmethod
    def size_advice(cls, boxes: Sequence[Box]) -> str | None:
        """How much nearer the camera must come, if the cards in `boxes` are too small."""
        width_px = median(box.length for box in boxes) / CARD_ASPECT if boxes else inf
        if width_px >= cls.NARROWEST_PX:
            return None
        # The share is rounded down, so that the advice is enough when it is followed.
        percent = max(10, int(width_px / cls.NARROWEST_PX * 10) * 10)
        return (
            f"The cards are too small to read: {int(width_px)} dots wide, and I need {cls.NARROWEST_PX}. "
            f"Bring the camera {100 - percent}% nearer to the table, or use a sharper one."
        )

    def is_clipped(self, scores: Vector) -> bool:
        """Whether the light is too strong for the card to be named."""
        return False

    def guess(self, scores: Vector) -> Guess:
        chances = self.probabilities(scores)[:-1]
        best = int(chances.argmax())
        return Guess(self.kinds[best], float(chances[best]), bool(chances[best] >= self.SURE))

    def read_still(self, image: Image, detector: Detector) -> list[tuple[Box, Guess]]:
        """Every card in a photo."""
        boxes = detector.find_any_size(image)
        return [(box, self.guess(self.scores(image, box, boxes))) for box in boxes]
