"""Real photos to train on, whose labels are only upright boxes."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from referee.errors import RefereeError
from referee.lab.detector import paint
from referee.media.decode.pictures import read_picture
from referee.media.frames import Image
from referee.table.geometry import Points


@dataclass(frozen=True)
class Photo:
    image: Image
    cards: list[Points]
    ranks: list[str | None]


def read_photos(folder: Path) -> list[Photo]:
    """The photos that `folder`/labels.json lists, as `{"photos": {name: [{"box": [x0, y0, x1, y1], "rank": ...}]}}`."""
    try:
        labels = json.loads((folder / "labels.json").read_text(encoding="utf-8"))["photos"]
        boxes = {name: [card["box"] for card in cards] for name, cards in labels.items()}
        ranks = {name: [card.get("rank") for card in cards] for name, cards in labels.items()}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise RefereeError(f"Cannot read the boxes in {folder / 'labels.json'}: {error}") from error
    images = {name: read_picture(folder / name) for name in boxes}
    return [Photo(image, fit_cards(image, boxes[name]), ranks[name]) for name, image in images.items()]


def fit_cards(image: Image, boxes: list[list[float]]) -> list[Points]:
    """For each upright box, the card-shaped rectangle in it whose sides best follow the picture's edges."""
    grey = cv2.GaussianBlur(image.min(axis=2), (0, 0), 2).astype(np.float32)
    gradient = np.dstack([cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1)])
    return [_best_fit(_candidates(box), gradient) for box in boxes]


def _candidates(box: list[float]) -> Points:
    """(n, 4, 2): rectangles of every turn and likely shape, stretched a little to touch the box's sides."""
    low, high = np.array(box[:2], np.float64), np.array(box[2:], np.float64)
    turns = np.linspace(0, np.pi, 60, endpoint=False)
    shapes = np.array([paint.rectangle((0, 0), 1, aspect, turn) for aspect in (1.25, 1.4, 1.6) for turn in turns])
    stretch = (high - low) / np.ptp(shapes, axis=1)
    skew = np.abs(np.log(stretch[:, 0] / stretch[:, 1]))
    fitted = (shapes * stretch[:, None])[skew <= skew.min() + 0.2]
    return np.asarray(np.concatenate([fitted * slack for slack in (0.95, 1, 1.06)]) + (low + high) / 2)


def _best_fit(candidates: Points, gradient: paint.Field) -> Points:
    sides = np.roll(candidates, -1, axis=1) - candidates
    inward = sides[..., ::-1] * (-1, 1) / np.linalg.norm(sides, axis=-1, keepdims=True)
    samples = candidates[:, :, None] + sides[:, :, None] * np.linspace(0.1, 0.9, 12)[:, None]
    x, y = np.moveaxis(samples.round().astype(int).clip(0, np.array(gradient.shape[1::-1]) - 1), -1, 0)
    brightening = (gradient[y, x] * inward[:, :, None]).sum(axis=-1)
    return np.asarray(candidates[np.sqrt(brightening.clip(0)).sum(axis=(1, 2)).argmax()])
