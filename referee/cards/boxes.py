"""The outline of a card in a picture."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import degrees, hypot, sin
from statistics import fmean

import cv2
import numpy as np
from numpy.typing import NDArray

ALIKE_IOU, ALIKE_TURN = 0.7, 0.3  # two outlines of a card that agree this well, the turn in radians, are averaged


@dataclass(frozen=True)
class Box:
    """A turned rectangle, in pixels, round a card or round the part that other cards leave in sight."""

    x: float
    y: float
    width: float
    length: float
    """Never less than the width."""
    angle: float
    """Of the long sides, in radians clockwise from the x axis."""
    score: float = 1.0

    @cached_property
    def corners(self) -> NDArray[np.float32]:
        """(4, 2), clockwise, with a short side first."""
        rectangle = ((self.x, self.y), (self.length, self.width), degrees(self.angle))
        return np.asarray(cv2.boxPoints(rectangle), np.float32)

    @property
    def area(self) -> float:
        return self.width * self.length

    def moved(self, dx: float, dy: float) -> Box:
        return Box(self.x + dx, self.y + dy, self.width, self.length, self.angle, self.score)

    def scaled(self, factor: float) -> Box:
        x, y = (self.x + 0.5) * factor - 0.5, (self.y + 0.5) * factor - 0.5
        return Box(x, y, self.width * factor, self.length * factor, self.angle, self.score)

    def distance(self, other: Box) -> float:
        return hypot(self.x - other.x, self.y - other.y)

    def depth(self, x: float, y: float) -> float:
        """How far inside the outline a point is. Outside, it is negative."""
        return cv2.pointPolygonTest(self.corners, (float(x), float(y)), measureDist=True)

    def shared_area(self, other: Box) -> float:
        if self.distance(other) > (self.length + other.length) * 0.71:
            return 0.0
        # OpenCV can return nonsense for outlines that all but coincide.
        return min(float(cv2.intersectConvexConvex(self.corners, other.corners)[0]), self.area, other.area)

    def iou(self, other: Box) -> float:
        shared = self.shared_area(other)
        return shared / (self.area + other.area - shared)


def group_overlapping(boxes: Collection[Box], iou: float) -> list[list[Box]]:
    """Boxes that are the same card. Each group has first the one that most others bear out."""
    groups: list[list[Box]] = []
    for box in sorted(boxes, key=lambda box: -_support(box, boxes)):
        near = (group for group in groups if box.distance(group[0]) < box.length / 2)
        if same := next((g for g in sorted(near, key=lambda g: box.distance(g[0])) if box.iou(g[0]) > iou), None):
            same.append(box)
        else:
            groups.append([box])
    return groups


def _support(box: Box, boxes: Collection[Box]) -> float:
    """A frame that is printed on a card can score best in one look, while every other look outlines the card."""
    return sum(other.score * box.iou(other) for other in boxes if box.distance(other) < box.length / 2)


def blend(group: list[Box]) -> Box:
    """The first box of a group, steadied by the others that closely agree with it."""
    best = group[0]
    alike = [
        box
        for box in group
        if box is best or (box.iou(best) > ALIKE_IOU and abs(sin(box.angle - best.angle)) < ALIKE_TURN)
    ]
    rows = [(box.x, box.y, box.width, box.length, sin(2 * (box.angle - best.angle)) / 2) for box in alike]
    x, y, width, length, turn = mean_outline(rows, [box.score for box in alike])
    return Box(x, y, width, length, best.angle + turn, best.score)


def mean_outline(outlines: Sequence[Sequence[float]], scores: Sequence[float]) -> list[float]:
    """The mean of each number that describes the outlines, in which the surer ones count for more."""
    weights = [score**2 for score in scores]
    return [fmean(column, weights) for column in zip(*outlines, strict=True)]
