"""Dealing cards from real and invented packs, each with its rank and the places of its indices."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from referee.cards.deck.indices import SUITS
from referee.cards.deck.ranks import RANKS
from referee.game.rules import BACK, JOKER
from referee.lab.detector import art, paint
from referee.lab.detector.art import Dealer, Face
from referee.lab.detector.paint import Rng, pick
from referee.lab.packs.invented import InventedPack
from referee.lab.packs.sheets import Sheet, read_sheets
from referee.media.frames import Image
from referee.table.geometry import Points

REAL_SHARE = 0.45
JOKER_SHARE = 0.03


@dataclass(frozen=True)
class Packs:
    sheets: Sequence[Sheet] = ()
    fonts: Sequence[Path] = ()

    @classmethod
    def read(cls, folder: Path | None) -> Packs:
        """The sheets and fonts that lie directly in `folder`."""
        return cls(read_sheets(folder), sorted(folder.glob("*.[ot]tf"))) if folder else cls()

    def dealer(self, rng: Rng) -> Dealer:
        """A dealer of one pack."""
        invented = InventedPack(rng, self.sheets, self.fonts)
        sheet = pick(rng, self.sheets) if self.sheets and rng.random() < REAL_SHARE else None
        indices = _all_corners((sheet or invented).index, (sheet or invented).four_indices)

        def deal() -> Face:
            if rng.random() < JOKER_SHARE:
                return Face(pick(rng, sheet.jokers) if sheet and sheet.jokers else invented.joker(), JOKER)
            rank, suit = int(rng.integers(len(RANKS))), int(rng.integers(len(SUITS)))
            image = sheet.faces[suit, rank] if sheet else invented.face(RANKS[rank], SUITS[suit])
            return Face(_glossy(image, rng), RANKS[rank], suit, indices)

        return Dealer(deal, Face(self._back(rng), BACK), all_differ=True)

    def _back(self, rng: Rng) -> Image:
        backs = [back for sheet in self.sheets for back in sheet.backs]
        if backs and rng.random() < 0.4:
            return np.ascontiguousarray(pick(rng, backs)[..., rng.permutation(3)])
        if rng.random() < 0.3:
            return art.bordered(art.picture_card(rng, paint.pale(rng)), paint.pale(rng), rng.uniform(0, 8))
        return art.back(rng)


def _all_corners(top_left: Points, four: bool) -> Points:
    """(indices, 4, 2), each clockwise from the top left as it is read."""
    top = [top_left, top_left + np.array([1 - 2 * top_left[:, 0].mean(), 0])][: 1 + four]
    return np.array([*top, *(1 - index for index in top)])


def _glossy(image: Image, rng: Rng) -> Image:
    """A card's varnish can mirror a lamp, which pales its inks."""
    veil = rng.uniform(0.1, 0.6) if rng.random() < 0.12 else 0
    return np.asarray(cv2.convertScaleAbs(image, alpha=1 - veil, beta=245 * veil), np.uint8)
