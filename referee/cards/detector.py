"""The YOLO model that finds cards of any deck."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import cos, hypot, pi, sin
from pathlib import Path

import cv2
import numpy as np

from referee.assets import MODELS
from referee.cards.boxes import ALIKE_IOU, ALIKE_TURN, Box, blend, group_overlapping, mean_outline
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
        answering = cells[cells[:, 4] > FAINT].tolist()
        return _merged([cell for cell in answering if cell[0] < width and cell[1] < height and min(cell[2:4]) > 1])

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


def _merged(cells: list[list[float]]) -> list[Box]:
    """One box for the ten or so cells that answer for a card. A cell is x, y, length, width, score and angle.

    There are too few of them for NumPy to repay its overhead.
    """
    cells, boxes = sorted(cells, key=lambda cell: -cell[4]), []
    while cells:
        best, alike, scores, others = cells[0], [], [], []
        for cell in cells:
            along, across, turn, iou = _laid_over(cell, best)
            if iou <= SAME_CARD_IOU:
                others.append(cell)
            elif iou > ALIKE_IOU and abs(turn) < ALIKE_TURN:
                alike.append((cell[0], cell[1], along, across, turn))
                scores.append(cell[4])
        x, y, along, across, turn = mean_outline(alike, scores)
        angle = best[5] + turn + (along < across) * pi / 2
        boxes.append(Box(x, y, min(along, across), max(along, across), angle, best[4]))
        cells = others
    return boxes


def _laid_over(cell: list[float], best: list[float]) -> tuple[float, float, float, float]:
    """`cell`'s size along and across `best`, the turn between them, and their overlap without that turn."""
    x, y, along, across, _, angle = cell
    best_x, best_y, best_along, best_across, _, best_angle = best
    dx, dy = x - best_x, y - best_y
    if hypot(dx, dy) > best_along + best_across:
        return along, across, 0, 0
    quarters = round((angle - best_angle) / (pi / 2))
    along, across = (across, along) if quarters % 2 else (along, across)
    c, s = cos(best_angle), sin(best_angle)
    shared = _shared(along, best_along, dx * c + dy * s) * _shared(across, best_across, dy * c - dx * s)
    iou = shared / (along * across + best_along * best_across - shared)
    return along, across, angle - best_angle - quarters * pi / 2, iou


def _shared(length: float, other: float, apart: float) -> float:
    return max(0, min(length, other, (length + other) / 2 - abs(apart)))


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
