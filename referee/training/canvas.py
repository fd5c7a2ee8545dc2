"""A table top on which things are laid, which remembers how much of each card stays in sight."""

from __future__ import annotations

from dataclasses import dataclass, field

import cv2
import numpy as np

from referee.media.frames import Image
from referee.training import art, paint
from referee.vision.table import Points

_MARGIN_PX = 10  # room for the shadow


@dataclass
class Canvas:
    image: Image
    shadow_xy: tuple[float, float] = (1, 1)
    shadow_strength: float = 0.3
    cards: list[Points] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._top_card = np.zeros(self.image.shape[:2], np.uint8)  # 1 + the index of the card seen at each pixel

    def lay_card(self, face: Image, corners: Points, corner_radius: float = 7) -> None:
        sprite = np.zeros((art.HEIGHT, art.WIDTH), np.uint8)
        outline = paint.rounded(np.subtract(art.MIDDLE, 0.5), art.WIDTH - 1, art.HEIGHT - 1, corner_radius)
        paint.fill(sprite, outline, (255.0,) * 3)
        self.lay(np.dstack([face, sprite]), corners, card=self.mark_card(corners))

    def mark_card(self, corners: Points) -> int:
        """Record a card at `corners`, such as one that is already in the picture, and return its number."""
        self.cards.append(corners)
        cv2.fillConvexPoly(self._top_card, corners.round().astype(np.int32), (len(self.cards),))
        return len(self.cards)

    def lay(self, sprite: Image, corners: Points, lift: float = 1, card: int = 0) -> None:
        """Draw a BGRA `sprite` with its corners at `corners`. `lift` lengthens and softens its shadow."""
        left, top = np.maximum(corners.min(axis=0) - _MARGIN_PX, 0).astype(int)
        right, bottom = np.minimum(corners.max(axis=0) + _MARGIN_PX, self.image.shape[1::-1]).astype(int)
        if right - left < 2 or bottom - top < 2:
            return
        size_wh = (int(right - left), int(bottom - top))
        warped = _warp(sprite, corners - (left, top), size_wh)
        opacity = warped[..., 3].astype(np.float32) / 255
        shift = np.array([[1, 0, self.shadow_xy[0] * lift], [0, 1, self.shadow_xy[1] * lift]], np.float32)
        shadow = cv2.GaussianBlur(cv2.warpAffine(opacity, shift, size_wh), (0, 0), 0.8 * lift)
        under = paint.lit(self.image[top:bottom, left:right], np.asarray(1 - self.shadow_strength * shadow, np.float32))
        self.image[top:bottom, left:right] = cv2.blendLinear(warped[..., :3], under, opacity, 1 - opacity)
        self._top_card[top:bottom, left:right][opacity > 0.5] = card

    def visible_shares(self) -> list[float]:
        """For each card, the share of it that is uncovered and inside the picture."""
        seen_px = np.bincount(self._top_card.ravel(), minlength=len(self.cards) + 1)[1:]
        return [px / cv2.contourArea(card.astype(np.float32)) for px, card in zip(seen_px, self.cards, strict=True)]


def _warp(sprite: Image, corners: Points, size_wh: tuple[int, int]) -> Image:
    while sprite.shape[1] > 1.8 * np.linalg.norm(corners[1] - corners[0]) > 8:  # or fine art would alias
        sprite = np.asarray(cv2.resize(sprite, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
    height, width = sprite.shape[:2]
    padded = cv2.copyMakeBorder(sprite, 1, 1, 1, 1, cv2.BORDER_REPLICATE)  # so that edges fade without darkening
    padded[[0, -1], :, 3] = padded[:, [0, -1], 3] = 0
    source = paint.rectangle(((width + 1) / 2, (height + 1) / 2), width, height)
    transform = cv2.getPerspectiveTransform(source.astype(np.float32), corners.astype(np.float32))
    return np.asarray(cv2.warpPerspective(padded, transform, size_wh, borderMode=cv2.BORDER_REPLICATE), np.uint8)
