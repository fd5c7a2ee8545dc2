"""Observations as a list of cards laid and gone, and drawn on the picture."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from referee.judge.observations import NAMED, Observation, State
from referee.media.frames import Image
from referee.table.geometry import Points, Table

LIKELY = 0.7  # to be a card. With no deck to check it by, a patch of light on a patterned top can pass one half
UNDER_FINGERS_S = 2.0  # until they lift, fingers can split one card into two outlines
_COLOURS_BGR = {State.RESTING: (80, 220, 60), State.COVERED: (0, 170, 255), State.BURIED: (160, 160, 160)}


@dataclass(frozen=True)
class Laid:
    t: float
    id: int
    corners: Points
    """In pixels of the picture."""
    kind: str | None


@dataclass(frozen=True)
class Gone:
    t: float
    id: int


class LaidCards:
    def __init__(self) -> None:
        self._laid: set[int] = set()

    def changes(self, seen: Observation, table: Table) -> Iterator[Laid | Gone]:
        """`table` is where the table is in the picture now."""
        for card in seen.cards:
            let_go = card.touched < 0.5 or seen.t > card.since + UNDER_FINGERS_S
            if card.state is State.RESTING and let_go and card.genuine >= LIKELY and card.id not in self._laid:
                self._laid.add(card.id)
                kind = card.kind if card.confidence >= NAMED else None
                yield Laid(card.since, card.id, table.to_picture(seen.layout.outline(card)), kind)
        for gone in seen.gone:
            if gone.id in self._laid:
                self._laid.remove(gone.id)
                yield Gone(gone.t, gone.id)

    def drawn(self, image: Image, seen: Observation, table: Table) -> Image:
        """Green is in sight, orange is covered, and grey is under another card."""
        image, size = image.copy(), max(image.shape) / 1600 + 0.15
        for card in seen.cards:
            if card.id in self._laid:
                corners = table.to_picture(seen.layout.outline(card)).round().astype(np.int32)
                label = f"{card.id} {card.kind}" if card.confidence >= NAMED else str(card.id)
                cv2.polylines(image, [corners], True, _COLOURS_BGR[card.state], 2, cv2.LINE_AA)
                for colour, thickness in (((0, 0, 0), 3), ((255, 255, 255), 1)):
                    at = corners.min(axis=0).tolist()
                    cv2.putText(image, label, at, cv2.FONT_HERSHEY_SIMPLEX, size, colour, thickness, cv2.LINE_AA)
        return image
