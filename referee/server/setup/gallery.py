"""The different cards that a family has shown to the camera, gathered over many looks."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from secrets import token_hex

import cv2
import numpy as np
from scipy.cluster.hierarchy import fclusterdata

from referee.cards.boxes import Box
from referee.cards.deck.colours import CARD, balanced, describe
from referee.cards.deck.grouping import LARGEST_OVERLAP, LARGEST_SHAPE_ERROR, SAME_LOOK
from referee.cards.deck.naming import propose_names
from referee.cards.deck.teaching import MOST_KINDS, Specimen
from referee.media.frames import Image

SAME_CARD = 55  # of 255. In the demo deck a card cut two pixels off differs by up to 53, and two kinds by 79 or more
STILL_IOU = 0.8  # a card that someone is holding or sliding overlaps itself by less from one look to the next


@dataclass
class Gallery:
    """A card stays once it has been seen, so cards may be shown a few at a time. Use it under its `lock`."""

    cards: dict[str, list[Image]] = field(default_factory=dict)
    """Each card's pictures, by a key that the page knows it by."""
    is_a_pack: bool = False
    """The cards are ordinary playing cards, which need no teaching."""
    lock: threading.Lock = field(default_factory=threading.Lock)
    _last_look: Sequence[Box] = ()

    def see(self, specimens: Sequence[Specimen], afresh: bool = False) -> None:
        """Add the cards that lie still and clear of others. With `afresh`, forget those that are no longer there."""
        boxes = [card.box for card in specimens]
        earlier, self._last_look = self._last_look, boxes
        before = dict(self.cards)
        if afresh:
            self.cards.clear()
        for card in specimens:
            is_still = afresh or any(card.box.iou(box) > STILL_IOU for box in earlier)
            if is_still and _is_whole(card.box, boxes) and not _same_card(card.picture, self.cards):
                self.add([card.picture], _same_card(card.picture, before))

    def add(self, pictures: list[Image], key: str | None = None) -> None:
        if len(self.cards) < MOST_KINDS:
            self.cards[key or token_hex(6)] = pictures

    def guess_names(self, kinds: Sequence[str]) -> dict[str, str]:
        """One of `kinds` for each card. Cards that look alike get the same one."""
        pictures = [pictures[0] for pictures in self.cards.values()]
        looks = [describe(balanced(picture)) for picture in pictures]
        groups = list(fclusterdata(looks, SAME_LOOK, "distance", method="average")) if looks[1:] else [1] * len(looks)
        firsts = {group: pictures[groups.index(group)] for group in groups}
        names = dict(zip(firsts, propose_names(list(firsts.values()), kinds), strict=True))
        return {key: names[group] for key, group in zip(self.cards, groups, strict=True)}


def _is_whole(box: Box, boxes: Sequence[Box]) -> bool:
    shape = box.width / box.length / np.median([other.width / other.length for other in boxes])
    covered = sum(box.shared_area(other) for other in boxes if other is not box) / box.area
    return bool(abs(np.log(shape)) < LARGEST_SHAPE_ERROR and covered <= LARGEST_OVERLAP)


def _same_card(picture: Image, cards: dict[str, list[Image]]) -> str | None:
    """Which of `cards` this is, wherever it lay and whichever way up."""

    def difference(key: str) -> float:
        ours, theirs = (cv2.GaussianBlur(each, (0, 0), 3) for each in (picture, cards[key][0]))
        gaps = [cv2.absdiff(ours, turned).max(axis=2)[CARD > 0] for turned in (theirs, theirs[::-1, ::-1].copy())]
        return float(np.percentile(gaps, 95, axis=1).min())

    nearest = min(cards, key=difference, default=None)
    return nearest if nearest and difference(nearest) < SAME_CARD else None
