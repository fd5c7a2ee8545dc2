"""Table tops and floors."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from referee.lab.detector import art, cloths, paint
from referee.lab.detector.paint import Rng, any_colour, hsv, noise, pick
from referee.media.frames import Image
from referee.table.geometry import UNIT_SQUARE

TEXTURE_SHARE = 0.25
PATTERNED_SHARE = 0.25  # of the rest


def surface(rng: Rng, side_px: int, card_width_px: float = 30, textures: Sequence[Image] = ()) -> Image:
    """A square of wood, felt, stone or patterned cloth, or of one of the given `textures`."""
    if textures and rng.random() < TEXTURE_SHARE:
        return _swatch(rng, pick(rng, textures), side_px)
    if rng.random() < PATTERNED_SHARE:
        cloth = _swatch(rng, cloths.any_cloth(rng, round(1.5 * side_px), card_width_px), side_px)
        return paint.lit(cloth, 1 + noise(rng, (side_px, side_px), (90, 90)) * rng.uniform(0, 0.3) ** 2)
    painter = pick(rng, [wood, wood, wood, felt, felt, felt, pale_top, pale_top, pale_top, stone, newsprint])
    return _swatch(rng, painter(rng, (side_px, side_px)), side_px)


def wood(rng: Rng, size_wh: tuple[int, int]) -> Image:
    colour = hsv(rng.uniform(0.03, 0.12), rng.uniform(0.2, 0.8), rng.uniform(0.2, 0.9))
    grain = noise(rng, size_wh, (4, int(rng.integers(20, 160)))) + np.sin(5 * noise(rng, size_wh, (2, 7)))
    image = paint.lit(paint.filled(size_wh, colour), np.asarray(1 + grain * rng.uniform(0.02, 0.12), np.float32))
    if rng.random() < 0.35:
        for y in range(0, size_wh[1], int(rng.integers(20, 110))):
            paint.stroke(image, [(0, y), (size_wh[0], y)], paint.shade(colour, 0.5))
    return image


def felt(rng: Rng, size_wh: tuple[int, int]) -> Image:
    colour = pick(rng, [any_colour(rng), paint.dark(rng), hsv(rng.uniform(0.3, 0.5), 0.7, rng.uniform(0.3, 0.7))])
    nap = noise(rng, size_wh, (150, 150)) * rng.uniform(0, 0.08) + noise(rng, size_wh, (3, 9)) * rng.uniform(0, 0.08)
    image = paint.lit(paint.filled(size_wh, colour), np.asarray(1 + nap, np.float32))
    if rng.random() < 0.25:
        ink = any_colour(rng)
        paint.write(image, rng, (rng.uniform(0, 90), rng.uniform(0, size_wh[1])), rng.uniform(8, 30), ink, 12)
        paint.stroke(image, paint.oval(rng.uniform(0, size_wh), *rng.uniform(40, 400, 2)), ink, 2, closed=True)
    return image


def pale_top(rng: Rng, size_wh: tuple[int, int]) -> Image:
    colour = hsv(rng.random(), rng.uniform(0, 0.45) ** 2, rng.uniform(0.72, 0.95))
    creases = noise(rng, size_wh, (3, int(rng.integers(3, 16)))) + noise(rng, size_wh, (120, 120)) * rng.random()
    return paint.lit(paint.filled(size_wh, colour), 1 + creases * rng.uniform(0, 0.03))


def stone(rng: Rng, size_wh: tuple[int, int]) -> Image:
    speckle = sum(noise(rng, size_wh, (cells, cells)) * rng.uniform(0, 0.16) for cells in (6, 25, 90))
    return paint.lit(paint.filled(size_wh, any_colour(rng)), np.asarray(1 + speckle, np.float32))


def newsprint(rng: Rng, size_wh: tuple[int, int]) -> Image:
    """Headlines, columns and pictures, as on a newspaper, a magazine or a box lid."""
    image, y = paint.filled(size_wh, pick(rng, [paint.pale, any_colour])(rng)), 0.0
    while y < size_wh[1]:
        height, ink = paint.log_uniform(rng, 0.015, 0.22) * size_wh[1], pick(rng, [paint.dark, any_colour])(rng)
        if rng.random() < 0.25:
            cv2.rectangle(image, (0, int(y)), (size_wh[0], int(y + 1.6 * height)), any_colour(rng), -1)
        if rng.random() < 0.2:
            left, height = int(rng.uniform(0, 0.6) * size_wh[0]), size_wh[1] * rng.uniform(0.15, 0.4)
            picture = image[int(y) : int(y + height), left : left + int(height * rng.uniform(0.8, 2.2))]
            picture[:] = any_colour(rng)
            art.scribble(picture, rng, [any_colour(rng) for _ in range(4)], 14)
        else:
            paint.write(image, rng, (rng.uniform(-10, 20), y + 1.2 * height), height, ink, int(size_wh[0] / height))
        y += 1.4 * height
    return image


def _swatch(rng: Rng, texture: Image, side_px: int) -> Image:
    """The middle of `texture`, turned, and sometimes seen at a slant."""
    angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.55 else rng.normal(0, 0.05) + rng.integers(4) * np.pi / 2
    width_px = side_px * rng.uniform(0.8, 1.2)
    piece = paint.rectangle((0, 0), width_px, width_px * pick(rng, [1, rng.uniform(1, 1.6)]), angle)
    piece += rng.normal(0, pick(rng, [0, 0.05]) * side_px, (4, 2)) + np.divide(texture.shape[1::-1], 2)
    warp = cv2.getPerspectiveTransform(piece.astype(np.float32), UNIT_SQUARE * side_px)
    return np.asarray(cv2.warpPerspective(texture, warp, (side_px, side_px), borderMode=cv2.BORDER_REFLECT), np.uint8)
