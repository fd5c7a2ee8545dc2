"""Real packs. Each is one picture: four rows of 13 cards, ace to king, then a row with two jokers and a back."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from referee.cards.deck.indices import SUITS
from referee.cards.deck.ranks import RANKS
from referee.errors import RefereeError
from referee.lab.detector import paint
from referee.media.decode.pictures import pictures_in, read_picture
from referee.media.frames import Image
from referee.table.geometry import Points

WIDTH, HEIGHT = SIZE = 160, 224
_OUTLINE_PX = 4  # Packs drawn for screens have a black outline, which no printed card has, and little margin.
_BLANK = 3  # A cell of the last row that deviates by fewer levels holds no card.


@dataclass(frozen=True)
class Sheet:
    faces: Image
    """(suit, rank, y, x, BGR)."""
    jokers: list[Image]
    backs: list[Image]
    index: Points
    """The corners of the top left index, in a card that is 1 by 1."""
    four_indices: bool


def read_sheets(folder: Path) -> list[Sheet]:
    return [_read_sheet(path) for path in pictures_in(folder)]


def _read_sheet(path: Path) -> Sheet:
    rows, columns = len(SUITS) + 1, len(RANKS)
    whole = cv2.resize(read_picture(path), (WIDTH * columns, HEIGHT * rows), interpolation=cv2.INTER_AREA)
    cells = whole.reshape(rows, HEIGHT, columns, WIDTH, 3).swapaxes(1, 2)
    cards = np.array([[_without_outline(card) for card in row] for row in cells])
    eight = cards[SUITS.index("spade"), RANKS.index("8")]
    left, right = _corner_mark(eight), _corner_mark(eight[:, ::-1])
    if left is None:
        raise RefereeError(f"{path} is not a sheet of cards: the eight of spades has no index.")
    jokers, backs = ([card for card in part if card.std() > _BLANK] for part in (cards[-1, :2], cards[-1, 2:3]))
    return Sheet(cards[:-1], jokers, backs, left, right is not None and bool(np.abs(left - right).max() < 0.03))


def _without_outline(card: Image) -> Image:
    inside = np.zeros((HEIGHT, WIDTH), np.uint8)
    middle = (WIDTH - 1) / 2, (HEIGHT - 1) / 2
    paint.fill(inside, paint.rounded(middle, WIDTH - 2 * _OUTLINE_PX, HEIGHT - 2 * _OUTLINE_PX, 12), (255.0,) * 3)
    paper = np.percentile(card[_OUTLINE_PX + 1, 20:-20], 75, axis=0)
    bare = np.where(inside[..., None] == 255, card, paper.astype(np.uint8))
    framed = np.pad(bare, [(_OUTLINE_PX, _OUTLINE_PX)] * 2 + [(0, 0)], "edge")
    return np.asarray(cv2.resize(framed, SIZE, interpolation=cv2.INTER_CUBIC), np.uint8)


def _corner_mark(card: Image) -> Points | None:
    """The outline of the ink that is nearest to the top left corner."""
    grey = card.min(axis=2)
    _, _, parts, _ = cv2.connectedComponentsWithStats((grey < 0.7 * np.percentile(grey, 80)).view(np.uint8))
    marks = [part[:4] for part in parts[1:].tolist() if 0.05 < part[3] / HEIGHT < 0.3 and part[2] > 0.04 * WIDTH]
    if not marks:
        return None
    x, y, width, height = min(marks, key=lambda mark: mark[0] + mark[1])
    return paint.rectangle((x + width / 2, y + height / 2), width, height) / SIZE
