"""A table top on which things are laid, which remembers how much of each card stays in sight."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from referee.cards.boxes import Box
from referee.lab.detector import art, paint
from referee.lab.detector.art import Face
from referee.media.frames import Image
from referee.table.geometry import UNIT_SQUARE, Points

_MARGIN_PX = 10  # room for the shadow
_CELLS = 24  # each way, when measuring how much of a card shows
_UNCOVERED_SHARE = 0.17  # with less clear of other cards, as in a pile, a card is not worth finding
_INDEX_SHARE = 0.1  # is enough for a playing card whose index shows
_IN_SIGHT_SHARE = 0.3  # of that part, which must also be clear of arms and clutter
_STEPS = np.linspace(0.1, 0.9, 5)
_SPREAD = np.array([[(1 - x) * (1 - y), x * (1 - y), x * y, (1 - x) * y] for x in _STEPS for y in _STEPS])
"""The weights of a quadrilateral's corners that give a grid of points in it."""


@dataclass(frozen=True)
class Label:
    corners: Points
    """Of a card, or of the part that other cards leave in sight."""
    face: Face

    @cached_property
    def box(self) -> Box:
        """The rectangle with the centre, long axis and area of the card, which is seen in perspective."""
        a, b, c, d = self.corners
        across, along = (b - a + c - d) / 2, (d - a + c - b) / 2
        area = abs(across[0] * along[1] - across[1] * along[0])
        axis = max(across, along, key=lambda side: float(np.hypot(*side)))
        length, (x, y) = float(np.hypot(*axis)), self.corners.mean(axis=0)
        return Box(x, y, area / length, length, float(np.arctan2(axis[1], axis[0])))


@dataclass(frozen=True)
class IndexLabel:
    corners: Points
    face: Face
    middle: Points
    """Of its card."""
    in_sight: float
    """The share of it that nothing covers."""


@dataclass
class Canvas:
    image: Image
    shadow_xy: tuple[float, float] = (1, 1)
    shadow_strength: float = 0.3
    edge_gain: float = 1
    """How much lighter than its face a card's cut edge looks."""
    cards: list[Label] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._top_card = np.zeros(self.image.shape[:2], np.uint8)  # the number of the uppermost card, from 1
        self._hidden = np.zeros(self.image.shape[:2], bool)  # where something else lies over it

    def lay_card(self, face: Face, corners: Points, corner_radius: int = 7, smear_xy: Points | None = None) -> None:
        shape, edge = _shape(face.image.shape[:2], corner_radius)
        image = cv2.copyTo(cv2.convertScaleAbs(face.image, alpha=self.edge_gain), edge, face.image.copy())
        self.lay(np.asarray(cv2.merge([image, shape]), np.uint8), corners, smear_xy=smear_xy)
        self.mark_card(face, corners)

    def mark_card(self, face: Face, corners: Points) -> None:
        """Record a card at `corners`, such as one that is already in the picture."""
        self.cards.append(Label(corners, face))
        cv2.fillConvexPoly(self._top_card, corners.round().astype(np.int32), (len(self.cards),))
        self._hidden[self._top_card == len(self.cards)] = False

    def lay(self, sprite: Image, corners: Points, lift: float = 1, smear_xy: Points | None = None) -> None:
        """Draw a BGRA `sprite` with its corners at `corners`.

        `lift` lengthens and softens its shadow, and `smear_xy` is how far it moves while the shutter is open.
        """
        left, top = np.maximum(corners.min(axis=0) - _MARGIN_PX, 0).astype(int)
        right, bottom = np.minimum(corners.max(axis=0) + _MARGIN_PX, self.image.shape[1::-1]).astype(int)
        if right - left < 2 or bottom - top < 2:
            return
        size_wh = (int(right - left), int(bottom - top))
        warped = _warp(sprite, corners - (left, top), size_wh)
        if smear_xy is not None:
            warped = paint.smeared(warped, smear_xy)
        opacity = warped[..., 3].astype(np.float32) / 255
        shift = np.array([[1, 0, self.shadow_xy[0] * lift], [0, 1, self.shadow_xy[1] * lift]], np.float32)
        shadow = cv2.GaussianBlur(cv2.warpAffine(opacity, shift, size_wh), (0, 0), 0.8 * lift)
        under = paint.lit(self.image[top:bottom, left:right], np.asarray(1 - self.shadow_strength * shadow, np.float32))
        self.image[top:bottom, left:right] = cv2.blendLinear(warped[..., :3], under, opacity, 1 - opacity)
        self._hidden[top:bottom, left:right] |= opacity > 0.5

    def labels(self) -> tuple[list[Label], list[IndexLabel]]:
        """For each card worth finding, the part that no other card covers; and every index.

        Arms and clutter do not shrink a label, so a card under a passing hand keeps its place and size.
        """
        cards, indices = [], []
        for number, card in enumerate(self.cards, 1):
            own = self._indices(number, card)
            least = _INDEX_SHARE if any(index.in_sight > 0.7 for index in own) else _UNCOVERED_SHARE
            part = self._uncovered(number, card.corners, least)
            cards += [] if part is None else [Label(part, card.face)]
            indices += own
        return cards, indices

    def _indices(self, number: int, card: Label) -> list[IndexLabel]:
        if not len(card.face.indices):
            return []
        to_picture = cv2.getPerspectiveTransform(UNIT_SQUARE, card.corners.astype(np.float32))
        outlines = np.asarray(cv2.perspectiveTransform(card.face.indices, to_picture), np.float64)
        points = (_SPREAD @ outlines).round().astype(int)
        x, y = np.moveaxis(points.clip(0, np.subtract(self.image.shape[1::-1], 1)), 2, 0)
        shown = (x == points[..., 0]) & (y == points[..., 1]) & (self._top_card[y, x] == number) & ~self._hidden[y, x]
        middle = card.corners.mean(axis=0)
        return [IndexLabel(at, card.face, middle, seen.mean()) for at, seen in zip(outlines, shown, strict=True)]

    def _uncovered(self, number: int, corners: Points, least: float) -> Points | None:
        to_picture = cv2.getPerspectiveTransform(UNIT_SQUARE * _CELLS - 0.5, corners.astype(np.float32))
        top, hidden = (
            cv2.warpPerspective(layer, to_picture, (_CELLS, _CELLS), flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)
            for layer in (self._top_card, self._hidden.view(np.uint8))
        )
        free = top == number
        if free.mean() < least or (free & (hidden == 0)).mean() < max(0.8 * least, _IN_SIGHT_SHARE * free.mean()):
            return None
        columns = _well_filled(free.mean(axis=0))
        rows = _well_filled(free[:, columns].mean(axis=1))
        part = UNIT_SQUARE * (np.ptp(columns) + 1, np.ptp(rows) + 1) + (columns[0] - 0.5, rows[0] - 0.5)
        return np.asarray(cv2.perspectiveTransform(part[None], to_picture)[0], np.float64)


@lru_cache(64)
def _shape(size_hw: tuple[int, int], corner_radius: int) -> tuple[Image, Image]:
    """The masks of a card and of its edge. The radius is in hundredths of its width."""
    (height, width), (shape, edge) = size_hw, np.zeros((2, *size_hw), np.uint8)
    middle = (width - 1) / 2, (height - 1) / 2
    outline = paint.rounded(middle, width - 1, height - 1, corner_radius * width / art.WIDTH)
    paint.fill(shape, outline, (255.0,) * 3)
    paint.stroke(edge, outline, (255.0,) * 3, width / art.WIDTH, closed=True)
    return shape, edge


def _well_filled(shares: NDArray[np.float64]) -> NDArray[np.intp]:
    """Without the thin end of a wedge, or the sliver that runs along a neighbour's side."""
    return np.flatnonzero(shares > 0.3 * shares.max())


def _warp(sprite: Image, corners: Points, size_wh: tuple[int, int]) -> Image:
    while sprite.shape[1] > 1.8 * np.linalg.norm(corners[1] - corners[0]) > 8:  # or fine art would alias
        sprite = np.asarray(cv2.resize(sprite, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
    height, width = sprite.shape[:2]
    padded = cv2.copyMakeBorder(sprite, 1, 1, 1, 1, cv2.BORDER_REPLICATE)  # so that edges fade without darkening
    padded[[0, -1], :, 3] = padded[:, [0, -1], 3] = 0
    source = paint.rectangle(((width + 1) / 2, (height + 1) / 2), width, height)
    transform = cv2.getPerspectiveTransform(source.astype(np.float32), corners.astype(np.float32))
    return np.asarray(cv2.warpPerspective(padded, transform, size_wh, borderMode=cv2.BORDER_REPLICATE), np.uint8)
