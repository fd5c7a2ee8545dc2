"""The YOLO model that finds cards of any deck."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import cos, sin
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from referee.assets import MODELS
from referee.cards.boxes import ALIKE_IOU, ALIKE_TURN, Box, blend, group_overlapping
from referee.inference import open_session
from referee.media.frames import Image

STRIDE_PX = 32
FAINT = 0.15  # the lowest score worth weighing against other evidence
SAME_CARD_IOU = 0.45

# Lengths of the cards in the training scenes, less a margin at each end.
SHORTEST_PX, LONGEST_PX = 28, 160
SMALLEST_SIDE_PX, LARGEST_SIDE_PX = 128, 2048
UNMISTAKABLE = 0.9
CLOSE_UP_SHARE = 0.25  # of the picture
FOUND = 0.6  # the score, averaged over the scales that should show a card, at which a still is said to hold it


class Detector:
    def __init__(self, model: Path = MODELS / "cards.onnx") -> None:
        self._session = open_session(model)

    def find(self, image: Image) -> list[Box]:
        """Cards between `SHORTEST_PX` and `LONGEST_PX` long, faint ones too, the best first."""
        height, width = image.shape[:2]
        padded = cv2.copyMakeBorder(image, 0, -height % STRIDE_PX, 0, -width % STRIDE_PX, cv2.BORDER_REPLICATE)
        picture = np.multiply(cv2.split(padded), np.float32(1 / 255))[None]  # a third of blobFromImage's cost
        cells = self._session.run(None, {"picture": picture})[0][0].T
        cells = cells[cells[:, 4] > FAINT]
        return _merged(cells[(cells[:, 0] < width) & (cells[:, 1] < height) & (cells[:, 2:4].min(axis=1) > 1)])

    def find_any_size(self, image: Image, reconsider: Callable[[Box], Box] = lambda box: box) -> list[Box]:
        """The cards in a still. `reconsider` may change the score of each candidate, faint ones too."""
        boxes = map(reconsider, self.find_at_scales(image, _scales(max(image.shape[:2]))))
        return whole_cards(_of_one_size([box for box in boxes if box.score >= FOUND and _fits(box, image)]))

    def find_at_scales(self, image: Image, scales: Sequence[float]) -> list[Box]:
        """Each box is scored over the scales that suit its size, since clutter seldom passes for a card at them all."""
        sightings: dict[Box, float] = {}
        for scale in scales:
            size_wh = [max(1, round(side * scale)) for side in image.shape[1::-1]]
            resized = cv2.resize(image, size_wh, interpolation=cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR)
            found = self.find(np.asarray(resized, np.uint8))
            sightings |= {box.scaled(1 / scale): scale for box in found if _suits(box.length)}
        if len(scales) == 1:
            return list(sightings)
        cards = []
        for group in group_overlapping(sightings, SAME_CARD_IOU):
            best_at = {sightings[box]: box.score for box in reversed(group)}
            due = sum(_suits(group[0].length * scale) for scale in scales)
            counted = due - 1 if due > 2 else max(due, 1)  # One poor look in three or more is forgiven.
            score = sum(sorted(best_at.values(), reverse=True)[:counted]) / counted
            cards.append(replace(blend(group), score=score))
        return cards


def _merged(cells: NDArray[np.float32]) -> list[Box]:
    """One box for the ten or so cells that answer for a card. A cell is x, y, length, width, score and angle."""
    cells, boxes = cells[np.argsort(-cells[:, 4])], []
    while len(cells):
        score, angle = cells[0, 4:].tolist()
        # Each outline is turned to lie as the best one does, which makes overlaps cheap to measure.
        quarters = np.rint((cells[:, 5:] - angle) / (np.pi / 2))
        turns, sizes = (
            cells[:, 5] - angle - quarters[:, 0] * np.pi / 2,
            np.where(quarters % 2, cells[:, 3:1:-1], cells[:, 2:4]),
        )
        offsets = np.abs(
            (cells[:, :2] - cells[0, :2]) @ np.array([[cos(angle), -sin(angle)], [sin(angle), cos(angle)]])
        )
        shared = np.minimum(np.minimum(sizes, sizes[0]), (sizes + sizes[0]) / 2 - offsets).clip(0).prod(axis=1)
        iou = shared / (sizes.prod(axis=1) + sizes[0].prod() - shared)
        weights = cells[:, 4] ** 2 * ((iou > ALIKE_IOU) & (np.abs(turns) < ALIKE_TURN))
        x, y, along, across, turn = (weights @ np.column_stack([cells[:, :2], sizes, turns]) / weights.sum()).tolist()
        boxes.append(
            Box(x, y, min(along, across), max(along, across), angle + turn + (along < across) * np.pi / 2, score)
        )
        cells = cells[iou <= SAME_CARD_IOU]
    return boxes


def whole_cards(boxes: list[Box]) -> list[Box]:
    """Without second outlines of a card, the pips and frames inside one, and the mat or table that cards lie on."""
    kept: list[Box] = []
    for box in sorted(boxes, key=lambda box: -box.score):
        holds_a_card = any(box.length > 1.6 * card.length and box.shared_area(card) > 0.8 * card.area for card in kept)
        if not holds_a_card and sum(box.shared_area(card) for card in kept) < 0.75 * box.area:
            kept.append(box)
    return kept


def _fits(box: Box, image: Image) -> bool:
    """A very large rectangle is a card in close-up only if all of it is in the picture. Otherwise it is furniture."""
    size_wh = np.array(image.shape[1::-1])
    return bool(box.area < CLOSE_UP_SHARE * size_wh.prod() or (np.abs(box.corners / size_wh - 0.5) < 0.485).all())


def _of_one_size(boxes: list[Box]) -> list[Box]:
    """A deck's cards are all one size, so the further from that a box is, the surer the detector must be of it."""
    if not boxes:
        return []
    scores, sizes = np.array([box.score for box in boxes]), np.log2([box.length for box in boxes])
    octaves_apart = np.abs(sizes[:, None] - sizes)
    usual = np.argmax((octaves_apart < 0.4) @ scores**8)
    needed = np.interp(octaves_apart[usual], (0.3, 1), (FOUND, UNMISTAKABLE))
    return [box for box, keep in zip(boxes, scores >= needed, strict=True) if keep]


def _suits(length_px: float) -> bool:
    return SHORTEST_PX <= length_px <= LONGEST_PX


def _scales(side_px: int) -> list[float]:
    """Half an octave apart. Small pictures are enlarged a little, so that their smallest cards are seen twice."""
    largest = min(2**0.5, LARGEST_SIDE_PX / side_px)
    scales = [largest / 2 ** (step / 2) for step in range(9)]
    return [scale for scale in scales if side_px * scale >= SMALLEST_SIDE_PX] or [largest]
