"""What the referee asks of any deck: which kind a card is, and how surely."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from referee.cards.boxes import Box
from referee.cards.deck.colours import Vector
from referee.game.decks import DeckSpec
from referee.media.frames import Image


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

    def is_clipped(self, scores: Vector) -> bool:
        """Whether the light is too strong for the card to be named."""
        return False

    def guess(self, scores: Vector) -> Guess:
        chances = self.probabilities(scores)[:-1]
        best = int(chances.argmax())
        return Guess(self.kinds[best], float(chances[best]), bool(chances[best] >= self.SURE))

    def read_still(self, image: Image, boxes: Sequence[Box]) -> list[tuple[Box, Guess]]:
        """Every card in a photo in which the detector found `boxes`."""
        return [(box, self.guess(self.scores(image, box, boxes))) for box in boxes]
