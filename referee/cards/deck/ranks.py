"""The model that reads the rank of the playing card in a box."""

from __future__ import annotations

from math import cos, sin
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from referee.assets import MODELS
from referee.cards.boxes import Box
from referee.game.decks import PACK
from referee.game.rules import BACK, JOKER
from referee.inference import open_session
from referee.media.frames import Image

RANKS = tuple(PACK.counts)
KINDS = (*RANKS, JOKER, BACK)
"""The model's outputs. One more follows them, for what is no card of a pack."""

CROP_WH = (88, 112)
BOX_WH = (76, 96)
"""The box is scaled to fit this much of the crop. The rest shows how the cards beside it lie."""


class RankReader:
    def __init__(self, model: Path = MODELS / "ranks.onnx") -> None:
        self._session = open_session(model)

    def read(self, image: Image, box: Box) -> NDArray[np.float32]:
        """Calibrated log-odds for each of `KINDS` and, last, for none of them."""
        return np.asarray(self._session.run(None, {"picture": as_input(cut_crop(image, box))})[0][0], np.float32)


def cut_crop(image: Image, box: Box) -> Image:
    """(y, x, 4): `box` upright and in its own proportions, in BGR, and a mask of the box itself."""
    step = max(box.width / BOX_WH[0], box.length / BOX_WH[1])
    crop = cut_upright(image, (box.x, box.y), np.array([cos(box.angle), sin(box.angle)]) * step, CROP_WH)
    mask = np.zeros(CROP_WH[::-1], np.uint8)
    left, top = round((CROP_WH[0] - box.width / step) / 2), round((CROP_WH[1] - box.length / step) / 2)
    mask[top:-top, left:-left] = 255
    return np.dstack([crop, mask])


def cut_upright(image: Image, middle: ArrayLike, down: NDArray[np.floating[Any]], size_wh: tuple[int, int]) -> Image:
    """A turned piece of `image`, in which `down` is the step from one row to the next."""
    zoom = min(6, max(1, round(np.hypot(*down))))  # Averaging down keeps thin strokes that sampling would miss.
    large_wh, linear = np.multiply(size_wh, zoom), np.column_stack([down[::-1] * (1, -1), down]) / zoom
    to_image = np.column_stack([linear, middle - linear @ (large_wh - 1) / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    large = cv2.warpAffine(image, to_image, large_wh.tolist(), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(large, size_wh, interpolation=cv2.INTER_AREA), np.uint8)


def as_input(picture: Image) -> NDArray[np.float32]:
    """(1, channels, y, x), from 0 to 1."""
    return np.asarray(np.multiply(cv2.split(picture), np.float32(1 / 255))[None], np.float32)
