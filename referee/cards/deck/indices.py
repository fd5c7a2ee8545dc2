"""The model that finds the indices in the corners of playing cards, which are all that a tight fan shows."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_softmax

from referee.assets import MODELS
from referee.cards.deck.ranks import RANKS
from referee.inference import open_session
from referee.media.frames import Image

SUITS = ("club", "diamond", "heart", "spade")
CELL_PX, STRIDE_PX = 4, 16
# The channels of the model's output. The last six are three vectors, each with its own unit in pixels.
PRESENCE, RANK, SUIT, VECTORS = 0, slice(1, 1 + len(RANKS)), slice(-10, -6), slice(-6, None)
CHANNELS = 1 + len(RANKS) + len(SUITS) + 6
VECTOR_UNITS_PX = np.repeat(np.array([4, 16, 32], np.float32), 2)
"""From the cell to the index; from the index's foot to its head; from the index to the middle of its card."""

CARD_WIDTH_PX = 88  # The model reads best at about this size.
FAINT = 0.3
SAME_INDEX = 0.35  # Cells that place an index within this many of its heights of each other mean the same one.


@dataclass(frozen=True, eq=False)
class Index:
    at: NDArray[np.float32]
    up: NDArray[np.float32]
    """From the foot of the letter or number to its head."""
    middle: NDArray[np.float32]
    """Where the middle of its card is, even if that is covered."""
    score: float
    ranks: NDArray[np.float32]
    """The log of the probability of each of `RANKS`."""
    suit: int


class IndexFinder:
    def __init__(self, model: Path = MODELS / "ranks-indices.onnx") -> None:
        self._session = open_session(model)

    def find(self, image: Image, card_width_px: float) -> list[Index]:
        """The indices of cards about `card_width_px` wide, the best first."""
        scale = CARD_WIDTH_PX / card_width_px
        size_wh = [max(1, round(side * scale)) for side in image.shape[1::-1]]
        resized = cv2.resize(image, size_wh, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
        padded = cv2.copyMakeBorder(
            resized, 0, -size_wh[1] % STRIDE_PX, 0, -size_wh[0] % STRIDE_PX, cv2.BORDER_REPLICATE
        )
        picture = np.multiply(cv2.split(padded), np.float32(1 / 255))[None]
        maps = self._session.run(None, {"picture": picture})[0][0]
        rows, columns = np.nonzero(expit(maps[PRESENCE]) > FAINT)
        cells = maps[:, rows, columns].T
        cells[:, VECTORS] *= VECTOR_UNITS_PX
        cells[:, -6:-4] += cell_centres(np.column_stack([columns, rows]))
        cells[:, VECTORS] /= scale
        return _merged(cells)


def cell_centres(cells_xy: NDArray[np.intp]) -> NDArray[np.float32]:
    return np.asarray(cells_xy * CELL_PX + (CELL_PX - 1) / 2, np.float32)


def _merged(cells: NDArray[np.float32]) -> list[Index]:
    """One index for the few cells that answer for it."""
    cells, indices = cells[np.argsort(-cells[:, PRESENCE])], []
    while len(cells):
        places, height = cells[:, -6:-4], np.linalg.norm(cells[0, -4:-2])
        same = np.linalg.norm(places - places[0], axis=1) <= SAME_INDEX * height
        mean = np.average(cells[same], axis=0, weights=expit(cells[same, PRESENCE]))
        at, up, to_middle = mean[VECTORS].reshape(3, 2)
        score = float(expit(cells[0, PRESENCE]))
        indices.append(Index(at, up, at + to_middle, score, log_softmax(mean[RANK]), int(mean[SUIT].argmax())))
        cells = cells[~same]
    return indices
