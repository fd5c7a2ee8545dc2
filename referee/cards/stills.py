"""The cards in one photo."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from referee.cards.boxes import Box
from referee.cards.deck.kinds import Deck
from referee.cards.detector import Detector
from referee.media.frames import Image

_NAMED, _UNSURE, _SHADOW = (80, 220, 60), (0, 170, 255), (0, 0, 0)


@dataclass(frozen=True)
class FoundCard:
    box: Box
    kind: str | None
    confidence: float
    """In the kind or, with no deck, that it is a card."""

    def as_json(self) -> dict[str, Any]:
        corners = self.box.corners.astype(float).round(1).tolist()
        return {"corners": corners, "kind": self.kind, "confidence": round(self.confidence, 3)}


def read_cards(image: Image, detector: Detector, deck: Deck | None) -> list[FoundCard]:
    if deck is None:
        return [FoundCard(box, None, box.score) for box in detector.find_any_size(image)]
    return [FoundCard(box, guess.kind, guess.confidence) for box, guess in deck.read_still(image, detector)]


def annotated(image: Image, cards: list[FoundCard]) -> Image:
    drawn = image.copy()
    for card in cards:
        colour, size = _NAMED if card.kind else _UNSURE, max(0.35, card.box.length / 260)
        weight, label = max(1, round(2 * size)), f"{card.kind or '?'} {card.confidence:.2f}"
        cv2.polylines(drawn, [card.box.corners.round().astype(np.int32)], True, colour, weight, cv2.LINE_AA)
        at = (round(card.box.x - card.box.width / 2), round(card.box.y))
        for ink, thickness in ((_SHADOW, weight + 2), (colour, weight)):
            cv2.putText(drawn, label, at, cv2.FONT_HERSHEY_SIMPLEX, size, ink, thickness, cv2.LINE_AA)
    return drawn
