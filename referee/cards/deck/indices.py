"""The models that find and read the indices in the corners of playing cards, which are all that a tight fan shows."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_softmax, logit, softmax

from referee.assets import MODELS
from referee.cards.deck.ranks import RANKS, as_input, cut_upright
from referee.inference import open_session
from referee.media.frames import Image

SUITS = ("club", "diamond", "heart", "spade")

# The finder gives, for each cell, the log-odds that it is on an index, and then three vectors.
CELL_PX, STRIDE_PX = 4, 16
VECTOR_UNITS_PX = np.repeat(np.array([4, 16, 32], np.float32), 2)
"""From the cell to the index; from the index's foot to its head; from the index to the middle of its card."""
CARD_WIDTH_PX = 88  # The finder is best at about this size.
LARGEST_SIDE_PX, MOST_ENLARGED = 1600, 2
FAINT = 0.2
SHORTEST_INDEX = 0.075  # Of a card's width.
SAME_INDEX = 0.4  # Cells that place an index within this many of its heights of each other mean the same one.

# The reader sees one index upright, and gives the log-odds of each rank, of no upright index, and of each suit.
GLYPH_WH, GLYPH_HEIGHT_PX = (32, 48), 19
RANK, SUIT = slice(len(RANKS) + 1), slice(-len(SUITS), None)
POSES = np.outer([0.85, 1, 1.2], np.exp(1j * np.radians([-12, 0, 12]))).ravel()
"""Scales and turns, as complex factors."""

Point = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Index:
    at: Point
    up: Point
    """From the foot of the letter or number to its head."""
    middle: Point
    """Where the middle of its card is, even if that is covered."""
    ranks: NDArray[np.float32]
    """The log of the probability of each of `RANKS` and, last, that it is no index."""
    suit: int

    @property
    def score(self) -> float:
        return 1 - float(np.exp(self.ranks[-1]))


class IndexReader:
    def __init__(self, models: Path = MODELS) -> None:
        self._finder = open_session(models / "ranks-finder.onnx")
        self._reader = open_session(models / "ranks-index.onnx")

    def read(self, image: Image, card_width_px: float) -> list[Index]:
        """The indices of cards about `card_width_px` wide, the surest first."""
        scale = min(CARD_WIDTH_PX / card_width_px, LARGEST_SIDE_PX / max(image.shape[:2]), MOST_ENLARGED)
        places = (p for p in self._find(image, scale) if np.hypot(*p[1][1]) > SHORTEST_INDEX * card_width_px)
        found = (self._read(image, log_odds, *vectors) for log_odds, vectors in places)
        kept: list[Index] = []
        for index in sorted(found, key=lambda index: -index.score):
            if all(np.hypot(*index.at - other.at) > SAME_INDEX * np.hypot(*other.up) for other in kept):
                kept.append(index)
        return kept

    def _find(self, image: Image, scale: float) -> list[tuple[float, NDArray[np.float32]]]:
        """For each index, its log-odds and its three vectors. The first is from the picture's corner."""
        width, height = (max(1, round(side * scale)) for side in image.shape[1::-1])
        resized = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
        padded = cv2.copyMakeBorder(resized, 0, -height % STRIDE_PX, 0, -width % STRIDE_PX, cv2.BORDER_REPLICATE)
        maps = self._finder.run(None, {"picture": as_input(np.asarray(padded, np.uint8))})[0][0]
        rows, columns = np.nonzero(expit(maps[0]) > FAINT)
        scores, vectors = expit(maps[0, rows, columns]), (maps[1:, rows, columns].T * VECTOR_UNITS_PX).reshape(-1, 3, 2)
        vectors[:, 0] += cell_centres(np.column_stack([columns, rows]))
        places = []
        while len(scores):
            at, up, _ = vectors[scores.argmax()]
            same = np.linalg.norm(vectors[:, 0] - at, axis=1) <= SAME_INDEX * np.hypot(*up)
            mean = np.average(vectors[same], axis=0, weights=scores[same] ** 2)
            places.append((float(logit(min(scores.max(), 0.99))), mean / scale))
            scores, vectors = scores[~same], vectors[~same]
        return places

    def _read(self, image: Image, log_odds: float, at: Point, up: Point, to_middle: Point) -> Index:
        """The finder's pose is rough, so it is read in several, and those that show an index plainest count most."""
        poses = [np.array([pose.real, pose.imag], np.float32) for pose in complex(*up) * POSES]
        looks = np.array(
            [self._reader.run(None, {"picture": as_input(cut_glyph(image, at, pose))})[0][0] for pose in poses]
        )
        odds = np.average(looks, axis=0, weights=softmax(looks[:, RANK], axis=1)[:, :-1].max(axis=1) ** 2)
        odds[len(RANKS)] -= log_odds  # The finder saw the card round it, which the reader does not.
        return Index(at, up, at + to_middle, log_softmax(odds[RANK]), int(odds[SUIT].argmax()))


def cut_glyph(image: Image, at: Point, up: Point) -> Image:
    """An index, upright, with the pip below it."""
    return cut_upright(image, at - 0.35 * up, -up / GLYPH_HEIGHT_PX, GLYPH_WH)


def cell_centres(cells_xy: NDArray[np.intp]) -> Point:
    return np.asarray(cells_xy * CELL_PX + (CELL_PX - 1) / 2, np.float32)
